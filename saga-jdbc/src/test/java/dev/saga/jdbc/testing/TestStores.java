package dev.saga.jdbc.testing;

import dev.saga.internal.engine.shared.EngineSettings;
import dev.saga.jdbc.internal.JdbcSagaStore;
import dev.saga.jdbc.internal.JdbcSettings;
import dev.saga.jdbc.internal.transaction.TransactionTracker;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import javax.sql.DataSource;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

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

    /** For tables that have sagas. On Citus they are first migrated and moved in, as the manual says. */
    public static JdbcSagaStore openExisting(DataSource dataSource, TestDatabase kind) {
        if (kind == TestDatabase.CITUS) {
            open(dataSource, null, DEFAULTS).close();
            new TransactionTemplate(new JdbcTransactionManager(dataSource))
                    .executeWithoutResult(status -> new JdbcTemplate(dataSource).execute(distributingScript()));
        }
        return open(dataSource, null, kind.settings());
    }

    public static String distributingScript() {
        try {
            return new ClassPathResource("dev/saga/jdbc/migration/citus/V1__distribute.sql")
                    .getContentAsString(StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
