package dev.saga.internal.store;

import java.time.Duration;
import java.util.List;
import java.util.Set;

/**
 * A request to take due sagas. Each row taken gets the token as its claim, and is next due when the lease ends.
 *
 * @param token never {@link SagaRow#UNCLAIMED}
 * @param limit the most rows to take in all
 * @param maxBytes positive; no row is taken after the one with which the contexts reach this size together
 * @param quotas the names to take, served in this order, and within a name the longest due first
 */
public record Claim(long token, Duration lease, int limit, long maxBytes, List<Quota> quotas) {

    /**
     * The most rows to take of one name.
     *
     * @param declined the {@link Schedule.Release#declinedBy() marks} of rows that the node cannot run, none of them 0
     */
    public record Quota(String name, Set<Long> declined, int limit) {}

    public List<String> names() {
        return quotas.stream().map(Quota::name).toList();
    }
}
