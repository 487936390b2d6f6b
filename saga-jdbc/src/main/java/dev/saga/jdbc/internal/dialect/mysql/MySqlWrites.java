package dev.saga.jdbc.internal.dialect.mysql;

import dev.saga.internal.store.Update;
import dev.saga.internal.support.Lists;
import dev.saga.jdbc.internal.dialect.PortableWrites;
import dev.saga.jdbc.internal.sql.SagaTable;
import dev.saga.jdbc.internal.sql.Session;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Writes a batch on MySQL and MariaDB, with one statement for its inserts and one for its updates. A lone update needs
 * no other statement.
 */
class MySqlWrites extends PortableWrites {

    private static final int LONGEST_NAME_OR_KEY = 255;

    /** Each row is compared with the others of its statement, so a long list would cost its square. */
    private static final int UPDATES_PER_STATEMENT = 64;

    /** An UPDATE cannot pass over a locked row, but its subquery can. The limit keeps the two from being merged. */
    private static final String UPDATE_UNLESS_LOCKED = """
            UPDATE (SELECT id AS free_id FROM %1$s WHERE id = ? LIMIT 1 FOR UPDATE SKIP LOCKED) free
            STRAIGHT_JOIN %1$s ON id = free_id""";

    private final MySqlDialect dialect;

    MySqlWrites(SagaTable table, MySqlDialect dialect) {
        super(table, dialect);
        this.dialect = dialect;
    }

    @Override
    public Result write(Session session, List<NewRow> inserts, List<Update> updates, LockWait lockWait)
            throws SQLException {
        if (isLoneUpdate(inserts, updates)) {
            return updateAlone(session, updates.get(0));
        }
        return super.write(session, inserts, updates, lockWait);
    }

    @Override
    protected boolean insertsInOneStatement() {
        return true;
    }

    @Override
    protected int insert(Session session, List<NewRow> rows, LockWait lockWait) throws SQLException {
        List<@Nullable Object> args = new ArrayList<>();
        String sql = insertOf(rows, args);
        return lockWait == LockWait.CALLERS
                ? session.update(sql, args)
                : dialect.insertWithoutWaiting(session, table, keys(rows), sql, args);
    }

    @Override
    protected void update(Session session, List<Update> updates) throws SQLException {
        for (List<Update> part : partsOf(updates)) {
            List<@Nullable Object> args = new ArrayList<>();
            session.update(updateOf(part, args), args);
        }
    }

    static boolean isLoneUpdate(List<NewRow> inserts, List<Update> updates) {
        return inserts.isEmpty() && updates.size() == 1 && updates.get(0).side().isEmpty();
    }

    /** IGNORE, because MariaDB's driver logs the error for a duplicate, and with it the key. */
    final String insertOf(List<NewRow> rows, List<@Nullable Object> args) throws SQLException {
        for (NewRow insert : rows) {
            if (Math.max(insert.row().key().length(), insert.row().name().length()) > LONGEST_NAME_OR_KEY) {
                throw new SQLException("IGNORE would cut a key or a name short.", "22001");
            }
        }
        return "INSERT IGNORE" + into(rows, args);
    }

    static List<List<Update>> partsOf(List<Update> updates) {
        return Lists.partition(updates, UPDATES_PER_STATEMENT);
    }

    /**
     * An UPDATE of these rows by their ids, to which more conditions may be added. Each column gets a CASE: to join a list
     * of the new values would put a temporary table on disk.
     */
    final String updateOf(List<Update> part, List<@Nullable Object> args) {
        StringBuilder sql = new StringBuilder("UPDATE " + table.byId() + " SET version = version + 1");
        idsByColumnAndValue(part)
                .forEach((column, idsByValue) -> sql.append(", ")
                        .append(column)
                        .append(" = ")
                        .append(choice(column, idsByValue, part.size(), args)));
        part.forEach(update -> args.add(update.id()));
        return sql + SagaTable.whereIdIn(part.size());
    }

    private Result updateAlone(Session session, Update update) throws SQLException {
        List<@Nullable Object> args = new ArrayList<>(List.of(update.id()));
        String sql = UPDATE_UNLESS_LOCKED.formatted(table.byId()) + table.set(update, args) + SagaTable.FENCE;
        Result result = new Result();
        if (session.update(dialect.ignoringSnapshot(sql), args) == 1) {
            result.updated().add(update.id());
        }
        return result;
    }

    private static Map<String, Map<@Nullable Object, List<String>>> idsByColumnAndValue(List<Update> updates) {
        Map<String, Map<@Nullable Object, List<String>>> ids = new LinkedHashMap<>();
        for (Update update : updates) {
            SagaTable.changes(update)
                    .forEach((column, value) -> ids.computeIfAbsent(column, first -> new LinkedHashMap<>())
                            .computeIfAbsent(value, first -> new ArrayList<>())
                            .add(update.id()));
        }
        return ids;
    }

    /** SQL for a column's value in each of so many rows. */
    private String choice(
            String column, Map<@Nullable Object, List<String>> idsByValue, int rows, List<@Nullable Object> args) {
        StringBuilder sql = new StringBuilder("CASE");
        for (Map.Entry<@Nullable Object, List<String>> each : idsByValue.entrySet()) {
            if (each.getValue().size() == rows) {
                return table.value(each.getKey(), args);
            }
            args.addAll(each.getValue());
            sql.append(" WHEN id IN (")
                    .append(Session.placeholders(each.getValue().size()))
                    .append(") THEN ");
            sql.append(table.value(each.getKey(), args));
        }
        return sql + " ELSE " + column + " END";
    }
}
