package dev.saga.jdbc.running;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.saga.RetryPolicy;
import dev.saga.Saga;
import dev.saga.StepContext;
import dev.saga.StepRejectedException;
import dev.saga.internal.engine.event.EngineObserver;
import dev.saga.internal.engine.shared.EngineSettings;
import dev.saga.internal.participant.Limits;
import dev.saga.internal.store.SagaRow;
import dev.saga.internal.store.SagaStore;
import dev.saga.internal.support.Futures;
import dev.saga.jdbc.internal.JdbcSagaStore;
import dev.saga.jdbc.internal.JdbcSettings;
import dev.saga.jdbc.testing.Database;
import dev.saga.jdbc.testing.TestDatabase;
import dev.saga.jdbc.testing.TestStores;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.support.JdbcTransactionManager;

/** Runs real engines on each database. The tests judge by {@link #seen}: what the participants were asked to do. */
@ParameterizedClass
@EnumSource(TestDatabase.class)
abstract class OnEveryDatabase {
    static final RetryPolicy THRICE = RetryPolicy.fixed(3, Duration.ZERO);
    static final Duration SHORT = Duration.ofMillis(50);
    static final Duration LONG = Duration.ofHours(1);

    /** One schema for all these tests, which keep apart by their sagas' names. */
    private record Shared(Database database, JdbcTemplate jdbc, JdbcSagaStore store, JdbcSagaStore secondStore)
            implements AutoCloseable {
        static Shared open(TestDatabase kind) {
            Database database = kind.create();
            HikariDataSource pool = database.pool(8);
            JdbcSettings settings = kind.settings();
            return new Shared(
                    database,
                    new JdbcTemplate(pool),
                    TestStores.open(pool, new JdbcTransactionManager(pool), settings),
                    TestStores.open(pool, new JdbcTransactionManager(pool), settings));
        }

        @Override
        public void close() {
            store.close();
            secondStore.close();
            database.close();
        }
    }

    @Parameter
    TestDatabase kind;

    final List<String> seen = new CopyOnWriteArrayList<>();
    final List<StepContext> attempts = new CopyOnWriteArrayList<>();
    final List<EngineObserver> observers = new ArrayList<>();
    final String name = "saga-" + UUID.randomUUID();
    int concurrency = 8;
    Map<String, Integer> limits = Map.of();
    Map<String, Limits> participants = Map.of();
    Map<Class<?>, Saga<?>> others = Map.of();
    Duration lease = Duration.ofSeconds(30);
    Duration poll = Duration.ofMillis(25);
    Duration grace = Duration.ofSeconds(30);
    Duration orphanTimeout = LONG;
    Duration shutdownTimeout = Duration.ofSeconds(30);
    JdbcTemplate jdbc;

    private final List<TestNode<?>> nodes = new ArrayList<>();
    private final List<Gate> gates = new ArrayList<>();
    JdbcSagaStore store;

    /** On connections of its own, as another process would be. */
    JdbcSagaStore secondStore;

    @RegisterExtension
    final BeforeEachCallback connect = context -> {
        Shared shared = context.getRoot()
                .getStore(ExtensionContext.Namespace.create(OnEveryDatabase.class))
                .computeIfAbsent(kind, Shared::open, Shared.class);
        store = shared.store();
        secondStore = shared.secondStore();
        jdbc = shared.jdbc();
    };

    @AfterEach
    void stopNodes() {
        gates.forEach(Gate::open);
        nodes.forEach(TestNode::close);
    }

    Saga.Builder<Order> saga() {
        return Saga.named(name, Order.class);
    }

    /** A saga whose first step, "reserve", can be undone. */
    Saga.Builder<Order> reserved() {
        return saga().step("reserve", this::act).compensate(this::undo);
    }

    <C> TestNode<C> node(Saga.Builder<C> saga) {
        return node(saga, store);
    }

    <C> TestNode<C> node(Saga.Builder<C> saga, SagaStore on) {
        EngineSettings settings = new EngineSettings(
                true, concurrency, limits, lease, poll, LONG, grace, orphanTimeout, shutdownTimeout, participants);
        TestNode<C> node = new TestNode<>(on, saga.build(), others, settings, observers);
        nodes.add(node);
        return node;
    }

    Gate gate() {
        Gate gate = new Gate();
        gates.add(gate);
        return gate;
    }

    void act(Object context, StepContext step) {
        attempts.add(step);
        seen.add(step.name());
    }

    void undo(Object context, StepContext step) {
        attempts.add(step);
        seen.add("undo " + step.name());
    }

    void reject(Order order, StepContext step) {
        act(order, step);
        throw new StepRejectedException("declined", "No.");
    }

    void loseReply(Order order, StepContext step) throws IOException {
        act(order, step);
        throw new IOException("Connection reset");
    }

    Saga.Action<Order> actAfter(Gate gate) {
        return (order, step) -> {
            gate.pass();
            act(order, step);
        };
    }

    List<StepContext> attemptsOf(String step, boolean compensation) {
        return attempts.stream()
                .filter(it -> it.name().equals(step) && it.cause().isPresent() == compensation)
                .toList();
    }

    void updateRow(String id, String assignment, String value) {
        String key = Futures.join(store.find(id)).orElseThrow().key();
        assertThat(jdbc.update("UPDATE sagas SET " + assignment + " WHERE idempotency_key = ?", value, key))
                .isOne();
    }

    SagaRow row(String id) {
        return Futures.join(store.find(id)).orElseThrow();
    }
}
