package dev.saga.jdbc.internal.dialect;

import java.time.Duration;

/** Whether batches check for taken keys, or for locked rows, before they write. Thread-safe. */
public final class Precheck {

    /** Longer than a writer pauses between its tries, so that a row which stays locked delays one batch only. */
    private static final long NANOS = Duration.ofSeconds(5).toNanos();

    private volatile long until = System.nanoTime();

    public void enableIf(boolean cause) {
        if (cause) {
            until = System.nanoTime() + NANOS;
        }
    }

    public boolean isEnabled() {
        return until - System.nanoTime() > 0;
    }
}
