package dev.saga.jdbc.internal.sql;

import dev.saga.SagaStatus;
import dev.saga.internal.store.SagaRow;
import dev.saga.internal.store.Update;
import dev.saga.jdbc.internal.sql.Sharding.Shard;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The table {@code sagas}: its name, how a row is read, and the statements about a single row. */
public final class SagaTable {
    private static final Pattern ID = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

    /** How many columns {@link #read} takes. */
    public static final int WIDTH = 14;

    /** The names of those columns, for a query around {@link #columns}. */
    public static final String NAMES =
            "id, name, idempotency_key, fingerprint, status, shape, trace, context, state, version,"
                    + " claim, due_ms, started_ms, ended_ms";

    /** The columns of an INSERT, for which {@link #addValues} gives the values. */
    public static final String INSERTED =
            "id, name, idempotency_key, fingerprint, status, attention, shape, trace, context,"
                    + " state, version, claim, started_at, ended_at, due_at";

    /** The condition under which an update applies. */
    public static final String FENCE = " WHERE id = ? AND claim = ? AND version = ?";

    /**
     * The largest answer of a statement that holds locks. It fits in a socket's buffer, so the database never waits for
     * a silent node to read it.
     */
    public static final int SMALL_ANSWER = 32 * 1024;

    private final String schema;
    private final String name;
    private final Sharding sharding;
    private final SideTables sides;
    private final Dialect dialect;
    private final String columns;

    public SagaTable(String schema, String name, SideTables sides, Dialect dialect) {
        this.schema = schema;
        this.sharding = dialect.sharding(schema);
        this.sides = sides;
        this.name = name;
        this.dialect = dialect;
        this.columns = "id, name, idempotency_key, fingerprint, status, shape, trace, context, state, version, claim, "
                + dialect.millis("due_at") + " AS due_ms, " + dialect.millis("started_at") + " AS started_ms, "
                + dialect.millis("ended_at") + " AS ended_ms";
    }

    /** Quoted, with its schema. */
    public String name() {
        return name;
    }

    /** Quoted. */
    public String schema() {
        return schema;
    }

    public Sharding sharding() {
        return sharding;
    }

    public SideTables sides() {
        return sides;
    }

    /** The name, with a hint to use the primary key where the database takes one. */
    public String byId() {
        return name + dialect.using("PRIMARY");
    }

    /** What follows FROM to select this many rows by their ids. */
    public String withIds(int count) {
        return byId() + whereIdIn(count);
    }

    public static String whereIdIn(int count) {
        return " WHERE id IN (" + Session.placeholders(count) + ")";
    }

    /** The select list that {@link #read} takes. More columns may follow it. */
    public String columns() {
        return columns;
    }

    /** The same, with an empty context. */
    public String columnsButContext() {
        return columns.replace(" context,", " '' AS context,");
    }

    public static SagaRow read(ResultSet row) throws SQLException {
        return new SagaRow(
                row.getString(1),
                row.getString(2),
                row.getString(3),
                row.getString(4),
                status(row.getString(5)),
                row.getString(6),
                row.getString(7),
                row.getString(8),
                row.getString(9),
                row.getLong(10),
                row.getLong(11),
                row.getLong(12),
                row.getLong(13),
                row.getLong(14));
    }

    /** Empty for text that is no UUID. */
    public static Optional<UUID> parseId(String id) {
        return ID.matcher(id).matches() ? Optional.of(UUID.fromString(id)) : Optional.empty();
    }

    /** The value of the column {@code attention}, which is indexed and does not change at each step. */
    public static @Nullable String attention(SagaStatus status) {
        return switch (status) {
            case STUCK, COMPENSATED, ABANDONED -> status.name();
            default -> null;
        };
    }

    /** Null for 0. */
    public static @Nullable Instant time(long epochMillis) {
        return epochMillis == 0 ? null : Instant.ofEpochMilli(epochMillis);
    }

