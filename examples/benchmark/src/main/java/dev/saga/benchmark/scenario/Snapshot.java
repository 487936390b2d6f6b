package dev.saga.benchmark.scenario;

import dev.saga.benchmark.database.Database;
import dev.saga.benchmark.harness.Bench;
import dev.saga.benchmark.harness.Node;
import dev.saga.benchmark.harness.NodeSpec;
import dev.saga.benchmark.harness.Options;
import dev.saga.benchmark.node.Work;
import dev.saga.benchmark.report.Figures;
import dev.saga.benchmark.report.Sample;
import dev.saga.benchmark.report.Spread;
import dev.saga.benchmark.report.Table;
import dev.saga.benchmark.report.Target;
import java.sql.Connection;
import java.util.Arrays;

/** The rate while another session's snapshot keeps PostgreSQL from removing old row versions, and after it closes. */
final class Snapshot {

    private Snapshot() {}

    static void run(Bench bench) throws Exception {
        Options options = bench.options();
        Table table = new Table("Snapshot", "Sagas per second", "p99 ms", "WAL bytes each");
        try (Database database = bench.postgres().createDatabase();
                Node node = bench.start(NodeSpec.SAGA, database)) {
            node.warmUp(Work.THREE_STEPS);
            double[] before = measure(node, options.rounds, "Not yet open", table);
            double[] open;
            Connection snapshot = database.openSnapshot();
            try (snapshot) {
                open = measure(node, (int) Math.ceil(options.snapshotSeconds / options.seconds), "Open", table);
            }
            double[] after = measure(node, options.rounds, "Closed", table);

            double base = Spread.of(Arrays.stream(before)).median();
            bench.report()
                    .figure("Throughput while a snapshot is open, against before", relative(open, base), Target.NONE);
            bench.report().figure("Throughput after it closes, against before", relative(after, base), Target.NONE);
        }
        bench.report()
                .section(
                        "A long snapshot",
                        "Each row is " + Figures.format(options.seconds) + " s with " + Figures.clients(options.load)
                                + ", in order.",
                        table);
    }

    private static double[] measure(Node node, int times, String phase, Table table) throws Exception {
        double[] rates = new double[times];
        for (int i = 0; i < times; i++) {
            Sample sample = node.measure(Work.THREE_STEPS);
            table.row(phase, sample.rate(), sample.p99(), sample.walBytes());
            rates[i] = sample.rate();
        }
        return rates;
    }

    private static Spread relative(double[] rates, double base) {
        return Spread.of(Arrays.stream(rates).map(rate -> rate / base));
    }
}
