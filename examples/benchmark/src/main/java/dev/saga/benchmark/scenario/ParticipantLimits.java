package dev.saga.benchmark.scenario;

import dev.saga.benchmark.harness.Bench;
import dev.saga.benchmark.harness.Options;
import dev.saga.benchmark.node.SharingSagas;
import dev.saga.benchmark.node.Work;
import dev.saga.benchmark.report.Figures;
import dev.saga.benchmark.report.Spread;
import dev.saga.benchmark.report.Target;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;

/** Whether three nodes with a backlog keep to a participant's limit, and how much of it they use. */
final class ParticipantLimits {
    private static final int SPARE_SECONDS = 4;

    private record Case(boolean isRate, int limit, int callMillis) {

        double callsPerSecond() {
            return isRate ? limit : limit * 1_000.0 / callMillis;
        }

        @Override
        public String toString() {
            return Figures.format(limit) + (isRate ? " a second" : " at once") + ", calls of " + callMillis + " ms";
        }
    }

    private ParticipantLimits() {}

    static void run(Bench bench) throws Exception {
        for (Case each : List.of(
                new Case(false, 5, 50), new Case(false, 200, 500), new Case(true, 10, 50), new Case(true, 1_000, 10))) {
            report(bench, each, record(bench, each));
        }
    }

    private static CallRecord record(Bench bench, Case limited) throws Exception {
        Options options = bench.options();
        List<Path> files = IntStream.range(0, 3)
                .mapToObj(number ->
                        options.output.resolve("calls-" + number + ".txt").toAbsolutePath())
                .toList();
        String property = "saga.participants." + SharingSagas.PARTNER
                + (limited.isRate() ? ".max-per-second" : ".max-concurrent");
        double seconds = options.warmUp + options.rounds * options.seconds;
        try (ThreeNodes nodes = new ThreeNodes(
                bench,
                (spec, number) -> spec.withProperty(property, limited.limit())
                        .withProperty("saga.participants." + SharingSagas.SPARRING_PARTNER + ".max-concurrent", 8)
                        .withProperty("saga.participants." + SharingSagas.SPARRING_PARTNER + ".max-per-second", 5_000)
                        .withProperty("saga.worker.concurrency", 128)
                        .withProperty(SharingSagas.CALL_MILLIS, limited.callMillis())
                        .withProperty(SharingSagas.RECORD, files.get(number)))) {
            // At a hundred calls a second, the JVMs would take minutes to compile what they run.
            nodes.warmUpEach(Work.QUICK_CALL);
            nodes.pausePartner();
            nodes.hold((int) (limited.callsPerSecond() * (seconds + SPARE_SECONDS)));
            nodes.resumePartner();
            bench.progress("working off the backlog at " + limited);
            Bench.pause(seconds + 1);
            if (nodes.database.count("select count(*) from saga_holds") == 0) {
                throw new IllegalStateException("The backlog ran out, so the limit of " + limited + " was passed");
            }
            nodes.stopNodes();
        }
        return CallRecord.read(files);
    }

    private static void report(Bench bench, Case limited, CallRecord record) {
        Options options = bench.options();
        long round = (long) (options.seconds * 1e6);
        long warm = record.firstCall() + (long) (options.warmUp * 1e6);
        Spread used = Spread.of(IntStream.range(0, options.rounds)
                .mapToLong(number -> warm + number * round)
                .mapToDouble(from -> (limited.isRate()
                                ? record.perSecond(from, from + round)
                                : record.meanAtOnce(from, from + round))
                        / limited.limit()));
        int most = limited.isRate() ? record.mostInASecond() : record.mostAtOnce();
        bench.report()
                .figure("A limit of " + limited + ": the most, warm-up included", most, Target.atMost(limited.limit()));
        bench.report().figure("A limit of " + limited + ": the share that was used", used, Target.atLeast(0.9));
    }
}