    public Optional<SagaRow> find(Session session, UUID id) throws SQLException {
        return selectById(session, columns, id, "");
    }

    /** The row, with an empty context. */
    public Optional<SagaRow> findState(Session session, UUID id) throws SQLException {
        return selectById(session, columnsButContext(), id, "");
    }

    public Optional<SagaRow> findByKey(Session session, String key) throws SQLException {
        String sql = "SELECT " + columns + " FROM " + name + " WHERE idempotency_key = ?";
        return session.query(sql, List.of(key), SagaTable::read).stream().findFirst();
    }

    /** The rows that have these keys. */
    public List<SagaRow> findByKeys(Session session, List<String> keys) throws SQLException {
        if (keys.isEmpty()) {
            return List.of();
        }
        List<String> padded = padded(keys);
        String sql = "SELECT " + columns + " FROM " + name + " WHERE idempotency_key IN ("
                + Session.placeholders(padded.size()) + ")";
        return session.query(sql, padded, SagaTable::read);
    }

    /** The rows with these ids, or only those of them that have ended or are stuck. Their contexts are empty. */
    public List<SagaRow> findAll(Session session, List<UUID> ids, boolean onlySettled) throws SQLException {
        List<UUID> padded = padded(ids);
        String settled = onlySettled ? " AND status IN ('COMPLETED', 'COMPENSATED', 'ABANDONED', 'STUCK')" : "";
        return session.query(
                "SELECT " + columnsButContext() + " FROM " + withIds(padded.size()) + settled, padded, SagaTable::read);
    }

    public Optional<SagaRow> lock(Session session, UUID id) throws SQLException {
        String bytes = dialect.rowBytes().orElse(null);
        if (bytes == null) {
            String sql = dialect.ignoringSnapshot("SELECT " + columns + " FROM " + name + " WHERE id = ? FOR UPDATE");
            return session.query(sql, List.of(id), SagaTable::read).stream().findFirst();
        }
        Optional<SagaRow> small =
                selectById(session, columns, id, " AND " + bytes + " <= " + SMALL_ANSWER + " FOR UPDATE");
        return small.isPresent() ? small : readThenLock(session, id);
    }

    /** False if another transaction has the row locked, or there is none. */
    public boolean lockIfFree(Session session, UUID id) throws SQLException {
        return selectById(session, "version", id, " FOR UPDATE SKIP LOCKED", row -> true)
                .isPresent();
    }

    /** Applies an update to a row that the session has locked. */
    public void apply(Session session, Update update) throws SQLException {
        if (!applyIfCurrent(session, update)) {
            throw new IllegalStateException(update + " was not made from the row that was locked for it.");
        }
    }

    /** Returns false if the row has changed. It waits for a lock, and writes no side rows. */
    public boolean applyIfCurrent(Session session, Update update) throws SQLException {
        List<@Nullable Object> args = new ArrayList<>();
        String sql = update(update, args) + FENCE;
        Shard shard = shardOf(session, UUID.fromString(update.id())).orElse(null);
        return shard != null
                && session.update(dialect.ignoringSnapshot(sql + shard.andKeys()), shard.keysAfter(args)) == 1;
    }

    /** The last value is a time, or for a claimed row the argument of {@link Dialect#leaseEnd}. */
    public void addValues(Writes.NewRow insert, List<@Nullable Object> args) {
        SagaRow row = insert.row();
        Collections.addAll(args, UUID.fromString(row.id()), row.name(), row.key(), row.fingerprint());
        Collections.addAll(args, row.status().name(), attention(row.status()), row.shape(), row.trace(), row.context());
        Collections.addAll(args, row.state(), row.version(), row.claim(), time(row.startedAt()), time(row.endedAt()));
        args.add(insert.isClaimed() ? dialect.leaseArgument(insert.lease()) : time(row.dueAt()));
    }

