package dev.saga.jdbc.testing;

import static org.junit.jupiter.api.Assumptions.abort;

import dev.saga.jdbc.internal.JdbcSettings;
import java.time.Duration;
import java.util.Locale;
import java.util.UUID;

/**
 * The databases that tests run on. The system property {@code saga.test.<name>.url} names a server by a JDBC URL that
 * holds its user and password. H2 and PostgreSQL need none.
 */
public enum TestDatabase {
    H2,
    POSTGRESQL,
    PGBOUNCER,
    MARIADB,
    MYSQL,
    /** The coordinator of a cluster. No package has Citus, so CI too may skip its tests. */
    CITUS;

    /** A parameter of the URLs that lead to Citus, by which a test's node knows to set {@code saga.jdbc.distributed}. */
    public static final String DISTRIBUTED = "ApplicationName=distributed";

    /** Makes an empty schema or database. Without a server the test is skipped, or fails if CI is true. */
    public Database create() {
        String name = "saga_" + UUID.randomUUID().toString().replace("-", "");
        return switch (this) {
            case H2 -> Database.inMemory(name);
            case POSTGRESQL -> Database.schemaOn(serverUrl(), name);
            case CITUS -> Database.schemaOn(Database.with(serverUrl(), DISTRIBUTED), name);
            // PgBouncer refuses a search path among the connection's parameters.
            case PGBOUNCER, MARIADB, MYSQL -> Database.databaseOn(serverUrl(), name);
        };
    }

    /** A store's default settings for this database. */
    public JdbcSettings settings() {
        return settings(TestStores.DEFAULTS.lease());
    }

    public JdbcSettings settings(Duration lease) {
        return new JdbcSettings(true, null, false, this == CITUS, lease);
    }

    public static boolean isDistributed(String url) {
        return url != null && url.contains(DISTRIBUTED);
    }

    private String serverUrl() {
        String property = "saga.test." + name().toLowerCase(Locale.ROOT) + ".url";
        String url = System.getProperty(property, "").strip();
        if (!url.isEmpty()) {
            return url.startsWith("jdbc:tc:") ? Database.inContainer(url) : url;
        }
        if (this == POSTGRESQL) {
            return EmbeddedServer.url();
        }
        String reason = "No server for " + this + ": set -D" + property + ", or see .ci/databases";
        if (this == CITUS) {
            return abort("No Citus cluster: set -D" + property);
        }
        if (Boolean.parseBoolean(System.getenv("CI"))) {
            throw new AssertionError(reason);
        }
        return abort(reason);
    }
}
