package dev.saga.jdbc.internal.dialect.mysql;

import dev.saga.jdbc.internal.dialect.StoreDialect;
import dev.saga.jdbc.internal.sql.SagaTable;
import dev.saga.jdbc.internal.sql.Session;
import dev.saga.jdbc.internal.sql.Timeouts;
import dev.saga.jdbc.internal.sql.Writes;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The dialect of MySQL. Times are DATETIME in UTC, which ignores a session's zone and reaches the year 9999. */
public class MySqlDialect extends StoreDialect {
    private static final DateTimeFormatter UTC =
            DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSS", Locale.ROOT).withZone(ZoneOffset.UTC);

    /** The session variables that end a connection whose client is idle, or stops in the middle of a message. */
    private final List<String> silenceVariables;

    private final String restoreSilence;
    private volatile boolean galera;

    /** MySQL has no timeout for idle transactions, so that for idle connections is shortened during each. */
    public MySqlDialect(Timeouts timeouts) {
        this(timeouts, List.of("wait_timeout"));
    }

    MySqlDialect(Timeouts timeouts, List<String> idleVariables) {
        super(timeouts, new MySqlErrors());
        silenceVariables = Stream.concat(idleVariables.stream(), Stream.of("net_read_timeout", "net_write_timeout"))
                .toList();
        restoreSilence = silenceVariables.stream()
                .map(name -> name + " = CAST(COALESCE(@saga_" + name + ", @@" + name + ") AS UNSIGNED), @saga_" + name
                        + " = NULL")
                .collect(Collectors.joining(", "));
    }

    @Override
    public String vendor() {
        return "mysql";
    }

    @Override
    public String now() {
        return "UTC_TIMESTAMP(3)";
    }

    @Override
    public String leaseEnd() {
        return now() + " + INTERVAL (? * 1000) MICROSECOND";
    }

    @Override
    public String millis(String time) {
        return "TIMESTAMPDIFF(MICROSECOND, TIMESTAMP '1970-01-01 00:00:00', " + time + ") DIV 1000";
    }

    @Override
    public Object toJdbc(Object value) {
        if (value instanceof Instant time) {
            return UTC.format(time);
        }
        return value instanceof UUID ? value.toString() : value;
    }

    @Override
    public String using(String index) {
        return " FORCE INDEX (" + index + ")";
    }

    /** MySQL takes an index hint only in this form, and without one would scan a small table into others' locks. */
    @Override
    public String delete(String table) {
        return "DELETE " + table;
    }

    @Override
    public String currentSchema(Connection connection) throws SQLException {
        return new Session(connection, this)
                .query("SELECT COALESCE(DATABASE(), '')", List.of(), row -> row.getString(1))
                .get(0);
    }

    @Override
    public List<String> configure(Connection connection) throws SQLException {
        Session session = new Session(connection, this);
        Map<String, Long> settings = new LinkedHashMap<>(vendorSettings());
        // For a row, the shortest wait that MySQL allows; then the wait for a table.
        settings.put("innodb_lock_wait_timeout", 1L);
        settings.put("lock_wait_timeout", timeouts().statement().toSeconds());
        // A batch joins its rows by their ids, which this guard takes for an update without a key.
        settings.put("sql_safe_updates", 0L);
        galera = variable(session, "wsrep_on").filter("ON"::equals).isPresent();
        if (galera) {
            // A read first waits for what the cluster has committed.
            settings.put("wsrep_sync_wait", 1L);
        }
        List<String> undo = session.query(
                settings.keySet().stream()
                        .map(name -> "'" + name + " = ', @@" + name + " + 0")
                        .collect(Collectors.joining(", ', ', ", "SELECT CONCAT('SET ', ", ")")),
                List.of(),
                row -> row.getString(1));
        session.execute(settings.entrySet().stream()
                .map(setting -> setting.getKey() + " = " + setting.getValue())
                .collect(Collectors.joining(", ", "SET ", "")));
        // READ COMMITTED takes no gap locks.
        connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
        return undo;
    }

    /** The driver cancels slow work only. To kill a write would also end its commit's wait for a replica. */
    @Override
    public void limit(Statement statement, Timeouts wanted) throws SQLException {
        if (!wanted.equals(timeouts())) {
            statement.setQueryTimeout((int) wanted.statement().toSeconds());
        }
    }

    /**
     * In SQL, so that the timeouts cost no round trip of their own. Set once for the session, they would be lost when a
     * driver fails over by itself.
     */
    @Override
    public void begin(Connection connection, Timeouts limits) throws SQLException {
        new Session(connection, this).execute("SET autocommit = 0, " + shorten(limits.silence()));
    }

    @Override
    public void end(Connection connection, boolean commit) throws SQLException {
        Session session = new Session(connection, this);
        // After a failed compound statement auto-commit is on already, so the SET would not end a chained transaction.
        session.execute(commit ? "COMMIT" : "ROLLBACK AND NO CHAIN");
        session.execute("SET autocommit = 1, " + restoreSilence);
    }

    @Override
    public List<String> limitSilence(Connection connection) throws SQLException {
        new Session(connection, this).execute("SET " + shorten(timeouts().silence()));
        return List.of("SET " + restoreSilence);
    }

    @Override
    public boolean mayLag() {
        return galera;
    }

    @Override
    public Writes writes(SagaTable table) {
        return new MySqlWrites(table, this);
    }

    /** Runs an insert of these keys, but fails with a lock timeout at once if an open transaction holds one. */
    int insertWithoutWaiting(
            Session session, SagaTable table, List<String> keys, String sql, List<@Nullable Object> args)
            throws SQLException {
        // An INSERT has no NOWAIT. Reading the key's index alone leaves the sagas' rows unlocked.
        session.query(
                "SELECT 1 FROM " + table.name() + using("idempotency_key") + " WHERE idempotency_key IN ("
                        + Session.placeholders(keys.size()) + ") FOR SHARE NOWAIT",
                keys,
                row -> true);
        return session.update(sql, args);
    }

    /** More session variables for the store's own connections. */
    Map<String, Long> vendorSettings() {
        return Map.of();
    }

    final boolean isGalera() {
        return galera;
    }

    /** Empty if the server does not have it. */
    static Optional<String> variable(Session session, String name) throws SQLException {
        return session.query("SHOW VARIABLES LIKE '" + name + "'", List.of(), row -> row.getString(2)).stream()
                .findFirst();
    }

    private String shorten(Duration silence) {
        return silenceVariables.stream()
                .map(name -> "@saga_" + name + " = @@" + name + ", " + name + " = " + silence.toSeconds())
                .collect(Collectors.joining(", "));
    }

    /** IGNORE, because MariaDB's driver logs the error for a duplicate, and with it the key. */
    @Override
    public String insertIfAbsent(String into) {
        return ignoringSnapshot("INSERT IGNORE " + into);
    }

    @Override
    public boolean sharesLockOnTakenKey() {
        return true;
    }
}
