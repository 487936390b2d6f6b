package dev.saga.jdbc.internal;

import dev.saga.jdbc.internal.dialect.StoreDialect;
import dev.saga.jdbc.internal.dialect.Versions;
import dev.saga.jdbc.internal.dialect.citus.CitusDialect;
import dev.saga.jdbc.internal.dialect.citus.CitusTables;
import dev.saga.jdbc.internal.dialect.h2.H2Dialect;
import dev.saga.jdbc.internal.dialect.mysql.MariaDbDialect;
import dev.saga.jdbc.internal.dialect.mysql.MySqlDialect;
import dev.saga.jdbc.internal.dialect.postgres.PostgresDialect;
import dev.saga.jdbc.internal.dialect.postgres.PostgresErrors;
import dev.saga.jdbc.internal.sql.StoreClock;
import dev.saga.jdbc.internal.sql.StoreSetupException;
import dev.saga.jdbc.internal.sql.Timeouts;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;

/** Chooses the dialect for a connection's database. */
public final class Dialects {
    private Dialects() {}

    /** What to do about an error that came before the dialect was known, if only a setting can cure it. */
    public static Optional<String> cureFor(SQLException e) {
        return new PostgresErrors().cureFor(e);
    }

    /** Throws a StoreSetupException if the database or its version is not supported */
    public static StoreDialect of(Connection connection, StoreClock clock, Duration lease, boolean distributed)
            throws SQLException {
        Timeouts timeouts = Timeouts.following(lease);
        DatabaseMetaData database = connection.getMetaData();
        String product = database.getDatabaseProductName();
        String version = database.getDatabaseProductVersion();
        if (distributed) {
            if (!product.equals("PostgreSQL")) {
                throw CitusTables.lacksCitus("this database is " + product);
            }
            return new CitusDialect(connection, clock, timeouts);
        }
        if (product.equals("PostgreSQL") && Versions.isAtLeast(version, 12, 0, 0)) {
            return new PostgresDialect(connection, timeouts);
        }
        if (product.equals("H2") && Versions.isAtLeast(version, 2, 2, 0)) {
            return new H2Dialect(clock, connection, timeouts);
        }
        // Each of these two drivers also serves the other's server. MariaDB 10 poses as 5.5.5 to old clients.
        if (version.contains("MariaDB") || product.equals("MariaDB")) {
            if (Versions.isAtLeast(version.replaceFirst("^5\\.5\\.5-", ""), 10, 6, 0)) {
                return new MariaDbDialect(timeouts);
            }
        } else if (product.equals("MySQL") && Versions.isAtLeast(version, 8, 0, 17)) {
            return new MySqlDialect(timeouts);
        }
        throw new StoreSetupException(
                "Sagas cannot be stored in " + product + " " + version + ".",
                "Use a DataSource for PostgreSQL 12, MySQL 8.0.17, MariaDB 10.6, H2 2.2 or a later version.");
    }
}
