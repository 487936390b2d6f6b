package dev.saga.jdbc.internal.dialect.h2;

import dev.saga.jdbc.internal.dialect.PortableWrites;
import dev.saga.jdbc.internal.dialect.StoreDialect;
import dev.saga.jdbc.internal.sql.SagaTable;
import dev.saga.jdbc.internal.sql.Session;
import dev.saga.jdbc.internal.sql.StoreClock;
import dev.saga.jdbc.internal.sql.Timeouts;
import dev.saga.jdbc.internal.sql.Writes;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import javax.sql.DataSource;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.flywaydb.core.api.configuration.FluentConfiguration;

/** The dialect of H2, which is meant for development and tests. */
public final class H2Dialect extends StoreDialect {
    private static final Log log = LogFactory.getLog(H2Dialect.class);

    private final StoreClock clock;

    public H2Dialect(StoreClock clock, Connection connection, Timeouts timeouts) throws SQLException {
        super(timeouts, new H2Errors());
        this.clock = clock;
        if (delaysCommits(new Session(connection, this))) {
            log.warn("This H2 database writes commits to its file late, so a crash loses sagas that were acknowledged."
                    + " Add ;WRITE_DELAY=0 to its URL.");
        }
    }

    @Override
    public String vendor() {
        return "h2";
    }

    @Override
    public String now() {
        return "DATE_TRUNC(MILLISECOND, CURRENT_TIMESTAMP(9))";
    }

    @Override
    public String leaseEnd() {
        return "CAST(? AS TIMESTAMP(3) WITH TIME ZONE)";
    }

    /** H2 has no clock that runs on within a transaction, so this is the estimate of it. */
    @Override
    public Object leaseArgument(Duration lease) {
        return Instant.ofEpochMilli(clock.now()).plusMillis(lease.toMillis());
    }

    /** DDL commits in H2, which ends Flyway's lock. A lock in the JVM guards the migration instead. */
    @Override
    public void migrate(FluentConfiguration flyway, DataSource dataSource) {
        synchronized (H2Dialect.class) {
            super.migrate(flyway, dataSource);
        }
    }

    @Override
    public List<String> configure(Connection connection) throws SQLException {
        Session session = new Session(connection, this);
        List<String> undo =
                session.query("SELECT LOCK_TIMEOUT()", List.of(), row -> "SET LOCK_TIMEOUT " + row.getInt(1));
        session.execute("SET LOCK_TIMEOUT 10");
        connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
        return undo;
    }

    @Override
    public boolean repeatsAfterLockTimeout() {
        return true;
    }

    @Override
    public Writes writes(SagaTable table) {
        return new PortableWrites(table, this);
    }

    private static boolean delaysCommits(Session session) throws SQLException {
        String sql = """
                SELECT SETTING_VALUE FROM INFORMATION_SCHEMA.SETTINGS
                WHERE SETTING_NAME = 'WRITE_DELAY' AND DATABASE_PATH() IS NOT NULL""";
        return session.query(sql, List.of(), row -> row.getInt(1)).stream().anyMatch(delay -> delay > 0);
    }
}