    /** The columns that an update sets, but for the version. A {@link Duration} stands for the end of such a lease. */
    public static Map<String, @Nullable Object> changes(Update update) {
        Map<String, @Nullable Object> columns = new LinkedHashMap<>();
        columns.put("status", update.status().name());
        columns.put("attention", attention(update.status()));
        columns.put("state", update.state());
        if (update.context() != null) {
            columns.put("context", update.context());
        }
        if (update.trace() != null) {
            columns.put("trace", update.trace());
        }
        if (update.claimAfter() != update.claim()) {
            columns.put("claim", update.claimAfter());
        }
        ScheduleColumns schedule = ScheduleColumns.of(update.schedule());
        if (schedule.lease() != null) {
            columns.put("due_at", schedule.lease());
        } else if (schedule.releases()) {
            columns.put("due_at", time(schedule.dueAt()));
            columns.put("ended_at", time(schedule.endedAt()));
            columns.put("declined_by", schedule.declinedByOrNull());
        }
        return columns;
    }

    /** SQL for one of the values of {@link #changes}, whose argument is added. */
    public String value(@Nullable Object value, List<@Nullable Object> args) {
        args.add(value instanceof Duration lease ? dialect.leaseArgument(lease) : value);
        return value instanceof Duration ? dialect.leaseEnd() : "?";
    }

    /** An UPDATE up to its condition. Adds its values to the arguments, and then those of {@link #FENCE}. */
    public String update(Update update, List<@Nullable Object> args) {
        return "UPDATE " + name + set(update, args);
    }

    /** The same from the word SET on. */
    public String set(Update update, List<@Nullable Object> args) {
        StringBuilder sql = new StringBuilder(" SET version = version + 1");
        changes(update)
                .forEach((column, value) ->
                        sql.append(", ").append(column).append(" = ").append(value(value, args)));
        args.addAll(fence(update));
        return sql.toString();
    }

    /** The arguments of {@link #FENCE}. */
    public static List<Object> fence(Update update) {
        return List.of(UUID.fromString(update.id()), update.claim(), update.version());
    }

    /** Repeating a value up to a power of two keeps the statements that a driver prepares few. */
    private static <T> List<T> padded(List<T> values) {
        List<T> padded = new ArrayList<>(values);
        while (Integer.bitCount(padded.size()) > 1) {
            padded.add(values.get(0));
        }
        return padded;
    }

    /** A large row is sent before it is locked, and again only if it has changed in between. */
    private Optional<SagaRow> readThenLock(Session session, UUID id) throws SQLException {
        SagaRow read = find(session, id).orElse(null);
        if (read == null) {
            return Optional.empty();
        }
        Optional<Boolean> unchanged = selectById(
                session,
                "claim, version",
                id,
                " FOR UPDATE",
                row -> row.getLong(1) == read.claim() && row.getLong(2) == read.version());
        return unchanged.orElse(false) ? Optional.of(read) : find(session, id);
    }

    private Optional<SagaRow> selectById(Session session, String selected, UUID id, String rest) throws SQLException {
        return selectById(session, selected, id, rest, SagaTable::read);
    }

    private <T> Optional<T> selectById(Session session, String selected, UUID id, String rest, Session.Reader<T> reader)
            throws SQLException {
        Shard shard = shardOf(session, id).orElse(null);
        if (shard == null) {
            return Optional.empty();
        }
        String sql = "SELECT " + selected + " FROM " + name + " WHERE id = ?" + shard.andKeys() + rest;
        return session.query(sql, shard.keysAfter(List.of(id)), reader).stream().findFirst();
    }

    private Optional<Shard> shardOf(Session session, UUID id) throws SQLException {
        return sharding.shardsOf(session, List.of(id)).stream().findFirst();
    }

    /** A status that was edited by hand must not fail the other rows of a claim or a search. */
    public static SagaStatus status(String stored) {
        try {
            return SagaStatus.valueOf(stored);
        } catch (IllegalArgumentException unknown) {
            return SagaStatus.STUCK;
        }
    }
}
