package dev.saga.benchmark.scenario;

import dev.saga.benchmark.database.Citus;
import dev.saga.benchmark.database.Citus.Totals;
import dev.saga.benchmark.database.Database;
import dev.saga.benchmark.database.JdbcUrl;
import dev.saga.benchmark.harness.Bench;
import dev.saga.benchmark.harness.Node;
import dev.saga.benchmark.harness.NodeSpec;
import dev.saga.benchmark.node.LabelledSaga;
import dev.saga.benchmark.node.SharingSagas;
import dev.saga.benchmark.node.Work;
import dev.saga.benchmark.report.Figures;
import dev.saga.benchmark.report.Report;
import dev.saga.benchmark.report.Rounds;
import dev.saga.benchmark.report.Sample;
import dev.saga.benchmark.report.Spread;
import dev.saga.benchmark.report.Table;
import dev.saga.benchmark.report.Target;
import java.util.ArrayList;
import java.util.Collections;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/** How the work divides over 2 and 4 workers of a Citus cluster, against a plain database on its coordinator's server. */
final class OnCitus {

    private static final int PLAIN = 0;
    private static final List<Integer> WORKERS = List.of(PLAIN, 2, 4);
    private static final List<Work> FEATURES = List.of(Work.LABELLED, Work.IN_TRANSACTION, Work.EXCLUSIVE);
    private static final NodeSpec WITH_FEATURES =
            NodeSpec.SAGA.withProperty(LabelledSaga.STORED, 0).withProperty(SharingSagas.CALL_MILLIS, 0);

    private record Variant(int workers, Work work, int clients) {

        @Override
        public String toString() {
            return (workers == PLAIN ? "One PostgreSQL" : workers + " workers") + ", " + work + ", "
                    + Figures.clients(clients);
        }
    }

    /** What each server did during one sample, the coordinator first. */
    private record Division(Sample sample, List<Totals> servers) {

        double sum(ToDoubleFunction<Totals> figure) {
            return servers.stream().mapToDouble(figure).sum();
        }

        double sagas() {
            return sum(Totals::statements) / sample.statements();
        }

        DoubleSummaryStatistics workersPercentOfLog() {
            return IntStream.range(1, servers.size())
                    .mapToDouble(this::percentOfLog)
                    .summaryStatistics();
        }

        double percentOfLog(int server) {
            return 100 * servers.get(server).logBytes() / sum(Totals::logBytes);
        }
    }

    private final Bench bench;
    private final int mostClients;
    private final Rounds<Variant> rounds = new Rounds<>();
    private final Map<Integer, List<Division>> divisions = new TreeMap<>();

    private OnCitus(Bench bench) {
        this.bench = bench;
        this.mostClients = Collections.max(bench.options().clients);
    }

    static void run(Bench bench) throws Exception {
        JdbcUrl url = bench.options().citusUrl;
        if (url == null) {
            bench.report().section("Citus", "Skipped: no --citus-url was given.");
            return;
        }
        OnCitus scenario = new OnCitus(bench);
        try (Citus none = new Citus(url, PLAIN);
                Citus two = new Citus(url, 2);
                Citus four = new Citus(url, 4);
                Database plain = none.createDatabase();
                Database small = two.createDatabase();
                Database large = four.createDatabase()) {
            try (Node onPlain = bench.start(NodeSpec.SAGA, plain);
                    Node onSmall = bench.start(distributed(NodeSpec.SAGA), small);
                    Node onLarge = bench.start(distributed(NodeSpec.SAGA), large)) {
                scenario.measure(List.of(onPlain, onSmall, onLarge), List.of(plain, small, large));
            }
            try (Node onPlain = bench.start(WITH_FEATURES, plain);
                    Node onSmall = bench.start(distributed(WITH_FEATURES), small)) {
                scenario.measureFeatures(onPlain, onSmall);
            }
            scenario.report(four.describe());
        }
    }

    private static NodeSpec distributed(NodeSpec spec) {
        return spec.withProperty("saga.jdbc.distributed", true);
    }

