package dev.saga.benchmark.scenario;

import dev.saga.benchmark.database.Database;
import dev.saga.benchmark.harness.Bench;
import dev.saga.benchmark.harness.Node;
import dev.saga.benchmark.harness.NodeSpec;
import dev.saga.benchmark.node.Work;
import dev.saga.benchmark.report.Spread;
import dev.saga.benchmark.report.Table;
import dev.saga.benchmark.report.Target;
import java.sql.Connection;
import java.util.Arrays;

/** What a poll costs while a long snapshot keeps the dead index entries of many ended sagas. */
final class IdleUnderSnapshot {
    private static final int SAGAS = 45_000;
    private static final double POLL_SECONDS = 0.5;

    /** A dead entry lies at the end of its saga's lease, and no poll meets it before then. */
    private static final double LEASE_SECONDS = 30;

    private IdleUnderSnapshot() {}

    static void run(Bench bench) throws Exception {
        double[] clean;
        double[] cluttered;
        try (Database database = bench.postgres().createDatabase();
                Node node = bench.start(NodeSpec.SAGA, database)) {
            clean = millisPerPoll(bench, database, 10);
            Connection snapshot = database.openSnapshot();
            try (snapshot) {
                node.perform(Work.THREE_STEPS, SAGAS);
                Bench.pause(LEASE_SECONDS + 5);
                cluttered = millisPerPoll(bench, database, 2 * LEASE_SECONDS);
            }
        }
        String name = "Milliseconds of an idle poll after 45,000 sagas under a snapshot";
        bench.report().figure(name, Spread.of(Arrays.stream(cluttered)), Target.atMost(1));
        bench.report().figure("The same, as a mean over two leases", mean(cluttered), Target.atMost(1));
        bench.report()
                .section(
                        "An idle node under a long snapshot",
                        "The time that PostgreSQL spent executing all the node's statements, in each half second.",
                        new Table("Table", "Median ms", "Mean ms")
                                .row("Clean", Spread.of(Arrays.stream(clean)), mean(clean))
                                .row("With the dead entries", Spread.of(Arrays.stream(cluttered)), mean(cluttered)));
    }

    private static double[] millisPerPoll(Bench bench, Database database, double seconds) throws InterruptedException {
        double[] millis = new double[(int) (seconds / POLL_SECONDS)];
        double before = bench.postgres().executionMillis(database.name());
        for (int i = 0; i < millis.length; i++) {
            Bench.pause(POLL_SECONDS);
            double after = bench.postgres().executionMillis(database.name());
            millis[i] = after - before;
            before = after;
        }
        return millis;
    }

    private static double mean(double[] figures) {
        return Arrays.stream(figures).average().orElseThrow();
    }
}
