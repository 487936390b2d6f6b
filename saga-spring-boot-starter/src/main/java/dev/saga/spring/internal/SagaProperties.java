package dev.saga.spring.internal;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.InitializingBean;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.convert.DurationUnit;
import org.springframework.util.unit.DataSize;

/**
 * The {@code saga} properties. They are read once, at start-up, which fails on a value out of range.
 *
 * @param enabled Whether to configure sagas at all.
 * @param maxContextSize Largest context or signal payload, as JSON.
 * @param allowLossyContexts Whether to accept a context or a signal's payload that does not come back from JSON as it
 *     was, with one warning for each field. If not, start and signal refuse it.
 * @param retention How long an ended saga, and with it its idempotency key, is kept. Without a unit, days. Unset, sagas
 *     are kept for good.
 * @param guard The idempotency guard.
 * @param jdbc The table.
 * @param participants Limits of the participants that steps call, by name: max-concurrent, max-per-second and max-outage.
 * @param worker This node's workers.
 */
@ConfigurationProperties("saga")
public record SagaProperties(
        @DefaultValue("true") boolean enabled,
        @DefaultValue("1MB") DataSize maxContextSize,
        @DefaultValue("false") boolean allowLossyContexts,
        @DurationUnit(ChronoUnit.DAYS) @Nullable Duration retention,
        @DefaultValue Guard guard,
        @DefaultValue Jdbc jdbc,
        @DefaultValue Map<String, Participant> participants,
        @DefaultValue Worker worker)
        implements InitializingBean {

    @Override
    public void afterPropertiesSet() {
        PropertyRules.check(this);
    }

    /**
     * The {@code saga.guard} properties.
     *
     * @param retention How long the guard keeps a key after it was last written. Without a unit, days. Unset, keys are kept for good.
     */
    public record Guard(
            @DurationUnit(ChronoUnit.DAYS) @Nullable Duration retention) {}

    /**
     * The {@code saga.jdbc} properties.
     *
     * @param initializeSchema Whether to create and migrate the tables at start-up. If not, start-up checks that they
     *     are there.
     * @param schema Schema (on MySQL and MariaDB, database) that holds the table. Unset, the connection's own.
     * @param allowIndependentCommit Whether start, signal and cancel may commit on their own inside a transaction that
     *     they cannot join, such as one on another DataSource. If not, they throw there.
     * @param distributed Whether the tables are distributed over a Citus cluster, whose coordinator the DataSource leads to.
     */
    public record Jdbc(
            @DefaultValue("true") boolean initializeSchema,
            @Nullable String schema,
            @DefaultValue("false") boolean allowIndependentCommit,
            @DefaultValue("false") boolean distributed) {}

    /**
     * The {@code saga.participants.<name>} properties.
     *
     * @param maxConcurrent Most attempts at once, over all nodes. Unset, no limit.
     * @param maxPerSecond Most attempts begun in a second, over all nodes. It may be a fraction. Unset, no limit.
     * @param maxOutage How long sagas are held while the participant is down; 0 turns that off. Without a unit,
     *     seconds. Unset, an hour.
     */
    public record Participant(
            @Nullable Integer maxConcurrent,
            @Nullable Double maxPerSecond,

            @DurationUnit(ChronoUnit.SECONDS) @Nullable Duration maxOutage) {

        /** Two spellings of a name may each set some of the properties. */
        Participant orElse(Participant weaker) {
            return new Participant(
                    maxConcurrent == null ? weaker.maxConcurrent : maxConcurrent,
                    maxPerSecond == null ? weaker.maxPerSecond : maxPerSecond,
                    maxOutage == null ? weaker.maxOutage : maxOutage);
        }
    }

    /**
     * The {@code saga.worker} properties.
     *
     * @param enabled Whether this node runs sagas. If not, it starts and reads them, and other nodes run them.
     * @param concurrency Most sagas that this node runs at once.
     * @param limits Most sagas of one type that this node runs at once, by saga name.
     * @param lease How long a silent node keeps its sagas before others take them over. Without a unit, seconds.
     * @param pollInterval How often this node looks for due sagas. Without a unit, milliseconds.
     * @param stepTimeout Timeout of an action or compensation that declares none. Without a unit, seconds.
     * @param grace How long a timed-out attempt may take to return before its saga is stuck. Without a unit, seconds.
     * @param orphanTimeout How long a due saga waits for a node that has its definition before it is stuck. Without a
     *     unit, seconds.
     * @param shutdownTimeout How long a stopping node lets running attempts finish before it hands them over. Without a
     *     unit, seconds.
     */
    public record Worker(
            @DefaultValue("true") boolean enabled,
            @DefaultValue("64") int concurrency,
            @DefaultValue Map<String, Integer> limits,

            @DefaultValue("30s") @DurationUnit(ChronoUnit.SECONDS)
            Duration lease,

            @DefaultValue("500ms") Duration pollInterval,

            @DefaultValue("5m") @DurationUnit(ChronoUnit.SECONDS)
            Duration stepTimeout,

            @DefaultValue("30s") @DurationUnit(ChronoUnit.SECONDS)
            Duration grace,

            @DefaultValue("1h") @DurationUnit(ChronoUnit.SECONDS)
            Duration orphanTimeout,

            @DefaultValue("10s") @DurationUnit(ChronoUnit.SECONDS)
            Duration shutdownTimeout) {}
}
