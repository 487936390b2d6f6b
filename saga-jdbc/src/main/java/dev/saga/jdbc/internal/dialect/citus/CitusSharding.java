package dev.saga.jdbc.internal.dialect.citus;

import dev.saga.jdbc.internal.sql.Dialect;
import dev.saga.jdbc.internal.sql.Session;
import dev.saga.jdbc.internal.sql.Sharding;
import dev.saga.jdbc.internal.sql.StoreClock;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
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
            SELECT number, shardid, groupid, (SELECT %s)
            FROM unnest(?::varchar[]) WITH ORDINALITY AS asked (key, number)
            CROSS JOIN get_shard_id_for_distribution_column(?::regclass, key) AS shardid
            LEFT JOIN pg_dist_placement USING (shardid)""";

    /** Where a saga is. */
    record Place(String id, String key, long shard, int worker) {}

    @Override
    public List<Shard> shardsOf(Session session, List<UUID> ids) throws SQLException {
        List<String> texts = ids.stream().map(UUID::toString).toList();
        if (ids.size() == 1) {
            return keysOf(session, texts).values().stream()
                    .map(key -> new Shard(ids, List.of(key)))
                    .toList();
        }
        // A purge would push the keys of running sagas out of memory.
        return placesOf(session, readKeys(session, texts)).values().stream()
                .collect(Collectors.groupingBy(Place::shard))
                .values()
                .stream()
                .map(sagas -> new Shard(
                        sagas.stream().map(saga -> UUID.fromString(saga.id())).toList(),
                        sagas.stream().map(Place::key).toList()))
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

    /** By id, as the keys are. Only the coordinator is asked, and its time is taken in on the way. */
    Map<String, Place> placesOf(Session session, Map<String, String> keys) throws SQLException {
        long mark = clock.mark();
        List<String> ids = List.copyOf(keys.keySet());
        String[] values = ids.stream().map(keys::get).toArray(String[]::new);
        Map<String, Place> places = new HashMap<>();
        List<Long> times = session.query(
                PLACES.formatted(dialect.millis(dialect.now())), List.of(values, schema + ".sagas"), row -> {
                    int index = row.getInt(1) - 1;
                    places.put(ids.get(index), new Place(ids.get(index), values[index], row.getLong(2), row.getInt(3)));
                    return row.getLong(4);
                });
        if (!times.isEmpty()) {
            clock.observe(times.get(0), mark);
        }
        return places;
    }

    /** By the coordinator's clock, which {@link #placesOf} has just read. A worker's may differ. */
    Instant leaseEnd(Duration lease) {
        return Instant.ofEpochMilli(clock.now() + lease.toMillis());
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
