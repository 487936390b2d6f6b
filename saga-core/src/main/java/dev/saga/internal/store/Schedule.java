package dev.saga.internal.store;

import java.time.Duration;

/** What an {@link Update} does to the saga's claim and its due time. */
public sealed interface Schedule {

    /** Leaves both as they are in the table, so that no indexed column changes. */
    record Keep() implements Schedule {}

    /** Keeps the claim, and lets its lease end this long after the store's present time. */
    record Renew(Duration lease) implements Schedule {}

    /** Claims a saga that has no claim, for a lease from the store's present time. */
    record Take(long token, Duration lease) implements Schedule {}

    /**
     * Gives up the claim.
     *
     * @param dueAt at most in the year 9999, which stands for never
     * @param declinedBy a mark by which nodes that cannot run this saga know it, or 0 (SQL null)
     */
    record Release(long dueAt, long declinedBy) implements Schedule {}

    /** Ends the saga: no claim, no due time, not declined. */
    record End(long at) implements Schedule {}
}
