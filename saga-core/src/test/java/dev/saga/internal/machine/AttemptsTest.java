package dev.saga.internal.machine;

import static dev.saga.SagaStatus.COMPENSATED;
import static dev.saga.SagaStatus.EXECUTING;
import static dev.saga.SagaStatus.STUCK;
import static org.assertj.core.api.Assertions.assertThat;

import dev.saga.Resolution;
import dev.saga.RetryPolicy;
import dev.saga.SagaDetails;
import dev.saga.SagaFailure;
import dev.saga.StepRejectedException;
import dev.saga.StepUnavailableException;
import dev.saga.internal.definition.OperatorDecision;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class AttemptsTest {

    @Test
    void anUnavailableStepIsRetriedExactlyWhenItAsked() {
        Walk walk =
                new Walk(Walk.saga().step("charge", Walk.NOTHING).retry(RetryPolicy.fixed(3, Duration.ofMillis(10))));

        walk.finish(walk.thrown(new StepUnavailableException("Busy", Duration.ofSeconds(2))));

        assertThat(walk.state.nextWake()).isEqualTo(Walk.START + 2_000);
        walk.advanceTo(Walk.START + 1_999);
        assertThat(walk.state.running()).isEmpty();
        walk.advanceTo(Walk.START + 2_000);
        assertThat(walk.state.running()).containsExactly(new AttemptId(StepRef.of(0), 0, false, 2));
    }

    @Test
    void anAbsurdRetryAfterDoesNotOverflow() {
        Walk walk = new Walk(Walk.saga().step("charge", Walk.NOTHING));

        walk.finish(walk.thrown(new StepUnavailableException("Busy", Duration.ofSeconds(Long.MAX_VALUE))));

        assertThat(walk.state.nextWake()).isEqualTo(Machine.NEVER);
    }

    @Test
    void theDefaultIsThreeAttemptsAndFailuresDuringAnOutageUseUpNone() {
        Walk walk = new Walk(Walk.saga().step("charge", Walk.NOTHING));
        for (int i = 0; i < 12; i++) {
            Outcome failure = walk.thrown(new IOException());
            walk.finish(Outcomes.allowingFor(failure, i < 10, false));
            walk.advanceTo(walk.state.nextWake());
        }
        assertThat(walk.state.status()).isEqualTo(EXECUTING);

        walk.finish(walk.thrown(new IOException()));

        assertThat(walk.state.status()).isEqualTo(COMPENSATED);
    }

    @Test
    void aStepThatKeepsKillingNodesRunsAloneAndThenIsStuck() {
        Walk walk = new Walk(Walk.saga().step("charge", Walk.NOTHING).retry(RetryPolicy.none()));
        for (int crash = 1; crash < Crashes.LIMIT; crash++) {
            walk.advance(Map.of(walk.state.running().get(0), Outcome.Unknown.CRASHED), Machine.Admission.NO_SUSPECTS);
            assertThat(walk.state.running()).hasSize(crash < Crashes.SUSPECT ? 1 : 0);
            walk.advanceTo(walk.now);
        }

        walk.finish(Outcome.Unknown.CRASHED);

        assertThat(walk.state.incidents())
                .extracting(open -> open.failure().kind())
                .containsExactly(SagaFailure.Kind.CRASHED);
    }

    @Test
    void aStepThatKeepsMeetingErrorsOfTheJvmIsStuckAndNothingIsUndone() {
        Walk walk = new Walk(Walk.saga().step("charge", Walk.NOTHING).compensate(Walk.NOTHING));

        for (int crash = 1; crash < Crashes.LIMIT; crash++) {
            walk.finish(walk.thrown(new StackOverflowError()));
            assertThat(walk.state.nextWake()).isEqualTo(walk.now + (50L << crash));
            walk.advanceTo(walk.state.nextWake());
        }
        walk.finish(walk.thrown(new StackOverflowError()));

        assertThat(walk.state.failure()).isEmpty();
        assertThat(walk.state.incidents())
                .extracting(open -> open.failure().toString())
                .containsExactly("CRASHED at 'charge' (java.lang.StackOverflowError)");
    }

    @Test
    void anOutcomeThatIsOnRecordIsIgnored() {
        Walk walk = new Walk(Walk.saga().step("a", Walk.NOTHING).step("b", Walk.NOTHING));
        AttemptId first = walk.state.running().get(0);
        walk.finish(Walk.SUCCESS);
        String before = StateWriter.write(walk.state);

        walk.advance(Map.of(first, Outcome.Unknown.CRASHED), Machine.Admission.ALL);

        assertThat(StateWriter.write(walk.state)).isEqualTo(before);
    }

    @Test
    void anExceptionWhoseMessageThrowsIsStillRecorded() {
        Walk walk = new Walk(Walk.saga().step("charge", Walk.NOTHING));

        walk.finish(walk.thrown(new StepRejectedException("unseen") {
            @Override
            public String getMessage() {
                throw new IllegalStateException();
            }
        }));

        assertThat(walk.state.failure().orElseThrow().message()).isEmpty();
    }

    @Test
    void theHistoryIsBoundedAndKeepsWhatPeopleDid() {
        Walk walk =
                new Walk(Walk.saga().step("charge", Walk.NOTHING).pivot().retry(RetryPolicy.fixed(300, Duration.ZERO)));
        for (int round = 0; round < 2; round++) {
            while (walk.state.status() != STUCK) {
                walk.finish(walk.thrown(new IOException("x".repeat(5_000))));
            }
            walk.apply(Machine.resolve(
                    walk.state,
                    walk.definition,
                    round + 1,
                    (OperatorDecision) Resolution.retry().by("ops-" + round),
                    walk.now,
                    FunctionRunner.DIRECT));
            walk.advanceTo(walk.now);
        }
        walk.finish(Walk.SUCCESS);

        List<SagaDetails.Entry> timeline = StateView.timeline(walk.state);
        assertThat(timeline)
                .hasSize(102)
                .flatMap(entry -> entry.actor().stream().toList())
                .containsExactly("ops-0", "ops-1");
        assertThat(StateView.droppedEntries(walk.state)).isEqualTo(603 - History.MAX_ENTRIES);
        assertThat(StateWriter.write(walk.state).length()).isLessThan(40_000);
    }
}
