package dev.saga.spring.monitoring;

import dev.saga.internal.engine.Engine;
import dev.saga.internal.store.SagaCatalog;
import dev.saga.internal.store.SagaCatalog.Backlog;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.TimeGauge;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;

/** Gauges of this node's engine, and of what needs attention in the table. */
final class SagaGauges {
    private static final Backlog NOTHING = new Backlog(0, 0);

    private final MeterRegistry registry;
    private final Engine engine;
    private final SagaCatalog catalog;
    private final GaugeCache<Map<String, Backlog>> cache = new GaugeCache<>(this::readBacklog, System::nanoTime);
    private final Set<String> announced = ConcurrentHashMap.newKeySet();

    SagaGauges(MeterRegistry registry, Engine engine, SagaCatalog catalog) {
        this.registry = registry;
        this.engine = engine;
        this.catalog = catalog;
    }

    void register(Set<String> sagaNames) {
        gauge(
                "saga.workers.busy",
                "Workers of this node that run a saga",
                () -> engine.health().busy());
        gauge("saga.workers.max", "Workers of this node", () -> engine.health().concurrency());
        gauge(
                "saga.store.reachable",
                "1 if this node's engine reaches the database, else 0",
                () -> engine.health().storeReachable() ? 1 : 0);
        gauge(
                "saga.workers.stalled",
                "1 if this node's last poll or renewal of leases is old, else 0",
                () -> engine.health().stalled() ? 1 : 0);
        for (String sagaName : sagaNames) {
            announce(sagaName);
            TimeGauge.builder(
                            "saga.attempt.age",
                            () -> engine.longestCall(sagaName).toMillis(),
                            TimeUnit.MILLISECONDS)
                    .description("How long the oldest running attempt on this node has run")
                    .tag(MeterTags.NAME, sagaName)
                    .register(registry);
        }
    }

    private void gauge(String name, String description, Supplier<Number> value) {
        Gauge.builder(name, value).description(description).register(registry);
    }

    private void announce(String sagaName) {
        if (announced.add(sagaName)) {
            Gauge.builder("saga.stuck", () -> read(sagaName, Backlog::stuck))
                    .description("Sagas that need an operator, on all nodes")
                    .tag(MeterTags.NAME, sagaName)
                    .register(registry);
            TimeGauge.builder("saga.overdue.age", () -> read(sagaName, Backlog::overdueMillis), TimeUnit.MILLISECONDS)
                    .description("How long the longest due saga has waited for a worker, on all nodes")
                    .tag(MeterTags.NAME, sagaName)
                    .register(registry);
        }
    }

    /** NaN while the figure is unknown: a zero would say that all is well. */
    private double read(String sagaName, ToLongFunction<Backlog> figure) {
        return cache.get()
                .map(backlog -> (double) figure.applyAsLong(backlog.getOrDefault(sagaName, NOTHING)))
                .orElse(Double.NaN);
    }

    private Map<String, Backlog> readBacklog() {
        Map<String, Backlog> backlog = catalog.backlog(engine.store().now());
        // A saga that no node defines any more is just the kind that gets stuck.
        backlog.keySet().forEach(this::announce);
        return backlog;
    }
}
