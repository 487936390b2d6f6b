package dev.saga.benchmark.scenario;

import dev.saga.benchmark.database.Database;
import dev.saga.benchmark.harness.Bench;
import dev.saga.benchmark.harness.Node;
import dev.saga.benchmark.harness.NodeSpec;
import dev.saga.benchmark.node.SharingSagas;
import dev.saga.benchmark.node.Work;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;

/** Three nodes on a database of their own, with the sagas that have participants and turns. Load goes to the first. */
final class ThreeNodes implements AutoCloseable {
    final Database database;

    private final List<Node> nodes = new ArrayList<>();

    /** The function adapts the spec for each node, by its number. */
    ThreeNodes(Bench bench, BiFunction<NodeSpec, Integer, NodeSpec> adapt) throws IOException {
        database = bench.postgres().createDatabase();
        try {
            startNodes(bench, adapt);
        } catch (IOException | RuntimeException failure) {
            // The caller gets no object that it could close.
            try {
                close();
            } catch (IOException | RuntimeException alsoFailed) {
                failure.addSuppressed(alsoFailed);
            }
            throw failure;
        }
    }

    ThreeNodes(Bench bench) throws IOException {
        this(bench, (spec, number) -> spec);
    }

    Node first() {
        return nodes.get(0);
    }

    void warmUpEach(Work work) throws IOException {
        for (Node node : nodes) {
            node.warmUp(work);
        }
    }

    /** Returns when every node has had a poll to learn of it. */
    void pausePartner() throws Exception {
        Bench.await("the partner's row", () -> setPaused(true));
        Bench.pause(1);
    }

    void resumePartner() {
        setPaused(false);
    }

    /** Starts so many sagas that call the paused partner, and returns when it holds them all. */
    void hold(int sagas) throws Exception {
        first().perform(Work.START_CALL, sagas);
        awaitCount("select count(*) from saga_holds", sagas);
    }

    /** Fails if the count stands still for a minute. */
    void awaitCount(String sql, long wanted) throws Exception {
        for (long count; (count = database.count(sql)) < wanted; ) {
            long before = count;
            Bench.pause(1);
            Bench.await("progress of " + sql, () -> database.count(sql) > before);
        }
    }

    void stopNodes() throws IOException {
        while (!nodes.isEmpty()) {
            nodes.remove(0).close();
        }
    }

    @Override
    public void close() throws IOException {
        try (database) {
            stopNodes();
        }
    }

    private void startNodes(Bench bench, BiFunction<NodeSpec, Integer, NodeSpec> adapt) throws IOException {
        for (int number = 0; number < 3; number++) {
            NodeSpec spec = NodeSpec.SAGA
                    .withProperty(SharingSagas.CALL_MILLIS, 0)
                    .withJvmOption("-Xms512m")
                    .withJvmOption("-Xmx512m");
            nodes.add(bench.start(adapt.apply(spec, number), database));
        }
    }

    private boolean setPaused(boolean paused) {
        return database.jdbc()
                        .update(
                                "update saga_participants set paused = ? where participant = ?",
                                paused,
                                SharingSagas.PARTNER)
                > 0;
    }
}
