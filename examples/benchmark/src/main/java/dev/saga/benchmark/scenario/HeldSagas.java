package dev.saga.benchmark.scenario;

import dev.saga.benchmark.database.Database;
import dev.saga.benchmark.harness.Bench;
import dev.saga.benchmark.node.Work;
import dev.saga.benchmark.report.Figures;
import dev.saga.benchmark.report.Rounds;
import dev.saga.benchmark.report.Sample;
import dev.saga.benchmark.report.Target;
import java.util.List;
import java.util.stream.Stream;

/** What held sagas cost the others, and what naming a participant costs a step. */
final class HeldSagas {

    private HeldSagas() {}

    static void run(Bench bench) throws Exception {
        int sagas = bench.options().waiting;
        String held = Figures.format(sagas) + " held sagas";
        Rounds<String> rounds = new Rounds<>();
        try (ThreeNodes holding = new ThreeNodes(bench);
                ThreeNodes free = new ThreeNodes(bench)) {
            // Both tables have as many rows, so that only the holding differs.
            free.first().perform(Work.START_CALL, sagas);
            free.awaitCount("select count(*) from sagas where status = 'COMPLETED'", sagas);
            holding.pausePartner();
            holding.hold(sagas);
            bench.report()
                    .figure(
                            held + ": rows written or locked while they wait",
                            rowsWritten(bench, holding.database),
                            Target.atMost(0));
            holding.first().warmUp(Work.THREE_STEPS, Work.THREE_CALLS);
            free.first().warmUp(Work.THREE_STEPS, Work.THREE_CALLS);
            for (int round = 0; round < bench.options().rounds; round++) {
                rounds.add(held, holding.first().measure(Work.THREE_STEPS));
                // Each comes first in every second round, so that neither always follows the other nodes' load.
                for (Work work : round % 2 == 0
                        ? List.of(Work.THREE_STEPS, Work.THREE_CALLS)
                        : List.of(Work.THREE_CALLS, Work.THREE_STEPS)) {
                    rounds.add(
                            work == Work.THREE_STEPS ? "Plain" : "With calls",
                            free.first().measure(work));
                }
            }
        }
        bench.report()
                .figure(
                        "Throughput beside " + held + " against none",
                        rounds.ratio(held, "Plain", Sample::rate),
                        Target.atLeast(0.9));
        bench.report()
                .figure(
                        "Throughput of steps with calls and no limit against steps without",
                        rounds.ratio("With calls", "Plain", Sample::rate),
                        Target.atLeast(1 / 1.03));
        bench.report().section("Participants", rounds.table("Three steps, " + Figures.clients(bench.options().load)));
    }

    private static double rowsWritten(Bench bench, Database database) throws InterruptedException {
        long firstTransaction = database.count("select txid_current() % 4294967296");
        Bench.pause(bench.options().rounds * bench.options().seconds);
        return (double) Stream.of("sagas", "saga_holds", "saga_participants")
                .mapToLong(table -> database.count("select count(*) from " + table
                        + " where greatest(xmin::text::bigint, xmax::text::bigint) > " + firstTransaction))
                .sum();
    }
}
