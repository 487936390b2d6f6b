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

/** What clients' retries cost: in starts that are answered, and in new sagas. */
final class Retries {
    private static final String NONE = "One start";
    private static final String A_TENTH = "Ten starts, of which one is repeated";

    /** For this long after a repeat, batches may look for their keys first. That must not fall on the other load. */
    private static final double ECHO_SECONDS = 5;

    private Retries() {}

    static void run(Bench bench) throws Exception {
        Rounds<String> rounds = new Rounds<>();
        try (Database database = bench.postgres().createDatabase();
                Node node = bench.start(NodeSpec.SAGA, database)) {
            node.warmUp(Work.THREE_STEPS, Work.TEN_STARTS_ONE_REPEATED);
            for (int round = 0; round < bench.options().rounds; round++) {
                Bench.pause(ECHO_SECONDS);
                rounds.add(NONE, node.measure(Work.THREE_STEPS));
                rounds.add(A_TENTH, node.measure(Work.TEN_STARTS_ONE_REPEATED));
            }
        }
        Spread tens = rounds.ratio(A_TENTH, NONE, Sample::rate);
        bench.report()
                .figure(
                        "Starts per second with a tenth repeated, against none",
                        tens.times(10),
                        Target.atLeast(0.95).aimingFor(1));
        bench.report().figure("New sagas per second in the same runs", tens.times(9), Target.NONE);
        bench.report().section("Retries", rounds.table("Work, " + Figures.clients(bench.options().load)));
    }
}
