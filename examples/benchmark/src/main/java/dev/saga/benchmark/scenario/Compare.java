package dev.saga.benchmark.scenario;

import dev.saga.benchmark.database.Database;
import dev.saga.benchmark.harness.Bench;
import dev.saga.benchmark.harness.Node;
import dev.saga.benchmark.harness.NodeSpec;
import dev.saga.benchmark.harness.Options;
import dev.saga.benchmark.harness.Pages;
import dev.saga.benchmark.node.Contender;
import dev.saga.benchmark.node.Work;
import dev.saga.benchmark.report.Chart;
import dev.saga.benchmark.report.Figures;
import dev.saga.benchmark.report.Report;
import dev.saga.benchmark.report.Rounds;
import dev.saga.benchmark.report.Sample;
import dev.saga.benchmark.report.Spread;
import dev.saga.benchmark.report.Table;
import dev.saga.benchmark.report.Target;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** This library beside its peers and the floor. They take short turns, because a shared machine's speed drifts. */
final class Compare {

    /** A little over the contenders' mean on two cores. */
    private static final int WAL_MEGABYTES_PER_SECOND = 10;

    private Compare() {}

    static void run(Bench bench) throws Exception {
        Options options = bench.options();
        double secondsEach = options.warmUp + options.rounds * options.clients.size() * options.seconds;
        bench.postgres().reserveWal(options.contenders.size() * secondsEach * WAL_MEGABYTES_PER_SECOND);
        Rounds<Entry> rounds = new Rounds<>();
        warmUpAndMeasure(bench, new ArrayList<>(), rounds);
        reportTargets(bench.report(), rounds);
        bench.report().section("Side by side", "Three no-op steps, started and awaited.", table(options, rounds));
        Files.writeString(options.output.resolve("throughput.svg"), chart(options, rounds));
    }

    /** Starts the next contender, and keeps it open while it calls itself for the rest. */
    private static void warmUpAndMeasure(Bench bench, List<Node> ready, Rounds<Entry> rounds) throws Exception {
        Options options = bench.options();
        if (ready.size() == options.contenders.size()) {
            takeTurns(bench, ready, rounds);
            return;
        }
        Contender contender = options.contenders.get(ready.size());
        try (Database database = bench.postgres().createDatabase();
                Node node = bench.start(NodeSpec.of(contender), database)) {
            node.warmUp(List.of(Work.THREE_STEPS), options.clients);
            ready.add(node);
            warmUpAndMeasure(bench, ready, rounds);
            if (contender == Contender.SAGA_METRICS) {
                new Pages(node).scrape();
            }
        }
    }

    private static void takeTurns(Bench bench, List<Node> nodes, Rounds<Entry> rounds) throws Exception {
        List<Node> order = new ArrayList<>(nodes);
        for (int round = 1; round <= bench.options().rounds; round++) {
            bench.progress("round " + round + " of " + bench.options().rounds);
            for (int clients : bench.options().clients) {
                for (Node node : order) {
                    rounds.add(new Entry(node.contender(), clients), node.measure(Work.THREE_STEPS, clients));
                }
            }
            // Nobody always runs first, or right after the same other.
            Collections.reverse(order);
        }
    }

    private static void reportTargets(Report report, Rounds<Entry> rounds) {
        for (Contender ours : List.of(Contender.SAGA, Contender.SAGA_METRICS)) {
            Judge judge = new Judge(report, rounds, ours);
            judge.throughput(Contender.DBOS, 32, Target.atLeast(6).aimingFor(7.5));
            judge.throughput(Contender.DBOS, 256, Target.atLeast(12).aimingFor(15));
            judge.throughput(Contender.DB_SCHEDULER, 32, Target.atLeast(2.5).aimingFor(3));
            judge.throughput(Contender.FLOOR, 32, Target.NONE.aimingFor(0.9));
            judge.throughput(Contender.FLOOR, 256, Target.NONE.aimingFor(0.85));
            judge.figure(
                    "p50 against DBOS Transact, 1 client",
                    rounds.ratio(new Entry(ours, 1), new Entry(Contender.DBOS, 1), Sample::p50),
                    Target.atMost(0.6).aimingFor(0.45));
            judge.figure(
                    "statements per saga, 256 clients",
                    rounds.of(new Entry(ours, 256), Sample::statements),
                    Target.atMost(0.5).aimingFor(0.1));
            judge.figure(
                    "WAL bytes per saga, 32 clients",
                    rounds.of(new Entry(ours, 32), Sample::walBytes),
                    Target.atMost(3000).aimingFor(2400));
        }
        Judge metrics = new Judge(report, rounds, Contender.SAGA_METRICS);
        metrics.throughput(Contender.SAGA, 32, Target.NONE);
        metrics.throughput(Contender.SAGA, 256, Target.NONE);
    }

    private static Table table(Options options, Rounds<Entry> rounds) {
        List<Entry> entries = options.clients.stream()
                .flatMap(clients -> options.contenders.stream().map(contender -> new Entry(contender, clients)))
                .toList();
        return rounds.table("Contender", entries);
    }

    private static String chart(Options options, Rounds<Entry> rounds) {
        List<Chart.Group> groups = new ArrayList<>();
        for (int clients : options.clients) {
            List<Chart.Bar> bars = new ArrayList<>();
            for (Contender contender : options.contenders) {
                double rate =
                        rounds.of(new Entry(contender, clients), Sample::rate).median();
                boolean ours = contender == Contender.SAGA || contender == Contender.SAGA_METRICS;
                bars.add(new Chart.Bar(contender.title(), rate, ours));
            }
            groups.add(new Chart.Group(Figures.clients(clients), bars));
        }
        String caption = "Three no-op steps on PostgreSQL with fsync on; "
                + Runtime.getRuntime().availableProcessors() + " processors; median of " + options.rounds + " rounds";
        return Chart.svg("Sagas per second", caption, groups);
    }

    private record Entry(Contender contender, int clients) {
        @Override
        public String toString() {
            return contender.title() + ", " + Figures.clients(clients);
        }
    }

    /** Reports the figures for which the chosen contenders and client counts give a value. */
    private record Judge(Report report, Rounds<Entry> rounds, Contender ours) {

        void throughput(Contender other, int clients, Target target) {
            Entry base = new Entry(other, clients);
            figure("throughput against " + base, rounds.ratio(new Entry(ours, clients), base, Sample::rate), target);
        }

        void figure(String name, Spread measured, Target target) {
            if (!Double.isNaN(measured.median())) {
                report.figure(ours.title() + ": " + name, measured, target);
            }
        }
    }
}
