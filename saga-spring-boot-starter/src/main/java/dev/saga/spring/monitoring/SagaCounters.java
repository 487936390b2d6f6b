package dev.saga.spring.monitoring;

import dev.saga.Incident;
import dev.saga.SagaExecution;
import dev.saga.SagaStatus;
import dev.saga.internal.engine.event.EngineObserver;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;

/** Counts starts, ends and incidents. Each name's meters are looked up once, so an event costs one map read. */
final class SagaCounters implements EngineObserver {
    private final MeterRegistry registry;
    private final Map<String, Meters> byName = new ConcurrentHashMap<>();

    SagaCounters(MeterRegistry registry) {
        this.registry = registry;
    }

    /** Shows a name's counters at zero, since a rate does not see the step from absent to one. */
    void announce(String sagaName) {
        meters(sagaName);
    }

    @Override
    public StartScope starting(String sagaName) {
        return meters(sagaName).countStart;
    }

    @Override
    public void childStarted(String sagaName) {
        meters(sagaName).countStart.close(StartResult.NEW, null);
    }

    @Override
    public void stuck(SagaExecution saga, Incident incident) {
        meters(saga.sagaName()).incidents.increment();
    }

    @Override
    public void ended(SagaExecution saga) {
        Ends ends = Objects.requireNonNull(meters(saga.sagaName()).ends.get(saga.status()));
        ends.count().increment();
        saga.endedAt().ifPresent(end -> ends.duration().record(Duration.between(saga.startedAt(), end)));
    }

    private Meters meters(String sagaName) {
        Meters known = byName.get(sagaName);
        return known != null ? known : byName.computeIfAbsent(sagaName, name -> new Meters(registry, name));
    }

    private record Ends(Counter count, Timer duration) {}

    private static final class Meters {
        final Map<SagaStatus, Ends> ends = new EnumMap<>(SagaStatus.class);
        final StartScope countStart;
        final Counter incidents;

        Meters(MeterRegistry registry, String name) {
            Map<StartResult, Counter> starts = new EnumMap<>(StartResult.class);
            for (StartResult result : StartResult.values()) {
                starts.put(
                        result,
                        Counter.builder("saga.starts")
                                .description("Calls of start: new sagas, repeated keys, conflicts and failures")
                                .tags(MeterTags.NAME, name, MeterTags.OUTCOME, MeterTags.of(result))
                                .register(registry));
            }
            countStart = (result, error) ->
                    Objects.requireNonNull(starts.get(result)).increment();
            for (SagaStatus status : SagaStatus.values()) {
                if (status.isEnded()) {
                    ends.put(status, ends(registry, MeterTags.NAME, name, MeterTags.OUTCOME, MeterTags.of(status)));
                }
            }
            incidents = Counter.builder("saga.incidents")
                    .description("Times that a saga got stuck")
                    .tag(MeterTags.NAME, name)
                    .register(registry);
        }

        private static Ends ends(MeterRegistry registry, String... tags) {
            return new Ends(
                    Counter.builder("saga.ended")
                            .description("Sagas that ended")
                            .tags(tags)
                            .register(registry),
                    Timer.builder("saga.duration")
                            .description("Time from a saga's start to its end")
                            .tags(tags)
                            .register(registry));
        }
    }
}
