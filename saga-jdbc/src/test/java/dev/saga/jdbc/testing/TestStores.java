package dev.saga.jdbc.testing;

import dev.saga.internal.engine.shared.EngineSettings;
import dev.saga.jdbc.internal.JdbcSagaStore;
import dev.saga.jdbc.internal.JdbcSettings;
import dev.saga.jdbc.internal.transaction.TransactionTracker;
import javax.sql.DataSource;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;

/** Opens stores as the starter does. */
public final class TestStores {
    public static final JdbcSettings DEFAULTS =
            new JdbcSettings(true, null, false, false, EngineSettings.DEFAULTS.lease());

    private TestStores() {}

    /** Transactional steps use the manager, or if that is null a plain JDBC one */
    public static JdbcSagaStore open(DataSource dataSource, PlatformTransactionManager manager, JdbcSettings settings) {
        PlatformTransactionManager forSteps = manager == null ? new JdbcTransactionManager(dataSource) : manager;
        TransactionTracker.track(forSteps);
        return JdbcSagaStore.open(dataSource, () -> forSteps, settings);
    }
}
