package dev.saga.benchmark.scenario;

import dev.saga.benchmark.harness.Bench;
import dev.saga.benchmark.node.Work;
import dev.saga.benchmark.report.Figures;
import dev.saga.benchmark.report.Rounds;
import dev.saga.benchmark.report.Sample;
import dev.saga.benchmark.report.Spread;
import dev.saga.benchmark.report.Table;
import dev.saga.benchmark.report.Target;
import java.util.Arrays;

/** What exclusive sagas cost on distinct values, and whether a long queue on one value drains in linear time. */
final class Turns {

    private Turns() {}

    static void run(Bench bench) throws Exception {
        int many = Math.max(10, bench.options().waiting / 10);
        int few = many / 10;
        Rounds<String> rounds = new Rounds<>();
        Table drains = new Table("Round", "Seconds for " + Figures.format(few), "Seconds for " + Figures.format(many));
        double[] ratios = new double[bench.options().rounds];
        try (ThreeNodes nodes = new ThreeNodes(bench)) {
            nodes.first().warmUp(Work.THREE_STEPS, Work.EXCLUSIVE);
            for (int round = 0; round < ratios.length; round++) {
                rounds.add("Plain", nodes.first().measure(Work.THREE_STEPS));
                rounds.add("Exclusive", nodes.first().measure(Work.EXCLUSIVE));
            }
            drain(bench, nodes, many);
            for (int round = 0; round < ratios.length; round++) {
                double ofFew = drain(bench, nodes, few);
                double ofMany = drain(bench, nodes, many);
                ratios[round] = ofMany / ofFew;
                drains.row(round + 1, ofFew, ofMany);
            }
        }
        bench.report()
                .figure(
                        "Throughput of exclusive sagas on distinct values against plain ones",
                        rounds.ratio("Exclusive", "Plain", Sample::rate),
                        Target.atLeast(0.5));
        bench.report()
                .figure(
                        "Time to drain " + Figures.format(many) + " exclusive sagas on one value against "
                                + Figures.format(few),
                        Spread.of(Arrays.stream(ratios)),
                        Target.atMost(12));
        bench.report()
                .section(
                        "Exclusive sagas",
                        rounds.table("Three steps, " + Figures.clients(bench.options().load)),
                        drains);
    }

    /** The seconds from the end of the saga that they waited behind to the end of the last. */
    private static double drain(Bench bench, ThreeNodes nodes, int sagas) throws Exception {
        nodes.database.jdbc().execute("truncate sagas cascade");
        nodes.pausePartner();
        nodes.first().perform(Work.START_FIRST_IN_LINE, 1);
        nodes.first().perform(Work.START_IN_LINE, sagas);
        nodes.awaitCount("select count(*) from sagas where status = 'WAITING'", sagas);
        nodes.resumePartner();
        nodes.awaitCount("select count(*) from sagas where status = 'COMPLETED'", 1 + sagas);
        double seconds =
                nodes.database.count("select extract(epoch from max(ended_at) - min(ended_at)) * 1000 from sagas")
                        / 1e3;
        bench.progress(Figures.format(sagas) + " drained in " + Figures.format(seconds) + " s");
        return seconds;
    }
}
