package dev.saga.jdbc.internal;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The {@code saga.jdbc} properties, and the lease.
 *
 * @param initializeSchema whether missing tables are created
 * @param schema where the tables are; null or blank for the connection's own schema
 * @param allowIndependentCommit whether writes commit on their own inside a transaction that they cannot join
 * @param distributed whether the tables are distributed over a Citus cluster
 * @param lease the workers' lease, which the store's timeouts follow
 */
public record JdbcSettings(
        boolean initializeSchema,
        @Nullable String schema,
        boolean allowIndependentCommit,
        boolean distributed,
        Duration lease) {}
