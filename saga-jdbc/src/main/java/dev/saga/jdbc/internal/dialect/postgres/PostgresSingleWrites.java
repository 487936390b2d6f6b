package dev.saga.jdbc.internal.dialect.postgres;

import dev.saga.internal.store.Update;
import dev.saga.jdbc.internal.sql.Dialect;
import dev.saga.jdbc.internal.sql.SagaTable;
import dev.saga.jdbc.internal.sql.Session;
import dev.saga.jdbc.internal.sql.Writes;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Writes a single insert or update on PostgreSQL. It uses no arrays, because setting those up costs the server more
 * than the write itself.
 */
final class PostgresSingleWrites {
    private static final String INSERT = """
            WITH holder AS MATERIALIZED (SELECT %2$s FROM %1$s WHERE idempotency_key = ?),
            inserted AS (
                INSERT INTO %1$s (%3$s) SELECT %4$s
                WHERE NOT EXISTS (SELECT FROM holder) AND %5$s
                ON CONFLICT (idempotency_key) DO NOTHING
                RETURNING %6$s AS size)
            SELECT holder.*, size FROM (SELECT (SELECT size FROM inserted) AS size) i LEFT JOIN holder ON true""";

    /** Each caller's transaction pays for its own insert, so this has no part that a new key does not need. */
    private static final String INSERT_FOR_CALLER = """
            INSERT INTO %1$s (%2$s) SELECT %3$s
            WHERE NOT EXISTS (SELECT FROM %1$s WHERE idempotency_key = ?)
            ON CONFLICT (idempotency_key) DO NOTHING
            RETURNING CASE WHEN ? THEN %4$s END""";

    /** All but the due time. */
    private static final String VALUES = "?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?::timestamptz, ?::timestamptz, ";

    private final SagaTable table;
    private final PlanRefresh plans;
    private final String insertClaimed;
    private final String insertUnclaimed;
    private final String insertForCaller;
    private final String unlessLocked;

    PostgresSingleWrites(SagaTable table, Dialect dialect, PlanRefresh plans) {
        this.table = table;
        this.plans = plans;
        String size = PostgresBatchSql.sizeOf(table);
        Function<String, String> insert = dueAt -> INSERT.formatted(
                table.name(),
                table.columns(),
                SagaTable.INSERTED,
                VALUES + dueAt,
                PostgresBatchSql.SET_LOCK_TIMEOUT,
                size);
        insertClaimed = insert.apply(dialect.leaseEnd());
        insertUnclaimed = insert.apply("?::timestamptz");
        insertForCaller =
                INSERT_FOR_CALLER.formatted(table.name(), SagaTable.INSERTED, VALUES + "?::timestamptz", size);
        unlessLocked = " WHERE id = (SELECT id FROM " + table.name() + SagaTable.FENCE
                + " FOR UPDATE SKIP LOCKED) RETURNING " + size;
    }

    Writes.Result insert(Session session, Writes.NewRow insert, @Nullable String lockTimeout) throws SQLException {
        List<@Nullable Object> args = new ArrayList<>();
        args.add(insert.row().key());
        table.addValues(insert, args);
        args.add(lockTimeout);
        return session.query(insert.isClaimed() ? insertClaimed : insertUnclaimed, args, row -> {
                    Writes.Result result = new Writes.Result();
                    long size = row.getLong(SagaTable.WIDTH + 1);
                    if (!row.wasNull()) {
                        plans.tableHas(size);
                        result.inserted().add(insert.row().id());
                    } else if (row.getString(1) != null) {
                        result.existing().put(insert.row().key(), SagaTable.read(row));
                    }
                    return result;
                })
                .get(0);
    }

    /** For an unclaimed row. A taken key costs a second statement. */
    Writes.Result insertForCaller(Session session, Writes.NewRow insert) throws SQLException {
        String key = insert.row().key();
        boolean asksSize = plans.wantsSize();
        List<@Nullable Object> args = new ArrayList<>();
        table.addValues(insert, args);
        Collections.addAll(args, key, asksSize);
        List<Long> sizes = session.query(insertForCaller, args, row -> row.getLong(1));
        Writes.Result result = new Writes.Result();
        if (sizes.isEmpty()) {
            table.findByKey(session, key).ifPresent(holder -> result.existing().put(key, holder));
        } else {
            result.inserted().add(insert.row().id());
            if (asksSize) {
                plans.tableHas(sizes.get(0));
            }
        }
        return result;
    }

    Writes.Result update(Session session, Update update) throws SQLException {
        List<@Nullable Object> args = new ArrayList<>();
        Writes.Result result = new Writes.Result();
        for (long size : session.query(table.update(update, args) + unlessLocked, args, row -> row.getLong(1))) {
            plans.tableHas(size);
            result.updated().add(update.id());
        }
        return result;
    }
}
