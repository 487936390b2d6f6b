package dev.saga.checker;

import static dev.saga.checker.Story.any;

/** For how long faults may put off a permit or a turn. */
final class Delays {

    /** An error of the JVM can lose a saga's task. The manual lets the saga keep what it holds for this long. */
    private static final long WATCHDOG_MILLIS = 30_000;

    private Delays() {}

    /**
     * When something that takes so long, and could begin at this time, must have happened. A node's death or stop puts
     * it off until so long after a lease, and so does a task that was lost earlier, once the watchdog has noticed. Any
     * other fault near it excuses it, and the answer is then {@link Story#NEVER}.
     */
    static long latest(History history, long from, long takes, long afterLease) {
        History.Timing timing = history.timing();
        long limit = from + takes;
        for (long tried = 0; tried != limit; ) {
            tried = limit;
            for (Fault fault : history.faults()) {
                if (fault.overlaps(from - 2 * timing.lease(), limit)) {
                    if (fault.kind() != Fault.Kind.DEATH && fault.kind() != Fault.Kind.STOP) {
                        return Story.NEVER;
                    }
                    limit = Math.max(limit, fault.to() + timing.lease() + afterLease);
                } else if (fault.kind() == Fault.Kind.JVM_ERROR && fault.to() < from) {
                    long noticed = fault.to() + Math.max(WATCHDOG_MILLIS, timing.lease()) + timing.poll();
                    limit = Math.max(limit, noticed + timing.lease() + afterLease);
                }
            }
        }
        long end = limit;
        return any(
                        history.functionFailures(),
                        failure -> failure.kind() != FunctionFailure.Kind.THREW && failure.from() <= end)
                ? Story.NEVER
                : end;
    }
}
