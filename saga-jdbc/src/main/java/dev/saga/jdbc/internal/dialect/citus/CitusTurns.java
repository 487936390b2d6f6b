package dev.saga.jdbc.internal.dialect.citus;

import dev.saga.internal.support.Lists;
import dev.saga.jdbc.internal.sql.Session;
import java.sql.SQLException;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/** Reads the queues of exclusive sagas on Citus, where each is spread over all shards. */
record CitusTurns(String turns, String holders) {

    /** Reading this many extra rows costs less than another query to every shard. */
    private static final int SPARE_ROWS = 64;

    private static final int HOLDERS_AT_ONCE = 1_000;

    /** Each query finds the first of at least one queue, and mostly of all. It never reads a long queue to its end. */
    List<Map.Entry<String, String>> firstInQueues(Session session, List<UUID> queues) throws SQLException {
        Map<String, String> firsts = new HashMap<>();
        List<String> open = queues.stream().map(UUID::toString).toList();
        while (!open.isEmpty()) {
            int limit = open.size() == 1 ? 1 : open.size() + SPARE_ROWS;
            List<Map.Entry<String, String>> heads = session.query(
                    "SELECT queue, saga_id FROM " + turns
                            + " WHERE queue = ANY (?::uuid[]) ORDER BY queue, place LIMIT " + limit,
                    Collections.singletonList(open.toArray(String[]::new)),
                    row -> Map.entry(row.getString(1), row.getString(2)));
            heads.forEach(head -> firsts.putIfAbsent(head.getKey(), head.getValue()));
            open = heads.size() < limit
                    ? List.of()
                    : open.stream().filter(queue -> !firsts.containsKey(queue)).toList();
        }
        return List.copyOf(firsts.entrySet());
    }

    /** No foreign key reaches from a holder to its saga's shard. A saga joins before it takes, so holders are read first. */
    void releaseLost(Session session) throws SQLException {
        record Holder(String queue, String sagaKey, String sagaId) {}
        List<Holder> all = session.query(
                "SELECT queue, saga_key, saga_id FROM " + holders,
                List.of(),
                row -> new Holder(row.getString(1), row.getString(2), row.getString(3)));
        for (List<Holder> some : Lists.partition(all, HOLDERS_AT_ONCE)) {
            Set<String> queued = Set.copyOf(session.query(
                    "SELECT saga_id FROM " + turns + " WHERE saga_key = ANY (?::varchar[])",
                    Collections.singletonList(some.stream().map(Holder::sagaKey).toArray(String[]::new)),
                    row -> row.getString(1)));
            for (Holder holder : some) {
                if (!queued.contains(holder.sagaId())) {
                    session.update(
                            "DELETE FROM " + holders + " WHERE queue = ? AND saga_id = ?::uuid",
                            List.of(holder.queue(), holder.sagaId()));
                }
            }
        }
    }
}
