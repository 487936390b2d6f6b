package dev.saga.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.saga.SagaFailure;
import dev.saga.SagaStatus;
import dev.saga.checker.Answer;
import dev.saga.checker.Call;
import dev.saga.checker.Fault;
import dev.saga.checker.FunctionFailure;
import dev.saga.checker.Plan;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/**
 * Runs the seeds from -1,200 to 1,999. The negative ones draw items, children, fallbacks and rounds, and those below
 * -400 also draw messages and labels. Below -1,000, every second one also draws participants and exclusive sagas. To
 * run more or other seeds, or to print one seed's trace:
 *
 * <pre> mvn -q -Dquick -pl saga-core test -Dtest=SimulationTest -Dsaga.simulation.first=-100000
 * -Dsaga.simulation.seeds=100000 mvn -q -Dquick -pl saga-core test -Dtest=SimulationTest -Dsaga.simulation.replay=42
 * </pre>
 */
class SimulationTest {
    private static final String REPLAY = "saga.simulation.replay";
    static final int DEFAULT_SEEDS = 2_000;
    static final int SHAPED_SEEDS = 1_000;
    static final int NEGATIVE_SEEDS = 1_400;
    private static final int FAILURES_SHOWN = 10;

    @Test
    @DisabledIfSystemProperty(named = REPLAY, matches = ".+")
    void everySeedKeepsEveryRule() {
        long first = Long.getLong("saga.simulation.first", -NEGATIVE_SEEDS);
        int seeds = Integer.getInteger("saga.simulation.seeds", NEGATIVE_SEEDS + DEFAULT_SEEDS);
        List<String> failures = new ArrayList<>();
        Set<Object> reached = new HashSet<>();
        Totals totals = new Totals();
        for (long seed = first; seed < first + seeds && failures.size() < FAILURES_SHOWN; seed++) {
            Simulation.Report report = Simulation.run(seed);
            if (!report.problems().isEmpty()) {
                failures.add("-D" + REPLAY + "=" + seed + " " + report.problems() + "\n");
            }
            reached.addAll(report.reached());
            totals.add(report.history(), report.violations());
        }
        System.out.println("Simulation from seed " + first + ": " + totals + "; " + failures.size() + " seeds failed");

        assertThat(failures).isEmpty();
        if (first <= -NEGATIVE_SEEDS && first + seeds >= DEFAULT_SEEDS) {
            assertThat(everySituation()).as("what the seeds must reach").isSubsetOf(reached);
            assertThat(totals.faultFreeSeeds()).isGreaterThan(seeds / 4);
        }
    }

    @Test
    @DisabledIfSystemProperty(named = REPLAY, matches = ".+")
    void aSeedReplaysExactly() {
        Set<Long> digests = new HashSet<>();
        for (long seed : LongStream.concat(
                        LongStream.range(-25, 100), LongStream.range(-25 - SHAPED_SEEDS, 25 - SHAPED_SEEDS))
                .toArray()) {
            long digest = Simulation.run(seed).digest();

            assertThat(Simulation.run(seed, line -> {}).digest())
                    .as("seed %d", seed)
                    .isEqualTo(digest);
            assertThat(digests.add(digest))
                    .as("seed %d has a run of its own", seed)
                    .isTrue();
        }
    }

    @Test
    @EnabledIfSystemProperty(named = REPLAY, matches = ".+")
    void printsOneSeed() {
        long seed = Long.parseLong(System.getProperty(REPLAY).strip());

        assertThat(Simulation.run(seed, System.out::println).problems()).isEmpty();
    }

    private static List<Object> everySituation() {
        List<Object> all = new ArrayList<>();
        Stream.<Object[]>of(
                        SagaStatus.values(),
                        SagaFailure.Kind.values(),
                        Fault.Kind.values(),
                        FunctionFailure.Kind.values(),
                        Plan.Kind.values(),
                        Plan.Trait.values(),
                        Call.Reply.values(),
                        Answer.Verdict.values(),
                        Blueprints.Change.values(),
                        MessageBlueprints.Change.values(),
                        Situation.values())
                .forEach(values -> all.addAll(List.of(values)));

        for (String request : List.of("Start", "Signal", "Message", "Undo reply", "Cancel", "Resolve")) {
            Stream.of(Answer.Result.values()).forEach(result -> all.add(request + " " + result));
        }
        all.removeAll(List.of("Cancel REPEATED", "Resolve REPEATED"));
        return all;
    }
}
