package dev.saga.jdbc.internal;

import dev.saga.jdbc.internal.connection.Connections;
import dev.saga.jdbc.internal.connection.PrivatePool;
import dev.saga.jdbc.internal.connection.ReservedConnection;
import dev.saga.jdbc.internal.dialect.StoreDialect;
import dev.saga.jdbc.internal.schema.Schema;
import dev.saga.jdbc.internal.sql.SagaTable;
import dev.saga.jdbc.internal.sql.StoreClock;
import dev.saga.jdbc.internal.sql.StoreSetupException;
import dev.saga.jdbc.internal.transaction.CallerTransactions;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Objects;
import java.util.Optional;
import javax.sql.DataSource;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.util.ClassUtils;

/** The result of inspecting a DataSource at start-up: its dialect, its tables, and the store's own connections. */
record Setup(
        DataSource dataSource,
        StoreDialect dialect,
        SagaTable table,
        Connections connections,
        CallerTransactions.Defaults defaults,
        Schema schema) {
    private static final boolean HAS_HIKARI =
            ClassUtils.isPresent("com.zaxxer.hikari.HikariDataSource", Setup.class.getClassLoader());

    static Setup of(DataSource given, JdbcSettings settings, StoreClock clock) {
        // Transaction managers bind their connections to the target of this proxy.
        DataSource dataSource = given instanceof TransactionAwareDataSourceProxy proxy ? target(proxy) : given;
        DataSource pool = behindSpringsProxies(given);
        Optional<DataSource> copy = Optional.empty();
        try {
            StoreDialect dialect;
            Schema schema;
            CallerTransactions.Defaults defaults;
            try (Connection connection = pool.getConnection()) {
                dialect = Dialects.of(connection, clock, settings.lease(), settings.distributed());
                copy = HAS_HIKARI ? PrivatePool.copyOf(pool) : Optional.empty();
                if (copy.isEmpty()) {
                    ReservedConnection.checkForSecond(pool, connection);
                }
                schema = new Schema(connection, dialect, settings.schema());
                defaults = new CallerTransactions.Defaults(
                        connection.getTransactionIsolation(), connection.getAutoCommit());
                if (!connection.getAutoCommit()) {
                    connection.rollback();
                }
            }
            SagaTable table = schema.prepare(copy.orElse(pool), settings.initializeSchema());
            Connections connections = copy.isPresent()
                    ? PrivatePool.of(copy.get(), dialect, !pool.equals(dataSource))
                    : new ReservedConnection(pool, dialect);
            return new Setup(dataSource, dialect, table, connections, defaults, schema);
        } catch (SQLException e) {
            copy.ifPresent(opened -> PrivatePool.close(opened));
            throw new StoreSetupException(
                    "The sagas' database cannot be used: " + e.getMessage(),
                    Dialects.cureFor(e)
                            .orElse("Check that it is running, and the DataSource's URL, user and password."),
                    e);
        } catch (RuntimeException e) {
            copy.ifPresent(opened -> PrivatePool.close(opened));
            throw e;
        }
    }

    /**
     * These two proxies hand out their target's connections unchanged. Any other wrapper, or a subclass, may change
     * them.
     */
    private static DataSource behindSpringsProxies(DataSource dataSource) {
        return dataSource.getClass() == TransactionAwareDataSourceProxy.class
                        || dataSource.getClass() == LazyConnectionDataSourceProxy.class
                ? behindSpringsProxies(target((DelegatingDataSource) dataSource))
                : dataSource;
    }

    private static DataSource target(DelegatingDataSource proxy) {
        return Objects.requireNonNull(proxy.getTargetDataSource());
    }
}
