package dev.saga.benchmark.scenario;

import dev.saga.benchmark.database.Database;
import dev.saga.benchmark.database.SagaCloner;
import dev.saga.benchmark.harness.Bench;
import dev.saga.benchmark.harness.Node;
import dev.saga.benchmark.harness.NodeSpec;
import dev.saga.benchmark.harness.Options;
import dev.saga.benchmark.node.Contender;
import dev.saga.benchmark.node.Work;
import dev.saga.benchmark.report.Figures;
import dev.saga.benchmark.report.Spread;
import dev.saga.benchmark.report.Table;
import dev.saga.benchmark.report.Target;
import java.util.Arrays;
import java.util.List;

/** Three nodes against one. They share a backlog of sagas with three 50 ms steps, through the table alone. */
final class ScaleOut {

    private static final int CONCURRENCY = 64;
    private static final double MOST_PER_NODE_AND_SECOND = CONCURRENCY / 0.150;
    private static final double SPARE_SECONDS = 15;
    private static final NodeSpec SPEC = NodeSpec.SAGA.withProperty("saga.worker.concurrency", CONCURRENCY);

    private ScaleOut() {}

    static void run(Bench bench) throws Exception {
        Options options = bench.options();
        double measuring = options.rounds * options.seconds;
        int backlog = (int) (3 * MOST_PER_NODE_AND_SECOND * (options.warmUp + 2 * measuring + SPARE_SECONDS));
        Spread one;
        Spread three;
        try (Database database = bench.postgres().createDatabase()) {
            SagaCloner cloner = Backlog.prepare(bench, database, Work.START_SLOW);
            try (Node first = bench.start(SPEC, database)) {
                try (Node second = bench.start(SPEC, database);
                        Node third = bench.start(SPEC, database)) {
                    cloner.fillTo(backlog);
                    bench.progress("warming up");
                    Bench.pause(options.warmUp);
                    three = rate(bench, database, List.of(first, second, third));
                }
                one = rate(bench, database, List.of(first));
            }
            if (database.count(Contender.SAGA.countCompleted(Work.THREE_STEPS)) == backlog) {
                throw new IllegalStateException("The backlog ran out before the last measurement");
            }
        }
        Target target = Target.atLeast(2.5).aimingFor(2.9);
        bench.report().figure("50 ms steps, three nodes against one", three.median() / one.median(), target);
        bench.report()
                .section(
                        "Three nodes against one",
                        "Each node has " + CONCURRENCY + " workers.",
                        new Table("Nodes", "Sagas per second", "If only the steps took time")
                                .row(1, one, MOST_PER_NODE_AND_SECOND)
                                .row(3, three, 3 * MOST_PER_NODE_AND_SECOND));
    }

    private static Spread rate(Bench bench, Database database, List<Node> nodes) throws Exception {
        double[] rates = new double[bench.options().rounds];
        for (int round = 0; round < rates.length; round++) {
            long began = System.nanoTime();
            long before = database.count(Contender.SAGA.countCompleted(Work.THREE_STEPS));
            Bench.pause(bench.options().seconds);
            // Each count sees the table as it was when the count began.
            double seconds = (System.nanoTime() - began) / 1e9;
            rates[round] = (database.count(Contender.SAGA.countCompleted(Work.THREE_STEPS)) - before) / seconds;
            bench.progress(nodes.size() + " running: " + Figures.format(rates[round]) + "/s");
        }
        for (Node node : nodes) {
            // Fails if the node has died meanwhile.
            node.vitals();
        }
        return Spread.of(Arrays.stream(rates));
    }
}
