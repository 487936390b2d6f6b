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
        hasSnapshotIsolation = variable(new Session(connection, this), "innodb_snapshot_isolation")
                .isPresent();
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
}
