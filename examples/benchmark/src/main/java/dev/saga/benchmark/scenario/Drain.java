package dev.saga.benchmark.scenario;

import dev.saga.benchmark.database.Database;
import dev.saga.benchmark.harness.Bench;
import dev.saga.benchmark.harness.Node;
import dev.saga.benchmark.harness.NodeSpec;
import dev.saga.benchmark.node.Contender;
import dev.saga.benchmark.node.Work;
import dev.saga.benchmark.report.Figures;
import dev.saga.benchmark.report.Spread;
import dev.saga.benchmark.report.Table;
import dev.saga.benchmark.report.Target;
import java.util.Arrays;

/** One node with a small heap works off a backlog. */
final class Drain {

    private static final NodeSpec SMALL_HEAP =
            NodeSpec.SAGA.withJvmOption("-Xms256m").withJvmOption("-Xmx256m");

    private Drain() {}

    static void run(Bench bench) throws Exception {
        int sagas = bench.options().large;
        double[] rates = new double[10];
        Table table = new Table("Tenth", "Sagas per second");
        try (Database database = bench.postgres().createDatabase()) {
            bench.progress("storing " + Figures.format(sagas) + " due sagas");
            Backlog.prepare(bench, database, Work.START).fillTo(sagas);
            bench.postgres().checkpoint();
            try (Node node = bench.start(SMALL_HEAP, database)) {
                Mark mark = reach(node, 0);
                for (int tenth = 1; tenth <= 10; tenth++) {
                    Mark next = reach(node, (long) sagas * tenth / 10);
                    rates[tenth - 1] = next.rateSince(mark);
                    mark = next;
                    table.row(tenth, rates[tenth - 1]);
                    bench.progress("tenth " + tenth + ": " + Figures.format(rates[tenth - 1]) + "/s");
                }
                Bench.await(
                        "every saga to be COMPLETED",
                        () -> database.count(Contender.SAGA.countCompleted(Work.THREE_STEPS)) == sagas);
                bench.report()
                        .figure(
                                "Drain: last steps that ran twice",
                                (double) (node.vitals().lastSteps() - sagas),
                                Target.atMost(0));
            }
        }
        Spread warm = Spread.of(Arrays.stream(rates).skip(1));
        String name = "Draining " + Figures.format(sagas) + " due sagas under -Xmx256m";
        bench.report().figure(name + ": sagas per second", warm, Target.NONE);
        bench.report().figure(name + ": the slowest tenth against the median", warm.min() / warm.median(), Target.NONE);
        bench.report().section(name, "The first tenth warms the JVM up, and is left out of the figures above.", table);
    }

    private static Mark reach(Node node, long sagas) throws Exception {
        long done = node.vitals().lastSteps();
        while (done < sagas) {
            long before = done;
            Bench.pause(0.05);
            Bench.await("the backlog to shrink", () -> node.vitals().lastSteps() > before);
            done = node.vitals().lastSteps();
        }
        return new Mark(done, System.nanoTime());
    }

    private record Mark(long done, long nanos) {

        /** NaN if the backlog is so small that a whole tenth passed between two looks. */
        double rateSince(Mark earlier) {
            return done == earlier.done ? Double.NaN : (done - earlier.done) * 1e9 / (nanos - earlier.nanos);
        }
    }
}
