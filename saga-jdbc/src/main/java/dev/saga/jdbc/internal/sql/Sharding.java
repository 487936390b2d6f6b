package dev.saga.jdbc.internal.sql;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What statements and transactions must add where sagas are spread over servers. The defaults suit one server. */
public interface Sharding {

    Sharding NONE = new Sharding() {};

    /** Divides sagas into groups that one statement can lock. It may leave out those that are not stored. */
    default List<Shard> shardsOf(Session session, List<UUID> ids) throws SQLException {
        return List.of(new Shard(ids, List.of()));
    }

    /** What a join of a side table and {@code sagas} adds to its condition. */
    default String andSameShard() {
        return "";
    }

    /** Makes a transaction of the application's commit on all its servers, or on none. */
    default void commitAtomically(Session session) throws SQLException {}

    /**
     * Returns once the application's tables show every transaction that has committed, to work that builds on one or
     * undoes it.
     *
     * @param database answers a question on one of the store's own connections
     * @param hasOlderSnapshot whether the work may go on reading them as they were before this call
     * @throws IllegalStateException if such a snapshot may show only a part of a transaction
     */
    default void awaitEarlierCommits(Predicate<Session.Work<Boolean>> database, boolean hasOlderSnapshot) {}

    /**
     * Sagas on one shard.
     *
     * @param keys by which a statement finds that shard; none if it needs none
     */
    record Shard(List<UUID> ids, List<String> keys) {

        /** What follows a condition on the ids. */
        public String andKeys() {
            return keys.isEmpty() ? "" : " AND idempotency_key IN (" + Session.placeholders(keys.size()) + ")";
        }

        /** These arguments, and then those of {@link #andKeys}. */
        public List<@Nullable Object> keysAfter(List<? extends @Nullable Object> args) {
            List<@Nullable Object> all = new ArrayList<>(args);
            all.addAll(keys);
            return all;
        }
    }
}
