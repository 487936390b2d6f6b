package dev.saga.chaos.node;

import com.zaxxer.hikari.HikariDataSource;
import dev.saga.SagaManager;
import dev.saga.internal.engine.DefaultSagaManager;
import dev.saga.internal.engine.Engine;
import dev.saga.internal.engine.platform.ThreadPlatform;
import dev.saga.internal.engine.shared.Definitions;
import dev.saga.internal.engine.shared.EngineSettings;
import dev.saga.internal.json.Contexts;
import dev.saga.internal.json.JacksonSerializer;
import dev.saga.internal.support.Futures;
import dev.saga.jdbc.internal.JdbcSagaStore;
import dev.saga.jdbc.internal.JdbcSettings;
import dev.saga.jdbc.testing.TestStores;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.function.Function;
import javax.sql.DataSource;

/** The library at work in one node. */
public record Application(SagaManager manager, Engine engine, DataSource dataSource, Runnable shutdown)
        implements AutoCloseable {

    private static final int STOPPING_SLOTS = 1000;

    public static Application bare(NodeSpec spec, Function<Request, CompletableFuture<Response>> participants) {
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl(spec.url());
        pool.setUsername(spec.user());
        pool.setPassword(spec.password());
        pool.setMinimumIdle(1);
        pool.setConnectionTimeout(3000);
        JdbcSettings jdbc = new JdbcSettings(true, null, false, spec.distributed(), spec.lease());
        JdbcSagaStore store = TestStores.open(pool, null, jdbc);
        Steps steps = new Steps(participants::apply, pool, spec);
        Definitions definitions = new Definitions(() -> Map.of(
                PurchaseSaga.class,
                new PurchaseSaga(steps).define(),
                ApprovalSaga.class,
                new ApprovalSaga(steps).define(),
                CheckoutSaga.class,
                new CheckoutSaga(steps).define(),
                InvoiceSaga.class,
                new InvoiceSaga(steps).define(),
                TripSaga.class,
                new TripSaga(steps).define(),
                TicketSaga.class,
                new TicketSaga(steps).define()));
        boolean stopping = spec.kind() == NodeSpec.Kind.STOPPING;
        EngineSettings usual = EngineSettings.DEFAULTS;
        EngineSettings settings = new EngineSettings(
                spec.workers(),
                // A stopped saga keeps its slot.
                stopping ? STOPPING_SLOTS : usual.concurrency(),
                Map.of(),
                spec.lease(),
                NodeSpec.POLL,
                usual.stepTimeout(),
                usual.grace(),
                usual.orphanTimeout(),
                NodeSpec.SHUTDOWN_TIMEOUT);
        ThreadPlatform platform = new ThreadPlatform(Executors.defaultThreadFactory(), null, () -> {});
        Engine engine = new Engine(
                stopping ? new StoppingStore(store) : store,
                definitions,
                new Contexts(JacksonSerializer.defaults(), Contexts.DEFAULT_MAX_BYTES),
                settings,
                platform,
                List.of());
        engine.start();
        return new Application(new DefaultSagaManager(engine), engine, pool, () -> {
            Futures.join(engine.stop());
            platform.close();
            store.close();
            pool.close();
        });
    }

    @Override
    public void close() {
        shutdown.run();
    }
}
