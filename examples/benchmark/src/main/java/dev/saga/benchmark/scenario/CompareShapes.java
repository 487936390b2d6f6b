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
import java.util.List;

/** Items, children and a limit, each against the same in DBOS. */
final class CompareShapes {
    private static final int LIMIT = 50;
    private static final NodeSpec DBOS = NodeSpec.of(Contender.DBOS);

    private CompareShapes() {}

    static void items(Bench bench) throws Exception {
        inTurns(bench, "20 items", Work.ITEMS_20, bench.options().load);
    }

    /** With an eighth of the clients, since each has a hundred sagas under way. */
    static void children(Bench bench) throws Exception {
        inTurns(bench, "100 children", Work.CHILDREN_100, Math.max(1, bench.options().load / 8));
    }

    /** With eight times the clients, since a limit binds only if more wait than it admits. */
    static void limit(Bench bench) throws Exception {
        int clients = bench.options().load * 8;
        NodeSpec saga = NodeSpec.SAGA
                .withProperty(SharingSagas.CALL_MILLIS, 0)
                .withProperty("saga.participants." + SharingSagas.SPARRING_PARTNER + ".max-concurrent", LIMIT);
        Rounds<String> rounds = new Rounds<>();
        // One after the other, since DBOS polls its queue every millisecond, also while it is idle.
        for (NodeSpec spec : List.of(saga, DBOS.withProperty(DbosDriver.LIMIT, LIMIT))) {
            try (Database database = bench.postgres().createDatabase();
                    Node node = bench.start(spec, database)) {
                node.warmUp(List.of(Work.QUICK_CALL), List.of(clients));
                for (int round = 0; round < bench.options().rounds; round++) {
                    rounds.add(spec.contender().title(), node.measure(Work.QUICK_CALL, clients));
                }
            }
        }
        report(bench, "A no-op call under a limit of " + LIMIT + " at once", clients, rounds);
    }

    private static void inTurns(Bench bench, String shape, Work work, int clients) throws Exception {
        Rounds<String> rounds = new Rounds<>();
        try (Database forSaga = bench.postgres().createDatabase();
                Database forDbos = bench.postgres().createDatabase();
                Node saga = bench.start(NodeSpec.SHAPES, forSaga);
                Node dbos = bench.start(DBOS, forDbos)) {
            saga.warmUp(List.of(work), List.of(clients));
            dbos.warmUp(List.of(work), List.of(clients));
            for (int round = 0; round < bench.options().rounds; round++) {
                rounds.add(Contender.SAGA.title(), saga.measure(work, clients));
                rounds.add(Contender.DBOS.title(), dbos.measure(work, clients));
            }
        }
        report(bench, shape, clients, rounds);
    }

    private static void report(Bench bench, String shape, int clients, Rounds<String> rounds) {
        String title = shape + ", " + Figures.clients(clients);
        bench.report()
                .figure(
                        title + ": throughput against DBOS",
                        rounds.ratio(Contender.SAGA.title(), Contender.DBOS.title(), Sample::rate),
                        Target.atLeast(4).aimingFor(8));
        bench.report().section(title, rounds.table("Contender"));
    }
}
