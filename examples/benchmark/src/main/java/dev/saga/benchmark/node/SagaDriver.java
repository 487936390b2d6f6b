package dev.saga.benchmark.node;

import dev.saga.IdempotencyKey;
import dev.saga.SagaDefinition;
import dev.saga.SagaExecution;
import dev.saga.SagaManager;
import dev.saga.SagaStatus;
import dev.saga.benchmark.node.Definitions.HundredSteps;
import dev.saga.benchmark.node.Definitions.SlowSteps;
import dev.saga.benchmark.node.Definitions.TenSteps;
import dev.saga.benchmark.node.Definitions.ThreeSteps;
import dev.saga.benchmark.node.Definitions.Waiting;
import dev.saga.benchmark.node.Protocol.Setup;
import dev.saga.benchmark.node.ShapedSagas.Batch;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.ThreadLocalRandom;
import org.springframework.boot.Banner;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Import;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.util.DigestUtils;
import org.springframework.util.function.SingletonSupplier;

/** This library, as an application gets it from the starter. */
final class SagaDriver implements Driver {

    /** The library opens up to this many beside the application's pool, which is made smaller by as many. */
    private static final int PRIVATE_CONNECTIONS = 8;

    private final String note10Kb = incompressible(10_000);
    private final String note100Kb = incompressible(100_000);
    private final UsedKeys usedKeys = new UsedKeys();
    private final ConfigurableApplicationContext application;
    private final SagaManager sagas;
    private final TransactionTemplate transaction;
    private final int labelledSagas;
    private final SingletonSupplier<Postings> postings;

    SagaDriver(Setup setup) {
        boolean metrics = setup.contender() == Contender.SAGA_METRICS;
        Map<String, Object> properties = new HashMap<>();
        properties.put("spring.datasource.url", setup.url());
        properties.put("spring.datasource.hikari.maximum-pool-size", setup.connections() - PRIVATE_CONNECTIONS);
        properties.put("spring.datasource.hikari.minimum-idle", 1);
        properties.put("server.address", "127.0.0.1");
        properties.put("server.port", 0);
        properties.put("management.endpoints.web.exposure.include", "prometheus");
        properties.putAll(setup.properties());
        application = new SpringApplicationBuilder(Application.class)
                .web(metrics ? WebApplicationType.SERVLET : WebApplicationType.NONE)
                .bannerMode(Banner.Mode.OFF)
                .properties(properties)
                .run();
        sagas = application.getBean(SagaManager.class);
        transaction = application.getBean(TransactionTemplate.class);
        postings = SingletonSupplier.of(() -> new Postings(application));
        labelledSagas = application.getEnvironment().getProperty(LabelledSaga.STORED, Integer.class, 0);
    }

    @Override
    public void perform(Work work) {
        if (work.posts()) {
            postings.obtain().perform(work);
            return;
        }
        SagaExecution execution = switch (work) {
            case BARE_INSERT, GUARDED_INSERT, GUARDED_REPEAT ->
                throw new IllegalArgumentException(work + " starts no saga");
            case THREE_STEPS -> start(ThreeSteps.class, Order.fresh());
            case IN_TRANSACTION ->
                Objects.requireNonNull(transaction.execute(status -> start(ThreeSteps.class, Order.fresh())));
            case TEN_STARTS_ONE_REPEATED -> nineAndARepeat();
            case LABELLED -> start(LabelledSaga.class, Order.fresh());
            case FIND_BY_LABEL -> findByLabel();
            case AWAIT_ASYNC -> awaitAsync(start(Waiting.class, Order.fresh()));
            case TEN_STEPS -> start(TenSteps.class, Order.fresh());
            case HUNDRED_STEPS -> start(HundredSteps.class, Order.fresh());
            case CONTEXT_10_KB -> start(ThreeSteps.class, Order.fresh(note10Kb));
            case CONTEXT_100_KB -> start(ThreeSteps.class, Order.fresh(note100Kb));
            case ITEMS_20 -> start(ShapedSagas.Items.class, new Batch(20));
            case ITEMS_100 -> start(ShapedSagas.Items.class, new Batch(100));
            case ITEMS_1000 -> start(ShapedSagas.Items.class, new Batch(1_000));
            case CHILDREN_100 -> start(ShapedSagas.Parent.class, new Batch(100));
            case CHILDREN_1000 -> start(ShapedSagas.Parent.class, new Batch(1_000));
            case CHILDREN_10000 -> start(ShapedSagas.Parent.class, new Batch(10_000));
            case ROUNDS_10 -> start(ShapedSagas.QuickPoll.class, new Batch(10));
            case ROUNDS_10000 -> start(ShapedSagas.QuickPoll.class, new Batch(10_000));
            case START_PARENT -> start(ShapedSagas.TimedParent.class, new ShapedSagas.Timing(0, 0));
            case SIGNAL_CHILDREN -> signalChildren();
            case THREE_CALLS -> start(SharingSagas.ThreeCalls.class, Order.fresh());
            case QUICK_CALL -> start(SharingSagas.QuickCall.class, Order.fresh());
            case EXCLUSIVE -> start(SharingSagas.Exclusive.class, Order.fresh());
            case START_CALL -> start(SharingSagas.OneCall.class, Order.fresh());
            case START_FIRST_IN_LINE -> start(SharingSagas.FirstInLine.class, SharingSagas.ofTheOneAccount());
            case START_IN_LINE -> start(SharingSagas.Exclusive.class, SharingSagas.ofTheOneAccount());
            case START_POLLING -> start(ShapedSagas.DailyPoll.class, new Batch(0));
            case START -> usedKeys.remember(start(ThreeSteps.class, Order.fresh()));
            case START_SLOW -> start(SlowSteps.class, Order.fresh());
            case START_WAITING -> start(Waiting.class, Order.fresh());
            case REPEAT -> sagas.start(ThreeSteps.class, Order.fresh(), usedKeys.any());
        };
        if (execution.idempotent() != (work == Work.REPEAT || work == Work.TEN_STARTS_ONE_REPEATED)) {
            throw new IllegalStateException(work + " returned idempotent() == " + execution.idempotent());
        }
        if (work.awaits()) {
            awaitCompleted(execution);
        }
    }

