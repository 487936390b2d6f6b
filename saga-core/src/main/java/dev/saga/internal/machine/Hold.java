package dev.saga.internal.machine;

/**
 * A step whose attempt is due, and which its participant's gate did not let in.
 *
 * @param failed whether an earlier attempt of the step has failed
 */
public record Hold(String participant, int step, boolean compensation, boolean failed, long since) {

    /** More than any time in epoch milliseconds, so a class of sagas comes after all of the class before it. */
    private static final long CLASS = 1L << 48;

    /** Compensations come first, and then the saga that was started first. A stored format. */
    static long place(boolean compensation, long startedAt) {
        return (compensation ? 0 : CLASS) + startedAt;
    }

    public long place(long startedAt) {
        return place(compensation, startedAt);
    }

    /** Its place for a trial. Those that have failed come last and take turns, as their own data may be at fault. */
    public long trialPlace(long startedAt) {
        return failed ? 2 * CLASS + since : place(startedAt);
    }
}
