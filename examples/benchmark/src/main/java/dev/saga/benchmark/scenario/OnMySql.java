package dev.saga.benchmark.scenario;

import dev.saga.benchmark.database.Database;
import dev.saga.benchmark.database.JdbcUrl;
import dev.saga.benchmark.database.MySql;
import dev.saga.benchmark.harness.Bench;
import dev.saga.benchmark.harness.Node;
import dev.saga.benchmark.harness.NodeSpec;
import dev.saga.benchmark.node.Work;
import dev.saga.benchmark.report.Figures;
import dev.saga.benchmark.report.Rounds;
import dev.saga.benchmark.report.Sample;
import dev.saga.benchmark.report.Spread;
import dev.saga.benchmark.report.Target;
import java.util.List;

/** This library on MySQL or MariaDB, against itself on PostgreSQL. The two nodes take turns. */
final class OnMySql {

    private OnMySql() {}

    static void run(Bench bench) throws Exception {
        JdbcUrl url = bench.options().mysqlUrl;
        if (url == null) {
            bench.report().section("MySQL or MariaDB", "Skipped: no --mysql-url was given.");
            return;
        }
        List<Integer> clientCounts = bench.options().clients;
        Rounds<String> rounds = new Rounds<>();
        try (MySql server = new MySql(url);
                Database mysql = server.createDatabase();
                Database postgres = bench.postgres().createDatabase();
                Node onMySql = bench.start(NodeSpec.SAGA, mysql);
                Node onPostgres = bench.start(NodeSpec.SAGA, postgres)) {
            onMySql.warmUp(List.of(Work.THREE_STEPS), clientCounts);
            onPostgres.warmUp(List.of(Work.THREE_STEPS), clientCounts);
            for (int round = 0; round < bench.options().rounds; round++) {
                for (int clients : clientCounts) {
                    rounds.add(name(server.product(), clients), onMySql.measure(Work.THREE_STEPS, clients));
                    rounds.add(name("PostgreSQL", clients), onPostgres.measure(Work.THREE_STEPS, clients));
                }
            }
            for (int clients : clientCounts) {
                String base = name("PostgreSQL", clients);
                Spread throughput = rounds.ratio(name(server.product(), clients), base, Sample::rate);
                bench.report()
                        .figure(
                                "Throughput on " + server.product() + " against " + base,
                                throughput,
                                clients == 32 ? Target.atLeast(0.65).aimingFor(0.8) : Target.NONE);
            }
            // The idle workers' polls add a fraction.
            double lone = Math.rint(
                    rounds.of(name(server.product(), 1), Sample::statements).median());
            bench.report()
                    .figure(
                            "Statements for a lone saga on " + server.product(),
                            lone,
                            Target.atMost(6).aimingFor(4));
            bench.report()
                    .section(
                            server.product(),
                            server.describe() + ". Its WAL is the redo log.",
                            rounds.table("Database"));
        }
    }

    private static String name(String product, int clients) {
        return product + ", " + Figures.clients(clients);
    }
}