    private void measure(List<Node> nodes, List<Database> databases) throws Exception {
        for (Node node : nodes) {
            node.warmUp(List.of(Work.THREE_STEPS), bench.options().clients);
        }
        for (int round = 0; round < bench.options().rounds; round++) {
            for (int clients : bench.options().clients) {
                for (int i = 0; i < nodes.size(); i++) {
                    Division division = divide(nodes.get(i), databases.get(i), clients);
                    rounds.add(new Variant(WORKERS.get(i), Work.THREE_STEPS, clients), division.sample());
                    if (clients == mostClients) {
                        divisions
                                .computeIfAbsent(WORKERS.get(i), first -> new ArrayList<>())
                                .add(division);
                    }
                }
            }
        }
    }

    private void measureFeatures(Node onPlain, Node onCluster) throws Exception {
        int load = bench.options().load;
        for (Node node : List.of(onPlain, onCluster)) {
            node.warmUp(FEATURES, List.of(load));
        }
        for (int round = 0; round < bench.options().rounds; round++) {
            for (Work work : FEATURES) {
                rounds.add(new Variant(PLAIN, work, load), onPlain.measure(work));
                rounds.add(new Variant(2, work, load), onCluster.measure(work));
            }
        }
    }

    private static Division divide(Node node, Database database, int clients) throws Exception {
        Citus cluster = (Citus) database.server();
        List<Totals> before = cluster.totals(database.name());
        Sample sample = node.measure(Work.THREE_STEPS, clients);
        List<Totals> after = cluster.totals(database.name());
        return new Division(
                sample,
                IntStream.range(0, after.size())
                        .mapToObj(i -> after.get(i).minus(before.get(i)))
                        .toList());
    }

    private void report(String cluster) {
        Report report = bench.report();
        for (int clients : bench.options().clients) {
            reportThroughput(Work.THREE_STEPS, clients, Target.atLeast(0.25).aimingFor(0.5));
        }
        FEATURES.forEach(work -> reportThroughput(work, bench.options().load, Target.NONE));

        String growth = " a saga on all servers, 4 workers against 2, " + Figures.clients(mostClients);
        Variant four = new Variant(4, Work.THREE_STEPS, mostClients);
        Variant two = new Variant(2, Work.THREE_STEPS, mostClients);
        report.figure("Statements" + growth, rounds.ratio(four, two, Sample::statements), Target.atMost(1.5));
        report.figure("Of them, those sent over the network", sent(4).median() / sent(2).median(), Target.NONE);
        report.figure("WAL" + growth, rounds.ratio(four, two, Sample::walBytes), Target.atMost(1.5));
        report.figure(
                "Percent of the WAL on the coordinator of 4 workers",
                of(4, all -> all.percentOfLog(0)),
                Target.atMost(10));
        report.figure(
                "On the least busy worker",
                of(4, all -> all.workersPercentOfLog().getMin()),
                Target.atLeast(20));
        report.figure(
                "On the busiest worker", of(4, all -> all.workersPercentOfLog().getMax()), Target.atMost(30));

        report.section("Citus", cluster + ". Statements include those inside functions.", rounds.table("Database"));
        Table table =
                new Table("Workers", "Statements sent", "CPU ms on the coordinator's server", "CPU ms on all workers");
        for (int workers : WORKERS) {
            table.row(
                    workers,
                    sent(workers),
                    of(workers, all -> all.servers().get(0).cpuMillis() / all.sagas()),
                    of(
                            workers,
                            all -> (all.sum(Totals::cpuMillis)
                                            - all.servers().get(0).cpuMillis())
                                    / all.sagas()));
        }
        report.section("What a saga costs each kind of server", "With " + Figures.clients(mostClients) + ".", table);
    }

    private void reportThroughput(Work work, int clients, Target target) {
        Variant cluster = new Variant(2, work, clients);
        bench.report()
                .figure(
                        "Throughput against one PostgreSQL: " + cluster,
                        rounds.ratio(cluster, new Variant(PLAIN, work, clients), Sample::rate),
                        target);
    }

    private Spread sent(int workers) {
        return of(workers, all -> all.sum(Totals::sentStatements) / all.sagas());
    }

    private Spread of(int workers, ToDoubleFunction<Division> figure) {
        return Spread.of(divisions.getOrDefault(workers, List.of()).stream().mapToDouble(figure));
    }
}
