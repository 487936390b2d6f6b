package dev.saga.shapes;

import static dev.saga.SagaStatus.ABANDONED;
import static dev.saga.SagaStatus.COMPENSATED;
import static dev.saga.SagaStatus.COMPLETED;
import static dev.saga.SagaStatus.STUCK;
import static dev.saga.SagaStatus.WAITING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.saga.IdempotencyKey;
import dev.saga.Incident;
import dev.saga.InvalidIdempotencyKeyException;
import dev.saga.Resolution;
import dev.saga.Saga;
import dev.saga.SagaDefinition;
import dev.saga.SagaDefinitionException;
import dev.saga.SagaDetails;
import dev.saga.SagaDetails.StepStatus;
import dev.saga.SagaExecution;
import dev.saga.SagaFailure;
import dev.saga.SagaQuery;
import dev.saga.SagaStatus;
import dev.saga.StepRejectedException;
import dev.saga.test.Fault;
import dev.saga.test.SagaRun;
import dev.saga.test.SagaTestKit;
import java.time.Duration;
import java.util.List;
import java.util.OptionalInt;
import org.junit.jupiter.api.Test;

class ChildrenTest {
    private static final Duration DAY = Duration.ofDays(1);

    private record Payout(Saga<Cart> define) implements SagaDefinition<Cart> {}

    private record Batch(Saga<Cart> define) implements SagaDefinition<Cart> {}

    private final Ledger ledger = new Ledger();
    private final SagaTestKit kit =
            new SagaTestKit(new Payout(undoable(payout(), "transfer").build()));

    private static Saga.Builder<Cart> payout() {
        return Saga.named("payout", Cart.class);
    }

    private Saga.StepBuilder<Cart> undoable(Saga.Builder<Cart> saga, String name) {
        return saga.step(name, (cart, step) -> ledger.take(name + cart.lines(), step), Cart::noting)
                .compensate((cart, step) -> ledger.undo(step));
    }

    private static Saga.ChildrenBuilder<Cart, Cart> payouts(Saga.Builder<Cart> saga) {
        return saga.children(
                "payouts",
                Payout.class,
                cart -> cart.lines().stream().map(Cart::of).toList(),
                (cart, child) -> cart.noting(child.notes().get(0)));
    }

    private static Saga.Builder<Cart> batch() {
        return Saga.named("batch", Cart.class);
    }

    private SagaRun<Cart> start(Saga.Builder<Cart> saga, String... lines) {
        return kit.start(new Batch(saga.build()), Cart.of(lines));
    }

    private List<SagaExecution> childrenOf(SagaRun<?> parent) {
        return kit.operations()
                .search(SagaQuery.all().withParent(parent.sagaId()))
                .sagas();
    }

    @Test
    void onlyAChildOfAListHasAPosition() {
        SagaRun<Cart> run = start(payouts(batch().child("fee", Payout.class, cart -> Cart.of("fee"))), "a", "b");

        assertThat(childrenOf(run))
                .map(child -> kit.operations()
                        .details(child.sagaId())
                        .flatMap(SagaDetails::parent)
                        .orElseThrow())
                .extracting(SagaDetails.Parent::step, SagaDetails.Parent::item)
                .containsExactlyInAnyOrder(
                        tuple("fee", OptionalInt.empty()),
                        tuple("payouts", OptionalInt.of(0)),
                        tuple("payouts", OptionalInt.of(1)));
    }

    @Test
    void aFinishedChildWaitsWhileItsParentCanTurnBack() {
        kit.deploy(new Payout(
                undoable(payout().deadline(Duration.ofHours(1)), "transfer").build()));
        SagaRun<Cart> parent =
                start(payouts(batch()).sleep("wait", DAY), "a", "b").advance(Duration.ofHours(2));
        assertThat(childrenOf(parent))
                .hasSize(2)
                .allMatch(child -> child.status() == WAITING
                        && child.parentId().orElseThrow().equals(parent.sagaId())
                        && !kit.manager().cancel(child.sagaId(), "No."));
        parent.runToEnd().assertStatus(COMPLETED);
        assertThat(childrenOf(parent)).allMatch(child -> child.status() == COMPLETED);
        assertThat(parent.context().notes())
                .containsExactlyInAnyOrder("transfer[a]", "transfer[b]")
                .containsExactlyInAnyOrderElementsOf(ledger.standing());
    }

