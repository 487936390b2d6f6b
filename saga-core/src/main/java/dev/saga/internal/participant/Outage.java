package dev.saga.internal.participant;

import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * A participant's run of failures, and the outage that it has led to, if any. Nodes merge what they have seen into it
 * in any order, and merging the same again changes nothing.
 *
 * @param failures the latest since the participant last answered, oldest first
 * @param since when it was found to be down; 0 while it is up
 * @param trials how many have ended
 */
public record Outage(List<FailedAttempt> failures, long since, int trials, long nextTrial) {

    public static final Outage NONE = new Outage(List.of(), 0, 0, 0);

    private static final int FAILURES_IN_A_ROW = 10;
    private static final long FIRST_PAUSE_MILLIS = 1_000;
    private static final long LONGEST_PAUSE_MILLIS = 30_000;
    private static final long SHORTEST_MEMORY_MILLIS = Duration.ofHours(1).toMillis();

    /** The time is in epoch microseconds, which keeps the order of what one node saw within a millisecond. */
    public record FailedAttempt(long micros, String sagaId) {}

    public boolean isDown() {
        return since != 0;
    }

    /** Whether sagas are held for it now. */
    public boolean holdsSagas(Limits limits, long now) {
        return isDown() && Math.max(now, since) < endOfHolding(limits);
    }

    public long endOfHolding(Limits limits) {
        return since + limits.maxOutage().toMillis();
    }

    /** An answer ends the outage, and leaves only the failures that came after it. */
    public Outage merge(long answeredMicros, List<FailedAttempt> seen, long now) {
        boolean interrupted = !failures.isEmpty() && failures.get(0).micros() < answeredMicros;
        if (!interrupted && seen.isEmpty()) {
            return this;
        }
        List<FailedAttempt> all = Stream.concat(failures.stream(), seen.stream())
                .filter(failure -> failure.micros() >= answeredMicros)
                .distinct()
                .sorted(Comparator.comparingLong(FailedAttempt::micros))
                .toList();
        List<FailedAttempt> latest = List.copyOf(all.subList(Math.max(0, all.size() - FAILURES_IN_A_ROW), all.size()));
        if (isDown() && !interrupted) {
            return new Outage(latest, since, trials, nextTrial);
        }
        boolean down = all.size() >= FAILURES_IN_A_ROW
                && all.stream().map(FailedAttempt::sagaId).distinct().count() > 1;
        return down ? new Outage(latest, now, 0, now + FIRST_PAUSE_MILLIS) : new Outage(latest, 0, 0, 0);
    }

    public Outage afterTrial(long now) {
        long pause = Math.min(FIRST_PAUSE_MILLIS << Math.min(trials + 1, 10), LONGEST_PAUSE_MILLIS);
        return isDown() ? new Outage(failures, since, trials + 1, now + pause) : this;
    }

    /** Nobody has tried the participant during a pause, so its {@code max-outage} counts from the resume. */
    public Outage resumedAt(long time) {
        return isDown() && time > since ? new Outage(failures, time, trials, nextTrial) : this;
    }

    /** Without calls nothing would ever end an outage, and the next one would find its {@code max-outage} used up. */
    public Outage forgottenIfQuiet(Limits limits, long now) {
        long memory = Math.max(limits.maxOutage().toMillis(), SHORTEST_MEMORY_MILLIS);
        return isDown() && now - lastFailureMicros() / 1_000 > memory ? NONE : this;
    }

    public long lastFailureMicros() {
        return failures.isEmpty() ? 0 : failures.get(failures.size() - 1).micros();
    }
}
