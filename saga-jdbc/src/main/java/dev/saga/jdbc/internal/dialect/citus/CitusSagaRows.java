package dev.saga.jdbc.internal.dialect.citus;

import dev.saga.internal.store.Update;
import dev.saga.jdbc.internal.sql.SagaTable;
import dev.saga.jdbc.internal.sql.ScheduleColumns;
import dev.saga.jdbc.internal.sql.Writes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** The statements that insert and update sagas on Citus. They leave the ids of those that they write as marks. */
record CitusSagaRows(SagaTable table, CitusSharding sharding) {

    /** Citus plans a statement about one key fastest. From so many rows on, one statement for all costs less. */
    private static final int WORTH_JOINING = 4;

    private static final String INSERT = "INSERT INTO sagas (" + SagaTable.INSERTED + ") VALUES ";
    private static final String INSERTED_ROW = "(" + "%L, ".repeat(14) + "%L)";
    private static final String UNLESS_TAKEN = " ON CONFLICT (idempotency_key) DO NOTHING";
    private static final String FENCE = " WHERE idempotency_key = %L AND id = %L AND claim = %L AND version = %L";

    private static final String UPDATE_MANY = """
            UPDATE sagas s
            SET version = s.version + 1, status = u.status, attention = u.attention, state = u.state,
                context = coalesce(u.context, s.context),
                claim = coalesce(u.claim, s.claim),
                declined_by = CASE WHEN releases THEN u.declined_by ELSE s.declined_by END,
                due_at = CASE WHEN releases THEN u.due_at ELSE coalesce(u.due_at, s.due_at) END,
                ended_at = CASE WHEN releases THEN u.ended_at ELSE s.ended_at END
            FROM json_to_recordset(%L) AS u (id uuid, old_claim bigint, version bigint, claim bigint, status text,
                attention text, state text, context text, releases boolean, due_at timestamptz, ended_at timestamptz,
                declined_by bigint)
            WHERE (s.id, s.claim, s.version) = (u.id, u.old_claim, u.version) AND idempotency_key IN\s""";

    /** For rows of one shard. */
    void addInserts(CitusBatch batch, List<Writes.NewRow> inserts) {
        if (inserts.size() < WORTH_JOINING) {
            inserts.forEach(insert -> batch.add(
                            INSERT + INSERTED_ROW + UNLESS_TAKEN,
                            valuesOf(insert).toArray())
                    .marks(insert.row().id()));
            return;
        }
        batch.add(
                        INSERT + String.join(", ", Collections.nCopies(inserts.size(), INSERTED_ROW)) + UNLESS_TAKEN
                                + " RETURNING id",
                        inserts.stream()
                                .flatMap(insert -> valuesOf(insert).stream())
                                .toArray())
                .listsMarks();
    }

    /** For updates on one shard, each with its saga's key. */
    void addUpdates(CitusBatch batch, List<Map.Entry<String, Update>> updates, boolean skipsLocked) {
        if (updates.size() < WORTH_JOINING || skipsLocked) {
            updates.forEach(update -> addUpdate(batch, update.getValue(), update.getKey(), skipsLocked));
            return;
        }
        ArrayNode changes = JsonMapper.shared().createArrayNode();
        updates.forEach(update -> describe(update.getValue(), changes));
        batch.add(
                        UPDATE_MANY + "(" + String.join(", ", Collections.nCopies(updates.size(), "%L"))
                                + ") RETURNING s.id",
                        Stream.concat(
                                        Stream.of(JsonMapper.shared().writeValueAsString(changes)),
                                        updates.stream().map(Map.Entry::getKey))
                                .toArray())
                .listsMarks();
    }

    private List<@Nullable Object> valuesOf(Writes.NewRow insert) {
        List<@Nullable Object> values = new ArrayList<>();
        table.addValues(insert, values);
        if (insert.isClaimed()) {
            values.set(values.size() - 1, sharding.leaseEnd(insert.lease()));
        }
        return values;
    }

    private void addUpdate(CitusBatch batch, Update update, String key, boolean skipsLocked) {
        List<Object> fence = List.of(key, update.id(), update.claim(), update.version());
        String locked = skipsLocked ? "locked " + update.id() : null;
        if (locked != null) {
            batch.add("SELECT FROM sagas" + FENCE + " FOR UPDATE SKIP LOCKED", fence.toArray())
                    .marks(locked);
        }
        Map<String, @Nullable Object> columns = columnsOf(update);
        columns.put("version", update.version() + 1);
        String sql = columns.keySet().stream()
                .map(column -> column + " = %L")
                .collect(Collectors.joining(", ", "UPDATE sagas SET ", FENCE));
        batch.add(sql, Stream.concat(columns.values().stream(), fence.stream()).toArray())
                .needing(locked)
                .marks(update.id());
    }

    private void describe(Update update, ArrayNode changes) {
        ObjectNode change = changes.addObject()
                .put("id", update.id())
                .put("old_claim", update.claim())
                .put("version", update.version())
                .put("releases", ScheduleColumns.of(update.schedule()).releases());
        columnsOf(update).forEach((column, value) -> {
            if (value != null) {
                change.put(column, value.toString());
            }
        });
    }

    private Map<String, @Nullable Object> columnsOf(Update update) {
        Map<String, @Nullable Object> columns = SagaTable.changes(update);
        columns.replaceAll((column, value) -> value instanceof Duration lease ? sharding.leaseEnd(lease) : value);
        return columns;
    }
}
