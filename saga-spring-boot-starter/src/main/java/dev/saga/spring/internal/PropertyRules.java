package dev.saga.spring.internal;

import java.time.Duration;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;
import org.springframework.util.unit.DataSize;

/** The ranges of {@link SagaProperties}. Boot's own failure analyzer shows where a refused value came from. */
final class PropertyRules {
    private static final Duration MILLISECOND = Duration.ofMillis(1);
    private static final Duration SHORTEST_LEASE = Duration.ofMillis(100);
    private static final Duration LONGEST = Duration.ofDays(36_500);
    private static final DataSize LARGEST_CONTEXT = DataSize.ofMegabytes(256);

    private PropertyRules() {}

    static void check(SagaProperties properties) {
        DataSize size = properties.maxContextSize();
        require(
                size.toBytes() > 0 && size.compareTo(LARGEST_CONTEXT) <= 0,
                "saga.max-context-size",
                size,
                "It must be from 1B to 256MB. Keep large data in a table of its own, and its id in the context.");
        if (properties.retention() != null) {
            atLeast(MILLISECOND, "saga.retention", properties.retention());
        }
        if (properties.guard().retention() != null) {
            atLeast(MILLISECOND, "saga.guard.retention", properties.guard().retention());
        }
        properties.participants().forEach(ParticipantLimits::limitsOf);
        SagaProperties.Worker worker = properties.worker();
        require(
                worker.concurrency() > 0,
                "saga.worker.concurrency",
                worker.concurrency(),
                "It must be 1 or more. For a node that runs no sagas, set saga.worker.enabled=false.");
        worker.limits()
                .forEach((name, limit) -> require(
                        limit != null && limit > 0,
                        "saga.worker.limits." + name,
                        String.valueOf(limit),
                        "It must be 1 or more. For no limit, remove the property."));
        atLeast(SHORTEST_LEASE, "saga.worker.lease", worker.lease());
        atLeast(MILLISECOND, "saga.worker.poll-interval", worker.pollInterval());
        atLeast(MILLISECOND, "saga.worker.step-timeout", worker.stepTimeout());
        atLeast(Duration.ZERO, "saga.worker.grace", worker.grace());
        atLeast(MILLISECOND, "saga.worker.orphan-timeout", worker.orphanTimeout());
        atLeast(Duration.ZERO, "saga.worker.shutdown-timeout", worker.shutdownTimeout());
    }

    private static void atLeast(Duration least, String name, Duration value) {
        require(
                value.compareTo(least) >= 0 && value.compareTo(LONGEST) <= 0,
                name,
                value,
                "It must be from " + least.toMillis() + "ms to " + LONGEST.toDays() + "d.");
    }

    private static void require(boolean holds, String name, Object value, String reason) {
        if (!holds) {
            throw new InvalidConfigurationPropertyValueException(name, value, reason);
        }
    }
}
