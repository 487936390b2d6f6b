package dev.saga.jdbc.internal.dialect.mysql;

import dev.saga.internal.store.Update;
import dev.saga.jdbc.internal.dialect.Precheck;
import dev.saga.jdbc.internal.sql.SagaTable;
import dev.saga.jdbc.internal.sql.Session;
import dev.saga.jdbc.internal.sql.SqlErrors;
import dev.saga.jdbc.internal.sql.Writes;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Writes a batch on MariaDB in one round trip: as a compound statement that reads no key first, waits for no saga's
 * lock, and commits only if every write applies. For five seconds after one did not, batches are written as on MySQL.
 */
final class MariaDbWrites extends MySqlWrites {

    /**
     * The server ends the transaction by itself, unless the statement is killed. The timeout for that case is set each
     * time, because a driver that reconnects by itself loses the session's settings.
     */
    private static final String ALL_OR_NOTHING = """
            BEGIN NOT ATOMIC
              DECLARE missing INT DEFAULT {rows};
              DECLARE EXIT HANDLER FOR SQLEXCEPTION BEGIN ROLLBACK AND NO CHAIN NO RELEASE; RESIGNAL; END;
              SET SESSION idle_write_transaction_timeout = {silence};
              START TRANSACTION;
              {sagas}
              IF missing = 0 THEN {side rows} COMMIT AND NO CHAIN NO RELEASE; ELSE ROLLBACK AND NO CHAIN NO RELEASE; END IF;
              SELECT missing;
            END""";

    private static final String COUNT_ROWS = "; SET missing = missing - ROW_COUNT(); ";

    private final MariaDbDialect dialect;
    private final Precheck precheck = new Precheck();

    MariaDbWrites(SagaTable table, MariaDbDialect dialect) {
        super(table, dialect);
        this.dialect = dialect;
    }

    @Override
    public Result write(Session session, List<NewRow> inserts, List<Update> updates, LockWait lockWait)
            throws SQLException {
        boolean lone = isLoneUpdate(inserts, updates);
        // Inserts alone need no transaction.
        boolean hasShortcut = lone || (!updates.isEmpty() && dialect.takesCompoundStatements());
        if (!hasShortcut || lockWait != LockWait.BRIEF || precheck.isEnabled()) {
            return super.write(session, inserts, updates, lockWait);
        }
        try {
            if (lone) {
                List<@Nullable Object> args = new ArrayList<>();
                return session.update(fencedUpdateOf(updates, args), args) == 1
                        ? written(inserts, updates)
                        : new Result();
            }
            if (writesAll(session, inserts, updates)) {
                return written(inserts, updates);
            }
        } catch (SQLException e) {
            precheck.enableIf(dialect.errors().is(SqlErrors.Kind.LOCK_TIMEOUT, e));
            throw e;
        }
        precheck.enableIf(true);
        return super.write(session, inserts, updates, lockWait);
    }

    /** False if a key is taken or a row has changed, and then nothing is written. A locked row is a lock timeout. */
    private boolean writesAll(Session session, List<NewRow> inserts, List<Update> updates) throws SQLException {
        List<@Nullable Object> args = new ArrayList<>();
        StringBuilder sagas = new StringBuilder();
        if (!inserts.isEmpty()) {
            sagas.append(MariaDbDialect.WITHOUT_WAITING)
                    .append(insertOf(inserts, args))
                    .append(COUNT_ROWS);
        }
        for (List<Update> part : partsOf(updates)) {
            sagas.append(fencedUpdateOf(part, args)).append(COUNT_ROWS);
        }
        StringBuilder sides = new StringBuilder();
        table.sides()
                .write(
                        (sql, values) -> {
                            sides.append(sql).append("; ");
                            args.addAll(values);
                        },
                        Writes.sideRowsOf(inserts, updates));
        String sql = ALL_OR_NOTHING
                .replace("{rows}", Integer.toString(inserts.size() + updates.size()))
                .replace("{silence}", Long.toString(dialect.timeouts().silence().toSeconds()))
                .replace("{side rows}", sides)
                .replace("{sagas}", sagas);
        return session.withOwnTransaction(inside -> inside.query(sql, args, row -> row.getInt(1) == 0))
                .get(0);
    }

    private String fencedUpdateOf(List<Update> part, List<@Nullable Object> args) {
        String sql =
                updateOf(part, args) + " AND (id, claim, version) IN (" + Session.placeholderRows(part.size(), 3) + ")";
        part.forEach(update -> args.addAll(SagaTable.fence(update)));
        return MariaDbDialect.WITHOUT_WAITING + sql;
    }

    private static Result written(List<NewRow> inserts, List<Update> updates) {
        Result result = new Result();
        inserts.forEach(insert -> result.inserted().add(insert.row().id()));
        updates.forEach(update -> result.updated().add(update.id()));
        return result;
    }
}
