package dev.saga.benchmark.scenario;

import dev.saga.benchmark.harness.Bench;
import dev.saga.benchmark.harness.NodeSpec;
import dev.saga.benchmark.node.Work;
import java.util.Locale;

/** The scenarios, in the order in which {@code --all} runs them. */
public enum Scenario {
    COMPARE,
    RELEASE,
    COMPARE_ITEMS,
    COMPARE_CHILDREN,
    COMPARE_LIMIT,
    REPEATED_KEY,
    RETRIES,
    LARGE_TABLE,
    DRAIN,
    SCALE_OUT,
    IDLE,
    WAITING,
    SIZES,
    LISTS,
    PARENTS,
    ROUNDS,
    LABELS,
    AWAIT_ASYNC,
    LIMITS,
    HELD,
    TURNS,
    GUARD,
    TRANSACTIONS,
    DELAY,
    SNAPSHOT,
    IDLE_SNAPSHOT,
    MYSQL,
    CITUS;

    /** Measures, and adds the results to the bench's report. */
    public void run(Bench bench) throws Exception {
        switch (this) {
            case COMPARE -> Compare.run(bench);
            case RELEASE -> AgainstRelease.run(bench);
            case COMPARE_ITEMS -> CompareShapes.items(bench);
            case COMPARE_CHILDREN -> CompareShapes.children(bench);
            case COMPARE_LIMIT -> CompareShapes.limit(bench);
            case RETRIES -> Retries.run(bench);
            case REPEATED_KEY -> RepeatedKey.run(bench);
            case LARGE_TABLE -> LargeTable.run(bench);
            case DRAIN -> Drain.run(bench);
            case SCALE_OUT -> ScaleOut.run(bench);
            case IDLE -> Idle.run(bench);
            case WAITING -> Waiting.run(bench, NodeSpec.SAGA, Work.START_WAITING, "waiting sagas");
            case SIZES -> Sizes.run(bench);
            case LISTS -> Lists.run(bench);
            case PARENTS -> Parents.run(bench);
            case ROUNDS -> Polling.run(bench);
            case LABELS -> Labels.run(bench);
            case AWAIT_ASYNC -> AsyncWaits.run(bench);
            case LIMITS -> ParticipantLimits.run(bench);
            case HELD -> HeldSagas.run(bench);
            case TURNS -> Turns.run(bench);
            case GUARD -> Guard.run(bench);
            case TRANSACTIONS -> Transactions.run(bench);
            case DELAY -> Delay.run(bench);
            case SNAPSHOT -> Snapshot.run(bench);
            case IDLE_SNAPSHOT -> IdleUnderSnapshot.run(bench);
            case MYSQL -> OnMySql.run(bench);
            case CITUS -> OnCitus.run(bench);
        }
    }

    /** The name on the command line. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
