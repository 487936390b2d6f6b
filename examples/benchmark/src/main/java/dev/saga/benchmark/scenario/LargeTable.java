package dev.saga.benchmark.scenario;

import dev.saga.benchmark.database.Database;
import dev.saga.benchmark.database.SagaCloner;
import dev.saga.benchmark.harness.Bench;
import dev.saga.benchmark.harness.Node;
import dev.saga.benchmark.harness.NodeSpec;
import dev.saga.benchmark.harness.Pages;
import dev.saga.benchmark.node.Contender;
import dev.saga.benchmark.node.Work;
import dev.saga.benchmark.report.Figures;
import dev.saga.benchmark.report.Rounds;
import dev.saga.benchmark.report.Sample;
import dev.saga.benchmark.report.Spread;
import dev.saga.benchmark.report.Target;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/** Throughput, the console and the Prometheus scrape with many ended sagas in the table, against a tenth as many. */
final class LargeTable {

    private static final NodeSpec WITH_CONSOLE = NodeSpec.of(Contender.SAGA_METRICS)
            .withProperty("saga.console.enabled", true)
            .withProperty("saga.console.open-to-anyone", true);

    private static final int OPERATORS = 3;
    private static final int REFRESH_MILLIS = 3_000;

    private LargeTable() {}

    static void run(Bench bench) throws Exception {
        int large = bench.options().large;
        int small = large / 10;
        Rounds<Integer> rounds = new Rounds<>();
        Rounds<Integer> watched = new Rounds<>();
        try (Database database = bench.postgres().createDatabase()) {
            try (Node first = bench.start(WITH_CONSOLE, database)) {
                first.perform(Work.THREE_STEPS, 1);
            }
            SagaCloner cloner = new SagaCloner(database);
            PageTimes times = new PageTimes(database);
            for (int size : List.of(large, small)) {
                bench.progress("filling the table to " + Figures.format(size));
                cloner.fillTo(size);
                cloner.label("order");
                bench.postgres().checkpoint();
                // A node remembers what it has counted, so each size gets its own.
                try (Node node = bench.start(WITH_CONSOLE, database)) {
                    Pages pages = new Pages(node);
                    times.warmUp(pages, bench.options().warmUp);
                    node.warmUp(Work.THREE_STEPS);
                    for (int round = 0; round < bench.options().rounds; round++) {
                        cloner.keepOnlyClones();
                        times.measure(pages, size);
                        rounds.add(size, node.measure(Work.THREE_STEPS));
                    }
                    if (size == large) {
                        measureWatched(bench, node, pages, watched);
                    }
                }
            }
            String sizes = Figures.format(large) + " ended sagas against " + Figures.format(small);
            Spread throughput = rounds.ratio(large, small, Sample::rate);
            bench.report()
                    .figure(
                            "Throughput, " + sizes,
                            throughput,
                            Target.atLeast(0.8).aimingFor(0.95));
            bench.report()
                    .figure(
                            "Time of the page that slows most, " + sizes,
                            times.worstRatio(large, small),
                            Target.atMost(2));
            bench.report()
                    .figure(
                            "Throughput with " + OPERATORS + " operators on the overview, against none",
                            watched.ratio(OPERATORS, 0, Sample::rate),
                            Target.atLeast(0.95));
            bench.report()
                    .section(
                            "A large table",
                            "Metrics are on. Each size has its own JVM, and each round begins at exactly that size. All those sagas are of the last day.",
                            rounds.table("Ended sagas, " + Figures.clients(bench.options().load)),
                            times.table(large, small));
        }
    }

    private static void measureWatched(Bench bench, Node node, Pages pages, Rounds<Integer> rounds) throws Exception {
        ScheduledExecutorService browsers = Executors.newSingleThreadScheduledExecutor();
        try {
            for (int round = 0; round < 2 * bench.options().rounds; round++) {
                rounds.add(0, node.measure(Work.THREE_STEPS));
                List<Future<Double>> views = IntStream.range(
                                0, (int) Math.ceil(bench.options().seconds * 1_000 * OPERATORS / REFRESH_MILLIS))
                        .<Future<Double>>mapToObj(view -> browsers.schedule(
                                () -> pages.fetch("/saga-console", "checkout"),
                                (long) view * REFRESH_MILLIS / OPERATORS,
                                TimeUnit.MILLISECONDS))
                        .toList();
                rounds.add(OPERATORS, node.measure(Work.THREE_STEPS));
                for (Future<Double> view : views) {
                    view.get();
                }
            }
        } finally {
            browsers.shutdownNow();
        }
    }
}
