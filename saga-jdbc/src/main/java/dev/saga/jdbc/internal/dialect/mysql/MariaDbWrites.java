package dev.saga.jdbc.internal.dialect.mysql;

import dev.saga.internal.store.SideRows;
import dev.saga.internal.store.Update;
import dev.saga.jdbc.internal.dialect.Precheck;
import dev.saga.jdbc.internal.sql.SagaTable;
import dev.saga.jdbc.internal.sql.Session;
import dev.saga.jdbc.internal.sql.Writes;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Writes a batch on MariaDB, whose statements can be told not to wait for a lock. So it first sends the writes without
 * reading their keys or locking their rows, and rolls back unless each applies. For five seconds after that, batches are
 * written as on MySQL.
 */
final class MariaDbWrites extends MySqlWrites {

    private final Precheck precheck = new Precheck();

    MariaDbWrites(SagaTable table, MariaDbDialect dialect) {
        super(table, dialect);
    }

    @Override
    public Result write(Session session, List<NewRow> inserts, List<Update> updates, LockWait lockWait)
            throws SQLException {
        // Inserts alone have no transaction to roll back.
        if (updates.isEmpty() || lockWait != LockWait.BRIEF || precheck.isEnabled()) {
            return super.write(session, inserts, updates, lockWait);
        }
        Map<String, SideRows> sides = Writes.sideRowsOf(inserts, updates);
        try {
            if (inserts.isEmpty() && updates.size() == 1 && sides.isEmpty()) {
                return updatesAll(session, updates) ? written(inserts, updates) : new Result();
            }
            return session.inTransaction(inside -> {
                if ((!inserts.isEmpty() && insert(inside, inserts, lockWait) < inserts.size())
                        || !updatesAll(inside, updates)) {
                    // The state of a deadlock, after which the store sends a batch again.
                    throw new SQLException("A key is taken, or a row has changed.", "40001");
                }
                table.sides().write(inside, sides);
                return written(inserts, updates);
            });
        } catch (SQLException e) {
            precheck.enableIf(true);
            throw e;
        }
    }

    /** False as soon as a fence has refused one. A locked row is a lock timeout. */
    private boolean updatesAll(Session session, List<Update> updates) throws SQLException {
        for (List<Update> part : partsOf(updates)) {
            List<@Nullable Object> args = new ArrayList<>();
            String sql = updateOf(part, args) + " AND (id, claim, version) IN ("
                    + String.join(", ", Collections.nCopies(part.size(), "(?, ?, ?)")) + ")";
            part.forEach(update -> args.addAll(SagaTable.fence(update)));
            if (session.update(MariaDbDialect.WITHOUT_WAITING + sql, args) < part.size()) {
                return false;
            }
        }
        return true;
    }

    private static Result written(List<NewRow> inserts, List<Update> updates) {
        Result result = new Result();
        inserts.forEach(insert -> result.inserted().add(insert.row().id()));
        updates.forEach(update -> result.updated().add(update.id()));
        return result;
    }
}
