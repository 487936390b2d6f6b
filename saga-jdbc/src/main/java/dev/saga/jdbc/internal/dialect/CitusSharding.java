package dev.saga.jdbc.internal.dialect;

import dev.saga.jdbc.internal.sql.Dialect;
import dev.saga.jdbc.internal.sql.Session;
import dev.saga.jdbc.internal.sql.Sharding;
import dev.saga.jdbc.internal.sql.StoreClock;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Finds sagas' keys, and asks Citus where those are. Citus still routes each statement by its key, so an answer that a
 * rebalance has outdated costs time and nothing else.
 */
record CitusSharding(String schema, RecentKeys recent, CommitBarrier barrier, Dialect dialect, StoreClock clock)
        implements Sharding {

    private static final String PLACES = """
            SELECT key, shard, (SELECT min(groupid) FROM pg_dist_placement WHERE shardid = shard), %s
            FROM unnest(?::varchar[]) AS key, get_shard_id_for_distribution_column(?::regclass, key) AS shard""";

    /** Where a key is. */
    record Place(long shard, int worker) {}

    @Override
    public List<Shard> shardsOf(Session session, List<UUID> ids) throws SQLException {
        List<String> texts = ids.stream().map(UUID::toString).toList();
        if (ids.size() == 1) {
            return keysOf(session, texts).values().stream()
                    .map(key -> new Shard(ids, List.of(key)))
                    .toList();
        }
        // A purge would push the keys of running sagas out of memory.
        Map<String, String> keys = readKeys(session, texts);
        Map<String, Place> places = placesOf(session, keys.values());
        return keys.entrySet().stream()
                .collect(Collectors.groupingBy(saga ->
                        Objects.requireNonNull(places.get(saga.getValue())).shard()))
                .values()
                .stream()
                .map(sagas -> new Shard(
                        sagas.stream()
                                .map(saga -> UUID.fromString(saga.getKey()))
                                .toList(),
                        sagas.stream().map(Map.Entry::getValue).toList()))
                .toList();
    }

    @Override
    public String andSameShard() {
        return " AND idempotency_key = saga_key";
    }

    @Override
    public void commitAtomically(Session session) throws SQLException {
        session.update("DELETE FROM " + schema + ".saga_two_phase", List.of());
    }

    @Override
    public void awaitEarlierCommits(Predicate<Session.Work<Boolean>> database, boolean hasOlderSnapshot) {
        barrier.await(database, hasOlderSnapshot);
    }

    /** The keys of those sagas that are stored, by id. For sagas that it does not remember, it asks every shard. */
    Map<String, String> keysOf(Session session, Collection<String> ids) throws SQLException {
        Map<String, String> keys = new HashMap<>();
        List<String> unknown = new ArrayList<>();
        for (String id : ids) {
            String key = recent.find(id);
            if (key == null) {
                unknown.add(id);
            } else {
                keys.put(id, key);
            }
        }
        if (!unknown.isEmpty()) {
            Map<String, String> read = readKeys(session, unknown);
            read.forEach(recent::remember);
            keys.putAll(read);
        }
        return keys;
    }

    /** By key. Only the coordinator is asked, and its time is taken in on the way. */
    Map<String, Place> placesOf(Session session, Collection<String> keys) throws SQLException {
        long mark = clock.mark();
        Map<String, Place> places = new HashMap<>();
        List<Long> times = session.query(
                PLACES.formatted(dialect.millis(dialect.now())),
                List.of(keys.toArray(String[]::new), schema + ".sagas"),
                row -> {
                    places.put(row.getString(1), new Place(row.getLong(2), row.getInt(3)));
                    return row.getLong(4);
                });
        if (!times.isEmpty()) {
            clock.observe(times.get(0), mark);
        }
        return places;
    }

    private Map<String, String> readKeys(Session session, List<String> ids) throws SQLException {
        Map<String, String> keys = new HashMap<>();
        session.query(
                        "SELECT id, idempotency_key FROM " + schema + ".sagas WHERE id = ANY (?::uuid[])",
                        Collections.singletonList(ids.toArray(String[]::new)),
                        row -> Map.entry(row.getString(1), row.getString(2)))
                .forEach(saga -> keys.put(saga.getKey(), saga.getValue()));
        return keys;
    }
}