    @Test
    void aParentUndoesFinishedChildrenAndEndsOnlyAfterThem() {
        kit.injectIntoCompensation("payouts[1]/transfer", Fault.rejected().times(1));
        SagaRun<Cart> parent = start(payouts(undoable(batch(), "open")).sleep("wait", DAY), "a", "b");
        parent.cancel("Wrong batch.");
        parent.runToEnd().assertStatus(SagaStatus.COMPENSATING);
        assertThat(ledger.standing()).containsExactly("open[a, b]", "transfer[b]");
        assertThat(kit.operations().retryAll(SagaQuery.all().withParent(parent.sagaId()), "test", ""))
                .isOne();
        parent.assertStatus(COMPENSATED);
        assertThat(ledger.standing()).isEmpty();
    }

    @Test
    void aChildThatCompensatesRejectsTheStepWithItsCode() {
        kit.inject(
                "payouts[1]/transfer", Fault.throwing(new StepRejectedException("closed", "The account is closed.")));
        SagaRun<Cart> parent =
                start(payouts(batch()).concurrency(1), "a", "b", "c").runToEnd().assertStatus(COMPENSATED);
        SagaFailure failure = parent.execution().failure().orElseThrow();
        assertThat(List.of(
                        failure.kind(),
                        failure.step().orElseThrow(),
                        failure.code().orElseThrow(),
                        failure.message()))
                .containsExactly(SagaFailure.Kind.REJECTED, "payouts", "closed", "The account is closed.");
        assertThat(childrenOf(parent)).hasSize(2);
        assertThat(ledger.standing()).isEmpty();
    }

    @Test
    void aBatchGoesOnPastAFailedChild() {
        kit.inject("payouts[0]/transfer", Fault.rejected());
        SagaRun<Cart> parent = start(
                        payouts(batch()).onFailure((cart, child, failure) -> cart.noting("bad " + child.lines())),
                        "a",
                        "b")
                .runToEnd()
                .assertStatus(COMPLETED);
        assertThat(parent.context().notes()).containsExactlyInAnyOrder("bad [a]", "transfer[b]");
        assertThat(ledger.standing()).containsExactly("transfer[b]");
    }

    @Test
    void aRetryStartsANewChild() {
        kit.inject("invoice/transfer", Fault.rejected());
        SagaRun<Cart> parent = start(
                        batch().step("ship", (cart, step) -> {}).pivot().child("invoice", Payout.class, cart -> cart),
                        "a")
                .assertStatus(STUCK);
        kit.inject("invoice/transfer");
        parent.resolve(Resolution.retry()).assertStatus(COMPLETED);
        assertThat(childrenOf(parent))
                .extracting(SagaExecution::status)
                .containsExactlyInAnyOrder(COMPENSATED, COMPLETED);
        assertThat(ledger.standing()).containsExactly("transfer[a]");
    }

    @Test
    void anAbandonedChildLeavesItsParentStuckAndAnAbandonedParentItsChildren() {
        kit.deploy(new Payout(undoable(undoable(payout(), "transfer"), "book").build()));
        kit.inject("payouts[0]/book", Fault.crash());
        SagaRun<Cart> parent = start(payouts(batch()), "a", "b").runToEnd().assertStatus(WAITING);
        SagaExecution stuck = childrenOf(parent).stream()
                .filter(child -> child.status() == STUCK)
                .findAny()
                .orElseThrow();
        kit.saga(Payout.class, stuck.sagaId()).resolve(Resolution.abandon());
        Incident incident = parent.assertStatus(STUCK).execution().incidents().get(0);
        assertThat(incident.failure().kind()).isEqualTo(SagaFailure.Kind.CHILD_ABANDONED);
        assertThat(incident.item()).hasValue(0);
        assertThatThrownBy(() -> parent.resolve(Resolution.retry())).hasMessageContaining("by hand");
        parent.resolve(Resolution.abandon()).assertStatus(ABANDONED);
        assertThat(childrenOf(parent)).hasSize(2).allMatch(child -> child.status() == ABANDONED);
        assertThat(parent.details().steps().get(0).items()).noneMatch(item -> item.status() == StepStatus.COMPENSATED);
    }

