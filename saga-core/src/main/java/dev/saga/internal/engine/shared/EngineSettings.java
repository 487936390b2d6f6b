package dev.saga.internal.engine.shared;

import dev.saga.internal.definition.StepModel;
import dev.saga.internal.participant.Limits;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;

/**
 * The {@code saga.worker} and {@code saga.participants} properties.
 *
 * @param enabled false if this node starts and reads sagas, and others run them
 * @param limits the most sagas of a name that this node runs at once
 * @param shutdownTimeout how long a stopping node lets running attempts finish before it hands them over
 */
public record EngineSettings(
        boolean enabled,
        int concurrency,
        Map<String, Integer> limits,
        Duration lease,
        Duration pollInterval,
        Duration stepTimeout,
        Duration grace,
        Duration orphanTimeout,
        Duration shutdownTimeout,
        Map<String, Limits> participants) {

    public static final EngineSettings DEFAULTS = new EngineSettings(
            true,
            64,
            Map.of(),
            Duration.ofSeconds(30),
            Duration.ofMillis(500),
            Duration.ofMinutes(5),
            Duration.ofSeconds(30),
            Duration.ofHours(1),
            Duration.ofSeconds(10));

    /** With the default limits for every participant. */
    public EngineSettings(
            boolean enabled,
            int concurrency,
            Map<String, Integer> limits,
            Duration lease,
            Duration pollInterval,
            Duration stepTimeout,
            Duration grace,
            Duration orphanTimeout,
            Duration shutdownTimeout) {
        this(
                enabled,
                concurrency,
                limits,
                lease,
                pollInterval,
                stepTimeout,
                grace,
                orphanTimeout,
                shutdownTimeout,
                Map.of());
    }

    public EngineSettings withParticipants(Map<String, Limits> others) {
        return new EngineSettings(
                enabled,
                concurrency,
                limits,
                lease,
                pollInterval,
                stepTimeout,
                grace,
                orphanTimeout,
                shutdownTimeout,
                others);
    }

    public Limits limitsOf(String participant) {
        return participants.getOrDefault(participant, Limits.DEFAULTS);
    }

    public Duration timeoutOf(StepModel<?> step) {
        return Objects.requireNonNullElse(step.timeout(), stepTimeout);
    }

    /** The step's timeout and the grace together. Each is cut to 292 years, so that the sum cannot overflow. */
    public Duration limitOf(StepModel<?> step) {
        return Duration.ofNanos(TimeUnit.NANOSECONDS.convert(timeoutOf(step)))
                .plusNanos(TimeUnit.NANOSECONDS.convert(grace));
    }
}
