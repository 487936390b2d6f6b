package dev.saga.jdbc.internal.dialect.postgres;

import dev.saga.internal.store.SagaRow;
import dev.saga.internal.store.Update;
import dev.saga.jdbc.internal.dialect.Precheck;
import dev.saga.jdbc.internal.dialect.postgres.PostgresBatchSql.Mode;
import dev.saga.jdbc.internal.sql.Dialect;
import dev.saga.jdbc.internal.sql.SagaTable;
import dev.saga.jdbc.internal.sql.ScheduleColumns;
import dev.saga.jdbc.internal.sql.Session;
import dev.saga.jdbc.internal.sql.Writes;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Writes a batch on PostgreSQL as one statement with array parameters, which needs no transaction around it. Checking
 * for taken keys and locked rows first costs a fifth of the throughput, so each check runs only for five seconds after
 * a batch has met such a key or row.
 */
public final class PostgresWrites implements Writes {
    private final PlanRefresh plans;
    private final PostgresSingleWrites single;
    private final PostgresBatchSql sql;
    private final Precheck keyCheck = new Precheck();
    private final Precheck lockCheck = new Precheck();

    PostgresWrites(SagaTable table, Dialect dialect, PlanRefresh plans) {

        this.plans = plans;
        single = new PostgresSingleWrites(table, dialect, plans);
        sql = new PostgresBatchSql(table, dialect);
    }

    @Override
    public Result write(Session session, List<NewRow> inserts, List<Update> updates, LockWait lockWait)
            throws SQLException {
        String lockTimeout = lockTimeout(lockWait);
        // Only the parts of a batch that has failed are sent without any wait.
        keyCheck.enableIf(lockWait == LockWait.NONE && !inserts.isEmpty());
        lockCheck.enableIf(lockWait == LockWait.NONE && !updates.isEmpty());
        Mode insertMode = modeFor(inserts, keyCheck);
        Mode updateMode = modeFor(updates, lockCheck);
        Result result;
        Map<PostgresSideWrite, List<String[]>> sides = PostgresSideWrite.rowsOf(Writes.sideRowsOf(inserts, updates));
        if (inserts.size() + updates.size() > 1 || !sides.isEmpty()) {
            result = writeBatch(session, inserts, insertMode, updates, updateMode, sides, lockTimeout);
        } else if (updates.isEmpty()
                && lockWait == LockWait.CALLERS
                && !inserts.get(0).isClaimed()) {
            // What it meets says nothing about the batches.
            return single.insertForCaller(session, inserts.get(0));
        } else if (updates.isEmpty()) {
            result = single.insert(session, inserts.get(0), lockTimeout);
        } else {
            result = single.update(session, updates.get(0));
        }
        keyCheck.enableIf(result.inserted().size() < inserts.size());
        // An optimistic update misses only for a new version, as after any signal, which is no sign of a lock.
        lockCheck.enableIf(updateMode == Mode.PRECHECKED && result.updated().size() < updates.size());
        return result;
    }

    /** Null leaves the setting as it is. */
    public static @Nullable String lockTimeout(LockWait lockWait) {
        return switch (lockWait) {
            case NONE -> "1ms";
            case BRIEF -> "50ms";
            case CALLERS -> null;
        };
    }

    private static Mode modeFor(List<?> writes, Precheck check) {
        if (writes.isEmpty()) {
            return Mode.ABSENT;
        }
        return check.isEnabled() ? Mode.PRECHECKED : Mode.OPTIMISTIC;
    }

    private Result writeBatch(
            Session session,
            List<NewRow> inserts,
            Mode insertMode,
            List<Update> updates,
            Mode updateMode,
            Map<PostgresSideWrite, List<String[]>> sides,
            @Nullable String lockTimeout)
            throws SQLException {
        List<@Nullable Object> args = new ArrayList<>();
        if (!inserts.isEmpty()) {
            addInserts(args, inserts);
            args.add(lockTimeout);
        }
        if (!updates.isEmpty()) {
            addUpdates(args, updates);
            args.add(lockTimeout);
        }
        for (List<String[]> rows : sides.values()) {
            for (int column = 0; column < rows.get(0).length; column++) {
                int index = column;
                args.add(rows.stream().map(row -> row[index]).toArray(String[]::new));
            }
        }
        boolean asksSize = plans.wantsSize();
        args.add(asksSize);
        int offset = insertMode == Mode.PRECHECKED ? SagaTable.WIDTH : 0;
        Result result = new Result();
        Session.Reader<Result> reader = row -> {
            if (offset == 0 || row.getString(1) == null) {
                addIds(result.inserted(), row.getString(offset + 1));
                addIds(result.updated(), row.getString(offset + 2));
                if (asksSize) {
                    plans.tableHas(row.getLong(offset + 3));
                }
            } else {
                SagaRow holder = SagaTable.read(row);
                result.existing().put(holder.key(), holder);
            }
            return result;
        };
        String statement = sql.statement(insertMode, updateMode, sides.keySet());
        if (sides.keySet().stream().anyMatch(PostgresSideWrite::searchesQueue)) {
            session.queryByIndex(statement, args, reader);
        } else {
            session.query(statement, args, reader);
        }
        return result;
    }

    private static void addInserts(List<@Nullable Object> args, List<NewRow> inserts) {
        Columns columns = new Columns(10, 6, inserts.size());
        for (NewRow insert : inserts) {
            SagaRow row = insert.row();
            columns.texts(
                    row.id(),
                    row.name(),
                    row.key(),
                    row.fingerprint(),
                    row.status().name(),
                    SagaTable.attention(row.status()),
                    row.shape(),
                    row.trace(),
                    row.context(),
                    row.state());
            columns.longs(
                    row.version(), row.claim(), insert.lease().toMillis(), row.dueAt(), row.startedAt(), row.endedAt());
        }
        columns.addTo(args);
    }

    private static void addUpdates(List<@Nullable Object> args, List<Update> updates) {
        Columns columns = new Columns(5, 7, updates.size());
        for (Update update : updates) {
            ScheduleColumns schedule = ScheduleColumns.of(update.schedule());
            long noLease = schedule.releases() ? PostgresBatchSql.RELEASES_CLAIM : PostgresBatchSql.KEEPS_CLAIM;
            long lease = schedule.lease() == null ? noLease : schedule.lease().toMillis();
            columns.texts(
                    update.id(),
                    update.status().name(),
                    SagaTable.attention(update.status()),
                    update.state(),
                    update.context());
            columns.longs(
                    update.claim(),
                    update.version(),
                    lease,
                    schedule.dueAt(),
                    schedule.endedAt(),
                    schedule.declinedBy(),
                    update.claimAfter());
        }
        columns.addTo(args);
    }

    private static void addIds(Set<String> ids, @Nullable String joined) {
        if (joined != null) {
            Collections.addAll(ids, joined.split(",", -1));
        }
    }

    /** Turns rows into one array for each column. */
    private static final class Columns {
        private final @Nullable String[][] texts;
        private final long[][] longs;
        private int textRows;
        private int longRows;

        Columns(int textColumns, int longColumns, int rows) {
            texts = new String[textColumns][rows];
            longs = new long[longColumns][rows];
        }

        void texts(@Nullable String... values) {
            for (int column = 0; column < values.length; column++) {
                texts[column][textRows] = values[column];
            }
            textRows++;
        }

        void longs(long... values) {
            for (int column = 0; column < values.length; column++) {
                longs[column][longRows] = values[column];
            }
            longRows++;
        }

        void addTo(List<@Nullable Object> args) {
            args.addAll(Arrays.asList(texts));
            args.addAll(Arrays.asList(longs));
        }
    }
}
