package dev.saga.jdbc.internal.sql;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import javax.sql.DataSource;
import org.flywaydb.core.api.configuration.FluentConfiguration;

/** What differs between the databases: SQL, connection settings and error codes. The defaults are standard SQL. */
public abstract class Dialect {

    private final Timeouts timeouts;

    private final SqlErrors errors;

    protected Dialect(Timeouts timeouts, SqlErrors errors) {
        this.timeouts = timeouts;
        this.errors = errors;
    }

    public final SqlErrors errors() {
        return errors;
    }

    /** The timeouts of the store's own connections. */
    public final Timeouts timeouts() {
        return timeouts;
    }

    /** The folder of this database's migrations. */
    public abstract String vendor();

    /** SQL for the time at which the statement began, in whole milliseconds. */
    public abstract String now();

    /** SQL for the end of a lease that begins now, with one placeholder for {@link #leaseArgument}. */
    public abstract String leaseEnd();

    public Object leaseArgument(Duration lease) {
        return lease.toMillis();
    }

    /** SQL that reads a time as epoch milliseconds, so that no driver converts between zones. */
    public String millis(String time) {
        return "CAST(EXTRACT(EPOCH FROM " + time + ") * 1000 AS BIGINT)";
    }

    public Object toJdbc(Object value) {
        return value instanceof Instant time ? time.atOffset(ZoneOffset.UTC) : value;
    }

    /** The text that is sent for a statement. */
    public String statement(String sql) {
        return sql;
    }

    /** What follows the table's name to make a statement use this index, or {@code PRIMARY}. */
    public String using(String index) {
        return "";
    }

    /** The start of a DELETE from this table, up to its FROM, such that the table may be followed by {@link #using}. */
    public String delete(String table) {
        return "DELETE";
    }

    /** Whether the planner must be steered to an index by the wording of a query, because it takes no hint. */
    public boolean needsIndexSteering() {
        return false;
    }

    /** Statements to send with a query, in its transaction, that keep the planner from reading a whole table or range. */
    public List<String> forcingIndexes() {
        return List.of();
    }

    /** Whether a migration that fails is rolled back whole. */
    public boolean hasTransactionalDdl() {
        return false;
    }

    public String currentSchema(Connection connection) throws SQLException {
        return connection.getSchema();
    }

    /** Applies the migrations, which other nodes may be doing too. */
    public void migrate(FluentConfiguration flyway, DataSource dataSource) {
        flyway.dataSource(dataSource).load().migrate();
    }

    /**
     * Checks what the migrations do not, once {@code sagas} exists.
     *
     * @param mayChange whether it may complete the schema
     * @throws StoreSetupException if the tables do not suit this dialect
     */
    public void checkTables(DataSource dataSource, SagaTable table, boolean mayChange) throws SQLException {}

    /** For the tables of this schema, whose name is quoted. */
    public Sharding sharding(String schema) {
        return Sharding.NONE;
    }

    /** Sets up a connection of the store's own, and returns the statements that undo it. */
    public List<String> configure(Connection connection) throws SQLException {
        return List.of();
    }

    /**
     * The statements that begin a transaction with these timeouts, if {@link #configure} has not set them for the whole
     * session. They are sent in one round trip with a single statement and its COMMIT.
     */
    public List<String> openingStatements(Timeouts wanted) {
        return List.of();
    }

    /** Gives a statement of the store's own the timeouts that neither its session nor its transaction has. */
    public void limit(Statement statement, Timeouts wanted) throws SQLException {}

    /** Begins a transaction of the store's own. */
    public void begin(Connection connection, Timeouts limits) throws SQLException {
        connection.setAutoCommit(false);
    }

    /** Ends what {@link #begin} or {@link #openingStatements} began. */
    public void end(Connection connection, boolean commit) throws SQLException {
        if (commit) {
            connection.commit();
        } else {
            connection.rollback();
        }
        connection.setAutoCommit(true);
    }

    /**
     * Has the database end the open transaction on a connection of the application's, should the node fall silent.
     *
     * @return the statements that undo this, to be run once the transaction has ended
     */
    public List<String> limitSilence(Connection connection) throws SQLException {
        return List.of();
    }

    /** Lets a statement lock a row that is newer than its transaction's snapshot, where the database allows that. */
    public String ignoringSnapshot(String sql) {
        return sql;
    }

    /**
     * The statement for what follows the word INSERT. It waits for a transaction that holds the row's key. If the key is
     * taken, it inserts nothing or fails as a duplicate, and either way leaves the transaction usable.
     */
    public String insertIfAbsent(String into) {
        return "INSERT " + into;
    }

    /** Whether an insert that finds its key taken keeps a shared lock, which two transactions cannot both upgrade. */
    public boolean sharesLockOnTakenKey() {
        return false;
    }

    /** Whether a transaction of the application's may miss what another server of the cluster has committed. */
    public boolean mayLag() {
        return false;
    }

    /** SQL for the size of a row's answer, if the database may keep its locks for as long as it is blocked sending. */
    public Optional<String> rowBytes() {
        return Optional.empty();
    }

    /** Whether a statement in a caller's transaction is repeated after a lock timeout, as the default is short. */
    public boolean repeatsAfterLockTimeout() {
        return false;
    }
}
