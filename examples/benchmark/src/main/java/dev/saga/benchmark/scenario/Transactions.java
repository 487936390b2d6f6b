package dev.saga.benchmark.scenario;

import dev.saga.benchmark.database.Database;
import dev.saga.benchmark.harness.Bench;
import dev.saga.benchmark.harness.Node;
import dev.saga.benchmark.harness.NodeSpec;
import dev.saga.benchmark.node.Work;
import dev.saga.benchmark.report.Figures;
import dev.saga.benchmark.report.Rounds;
import dev.saga.benchmark.report.Sample;
import dev.saga.benchmark.report.Spread;
import dev.saga.benchmark.report.Target;

/** Starts inside the callers' own transactions, which cannot share a commit. */
final class Transactions {

    private static final String FLOOR = "A bare transaction that inserts one row";

    private Transactions() {}

    static void run(Bench bench) throws Exception {
        Rounds<String> rounds = new Rounds<>();
        try (Database database = bench.postgres().createDatabase();
                Node node = bench.start(NodeSpec.SAGA, database)) {
            node.warmUp(Work.THREE_STEPS, Work.IN_TRANSACTION, Work.BARE_INSERT);
            for (int round = 0; round < bench.options().rounds; round++) {
                rounds.add("On its own", node.measure(Work.THREE_STEPS));
                rounds.add("In a transaction", node.measure(Work.IN_TRANSACTION));
                rounds.add(FLOOR, node.measure(Work.BARE_INSERT));
            }
        }
        Spread throughput = rounds.ratio("In a transaction", "On its own", Sample::rate);
        bench.report()
                .figure(
                        "Throughput, starts in callers' transactions against plain starts",
                        throughput,
                        Target.atLeast(0.45).aimingFor(0.6));
        Spread floor = rounds.ratio(FLOOR, "On its own", Sample::rate);
        bench.report().figure("Throughput, bare transactions against plain starts", floor, Target.NONE);
        // The cores are the limit, so the times of the two add up.
        bench.report()
                .figure(
                        "The most that a bare transaction and a plain start together could reach",
                        floor.median() / (1 + floor.median()),
                        Target.NONE);
        bench.report()
                .section("Starts inside transactions", rounds.table("Start, " + Figures.clients(bench.options().load)));
    }
}
