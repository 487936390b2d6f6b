package dev.saga.jdbc.internal.catalog;

import dev.saga.SagaStatus;
import dev.saga.internal.key.ChildKeys;
import dev.saga.jdbc.internal.sql.Dialect;
import dev.saga.jdbc.internal.sql.SagaTable;
import dev.saga.jdbc.internal.sql.Session;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/** Builds a scan for each index of the table, with SQL that makes the database choose that index. */
record IndexScans(SagaTable table, Dialect dialect) {
    private static final Instant LAST_ID_TIME = Instant.ofEpochMilli((1L << 48) - 1);

    /** No index is named, for conditions that a unique one answers. */
    IndexScan anyIndex() {
        return new IndexScan(table.name() + " WHERE 1 = 1", List.of(), "id");
    }

    IndexScan newestFirst() {
        return byId("id DESC");
    }

    IndexScan oldestFirst() {
        return byId("id");
    }

    /** Newest first. */
    IndexScan named(String name) {
        return newestWith("sagas_name", "name", name);
    }

    /** Newest first; for the statuses that {@link SagaTable#attention} keeps. */
    IndexScan inAttention(SagaStatus status) {
        return newestWith("sagas_attention", "attention", status.name());
    }

    /** In the order of their keys. */
    IndexScan childrenOf(String parentId) {
        return new IndexScan(
                table.name() + " WHERE idempotency_key >= ? AND idempotency_key < ?",
                List.of(ChildKeys.prefix(parentId), ChildKeys.afterLast(parentId)),
                "idempotency_key");
    }

    /** Newest first. The ids that it has are in the column {@code saga_id} too. */
    IndexScan labelled(String label, String value) {
        return new IndexScan(
                table.sides().labels() + dialect.using("saga_labels_value") + " JOIN " + table.byId()
                        + " ON id = saga_id" + table.sharding().andSameShard() + " WHERE label_value = ? AND label = ?",
                List.of(value, label),
                "saga_id DESC");
    }

    /** Longest due first. */
    IndexScan unfinished(String name) {
        return new IndexScan(
                table.name() + dialect.using("sagas_due") + " WHERE name = ? AND due_at >= ?",
                List.of(name, Instant.EPOCH),
                "due_at");
    }

    List<String> names(Session session) throws SQLException {
        return distinct(
                session, new IndexScan(table.name() + dialect.using("sagas_name") + " WHERE 1 = 1", List.of(), "name"));
    }

    List<String> labelsWith(Session session, String value) throws SQLException {
        String labels = table.sides().labels() + dialect.using("saga_labels_value");
        return distinct(session, new IndexScan(labels + " WHERE label_value = ?", List.of(value), "label"));
    }

    /** Divides the sagas started before this time from the others: an id begins with its start's millisecond. */
    static UUID firstIdAt(Instant time) {
        if (time.isBefore(Instant.EPOCH)) {
            return new UUID(0, 0);
        }
        Instant roundedUp = time.isBefore(LAST_ID_TIME) ? time.plusNanos(999_999) : LAST_ID_TIME;
        return new UUID(roundedUp.toEpochMilli() << 16, 0);
    }

    /** Hops from value to value of the column that the scan is ordered by, where PostgreSQL's DISTINCT would read every row. */
    private static List<String> distinct(Session session, IndexScan scan) throws SQLException {
        List<String> values = new ArrayList<>();
        for (String last = ""; ; last = values.get(values.size() - 1)) {
            IndexScan later = scan.and(scan.order() + " > ?", List.of(last));
            if (!values.addAll(later.read(session, scan.order(), 1, row -> row.getString(1)))) {
                return values;
            }
        }
    }

    private IndexScan byId(String order) {
        return new IndexScan(table.byId() + " WHERE 1 = 1", List.of(), order);
    }

    private IndexScan newestWith(String index, String column, String value) {
        if (dialect.needsIndexSteering()) {
            // Given an equality, it may walk the primary key and filter: the whole table, if all matches are old.
            return new IndexScan(
                    table.name() + " WHERE " + column + " IN (?, ?)", List.of(value, value), column + " DESC, id DESC");
        }
        return new IndexScan(
                table.name() + dialect.using(index) + " WHERE " + column + " = ?", List.of(value), "id DESC");
    }
}
