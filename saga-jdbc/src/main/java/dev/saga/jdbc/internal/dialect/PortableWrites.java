package dev.saga.jdbc.internal.dialect;

import dev.saga.internal.store.SideRows;
import dev.saga.internal.store.Update;
import dev.saga.jdbc.internal.sql.Dialect;
import dev.saga.jdbc.internal.sql.SagaTable;
import dev.saga.jdbc.internal.sql.Session;
import dev.saga.jdbc.internal.sql.SqlErrors;
import dev.saga.jdbc.internal.sql.Writes;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Writes a batch as one transaction of standard SQL statements. */
public class PortableWrites implements Writes {

    protected final SagaTable table;
    private final Dialect dialect;

    public PortableWrites(SagaTable table, Dialect dialect) {
        this.table = table;
        this.dialect = dialect;
    }

    @Override
    public Result write(Session session, List<NewRow> inserts, List<Update> updates, LockWait lockWait)
            throws SQLException {
        Result result = new Result();
        // Reading first makes a repeat one statement, and spares it the locks that a refused insert takes.
        List<NewRow> fresh = new ArrayList<>(inserts);
        table.findByKeys(session, keys(inserts))
                .forEach(holder -> result.existing().put(holder.key(), holder));
        fresh.removeIf(insert -> result.existing().containsKey(insert.row().key()));
        Map<String, SideRows> sides = Writes.sideRowsOf(fresh, updates);
        Session.Work<Result> work = inside -> {
            insertAll(inside, fresh, lockWait, result);
            updateAll(inside, updates, result);
            Map<String, SideRows> written = new LinkedHashMap<>(sides);
            written.keySet()
                    .removeIf(id ->
                            !result.inserted().contains(id) && !result.updated().contains(id));
            table.sides().write(inside::update, written);
            return result;
        };
        boolean atomicAsItIs = updates.isEmpty() && sides.isEmpty() && (fresh.size() <= 1 || insertsInOneStatement());
        return atomicAsItIs ? work.run(session) : session.inTransaction(work);
    }

    protected boolean insertsInOneStatement() {
        return false;
    }

    /** Inserts the rows whose keys are free, and returns how many. */
    protected int insert(Session session, List<NewRow> rows, LockWait lockWait) throws SQLException {
        int count = 0;
        for (NewRow row : rows) {
            List<@Nullable Object> args = new ArrayList<>();
            try {
                count += session.update("INSERT" + into(List.of(row), args), args);
            } catch (SQLException e) {
                if (!dialect.errors().is(SqlErrors.Kind.DUPLICATE_KEY, e)) {
                    throw e;
                }
            }
        }
        return count;
    }

    /** Applies updates to rows that are locked, and match. */
    protected void update(Session session, List<Update> updates) throws SQLException {
        for (Update update : updates) {
            table.apply(session, update);
        }
    }

    /** The rest of an INSERT of these rows, whose values are added to the arguments. */
    protected final String into(List<NewRow> rows, List<@Nullable Object> args) {
        StringJoiner values = new StringJoiner(", ");
        for (NewRow insert : rows) {
            values.add("(" + Session.placeholders(14) + ", " + (insert.isClaimed() ? dialect.leaseEnd() : "?") + ")");
            table.addValues(insert, args);
        }
        return " INTO " + table.name() + " (" + SagaTable.INSERTED + ") VALUES " + values;
    }

    private void insertAll(Session session, List<NewRow> rows, LockWait lockWait, Result result) throws SQLException {
        if (rows.isEmpty()) {
            return;
        }
        Set<String> ids = rows.stream().map(insert -> insert.row().id()).collect(Collectors.toSet());
        if (insert(session, rows, lockWait) == rows.size()) {
            result.inserted().addAll(ids);
            return;
        }
        // Only the ids, because locks may be held. The rows that have the other keys are read at the next try.
        String sql = "SELECT id FROM " + table.name() + " WHERE idempotency_key IN ("
                + Session.placeholders(rows.size()) + ")";
        session.query(sql, keys(rows), row -> row.getString(1)).stream()
                .filter(ids::contains)
                .forEach(result.inserted()::add);
    }

    private void updateAll(Session session, List<Update> updates, Result result) throws SQLException {
        if (updates.isEmpty()) {
            return;
        }
        String sql = "SELECT id, claim, version FROM " + table.withIds(updates.size()) + " FOR UPDATE SKIP LOCKED";
        List<UUID> ids =
                updates.stream().map(update -> UUID.fromString(update.id())).toList();
        Set<Fence> locked =
                Set.copyOf(session.query(sql, ids, row -> new Fence(row.getString(1), row.getLong(2), row.getLong(3))));
        List<Update> matching = updates.stream()
                .filter(update -> locked.contains(new Fence(update.id(), update.claim(), update.version())))
                .toList();
        update(session, matching);
        matching.forEach(update -> result.updated().add(update.id()));
    }

    public static List<String> keys(List<NewRow> rows) {
        return rows.stream().map(insert -> insert.row().key()).toList();
    }

    private record Fence(String id, long claim, long version) {}
}
