package dev.saga.benchmark.scenario;

import dev.saga.benchmark.database.Database;
import dev.saga.benchmark.harness.Bench;
import dev.saga.benchmark.harness.Node;
import dev.saga.benchmark.harness.NodeSpec;
import dev.saga.benchmark.node.Contender;
import dev.saga.benchmark.node.DbosDriver;
import dev.saga.benchmark.node.SharingSagas;
import dev.saga.benchmark.node.Work;
import dev.saga.benchmark.report.Figures;
import dev.saga.benchmark.report.Rounds;
import dev.saga.benchmark.report.Sample;
import dev.saga.benchmark.report.Target;
import java.util.ArrayList;
import java.util.List;

/** Items, children and a limit, each against the same in DBOS. Each gets a fresh JVM and database. */
final class CompareShapes {
    private static final int LIMIT = 50;

    private static final NodeSpec DBOS = NodeSpec.of(Contender.DBOS);

    private record Case(String title, Work work, int clients, NodeSpec saga, NodeSpec dbos) {}

    private CompareShapes() {}

    static void items(Bench bench) throws Exception {
        run(bench, new Case("20 items", Work.ITEMS_20, bench.options().load, NodeSpec.SHAPES, DBOS));
    }

    /** With an eighth of the clients, since each has a hundred sagas under way. */
    static void children(Bench bench) throws Exception {
        int clients = Math.max(1, bench.options().load / 8);
        run(bench, new Case("100 children", Work.CHILDREN_100, clients, NodeSpec.SHAPES, DBOS));
    }

    /** With eight times the clients, since a limit binds only if more wait than it admits. */
    static void limit(Bench bench) throws Exception {
        NodeSpec saga = NodeSpec.SAGA
                .withProperty(SharingSagas.CALL_MILLIS, 0)
                .withProperty("saga.participants." + SharingSagas.SPARRING_PARTNER + ".max-concurrent", LIMIT);
        NodeSpec dbos = DBOS.withProperty(DbosDriver.LIMIT, LIMIT);
        run(bench, new Case("A limit of " + LIMIT + " at once", Work.QUICK_CALL, bench.options().load * 8, saga, dbos));
    }

    private static void run(Bench bench, Case shape) throws Exception {
        Rounds<String> rounds = new Rounds<>();
        String ours = Contender.SAGA.title();
        String theirs = Contender.DBOS.title();
        // One after the other, since DBOS polls its queue at a high rate even while it is idle.
        for (NodeSpec spec : List.of(shape.saga(), shape.dbos())) {
            if (bench.options().contenders.contains(spec.contender())) {
                measure(bench, shape, spec)
                        .forEach(sample -> rounds.add(spec.contender().title(), sample));
            }
        }
        String title = shape.title() + ", " + Figures.clients(shape.clients());
        bench.report()
                .figure(
                        title + ": throughput against DBOS",
                        rounds.ratio(ours, theirs, Sample::rate),
                        Target.atLeast(4).aimingFor(8));
        bench.report().section(title, rounds.table("Contender"));
    }

    private static List<Sample> measure(Bench bench, Case shape, NodeSpec spec) throws Exception {
        List<Sample> samples = new ArrayList<>();
        try (Database database = bench.postgres().createDatabase();
                Node node = bench.start(spec, database)) {
            node.warmUp(List.of(shape.work()), List.of(shape.clients()));
            for (int round = 0; round < bench.options().rounds; round++) {
                samples.add(node.measure(shape.work(), shape.clients()));
            }
        }
        return samples;
    }
}
