package dev.saga.spring.monitoring;

import dev.saga.SagaParticipant;
import dev.saga.internal.engine.Engine;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.TimeGauge;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;

/** Gauges of the participants that this node's sagas call. */
final class ParticipantGauges {

    /** The participants, and the database's time when they were read. */
    private record Reading(List<SagaParticipant> participants, long at) {}

    private final MeterRegistry registry;
    private final Engine engine;
    private final GaugeCache<Reading> cache;

    ParticipantGauges(MeterRegistry registry, Engine engine) {
        this.registry = registry;
        this.engine = engine;
        this.cache = new GaugeCache<>(
                () -> new Reading(engine.participants(), engine.store().now()), System::nanoTime);
    }

    void register(String name) {
        gauge(
                "saga.participant.running",
                "Attempts that call it and are running on this node",
                name,
                () -> engine.callsUnderWay(name));
        gauge(
                "saga.participant.down",
                "1 during its outage, else 0",
                name,
                () -> read(name, participant -> participant.downSince().isPresent() ? 1 : 0));
        gauge(
                "saga.participant.paused",
                "1 while it is paused, else 0",
                name,
                () -> read(name, participant -> participant.state() == SagaParticipant.State.PAUSED ? 1 : 0));
        gauge(
                "saga.participant.held",
                "Sagas that it holds, on all nodes",
                name,
                () -> read(name, SagaParticipant::heldSagas));
        TimeGauge.builder("saga.participant.held.age", () -> read(name, this::longestHold), TimeUnit.MILLISECONDS)
                .description("How long it has held the saga that it has held longest, on all nodes")
                .tag(MeterTags.PARTICIPANT, name)
                .register(registry);
    }

    private void gauge(String meter, String description, String participant, Supplier<Number> value) {
        Gauge.builder(meter, value)
                .description(description)
                .tag(MeterTags.PARTICIPANT, participant)
                .register(registry);
    }

    private long longestHold(SagaParticipant participant) {
        return participant
                .heldSince()
                .flatMap(since -> cache.get().map(reading -> Math.max(0, reading.at() - since.toEpochMilli())))
                .orElse(0L);
    }

    /** NaN while the figure is unknown: a zero would say that all is well. */
    private double read(String name, ToLongFunction<SagaParticipant> figure) {
        return cache.get().stream()
                .flatMap(reading -> reading.participants().stream())
                .filter(participant -> participant.name().equals(name))
                .mapToDouble(participant -> (double) figure.applyAsLong(participant))
                .findAny()
                .orElse(Double.NaN);
    }
}
