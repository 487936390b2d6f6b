package dev.saga.jdbc.internal.dialect;

import dev.saga.jdbc.internal.sql.SagaTable;
import dev.saga.jdbc.internal.sql.Session;
import dev.saga.jdbc.internal.sql.Timeouts;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The dialect of MariaDB, where it differs from MySQL's. */
final class MariaDbDialect extends MySqlDialect {

    private volatile boolean hasSnapshotIsolation;

    /** These take precedence over {@code idle_transaction_timeout} and {@code wait_timeout}. */
    MariaDbDialect(Timeouts timeouts) {
        super(timeouts, List.of("idle_write_transaction_timeout", "idle_readonly_transaction_timeout"));
    }

    @Override
    public String vendor() {
        return "mariadb";
    }

    @Override
    public List<String> configure(Connection connection) throws SQLException {
        hasSnapshotIsolation = variable(new Session(connection, this), "innodb_snapshot_isolation")
                .isPresent();
        return super.configure(connection);
    }

    /** Its timeouts leave an idle connection alone, so they are set once, and not for each transaction. */
    @Override
    Map<String, Long> moreSettings() {
        return silenceVariables.stream()
                .collect(Collectors.toMap(
                        name -> name, name -> timeouts().silence().toSeconds()));
    }

    @Override
    public void begin(Connection connection, Timeouts limits) throws SQLException {
        new Session(connection, this).execute("START TRANSACTION");
    }

    @Override
    public void end(Connection connection, boolean commit) throws SQLException {
        new Session(connection, this).execute(commit ? "COMMIT" : "ROLLBACK");
    }

    @Override
    public String ignoringSnapshot(String sql) {
        return hasSnapshotIsolation ? "SET STATEMENT innodb_snapshot_isolation = OFF FOR " + sql : sql;
    }

    @Override
    int insertWithoutWaiting(
            Session session, SagaTable table, List<String> keys, String sql, List<@Nullable Object> args)
            throws SQLException {
        return session.update("SET STATEMENT innodb_lock_wait_timeout = 0 FOR " + sql, args);
    }
}
