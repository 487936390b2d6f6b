package dev.saga.internal.machine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.saga.Resolution;
import dev.saga.RetryPolicy;
import dev.saga.StepRejectedException;
import dev.saga.internal.definition.OperatorDecision;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What holds for a saga until a worker's next write. The test kit makes that write at once, and so hides it. */
class BetweenWritesTest {
    private static final Duration HOUR = Duration.ofHours(1);
    private static final Duration DAY = Duration.ofDays(1);

    @Test
    void aWaitsOldTimeoutDoesNotWakeItsCompensation() {
        Walk walk = new Walk(Walk.saga()
                .awaitSignal("paid", String.class, HOUR, (context, word) -> {
                    if (word.equals("declined")) {
                        throw new StepRejectedException("Declined.");
                    }
                    return word;
                })
                .until(context -> false)
                .compensate(Walk.NOTHING)
                .compensationConfirmedBy("refunded", String.class, DAY, (context, word) -> word));
        walk.signal("paid", "a");
        walk.signal("paid", "declined");
        walk.advanceTo(walk.now);
        walk.finish(Walk.SUCCESS);

        assertThat(walk.state.nextWake()).isEqualTo(walk.now + DAY.toMillis());
    }

    @Test
    void aSignalThatWinsEndsTheIncidentOfALoserThatNoNodeHas() {
        Walk walk = new Walk(Walk.saga()
                .firstOf(group -> group.awaitSignal("card", String.class, HOUR, (context, word) -> word)
                        .awaitSignal("wire", String.class, HOUR, (context, word) -> word)));
        walk.state = Machine.advance(
                        walk.state,
                        null,
                        Map.of(),
                        Machine.Admission.ORPHANED,
                        walk.now,
                        () -> 0,
                        FunctionRunner.DIRECT,
                        Gate.OPEN)
                .state();
        int ofCard = walk.state.incidents().get(0).number();
        walk.signal("wire", "w");

        OperatorDecision paidByCard = (OperatorDecision) Resolution.succeeded();
        assertThat(Machine.resolve(walk.state, null, ofCard, paidByCard, walk.now, FunctionRunner.DIRECT)
                        .value())
                .isFalse();
    }

    @Test
    void aFallbacksUndoThatIsRetriedOutOfTurnDoesNotKeepTheSagaDue() {
        Walk walk = new Walk(Walk.saga()
                .parallel(group -> group.step("card", Walk.NOTHING)
                        .retry(RetryPolicy.none())
                        .compensate(Walk.NOTHING)
                        .onFailure((context, failure) -> context)
                        .step("seat", Walk.NOTHING)
                        .compensate(Walk.NOTHING)));
        walk.finish(walk.thrown(new IOException("Lost.")));
        walk.finish(walk.thrown(new StepRejectedException("No refund.")));
        walk.finish(Walk.SUCCESS);
        walk.apply(Machine.cancel(walk.state, null, "No.", walk.now));
        walk.advanceTo(walk.now);
        walk.finish(walk.thrown(new StepRejectedException("Seat taken.")));

        OperatorDecision retry = (OperatorDecision) Resolution.retry();
        walk.apply(Machine.resolve(walk.state, null, 1, retry, walk.now, FunctionRunner.DIRECT));
        walk.advanceTo(walk.now);
        assertThat(walk.state.nextWake()).isEqualTo(Machine.NEVER);

        walk.apply(Machine.resolve(walk.state, null, 2, retry, walk.now, FunctionRunner.DIRECT));
        walk.advanceTo(walk.now);
        walk.finish(Walk.SUCCESS);
        assertThat(walk.state.running()).extracting(AttemptId::step).containsExactly(0);
    }
}
