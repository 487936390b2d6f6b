package dev.saga.sharing;

import static dev.saga.SagaStatus.COMPENSATED;
import static dev.saga.SagaStatus.COMPLETED;
import static dev.saga.SagaStatus.EXECUTING;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.saga.RetryPolicy;
import dev.saga.Saga;
import dev.saga.SagaDefinition;
import dev.saga.SagaDetails;
import dev.saga.SagaFailure;
import dev.saga.SagaParticipant.State;
import dev.saga.SignalOutcome;
import dev.saga.test.Fault;
import dev.saga.test.SagaRun;
import dev.saga.test.SagaTestKit;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class OutagesTest {
    private final SagaTestKit kit = new SagaTestKit();
    private final Gateway gateway = new Gateway(kit);
    private final SagaDefinition<String> payment =
            () -> gateway.charge("payment").build();

    @Test
    void tenThousandSagasAroundTheirPivotsRideOutSixHours() {
        SagaDefinition<String> checkout = () -> Saga.named("checkout", String.class)
                .sleepUntil("to-before", order -> dueIf(order, 0))
                .step("before", gateway::call)
                .compensate(gateway::call)
                .calls(Gateway.NAME)
                .sleepUntil("to-pivot", order -> dueIf(order, 1))
                .step("pivot", gateway::call)
                .pivot()
                .calls(Gateway.NAME)
                .sleepUntil("to-after", order -> dueIf(order, 2))
                .step("after", gateway::call)
                .calls(Gateway.NAME)
                .build();
        kit.deploy(checkout).maxOutage(Gateway.NAME, ofHours(12));
        List<SagaRun<String>> sagas = gateway.start(checkout, "", 10_000);
        gateway.calls.clear();
        gateway.fails = order -> true;

        kit.advance(ofHours(6));

        assertThat(gateway.status().state()).isEqualTo(State.DOWN);
        assertThat(gateway.status().heldSagas()).isEqualTo(10_000);
        assertThat(sagas).allMatch(saga -> saga.status() == EXECUTING);
        assertThat(sagas.stream()
                        .map(saga -> saga.details().holds().get(0).step())
                        .distinct())
                .containsExactly("before", "pivot", "after");
        assertThat(gateway.calls).hasSizeBetween(720, 999);

        gateway.fails = order -> false;
        kit.advance(ofSeconds(30));

        assertThat(sagas).allMatch(saga -> saga.status() == COMPLETED);
        assertThat(gateway.seen()).noneMatch(call -> call.startsWith("undo"));
        assertThat(gateway.status().state()).isEqualTo(State.UP);
    }

    private Instant dueIf(String order, int place) {
        return kit.clock().instant().plusSeconds(Integer.parseInt(order) % 3 == place ? 1 : 0);
    }

    @Test
    void oneSagaWhoseDataAlwaysFailsHoldsNoOther() {
        SagaDefinition<String> patient = () -> gateway.charge("patient")
                .retry(RetryPolicy.fixed(50, ofSeconds(1)))
                .build();
        gateway.fails = "bad"::equals;
        SagaRun<String> bad = kit.start(patient, "bad").advance(ofSeconds(30));

        assertThat(bad.calls()).hasSizeGreaterThan(20);
        assertThat(gateway.status().state()).isEqualTo(State.UP);
        kit.start(patient, "good").assertStatus(COMPLETED);
    }

    @Test
    void anAnswerBetweenFailuresBeginsTheCountAnew() {
        gateway.fails = order -> order.startsWith("bad");
        gateway.start(payment, "bad", 9);
        kit.start(payment, "good");
        gateway.start(payment, "bad again", 9);
        assertThat(gateway.status().state()).isEqualTo(State.UP);

        kit.start(payment, "bad once more");
        assertThat(gateway.status().state()).isEqualTo(State.DOWN);
    }

    @Test
    void trialsComeAtGrowingPausesAndUseNoAttempt() {
        gateway.fails = order -> true;
        Instant began = kit.clock().instant();
        List<SagaRun<String>> sagas = gateway.start(payment, "", 11);

        kit.advance(ofMinutes(50));

        assertThat(gateway.calls.subList(10, 17))
                .map(call -> Duration.between(began, call.at()).toSeconds())
                .containsExactly(1L, 3L, 7L, 15L, 31L, 61L, 91L);
        assertThat(sagas)
                .allMatch(saga -> saga.status() == EXECUTING && saga.calls().size() > 3);
    }

    @Test
    void aSagaThatHasNotFailedThereGetsTheNextTrial() {
        gateway.fails = order -> order.startsWith("bad");
        gateway.start(payment, "bad", 10);
        kit.advance(ofMinutes(5));
        gateway.calls.clear();

        SagaRun<String> good =
                kit.start(payment, "good").assertStatus(EXECUTING).advance(ofSeconds(30));

        good.assertStatus(COMPLETED);
        assertThat(gateway.seen()).startsWith("good");
    }

    @Test
    void theDoubtOfAFailedTrialLasts() {
        gateway.fails = order -> true;
        gateway.start(payment, "", 10);
        SagaRun<String> tried =
                kit.start(payment, "tried").advance(ofSeconds(1)).assertCalls("charge");
        SagaRun<String> untried = kit.start(payment, "untried");

        tried.cancel("No longer wanted.");
        untried.cancel("No longer wanted.");

        untried.assertStatus(COMPENSATED).assertCalls();
        assertThat(tried.details().holds()).singleElement().matches(SagaDetails.Hold::compensation);
        gateway.fails = order -> false;
        tried.runToEnd().assertStatus(COMPENSATED).assertCalls("charge", "undo charge");
    }

    @Test
    void aRejectionEndsTheOutage() {
        kit.deploy(payment).takeDown(Gateway.NAME, ofMinutes(1)).inject("charge", Fault.rejected());
        List<SagaRun<String>> sagas = gateway.start(payment, "", 20);
        assertThat(gateway.status().state()).isEqualTo(State.DOWN);

        kit.advance(ofSeconds(61));

        assertThat(gateway.status().state()).isEqualTo(State.UP);
        assertThat(sagas).allMatch(saga -> saga.status() == COMPENSATED);
    }

    @Test
    void afterMaxOutageAttemptsCountAgain() {
        kit.deploy(payment).takeDown(Gateway.NAME, ofHours(2));
        List<SagaRun<String>> sagas = gateway.start(payment, "", 20);

        kit.advance(ofMinutes(59));
        assertThat(sagas).allMatch(saga -> saga.status() == EXECUTING);
        kit.advance(ofMinutes(2));

        assertThat(sagas)
                .allMatch(saga -> saga.execution().failure().orElseThrow().kind() == SagaFailure.Kind.EXHAUSTED);
        assertThat(gateway.calls).isEmpty();
    }

    @Test
    void anOutageThatNobodyEndedDoesNotUseUpTheNextOne() {
        kit.deploy(payment).takeDown(Gateway.NAME, Duration.ofDays(2));
        gateway.start(payment, "", 20);
        kit.advance(ofHours(24));
        assertThat(gateway.status().state()).isEqualTo(State.UP);

        List<SagaRun<String>> later = gateway.start(payment, "later", 20);
        kit.advance(ofMinutes(30));

        assertThat(later).allMatch(saga -> saga.status() == EXECUTING);
    }

    @Test
    void aPauseDoesNotUseUpMaxOutage() {
        kit.deploy(payment).takeDown(Gateway.NAME, ofMinutes(71));
        List<SagaRun<String>> sagas = gateway.start(payment, "", 20);
        kit.advance(ofMinutes(20));

        kit.operations().pause(Gateway.NAME, "olga", "It is down anyway.");
        kit.advance(ofMinutes(50));
        kit.operations().resume(Gateway.NAME, "olga", "It should be back.");
        kit.advance(ofMinutes(2));

        assertThat(sagas).allMatch(saga -> saga.status() == COMPLETED);
    }

    @Test
    void aRoundThatHasFailedInAnOutageIsStillOwed() {
        SagaDefinition<String> polling = () -> Saga.named("polling", String.class)
                .step("pay", (order, step) -> {})
                .pivot()
                .step("poll", gateway::call)
                .calls(Gateway.NAME)
                .repeatUntil(order -> true, ofSeconds(10), ofMinutes(10))
                .build();
        kit.deploy(polling).takeDown(Gateway.NAME, ofMinutes(30));
        List<SagaRun<String>> sagas = gateway.start(polling, "", 100);

        kit.advance(ofMinutes(40));

        assertThat(sagas).allMatch(saga -> saga.status() == COMPLETED);
    }

    @Test
    void aMaxOutageOfZeroHoldsNothing() {
        kit.deploy(payment).maxOutage(Gateway.NAME, Duration.ZERO).takeDown(Gateway.NAME, ofHours(1));
        List<SagaRun<String>> sagas = gateway.start(payment, "", 20);

        kit.advance(ofSeconds(10));

        assertThat(sagas)
                .allMatch(saga -> saga.status() == COMPENSATED && saga.calls().size() == 3);
    }

    @Test
    void onlyAReplyIsACommandsAnswerAndAHeldSagaTakesIt() {
        SagaDefinition<String> command = () -> gateway.charge("command")
                .confirmedBy("charged", String.class, ofSeconds(10), (order, reply) -> order)
                .retry(RetryPolicy.fixed(2, Duration.ZERO))
                .build();
        List<SagaRun<String>> sagas = gateway.start(command, "", 30);

        kit.advance(ofMinutes(10));

        assertThat(gateway.status().state()).as("though every command was sent").isEqualTo(State.DOWN);
        SagaRun<String> held = sagas.stream()
                .filter(saga -> !saga.details().holds().isEmpty())
                .findFirst()
                .orElseThrow();
        List<String> calls = held.calls();
        assertThat(held.signal("charged", "yes")).isEqualTo(SignalOutcome.ACCEPTED);
        assertThat(held.assertStatus(COMPLETED).calls()).isEqualTo(calls);
        assertThat(gateway.status().state()).isEqualTo(State.UP);
        assertThat(sagas).noneMatch(saga -> saga.execution().failure().isPresent());
    }

    @Test
    void theKitRefusesAParticipantThatNoStepCalls() {
        kit.takeDown("gatway", ofHours(1));

        assertThatThrownBy(() -> kit.start(payment, ""))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContainingAll("'gatway'", "[gateway]");
    }
}
