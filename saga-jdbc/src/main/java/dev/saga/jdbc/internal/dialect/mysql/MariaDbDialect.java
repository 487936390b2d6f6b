package dev.saga.jdbc.internal.dialect.mysql;

import dev.saga.jdbc.internal.sql.SagaTable;
import dev.saga.jdbc.internal.sql.Session;
import dev.saga.jdbc.internal.sql.Timeouts;
import dev.saga.jdbc.internal.sql.Writes;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** The dialect of MariaDB, where it differs from MySQL's. */
public final class MariaDbDialect extends MySqlDialect {

    private static final Log log = LogFactory.getLog(MariaDbDialect.class);

    static final String WITHOUT_WAITING = "SET STATEMENT innodb_lock_wait_timeout = 0 FOR ";

    private volatile boolean hasSnapshotIsolation;
    private volatile boolean refusesCompoundStatements;

    /** These take precedence over {@code idle_transaction_timeout} and {@code wait_timeout}. */
    public MariaDbDialect(Timeouts timeouts) {
        super(timeouts, List.of("idle_write_transaction_timeout", "idle_readonly_transaction_timeout"));
    }

    @Override
    public String vendor() {
        return "mariadb";
    }

    @Override
    public List<String> configure(Connection connection) throws SQLException {
        Session session = new Session(connection, this);
        hasSnapshotIsolation = variable(session, "innodb_snapshot_isolation").isPresent();
        if (takesCompoundStatements() && !runsCompoundStatement(session)) {
            refusesCompoundStatements = true;
        }
        return super.configure(connection);
    }

    @Override
    public String ignoringSnapshot(String sql) {
        return hasSnapshotIsolation ? "SET STATEMENT innodb_snapshot_isolation = OFF FOR " + sql : sql;
    }

    @Override
    public Writes writes(SagaTable table) {
        return new MariaDbWrites(table, this);
    }

    @Override
    int insertWithoutWaiting(
            Session session, SagaTable table, List<String> keys, String sql, List<@Nullable Object> args)
            throws SQLException {
        return session.update(WITHOUT_WAITING + sql, args);
    }

    /** Each compound statement sets this too. It is listed here so that a borrowed connection gets its own value back. */
    @Override
    Map<String, Long> vendorSettings() {
        return Map.of("idle_write_transaction_timeout", timeouts().silence().toSeconds());
    }

    /** Galera may replay a commit, which is tested for plain statements only. */
    boolean takesCompoundStatements() {
        return !refusesCompoundStatements && !isGalera();
    }

    /** A proxy may refuse one, and {@code sql_mode=ORACLE}, which any connection may have, has another syntax. */
    private boolean runsCompoundStatement(Session session) throws SQLException {
        try {
            session.execute("BEGIN NOT ATOMIC DECLARE probe INT DEFAULT 0; END");
            return true;
        } catch (SQLException e) {
            if (errors().isOutage(e)) {
                throw e;
            }
            log.warn("MariaDB refused a compound statement, with error " + e.getErrorCode()
                    + ". Sagas work as usual, but until a restart each batch takes several round trips.");
            return false;
        }
    }
}
