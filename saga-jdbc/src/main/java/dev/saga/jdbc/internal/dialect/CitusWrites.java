package dev.saga.jdbc.internal.dialect;

import static dev.saga.jdbc.internal.dialect.CitusBatch.ALWAYS;

import dev.saga.internal.store.SideRows;
import dev.saga.internal.store.Update;
import dev.saga.jdbc.internal.sql.SagaTable;
import dev.saga.jdbc.internal.sql.ScheduleColumns;
import dev.saga.jdbc.internal.sql.Session;
import dev.saga.jdbc.internal.sql.SideTables;
import dev.saga.jdbc.internal.sql.StoreClock;
import dev.saga.jdbc.internal.sql.Writes;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Writes a batch on Citus as one call and one commit for each worker. Writes that move a saga in a queue of exclusive
 * sagas form a part of their own, which the coordinator runs: only its sequence gives places in the order of the starts.
 */
final class CitusWrites implements Writes {

    private static final int COORDINATOR = -1;

    private static final String INSERT = "INSERT INTO sagas (" + SagaTable.INSERTED + ") VALUES (" + "%L, ".repeat(14)
            + "%L) ON CONFLICT (idempotency_key) DO NOTHING";

    private static final String FENCE = " WHERE idempotency_key = %L AND id = %L AND claim = %L AND version = %L";

    private final SagaTable table;
    private final CitusSharding sharding;
    private final StoreClock clock;
    private final Precheck lockCheck = new Precheck();

    CitusWrites(SagaTable table, CitusSharding sharding, StoreClock clock) {
        this.table = table;
        this.sharding = sharding;
        this.clock = clock;
    }

    @Override
    public Map<String, Integer> divide(Session.Runner database, List<NewRow> inserts, List<Update> updates)
            throws SQLException {
        return database.run(session -> {
            Map<String, String> keys = keysOf(session, inserts, updates);
            Map<String, CitusSharding.Place> places = sharding.placesOf(session, keys.values());
            Map<String, Integer> parts = new HashMap<>();
            // A saga that is no longer stored has no worker, and its update is refused.
            updates.forEach(update -> parts.put(update.id(), COORDINATOR));
            keys.forEach((id, key) ->
                    parts.put(id, Objects.requireNonNull(places.get(key)).worker()));
            Writes.sideRowsOf(inserts, updates).forEach((id, side) -> {
                if (side.turn() != null) {
                    parts.put(id, COORDINATOR);
                }
            });
            return parts;
        });
    }

    @Override
    public Result write(Session session, List<NewRow> offered, List<Update> updates, LockWait lockWait)
            throws SQLException {
        Result result = new Result();
        // An insert would wait for a transaction that merely changes the saga which has its key.
        if (lockWait != LockWait.BRIEF) {
            table.findByKeys(session, PortableWrites.keys(offered))
                    .forEach(holder -> result.existing().put(holder.key(), holder));
        }
        List<NewRow> inserts = offered.stream()
                .filter(insert -> !result.existing().containsKey(insert.row().key()))
                .toList();
        Map<String, String> keys = keysOf(session, inserts, updates);
        if (keys.isEmpty()) {
            return result;
        }
        lockCheck.enableIf(lockWait == LockWait.NONE && !updates.isEmpty());
        boolean skipsLocked = lockCheck.isEnabled();
        CitusBatch batch = new CitusBatch(table);
        Map<String, Integer> inserted = new HashMap<>();
        Map<String, Integer> updated = new HashMap<>();
        for (NewRow insert : inserts) {
            int statement = addInsert(batch, insert);
            inserted.put(insert.row().id(), statement);
            CitusSideRows.add(batch, statement, insert.row().id(), insert.side());
        }
        for (Update update : updates) {
            String key = keys.get(update.id());
            if (key != null) {
                int statement = addUpdate(batch, update, key, skipsLocked);
                updated.put(update.id(), statement);
                CitusSideRows.add(batch, statement, update.id(), update.side());
            }
        }
        String lockTimeout = PostgresWrites.lockTimeout(lockWait);
        CitusBatch.Outcome outcome =
                Writes.sideRowsOf(inserts, updates).values().stream().anyMatch(side -> side.turn() != null)
                        ? batch.runOnCoordinator(session, lockTimeout)
                        : batch.runAt(session, keys.values().iterator().next(), lockTimeout);
        result.inserted().addAll(outcome.met(inserted));
        result.updated().addAll(outcome.met(updated));
        lockCheck.enableIf(skipsLocked && result.updated().size() < updates.size());
        return result;
    }

    @Override
    public void writeSideRows(Session session, SideTables tables, String id, SideRows side) throws SQLException {
        CitusBatch batch = new CitusBatch(table);
        CitusSideRows.add(batch, ALWAYS, id, side);
        batch.runOnCoordinator(session, null);
    }

    private Map<String, String> keysOf(Session session, List<NewRow> inserts, List<Update> updates)
            throws SQLException {
        Map<String, String> keys =
                sharding.keysOf(session, updates.stream().map(Update::id).toList());
        for (NewRow insert : inserts) {
            sharding.recent().remember(insert.row().id(), insert.row().key());
            keys.put(insert.row().id(), insert.row().key());
        }
        return keys;
    }

    private int addInsert(CitusBatch batch, NewRow insert) {
        List<@Nullable Object> values = new ArrayList<>();
        table.addValues(insert, values);
        if (insert.isClaimed()) {
            values.set(values.size() - 1, leaseEnd(insert.lease()));
        }
        return batch.add(ALWAYS, INSERT, values.toArray());
    }

    private int addUpdate(CitusBatch batch, Update update, String key, boolean skipsLocked) {
        List<Object> fence = List.of(key, update.id(), update.claim(), update.version());
        int needs = skipsLocked
                ? batch.add(ALWAYS, "SELECT FROM sagas" + FENCE + " FOR UPDATE SKIP LOCKED", fence.toArray())
                : ALWAYS;
        StringBuilder sql = new StringBuilder("UPDATE sagas SET version = %L, status = %L, attention = %L, state = %L");
        List<@Nullable Object> values = new ArrayList<>();
        Collections.addAll(
                values,
                update.version() + 1,
                update.status().name(),
                SagaTable.attention(update.status()),
                update.state());
        if (update.context() != null) {
            sql.append(", context = %L");
            values.add(update.context());
        }
        ScheduleColumns schedule = ScheduleColumns.of(update.schedule());
        if (schedule.lease() != null) {
            sql.append(", due_at = %L");
            values.add(leaseEnd(schedule.lease()));
        } else if (schedule.releases()) {
            sql.append(", claim = 0, due_at = %L, ended_at = %L, declined_by = %L");
            Collections.addAll(
                    values,
                    SagaTable.time(schedule.dueAt()),
                    SagaTable.time(schedule.endedAt()),
                    schedule.declinedByOrNull());
        }
        values.addAll(fence);
        return batch.add(needs, sql + FENCE, values.toArray());
    }

    /** By the coordinator's clock, which {@link #divide} has just read. A worker's may differ. */
    private Instant leaseEnd(Duration lease) {
        return Instant.ofEpochMilli(clock.now() + lease.toMillis());
    }
}
