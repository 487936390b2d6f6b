package dev.saga.jdbc.internal.dialect.mysql;

import dev.saga.jdbc.internal.sql.SagaTable;
import dev.saga.jdbc.internal.sql.Session;
import dev.saga.jdbc.internal.sql.Timeouts;
import dev.saga.jdbc.internal.sql.Writes;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The dialect of MariaDB, where it differs from MySQL's. */
public final class MariaDbDialect extends MySqlDialect {

    static final String WITHOUT_WAITING = "SET STATEMENT innodb_lock_wait_timeout = 0 FOR ";

    private volatile boolean hasSnapshotIsolation;
    private volatile boolean hasOracleSyntax;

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
        hasOracleSyntax = session.exists("SELECT 1 FROM DUAL WHERE FIND_IN_SET('ORACLE', @@sql_mode)");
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

    /** Oracle's mode has another syntax for them. Galera may replay a commit, which is tested for plain statements only. */
    boolean takesCompoundStatements() {
        return !hasOracleSyntax && !isGalera();
    }
}
