package dev.saga.sharing;

import static dev.saga.SagaStatus.COMPENSATED;
import static dev.saga.SagaStatus.COMPLETED;
import static dev.saga.SagaStatus.EXECUTING;
import static dev.saga.SagaStatus.WAITING;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.saga.RetryPolicy;
import dev.saga.Saga;
import dev.saga.SagaDefinition;
import dev.saga.SagaDefinitionException;
import dev.saga.SagaFailure;
import dev.saga.SagaOperations;
import dev.saga.SagaParticipant.State;
import dev.saga.SagaStatus;
import dev.saga.test.Fault;
import dev.saga.test.SagaRun;
import dev.saga.test.SagaTestKit;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LimitsTest {
    private final SagaTestKit kit = new SagaTestKit();
    private final Gateway gateway = new Gateway(kit);
    private final SagaDefinition<String> payment =
            () -> gateway.charge("payment").build();

    @ParameterizedTest
    @ValueSource(doubles = {0.1, 2.5, 10, 200})
    void callsAreSpreadOverTheSecondAndWaitingUsesNoAttempt(double perSecond) {
        SagaDefinition<String> once =
                () -> gateway.charge("once").retry(RetryPolicy.none()).build();
        kit.deploy(once).maxPerSecond(Gateway.NAME, perSecond);
        List<SagaRun<String>> sagas = gateway.start(once, "", 600);

        kit.advance(ofHours(2));

        assertThat(sagas).allMatch(saga -> saga.status() == COMPLETED);
        assertThat(gateway.seen())
                .as("oldest first")
                .isEqualTo(IntStream.range(0, 600).mapToObj(String::valueOf).toList());
        assertThat(mostWithin(ofSeconds(1))).isEqualTo((int) Math.ceil(perSecond));
        assertThat(mostWithin(Duration.ofMillis(100))).isLessThanOrEqualTo(2 + (int) (perSecond * 0.12));
        assertThat(599_000.0
                        / Duration.between(
                                        gateway.calls.get(0).at(),
                                        gateway.calls.get(599).at())
                                .toMillis())
                .isBetween(0.97 * perSecond, 1.01 * perSecond);
    }

    private long mostWithin(Duration window) {
        return gateway.calls.stream()
                .mapToLong(first -> gateway.calls.stream()
                        .filter(call -> !call.at().isBefore(first.at())
                                && call.at().isBefore(first.at().plus(window)))
                        .count())
                .max()
                .orElseThrow();
    }

    @Test
    void itemsParallelStepsChildrenAndCompensationsShareOneLimit() {
        class Child implements SagaDefinition<String> {
            @Override
            public Saga<String> define() {
                return gateway.charge("child").build();
            }
        }
        SagaDefinition<String> cart = () -> Saga.named("cart", String.class)
                .onCompensated("tell", gateway::call)
                .calls(Gateway.NAME)
                .parallel(group -> group.forEach(
                                "items",
                                String.class,
                                order -> List.of("a", "b", "c"),
                                (order, item, step) -> gateway.call(item, step))
                        .compensate((order, item, step) -> gateway.call(item, step))
                        .concurrency(3)
                        .calls(Gateway.NAME)
                        .step("beside", gateway::call)
                        .compensate(gateway::call)
                        .calls(Gateway.NAME)
                        .children("children", Child.class, order -> List.of("x", "y")))
                .awaitSignal("paid", String.class, ofHours(1), (order, paid) -> order)
                .compensate(gateway::call)
                .calls(Gateway.NAME)
                .step("ship", (order, step) -> {})
                .build();
        kit.deploy(cart, new Child())
                .maxPerSecond(Gateway.NAME, 1)
                .whenAwaiting("paid", "yes")
                .inject("ship", Fault.rejected());

        kit.start(cart, "cart").runToEnd().assertStatus(COMPENSATED);

        assertThat(gateway.calls).hasSize(6 + 6 + 2);
        assertThat(mostWithin(ofSeconds(1))).isOne();
    }

    @Test
    void aPermitIsHeldUntilItsAttemptEndsAndForNoReply() {
        SagaDefinition<String> slow = () -> gateway.charge("slow")
                .timeout(ofSeconds(10))
                .retry(RetryPolicy.fixed(2, Duration.ZERO))
                .confirmedBy("charged", String.class, ofHours(1), (order, reply) -> order)
                .build();
        kit.deploy(slow)
                .maxConcurrent(Gateway.NAME, 2)
                .inject("charge", Fault.timeout().times(1));
        List<SagaRun<String>> sagas = gateway.start(slow, "", 5);

        assertThat(gateway.status().callsUnderWay()).isEqualTo(2);
        assertThat(gateway.status().heldSagas()).isEqualTo(3);
        kit.advance(ofSeconds(30));

        assertThat(sagas).allMatch(saga -> saga.status() == WAITING);
        assertThat(gateway.status().callsUnderWay()).isZero();
    }

    @Test
    void compensationsGoFirstAndThenTheOldest() {
        SagaDefinition<String> order =
                () -> gateway.charge("order").sleep("wait", ofHours(1)).build();
        kit.deploy(order).maxPerSecond(Gateway.NAME, 1);
        SagaRun<String> first = kit.start(order, "first");
        kit.advance(Duration.ofMillis(1));
        gateway.start(order, "held", 3);
        first.cancel("No longer wanted.");

        kit.advance(ofSeconds(10));

        assertThat(gateway.seen()).containsExactly("first", "undo first", "held0", "held1", "held2");
    }

    @Test
    void aPauseHoldsAcrossRestartsAndSaysWhoAndWhy() {
        SagaOperations operations = kit.deploy(payment).operations();
        assertThat(operations.resume(Gateway.NAME, "olga", "Nothing to resume."))
                .isFalse();
        assertThat(operations.pause(" Gateway ", "olga", "Maintenance.")).isTrue();
        assertThat(operations.pause(Gateway.NAME, "carl", "Again.")).isFalse();
        Instant paused = kit.clock().instant();
        SagaRun<String> saga = kit.start(payment, "order").advance(ofHours(100));
        kit.deploy(payment);

        saga.runToEnd().assertStatus(EXECUTING).assertCalls();
        assertThat(saga.details().holds())
                .singleElement()
                .satisfies(hold -> assertThat(List.of(hold.participant(), hold.step(), hold.since()))
                        .containsExactly(Gateway.NAME, "charge", paused));
        assertThat(gateway.status().state()).isEqualTo(State.PAUSED);
        assertThat(gateway.status().heldSince()).contains(paused);
        assertThat(gateway.status().lastDecision().orElseThrow())
                .extracting("actor", "reason", "at")
                .containsExactly("olga", "Maintenance.", paused);

        assertThat(operations.resume(Gateway.NAME, "carl", "Done.")).isTrue();
        assertThat(saga.assertStatus(COMPLETED).details().holds()).isEmpty();
        assertThatThrownBy(() -> operations.pause("nobody", "olga", ""))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("[gateway]");
    }

    @Test
    void aHeldSagasDeadlineRunsAndAHeldPivotCanBeCancelled() {
        SagaDefinition<String> pivot = () -> Saga.named("pivot", String.class)
                .deadline(ofHours(1))
                .step("ship", gateway::call)
                .pivot()
                .calls(Gateway.NAME)
                .build();
        kit.deploy(pivot).operations().pause(Gateway.NAME, "olga", "Maintenance.");
        List<SagaRun<String>> sagas = gateway.start(pivot, "", 2);

        assertThat(sagas.get(0).cancel("No longer wanted.")).isTrue();
        assertThat(gateway.status().heldSagas()).isOne();
        kit.advance(ofHours(1));

        assertThat(sagas)
                .map(saga -> saga.assertStatus(COMPENSATED)
                        .execution()
                        .failure()
                        .orElseThrow()
                        .kind())
                .containsExactly(SagaFailure.Kind.CANCELLED, SagaFailure.Kind.DEADLINE);
        assertThat(gateway.status().heldSagas()).isZero();
    }

    @Test
    void aRoundThatIsHeldPastItsLimitStillRuns() {
        SagaDefinition<String> polling = () -> Saga.named("polling", String.class)
                .step("track", gateway::call)
                .calls(Gateway.NAME)
                .repeatUntil(order -> true, ofSeconds(1), ofMinutes(1))
                .build();
        kit.deploy(polling).operations().pause(Gateway.NAME, "olga", "Maintenance.");
        SagaRun<String> saga = kit.start(polling, "order").advance(ofHours(1));

        kit.operations().resume(Gateway.NAME, "olga", "Done.");

        saga.assertStatus(COMPLETED);
    }

    @Test
    void aSagaInFlightObeysCallsOnceItIsDeployedAndIsFreedWhenItIsRemoved() {
        SagaDefinition<String> without = () -> Saga.named("order", String.class)
                .sleep("wait", ofMinutes(1))
                .step("charge", gateway::call)
                .build();
        SagaDefinition<String> with = () -> Saga.named("order", String.class)
                .sleep("wait", ofMinutes(1))
                .step("charge", gateway::call)
                .calls(Gateway.NAME)
                .build();
        SagaRun<String> saga = kit.start(without, "order");
        kit.deploy(with).operations().pause(Gateway.NAME, "olga", "Maintenance.");

        saga.advance(ofHours(1)).assertCalls();
        kit.deploy(without);

        saga.assertStatus(COMPLETED);
    }

    @Test
    void exploreTriesAPauseWithAndWithoutACancel() {
        List<SagaStatus> endings = new ArrayList<>();
        List<String> scenarios = kit.deploy(payment)
                .explore(
                        () -> endings.add(kit.start(payment, "order").runToEnd().status()));

        assertThat(endings.get(scenarios.indexOf("the participant 'gateway' is paused until it holds a saga")))
                .isEqualTo(COMPLETED);
        assertThat(endings.get(scenarios.indexOf("a cancel comes while the participant 'gateway' holds a saga")))
                .isEqualTo(COMPENSATED);
    }

    @Test
    void aMistakeIsNamedWithItsCure() {
        assertThatThrownBy(() -> gateway.charge("twice").calls("other"))
                .isInstanceOf(SagaDefinitionException.class)
                .hasMessageContaining("given twice");
        assertThatThrownBy(() -> Saga.named("wait", String.class)
                        .awaitSignal("go", String.class, ofHours(1), (order, go) -> order)
                        .calls(Gateway.NAME)
                        .build())
                .hasMessageContaining("Add compensate");
        assertThatThrownBy(() -> kit.maxPerSecond(Gateway.NAME, Double.NaN)).hasMessageContaining("from 0.00001");
    }
}
