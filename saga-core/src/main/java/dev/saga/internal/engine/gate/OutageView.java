package dev.saga.internal.engine.gate;

import dev.saga.internal.participant.Limits;
import dev.saga.internal.participant.Outage;
import dev.saga.internal.participant.Outage.FailedAttempt;
import java.util.ArrayList;
import java.util.List;

/** A participant's stored outage, with what this node has seen of it since. Not thread-safe. */
final class OutageView {

    /** More than it takes for an outage, so that none is missed. */
    private static final int MAX_UNSTORED = 32;

    private final List<FailedAttempt> unstored = new ArrayList<>();

    private Outage stored = Outage.NONE;
    private Outage current = Outage.NONE;
    private long lastMicros;
    private long answeredMicros;

    Outage current() {
        return current;
    }

    void answered(long now) {
        answeredMicros = stamp(now);
        unstored.clear();
        current = current.merge(answeredMicros, List.of(), now);
    }

    void failed(String sagaId, long now) {
        FailedAttempt failure = new FailedAttempt(stamp(now), sagaId);
        unstored.add(failure);
        if (unstored.size() > MAX_UNSTORED) {
            unstored.remove(0);
        }
        current = current.merge(answeredMicros, List.of(failure), now);
    }

    /** Takes in what was just read. */
    void read(Outage read, Limits limits, long now) {
        stored = read;
        lastMicros = Math.max(lastMicros, read.lastFailureMicros());
        current = read.forgottenIfQuiet(limits, now).merge(answeredMicros, unstored, now);
    }

    /** What has been seen so far, for {@link #written}. */
    long mark() {
        return lastMicros;
    }

    void written(Outage written, long mark, long now) {
        unstored.removeIf(failure -> failure.micros() <= mark);
        stored = written;
        current = written.merge(answeredMicros, unstored, now);
    }

    /** Whether the other nodes should hear before the next poll. A lone failure is too common for that. */
    boolean isNews() {
        return current.isDown() != stored.isDown()
                || (!current.isDown()
                        && Math.max(current.failures().size(), stored.failures().size()) > 1
                        && !current.equals(stored));
    }

    private long stamp(long now) {
        lastMicros = Math.max(lastMicros + 1, now * 1_000);
        return lastMicros;
    }
}
