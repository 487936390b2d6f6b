package dev.saga.internal.engine.gate;

import dev.saga.internal.engine.platform.Platform;
import dev.saga.internal.store.ParticipantRow;

/** What this node knows of an operator's pause of one participant. Not thread-safe. */
final class PauseView {
    private final Platform platform;
    private final long leaseNanos;

    private boolean everRead;
    private long readAt;
    private boolean paused;
    private long decisions;

    PauseView(Platform platform, long leaseNanos) {
        this.platform = platform;
        this.leaseNanos = leaseNanos;
    }

    boolean isPaused() {
        return paused;
    }

    /** A node that has not read the row for a lease may have missed a pause. */
    boolean mayBePaused() {
        return !everRead || paused || platform.nanoTime() - readAt > leaseNanos;
    }

    /** A pause or a resume was stored through this node. */
    void decided(boolean pause) {
        paused = pause;
        decisions++;
    }

    /** What has been decided so far, for {@link #read}. */
    long mark() {
        return decisions;
    }

    /** A decision since the mark prevails, because the row may have been read before it. */
    void read(ParticipantRow row, long mark, long nanos) {
        everRead = true;
        readAt = nanos;
        paused = mark == decisions ? row.paused() : paused;
    }
}
