package dev.saga.shapes;

import static dev.saga.SagaStatus.COMPENSATED;
import static dev.saga.SagaStatus.COMPLETED;
import static dev.saga.SagaStatus.STUCK;
import static dev.saga.SagaStatus.WAITING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.saga.Resolution;
import dev.saga.RetryPolicy;
import dev.saga.Saga;
import dev.saga.SagaDefinition;
import dev.saga.SagaDefinitionException;
import dev.saga.SagaFailure;
import dev.saga.SagaStatus;
import dev.saga.SignalOutcome;
import dev.saga.StepUnavailableException;
import dev.saga.test.Fault;
import dev.saga.test.SagaRun;
import dev.saga.test.SagaTestKit;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class FallbacksAndRoundsTest {
    private static final Duration HOUR = Duration.ofHours(1);

    private final Ledger ledger = new Ledger();
    private final SagaTestKit kit = new SagaTestKit();

    private static Saga.Builder<Cart> order() {
        return Saga.named("order", Cart.class);
    }

    private Saga.StepBuilder<Cart> effect(Saga.Builder<Cart> saga, String name) {
        return saga.step(name, (cart, step) -> ledger.take(name, step)).retry(RetryPolicy.none());
    }

    private Saga.StepBuilder<Cart> undoable(Saga.Builder<Cart> saga, String name) {
        return effect(saga, name).compensate((cart, step) -> ledger.undo(step));
    }

    private SagaRun<Cart> run(Saga.Builder<Cart> saga) {
        return kit.start(saga::build, Cart.of()).runToEnd();
    }

    @Test
    void aStepInDoubtIsUndoneBeforeItsFallback() {
        kit.inject("card", Fault.lostReply());
        Saga.Builder<Cart> card = undoable(order(), "card")
                .onFailure((cart, failure) -> cart.noting(failure.kind().name()));
        run(undoable(card, "invoice").onlyIf(cart -> !cart.notes().isEmpty()))
                .assertStatus(COMPLETED)
                .assertCalls("card", "undo card", "invoice")
                .assertContext(Cart.of().noting("EXHAUSTED"));
        assertThat(ledger.standing()).containsExactly("invoice");
    }

    @Test
    void doubtWithoutACompensationIsNotCaught() {
        kit.inject("card", Fault.lostReply());
        run(effect(effect(order(), "card").onFailure((cart, failure) -> cart), "ship"))
                .assertStatus(COMPENSATED)
                .assertCalls("card");
    }

    @Test
    void aFailureIsCaughtPastThePivot() {
        kit.inject("mail", Fault.lostReply());
        run(undoable(effect(order(), "ship").pivot(), "mail").onFailure((cart, failure) -> cart))
                .assertStatus(COMPLETED);
        assertThat(ledger.standing()).containsExactly("ship");
    }

    @Test
    void eachRoundHasItsOwnKeyAndTheTimelineDoesNotGrow() {
        SagaRun<Cart> run = kit.start(
                effect(order(), "track").repeatUntil(cart -> ledger.standing().size() == 300, HOUR, Duration.ofDays(30))
                        ::build,
                Cart.of());
        int entries = run.advance(Duration.ofHours(10))
                .assertStatus(WAITING)
                .details()
                .timeline()
                .size();
        assertThat(run.advance(Duration.ofHours(200)).details().timeline()).hasSize(entries);
        assertThat(run.runToEnd()
                        .assertStatus(COMPLETED)
                        .details()
                        .steps()
                        .get(0)
                        .rounds())
                .hasValue(300);
    }

    @Test
    void roundsAreRejectedWhenTheirTimeIsUp() {
        Instant start = kit.clock().instant();
        SagaRun<Cart> run = run(undoable(order(), "book")
                .step("track", (cart, step) -> {})
                .repeatUntil(cart -> false, HOUR, Duration.ofMinutes(150)));
        run.assertStatus(COMPENSATED).assertCalls("book", "track", "track", "track", "undo book");
        assertThat(run.execution().failure().orElseThrow().kind()).isEqualTo(SagaFailure.Kind.REJECTED);
        assertThat(run.execution().endedAt()).contains(start.plus(Duration.ofMinutes(150)));
    }

    @Test
    void onCompensatedRunsLastAndAlsoBeforeAnyStep() {
        SagaDefinition<Cart> saga = effect(
                undoable(
                        order().onCompensated("reject", (cart, step) -> ledger.take("rejected", step))
                                .sleep("wait", HOUR),
                        "book"),
                "ship")::build;
        SagaRun<Cart> early = kit.start(saga, Cart.of());
        early.cancel("Changed my mind.");
        early.assertStatus(COMPENSATED).assertCalls("undo reject");
        kit.start(saga, Cart.of()).runToEnd().assertStatus(COMPLETED).assertCalls("book", "ship");
        kit.inject("ship", Fault.rejected())
                .injectIntoCompensation("reject", Fault.rejected().times(1));
        kit.start(saga, Cart.of())
                .runToEnd()
                .assertStatus(STUCK)
                .resolve(Resolution.retry())
                .assertStatus(COMPENSATED)
                .assertCalls("book", "ship", "undo book", "undo reject", "undo reject");
    }

    @Test
    void stepsInSequenceCannotBeUndoneInParallel() {
        Saga.Builder<Cart> saga = undoable(undoable(order().compensateInParallel(), "car"), "hotel");

        assertThatThrownBy(saga::build)
                .isInstanceOf(SagaDefinitionException.class)
                .hasMessageContaining("no parallel group");
    }

    @Test
    void aGroupIsUndoneIndependentlyOnlyIfAsked() {
        kit.inject("pay", Fault.rejected()).injectIntoCompensation("hotel", Fault.rejected());
        for (boolean asked : List.of(false, true)) {
            ledger.clear();
            Saga.Builder<Cart> saga = undoable(asked ? order().compensateInParallel() : order(), "open")
                    .parallel(group -> undoable(undoable(group, "flight"), "hotel"));
            run(effect(saga, "pay")).assertStatus(STUCK);
            assertThat(ledger.standing())
                    .isEqualTo(asked ? List.of("open", "hotel") : List.of("open", "flight", "hotel"));
        }
    }

    @Test
    void eachForbiddenCombinationNamesItsCure() {
        assertThatThrownBy(effect(order(), "a").pivot().onFailure((cart, failure) -> cart)::build)
                .hasMessageContaining("Remove onFailure");
        assertThatThrownBy(effect(order(), "a").pivot().repeatUntil(cart -> true, HOUR, HOUR)::build)
                .hasMessageContaining("Move pivot()");
        assertThatThrownBy(undoable(order(), "a").repeatUntil(cart -> true, HOUR, HOUR)::build)
                .hasMessageContaining("a step of its own");
        assertThatThrownBy(effect(order(), "a")
                        .confirmedBy("b", String.class, HOUR, Cart::noting)
                        .repeatUntil(cart -> true, HOUR, HOUR)::build)
                .hasMessageContaining("without repeating");
        assertThatThrownBy(order().onCompensated("a", (cart, step) -> {})::build)
                .hasMessageContaining("Add a step");
    }

    @Test
    void aRetryAfterTheConditionThrewAsksItAgainAndRepeatsNoRound() {
        AtomicBoolean broken = new AtomicBoolean(true);
        Saga.Builder<Cart> saga = effect(effect(order(), "ship").pivot(), "track")
                .repeatUntil(
                        cart -> {
                            if (broken.get()) {
                                throw new IllegalStateException("A bug.");
                            }
                            return true;
                        },
                        HOUR,
                        Duration.ofDays(1));
        SagaRun<Cart> run = run(saga).assertStatus(SagaStatus.STUCK);

        broken.set(false);

        run.resolve(Resolution.retry()).assertStatus(COMPLETED).assertCalls("ship", "track");
    }

    @Test
    void aRoundInAGroupSeesTheResultsOfEarlierRounds() {
        SagaRun<Cart> run = run(order().parallel(group -> group.step(
                        "page", (cart, step) -> "after " + cart.notes().size(), Cart::noting)
                .repeatUntil(cart -> cart.notes().size() == 3, HOUR, Duration.ofDays(1))
                .step("other", (cart, step) -> {})));

        assertThat(run.context().notes()).containsExactly("after 0", "after 1", "after 2");
    }

    @Test
    void aRoundThatFallsDueAtTheLimitStillRuns() {
        run(order().step("track", (cart, step) -> "round " + step.round(), Cart::noting)
                        .repeatUntil(cart -> cart.notes().contains("round 2"), HOUR, HOUR))
                .assertStatus(COMPLETED);
    }

    @Test
    void anOperatorsResultForARoundIsPutToTheCondition() {
        kit.inject("track", Fault.failure());
        SagaRun<Cart> run = run(effect(order(), "ship")
                        .pivot()
                        .step("track", (cart, step) -> "delivered", Cart::noting)
                        .repeatUntil(cart -> cart.notes().contains("delivered"), HOUR, Duration.ofDays(30)))
                .assertStatus(SagaStatus.STUCK);
        kit.inject("track");

        run.resolve(Resolution.succeeded("moving"))
                .assertStatus(WAITING)
                .runToEnd()
                .assertStatus(COMPLETED);

        assertThat(run.context().notes()).containsExactly("moving", "delivered");
    }

    @Test
    void aReplyToACommandWhoseFailureWasCaughtIsTooLate() {
        Saga.Builder<Cart> saga = undoable(order(), "pay")
                .confirmedBy("paid", String.class, HOUR, (cart, reply) -> {
                    throw new StepUnavailableException(reply);
                })
                .onFailure((cart, failure) -> cart.noting("invoice"))
                .sleep("wait", HOUR);
        SagaRun<Cart> run = kit.start(saga::build, Cart.of());
        run.signal("paid", "busy");

        assertThat(run.context().notes()).containsExactly("invoice");
        assertThat(run.signal("paid", "done")).isEqualTo(SignalOutcome.TOO_LATE);
    }

    @Test
    void aStepThatWasUndoneForAStuckOnFailureIsNeitherDoneNorUndoneAgain() {
        kit.inject("card", Fault.failure());
        SagaRun<Cart> run = run(undoable(order(), "card").onFailure((cart, failure) -> {
                    throw new NoClassDefFoundError("Gone");
                }))
                .assertStatus(SagaStatus.STUCK);
        run.cancel("No.");

        assertThatThrownBy(() -> run.resolve(Resolution.succeeded())).hasMessageContaining("could not be undone");
        run.resolve(Resolution.retry()).assertStatus(COMPENSATED).assertCalls("card", "undo card");
    }
}