    @Test
    void aChildWithAPivotIsRefusedBeforeItsParentsPivotAlsoAfterADeploy() {
        SagaRun<Cart> parent = start(payouts(batch().sleep("wait", DAY)), "a");
        Payout irreversible = new Payout(payout().step("transfer", (cart, step) -> ledger.take("sent", step))
                .pivot()
                .build());
        kit.deploy(
                irreversible,
                new Batch(payouts(batch().sleep("wait", DAY)
                                .step("commit", (cart, step) -> {})
                                .pivot())
                        .build()));
        assertThat(parent.runToEnd()
                        .assertStatus(STUCK)
                        .execution()
                        .incidents()
                        .get(0)
                        .failure()
                        .message())
                .contains("has a pivot");
        assertThat(ledger.standing()).isEmpty();
        assertThatThrownBy(() -> start(payouts(batch()), "a"))
                .isInstanceOf(SagaDefinitionException.class)
                .hasMessageContaining("move it after the pivot");
    }

    @Test
    void aSagaThatIsItsOwnChildIsRefused() {
        assertThatThrownBy(() -> start(batch().child("again", Batch.class, cart -> cart)))
                .hasMessageContaining("its own child")
                .hasMessageContaining("repeatUntil");
    }

    @Test
    void tooManyChildrenFailTheStepBeforeAnyStarts() {
        SagaRun<Cart> parent = kit.start(new Batch(payouts(batch()).build()), Cart.ofSize(10_001))
                .assertStatus(COMPENSATED);
        assertThat(parent.execution().failure().orElseThrow().message()).contains("up to 10,000");
        assertThat(childrenOf(parent)).isEmpty();
    }

    @Test
    void aClientCannotTakeAChildsKey() {
        SagaRun<Cart> parent = start(payouts(batch().sleep("wait", DAY)), "a");
        IdempotencyKey key = IdempotencyKey.of("child=" + parent.sagaId() + "/1/0/0");
        assertThatThrownBy(() -> kit.manager().start(Payout.class, Cart.of("x"), key))
                .isInstanceOf(InvalidIdempotencyKeyException.class);
        parent.runToEnd();
        assertThat(childrenOf(parent)).extracting(SagaExecution::key).containsExactly(key);
    }

    @Test
    void aCheckoutOfEveryShapePassesExplore() {
        Saga.Builder<Cart> checkout = batch().onCompensated("reject", (cart, step) -> ledger.take("rejected", step))
                .forEach("reserve", String.class, Cart::lines, (cart, line, step) -> ledger.take(line, step))
                .compensate((cart, line, step) -> ledger.undo(step))
                .concurrency(5)
                .step("card", (cart, step) -> ledger.take("card", step))
                .compensate((cart, step) -> ledger.undo(step))
                .onFailure((cart, failure) -> cart.noting("invoice"))
                .child("invoice", Payout.class, cart -> Cart.of("due"))
                .onlyIf(cart -> cart.notes().contains("invoice"))
                .step("ship", (cart, step) -> ledger.take("ship", step))
                .pivot()
                .step("track", (cart, step) -> step.round() < 2 ? "on its way" : "delivered", Cart::noting)
                .repeatUntil(cart -> cart.notes().contains("delivered"), Duration.ofHours(1), Duration.ofDays(30));
        kit.deploy(new Batch(checkout.build()));
        List<String> scenarios = kit.explore(() -> {
            ledger.clear();
            SagaRun<Cart> run = kit.start(Batch.class, Cart.of("a", "b", "c")).runToEnd();
            String payment = run.context().notes().contains("invoice") ? "transfer[due]" : "card";
            assertThat(run.status()).isIn(COMPLETED, COMPENSATED);
            assertThat(ledger.standing())
                    .containsExactlyInAnyOrderElementsOf(
                            run.status() == COMPLETED ? List.of("a", "b", "c", payment, "ship") : List.of("rejected"));
            assertThat(childrenOf(run)).allMatch(child -> child.status() == run.status());
        });
        assertThat(scenarios).contains("'card' is rejected; 'invoice/transfer' is rejected");
    }

    @Test
    void succeededIsRefusedForChildrenThatWereNeverStartedAndCouldNotBeUndone() {
        SagaRun<Cart> parent = start(payouts(batch().sleep("wait", DAY)), "a");
        Saga.Builder<Cart> committed =
                batch().sleep("wait", DAY).step("commit", (cart, step) -> {}).pivot();
        kit.deploy(
                new Payout(payout().step("transfer", (cart, step) -> {}).pivot().build()),
                new Batch(payouts(committed).build()));
        parent.runToEnd().assertStatus(STUCK);

        assertThatThrownBy(() -> parent.resolve(Resolution.succeeded())).hasMessageContaining("could not be undone");
        parent.resolve(Resolution.rejected()).assertStatus(COMPENSATED);
    }

