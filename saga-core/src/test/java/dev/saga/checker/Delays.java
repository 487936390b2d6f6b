package dev.saga.checker;

import static dev.saga.checker.Story.any;

/** For how long faults may put off a permit or a turn. */
final class Delays {

    /** An error of the JVM can lose a saga's task. The saga then keeps what it holds until the watchdog lets go of it. */
    private static final long WATCHDOG_MILLIS = 30_000;

    private Delays() {}

    /**
     * When something that takes so long, and could begin at this time, must have happened. A node's death or stop puts
     * it off until so long after a lease. Any other fault excuses it, and the answer is then {@link Story#NEVER}.
     */
    static long latest(History history, long from, long takes, long afterLease) {
        History.Timing timing = history.timing();
        long limit = from + takes;
        for (long tried = 0; tried != limit; ) {
            tried = limit;
            for (Fault fault : history.faults()) {
                long lingers = 2 * timing.lease() + (fault.kind() == Fault.Kind.JVM_ERROR ? WATCHDOG_MILLIS : 0);
                if (fault.overlaps(from - lingers, limit)) {
                    if (fault.kind() != Fault.Kind.DEATH && fault.kind() != Fault.Kind.STOP) {
                        return Story.NEVER;
                    }
                    limit = Math.max(limit, fault.to() + timing.lease() + afterLease);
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
