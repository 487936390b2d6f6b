package dev.saga.jdbc.internal.dialect.postgres;

import dev.saga.jdbc.internal.dialect.StoreDialect;
import dev.saga.jdbc.internal.sql.Claims;
import dev.saga.jdbc.internal.sql.SagaTable;
import dev.saga.jdbc.internal.sql.Session;
import dev.saga.jdbc.internal.sql.Timeouts;
import dev.saga.jdbc.internal.sql.Writes;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.flywaydb.core.api.configuration.FluentConfiguration;

/**
 * The dialect of PostgreSQL. The server enforces every timeout. A driver's cancel would also end a commit's wait for a
 * synchronous standby, and the write would then pass for durable.
 */
public class PostgresDialect extends StoreDialect {

    private static final Log log = LogFactory.getLog(PostgresDialect.class);

    private final PlanRefresh plans = new PlanRefresh();

    /** Other systems lack the setting, and would log each attempt to use it. */
    private final boolean hasTcpTimeout;

    private final List<String> usualOpening;

    /** Behind a pooler a setting would reach other clients, so each statement brings its own. */
    private volatile boolean pooled;

    public PostgresDialect(Connection connection, Timeouts timeouts) throws SQLException {
        this(connection, timeouts, new PostgresErrors());
    }

    protected PostgresDialect(Connection connection, Timeouts timeouts, PostgresErrors errors) throws SQLException {
        super(timeouts, errors);
        String version = new Session(connection, this)
                .query("SELECT version()", List.of(), row -> row.getString(1))
                .get(0);
        Optional<String> other = otherProduct(version);
        other.ifPresent(
                product -> log.warn("This database is " + product + ", which sagas treat as PostgreSQL. They are"
                        + " not tested on it, so their guarantees may not hold."));
        hasTcpTimeout = other.isEmpty() && version.contains("linux");
        usualOpening = opening(timeouts);
    }

    @Override
    public String vendor() {
        return "postgresql";
    }

    @Override
    public String now() {
        return "date_trunc('milliseconds', statement_timestamp(), 'UTC')";
    }

    @Override
    public String leaseEnd() {
        return now() + " + ? * interval '1 millisecond'";
    }

    @Override
    public String statement(String sql) {
        return plans.mark(sql);
    }

    @Override
    public boolean needsIndexSteering() {
        return true;
    }

    /**
     * A plan is kept until the table is next analyzed, and one that was made for an empty table would read all of it, or
     * sort a whole queue. A sort that cannot be avoided then counts as so costly that it would be compiled.
     */
    @Override
    public List<String> forcingIndexes() {
        return List.of(Stream.of("enable_seqscan", "enable_bitmapscan", "enable_sort", "jit")
                .map(setting -> "set_config('" + setting + "', 'off', true)")
                .collect(Collectors.joining(", ", "SELECT ", "")));
    }

    @Override
    public boolean hasTransactionalDdl() {
        return true;
    }

    @Override
    public void migrate(FluentConfiguration flyway, DataSource dataSource) {
        super.migrate(flyway, new LocalSearchPath(dataSource));
    }

    @Override
    public void checkTables(DataSource dataSource, SagaTable table, boolean mayChange) throws SQLException {
        new CitusDetection(dataSource, this, table).requireUndistributed();
    }

    @Override
    public List<String> configure(Connection connection) throws SQLException {
        Session session = new Session(connection, this);
        if (pooled || !isDirect(connection, session)) {
            pooled = true;
            return List.of();
        }
        Map<String, String> settings = limits(timeouts());
        settings.put("default_transaction_isolation", "read committed");
        String undo = settings.keySet().stream()
                .map(name -> "format('SET " + name + " = %L', current_setting('" + name + "'))")
                .collect(Collectors.joining(", ", "SELECT unnest(ARRAY[", "])"));
        List<String> statements = session.query(undo, List.of(), row -> row.getString(1));
        session.execute(String.join("; ", set("SET", settings)));
        return statements;
    }

    @Override
    public List<String> openingStatements(Timeouts wanted) {
        if (!wanted.equals(timeouts())) {
            return opening(wanted);
        }
        return pooled ? usualOpening : List.of();
    }

    @Override
    public void begin(Connection connection, Timeouts limits) throws SQLException {
        new Session(connection, this).execute(String.join("; ", opening(limits)));
    }

    @Override
    public void end(Connection connection, boolean commit) throws SQLException {
        new Session(connection, this).execute(commit ? "COMMIT" : "ROLLBACK");
    }

    @Override
    public List<String> limitSilence(Connection connection) throws SQLException {
        new Session(connection, this)
                .execute(String.join("; ", set("SET LOCAL", silence(timeouts().silence()))));
        return List.of();
    }

    @Override
    public Optional<String> rowBytes() {
        return Optional.of(PostgresBatchSql.ROW_BYTES);
    }

    @Override
    public Writes writes(SagaTable table) {
        return new PostgresWrites(table, this, plans);
    }

    @Override
    public Claims claims(SagaTable table) {
        return new PostgresClaims(table, this);
    }

    private List<String> opening(Timeouts limits) {
        List<String> statements = new ArrayList<>(List.of("BEGIN ISOLATION LEVEL READ COMMITTED"));
        statements.addAll(set("SET LOCAL", limits(limits)));
        return statements;
    }

    private Map<String, String> limits(Timeouts limits) {
        Map<String, String> settings = silence(limits.silence());
        settings.put("statement_timeout", limits.statement().toMillis() + "ms");
        return settings;
    }

    /** The second setting ends a backend that is blocked sending to the node, which the first does not. */
    private Map<String, String> silence(Duration silence) {
        Map<String, String> settings = new LinkedHashMap<>();
        settings.put("idle_in_transaction_session_timeout", silence.toMillis() + "ms");
        if (hasTcpTimeout) {
            settings.put("tcp_user_timeout", Long.toString(silence.toMillis()));
        }
        return settings;
    }

    private static List<String> set(String command, Map<String, String> settings) {
        return settings.entrySet().stream()
                .map(setting -> command + " " + setting.getKey() + " = '" + setting.getValue() + "'")
                .toList();
    }

    /** A pooler tells the driver a process id of its own making. False also if the driver cannot be asked. */
    private static boolean isDirect(Connection connection, Session session) throws SQLException {
        Object told;
        try {
            Class<?> api = Class.forName("org.postgresql.PGConnection");
            if (!connection.isWrapperFor(api)) {
                return false;
            }
            Method backendPid = api.getMethod("getBackendPID");
            told = backendPid.invoke(connection.unwrap(api));
        } catch (ReflectiveOperationException e) {
            return false;
        }
        return session.query("SELECT pg_backend_pid()", List.of(), row -> row.getLong(1))
                        .get(0)
                == ((Number) told).longValue();
    }

    /** These speak PostgreSQL's protocol and give its name to the driver. */
    private static Optional<String> otherProduct(String version) {
        if (version.contains("CockroachDB")) {
            return Optional.of("CockroachDB");
        }
        return version.contains("-YB-") ? Optional.of("YugabyteDB") : Optional.empty();
    }

    @Override
    public String insertIfAbsent(String into) {
        return "INSERT " + into + " ON CONFLICT DO NOTHING";
    }
}