    @Test
    void aStuckChildHoldsBackNoOtherChildsUndo() {
        kit.injectIntoCompensation("payouts[2]/transfer", Fault.rejected());
        SagaRun<Cart> parent = start(payouts(batch()).concurrency(1).sleep("wait", DAY), "a", "b", "c");

        parent.cancel("Wrong batch.");

        parent.runToEnd().assertStatus(SagaStatus.COMPENSATING);
        assertThat(ledger.standing()).containsExactly("transfer[c]");
    }

    @Test
    void pastThePivotTheOthersGoOnPastAStuckChild() {
        kit.deploy(new Payout(payout().step(
                        "transfer", (cart, step) -> ledger.take("sent" + cart.lines(), step), Cart::noting)
                .pivot()
                .build()));
        kit.inject("payouts[0]/transfer", Fault.failure());

        start(payouts(batch().step("commit", (cart, step) -> {}).pivot()).concurrency(1), "a", "b", "c")
                .runToEnd()
                .assertStatus(WAITING);

        assertThat(ledger.standing()).containsExactly("sent[b]", "sent[c]");
    }

    @Test
    void onceAChildHasTurnedBackNoOtherBeginsAndTheRestAreUndone() {
        kit.deploy(new Payout(undoable(undoable(payout(), "transfer"), "book").build()));
        kit.inject("payouts[0]/book", Fault.rejected()).injectIntoCompensation("payouts[0]/transfer", Fault.rejected());

        SagaRun<Cart> parent = start(payouts(batch()).concurrency(2), "a", "b", "c", "d", "e", "f")
                .runToEnd();

        assertThat(childrenOf(parent)).hasSizeLessThan(4);
        assertThat(ledger.standing()).containsExactly("transfer[a]");
    }

    @Test
    void aChildAtWorkStopsWithItsParentWhateverElseIsStillToBeUndone() {
        kit.deploy(new Payout(undoable(payout().sleep("cool-off", Duration.ofMinutes(10)), "transfer")
                .build()));
        kit.injectIntoCompensation("hotel", Fault.unavailable());
        SagaRun<Cart> parent = start(
                batch().parallel(group -> undoable(group.child("pay", Payout.class, cart -> cart), "hotel")), "a");

        assertThat(parent.cancel("No.")).isTrue();

        parent.advance(DAY);
        assertThat(ledger.standing()).containsExactly("hotel[a]");
    }

    @Test
    void aChildThatCannotBeStartedLeavesItsParentStuck() {
        kit.deploy(new Payout(undoable(
                        payout().deadlineAt(cart -> {
                            throw new NoClassDefFoundError("Gone");
                        }),
                        "transfer")
                .build()));

        SagaRun<Cart> parent = start(payouts(batch()), "a").runToEnd().assertStatus(STUCK);

        assertThat(parent.execution().incidents().get(0).failure().message()).isEqualTo("Gone");
        kit.deploy(new Payout(undoable(payout(), "transfer").build()));
        parent.resolve(Resolution.retry()).assertStatus(COMPLETED);
        assertThat(ledger.standing()).containsExactly("transfer[a]");
    }

    @Test
    void exploreWithholdsOneChildsSignal() {
        kit.deploy(
                new Payout(undoable(payout(), "transfer")
                        .awaitSignal("ack", String.class, DAY, Cart::noting)
                        .build()),
                new Batch(payouts(batch()).build()));
        kit.whenAwaiting("ack", "ok");

        List<String> scenarios = kit.explore(() -> {
            ledger.clear();
            SagaStatus ending =
                    kit.start(Batch.class, Cart.of("a", "b")).runToEnd().status();
            assertThat(ledger.standing()).hasSize(ending == COMPLETED ? 2 : 0);
        });

        assertThat(scenarios).anyMatch(words -> words.contains("signal 'payouts[1]/ack'"));
    }

    @Test
    void aParentThatTurnsBackWhileAStartIsInDoubtTakesTheChildsKey() {
        kit.deploy(new Payout(undoable(
                        payout().deadlineAt(cart -> {
                            throw new NoClassDefFoundError("Gone");
                        }),
                        "transfer")
                .build()));
        SagaRun<Cart> parent = start(payouts(batch()), "a");

        parent.cancel("No.");

        assertThat(childrenOf(parent.assertStatus(COMPENSATED)))
                .extracting(SagaExecution::status)
                .containsExactly(COMPENSATED);
        assertThat(ledger.standing()).isEmpty();
    }
}
