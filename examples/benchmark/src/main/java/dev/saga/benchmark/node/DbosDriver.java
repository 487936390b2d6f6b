package dev.saga.benchmark.node;

import com.zaxxer.hikari.HikariDataSource;
import dev.dbos.transact.DBOS;
import dev.dbos.transact.StartWorkflowOptions;
import dev.dbos.transact.config.DBOSConfig;
import dev.dbos.transact.workflow.Queue;
import dev.dbos.transact.workflow.Workflow;
import dev.dbos.transact.workflow.WorkflowHandle;
import dev.saga.benchmark.node.ShapedSagas.Batch;
import dev.saga.benchmark.node.ShapedSagas.Line;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/**
 * DBOS at its fastest: {@code startWorkflow} with the key as the workflow's id, an in-memory await, and no queue but for
 * a limit.
 */
public final class DbosDriver implements Driver {
    /** The property that gives the node a queue, and says how many of its workflows may run at once. */
    public static final String LIMIT = "benchmark.dbos.limit";

    /** The best of 1, 10 and 50 ms. */
    private static final Duration POLL = Duration.ofMillis(1);

    private static final String QUEUE = "partner";

    private final Map<String, CompletableFuture<Boolean>> called = new ConcurrentHashMap<>();
    private final HikariDataSource pool;
    private final DBOS dbos;
    private final Workflows workflows;

    DbosDriver(HikariDataSource pool, Map<String, String> properties) {
        this.pool = pool;
        dbos = new DBOS(DBOSConfig.defaults("benchmark").withDataSource(pool));
        workflows = dbos.registerProxy(Workflows.class, new Steps());
        String limit = properties.get(LIMIT);
        if (limit != null) {
            dbos.registerQueue(
                    new Queue(QUEUE).withConcurrency(Integer.valueOf(limit)).withPollingInterval(POLL));
        }
        dbos.launch();
    }

    /** SQL that counts the workflows of this work whose every step is on record. */
    static String countCompleted(Work work) {
        // A parent records each child's start, and its result.
        String steps = switch (work) {
            case ITEMS_20 -> "20";
            case CHILDREN_100 -> "1, 200";
            case QUICK_CALL -> "1";
            default -> "3";
        };
        return """
                select count(*) from dbos.workflow_status w where status = 'SUCCESS'
                and (select count(*) from dbos.operation_outputs o where o.workflow_uuid = w.workflow_uuid) in (%s)""".formatted(steps);
    }

    @Override
    public void perform(Work work) throws Exception {
        StartWorkflowOptions key = new StartWorkflowOptions(Order.freshKey());
        Order order = Order.fresh();
        switch (work) {
            case THREE_STEPS ->
                dbos.startWorkflow(() -> workflows.checkout(order), key).getResult();
            case ITEMS_20 ->
                dbos.startWorkflow(() -> workflows.items(new Batch(20)), key).getResult();
            case CHILDREN_100 ->
                dbos.startWorkflow(() -> workflows.parent(new Batch(100)), key).getResult();
            case QUICK_CALL -> enqueue(order, key);
            default -> throw new IllegalArgumentException("DBOS has no workflow for " + work);
        }
    }

    /** The handle of a queued workflow polls once a second. So the client goes on before the workflow's last write. */
    private void enqueue(Order order, StartWorkflowOptions key) throws Exception {
        CompletableFuture<Boolean> done = new CompletableFuture<>();
        called.put(order.orderId(), done);
        dbos.startWorkflow(() -> workflows.call(order), key.withQueue(QUEUE));
        done.get(1, TimeUnit.MINUTES);
    }

    @Override
    public void close() {
        dbos.shutdown();
        pool.close();
    }

    /** DBOS proxies an interface, and calls its implementation by reflection. */
    public interface Workflows {
        void checkout(Order order);

        void items(Batch batch);

        void parent(Batch batch);

        void child(Line line);

        void call(Order order);
    }

    /** The workflows. */
    public final class Steps implements Workflows {
        @Override
        @Workflow
        public void checkout(Order order) {
            dbos.runStep(() -> {}, "step-1");
            dbos.runStep(() -> {}, "step-2");
            dbos.runStep(() -> {}, "step-3");
        }

        @Override
        @Workflow
        public void items(Batch batch) {
            batch.lines().forEach(line -> dbos.runStep(() -> {}, "reserve"));
        }

        @Override
        @Workflow
        public void parent(Batch batch) {
            List<WorkflowHandle<Void, RuntimeException>> children = batch.lines().stream()
                    .map(line -> dbos.<RuntimeException>startWorkflow(() -> workflows.child(line)))
                    .toList();
            children.forEach(WorkflowHandle::getResult);
        }

        @Override
        @Workflow
        public void child(Line line) {
            dbos.runStep(() -> {}, "pay");
        }

        @Override
        @Workflow
        public void call(Order order) {
            dbos.runStep(() -> {}, "call");
            Objects.requireNonNull(called.remove(order.orderId())).complete(true);
        }
    }
}