    private void awaitCompleted(SagaExecution saga) {
        SagaStatus status = sagas.await(saga.sagaId(), Duration.ofMinutes(5)).status();
        if (status != SagaStatus.COMPLETED) {
            throw new IllegalStateException("Saga " + saga.sagaId() + " is " + status);
        }
    }

    /** Returns the repeat. */
    private SagaExecution nineAndARepeat() {
        for (int i = 0; i < 8; i++) {
            awaitCompleted(start(ThreeSteps.class, Order.fresh()));
        }
        Order order = Order.fresh();
        return sagas.start(
                ThreeSteps.class, order, start(ThreeSteps.class, order).key());
    }

    private <C> SagaExecution start(Class<? extends SagaDefinition<C>> saga, C context) {
        return sagas.start(saga, context, IdempotencyKey.of(Order.freshKey()));
    }

    private SagaExecution findByLabel() {
        String number = Integer.toString(1 + ThreadLocalRandom.current().nextInt(labelledSagas));
        return sagas.findByLabel(
                        LabelledSaga.LABEL, DigestUtils.md5DigestAsHex(number.getBytes(StandardCharsets.UTF_8)))
                .get(0);
    }

    private SagaExecution awaitAsync(SagaExecution saga) {
        if (sagas.awaitAsync(saga.sagaId(), Duration.ofHours(1)).isDone()) {
            throw new IllegalStateException("The wait for saga " + saga.sagaId() + " is not pending");
        }
        return saga;
    }

    /** Returns the last of them. */
    private SagaExecution signalChildren() {
        List<String> waiting = application
                .getBean(JdbcTemplate.class)
                .query(
                        "select id from sagas where name = 'signalled-child' and status = 'WAITING'",
                        (row, n) -> row.getString(1));
        waiting.forEach(id -> sagas.signal(id, "go", "now"));
        return sagas.find(waiting.get(waiting.size() - 1)).orElseThrow();
    }

    @Override
    public long lastSteps() {
        return application.getBean(ThreeSteps.class).lastSteps.sum();
    }

    @Override
    public int httpPort() {
        return application.getEnvironment().getProperty("local.server.port", Integer.class, 0);
    }

    @Override
    public void close() {
        application.close();
    }

    /** The database would compress repeated text to nearly nothing. */
    private static String incompressible(int length) {
        byte[] bytes = new byte[length * 3 / 4];
        new Random(length).nextBytes(bytes);
        return Base64.getEncoder().encodeToString(bytes);
    }

    @EnableAutoConfiguration
    @Import({
        ThreeSteps.class,
        TenSteps.class,
        HundredSteps.class,
        SlowSteps.class,
        Waiting.class,
        LabelledSaga.class,
        SharingSagas.class,
        ShapedSagas.Children.class,
        ShapedSagas.Parents.class
    })
    static class Application {}
}
