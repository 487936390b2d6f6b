package dev.saga.sharing;

import static dev.saga.SagaStatus.COMPENSATED;
import static dev.saga.SagaStatus.COMPENSATING;
import static dev.saga.SagaStatus.COMPLETED;
import static dev.saga.SagaStatus.WAITING;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.saga.InvalidSagaContextException;
import dev.saga.Resolution;
import dev.saga.RetryPolicy;
import dev.saga.Saga;
import dev.saga.SagaDefinition;
import dev.saga.StepContext;
import dev.saga.test.Fault;
import dev.saga.test.SagaRun;
import dev.saga.test.SagaTestKit;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TurnsTest {

    record Transfer(String account, String id) {}

    private final SagaTestKit kit = new SagaTestKit();
    private final List<String> seen = new ArrayList<>();
    private String turnName = "account";
    private final SagaDefinition<Transfer> transfer =
            () -> twoSteps("transfer").exclusiveBy("account", Transfer::account).build();

    private Saga.Builder<Transfer> twoSteps(String name) {
        return Saga.named(name, Transfer.class)
                .step("read", this::act)
                .compensate(this::act)
                .compensationRetry(RetryPolicy.none())
                .sleep("think", ofSeconds(1))
                .step("write", this::act);
    }

    private Saga<Transfer> exclusiveIfNamed(Saga.Builder<Transfer> saga) {
        return (turnName.isEmpty() ? saga : saga.exclusiveBy(turnName, Transfer::account)).build();
    }

    private void act(Transfer transfer, StepContext step) {
        seen.add((step.cause().isPresent() ? "undo " : "") + step.name() + " " + transfer.id());
    }

    @Test
    void sagasOfOneValueRunInTheOrderOfTheirStartsWhateverTheirDefinitions() {
        SagaDefinition<Transfer> closing = () ->
                twoSteps("closing").exclusiveBy("account", Transfer::account).build();
        kit.deploy(transfer, closing);
        SagaRun<Transfer> first = kit.start(transfer, new Transfer("a", "1"));
        SagaRun<Transfer> second = kit.start(closing, new Transfer("a", "2"));
        SagaRun<Transfer> third = kit.start(transfer, new Transfer("a", "3"));

        assertThat(first.details().turn().orElseThrow().waitsFor()).isEmpty();
        assertThat(third.assertStatus(WAITING).details().turn().orElseThrow().waitsFor())
                .contains(first.sagaId());
        kit.advance(ofSeconds(1));
        assertThat(third.details().turn().orElseThrow().waitsFor()).contains(second.sagaId());
        third.runToEnd();

        assertThat(seen).containsExactly("read 1", "write 1", "read 2", "write 2", "read 3", "write 3");
        assertThat(third.details().turn()).isEmpty();
    }

    @Test
    void anotherValueAnotherNameAndNullWaitForNobody() {
        SagaDefinition<Transfer> byCard =
                () -> twoSteps("card").exclusiveBy("card", Transfer::account).build();
        kit.deploy(transfer, byCard);

        kit.start(transfer, new Transfer("a", "1"));
        kit.start(transfer, new Transfer("A", "2"));
        kit.start(byCard, new Transfer("a", "3"));
        kit.start(transfer, new Transfer(null, "4"));
        kit.start(transfer, new Transfer(null, "5"));

        assertThat(seen).containsExactly("read 1", "read 2", "read 3", "read 4", "read 5");
    }

    @Test
    void aStuckSagaKeepsItsTurnUntilItHasEnded() {
        kit.deploy(transfer).inject("write", Fault.rejected()).injectIntoCompensation("read", Fault.failure());
        SagaRun<Transfer> stuck = kit.start(transfer, new Transfer("a", "1"));
        SagaRun<Transfer> next = kit.start(transfer, new Transfer("a", "2"));

        next.runToEnd().advance(ofHours(100)).assertStatus(WAITING).assertCalls();
        kit.inject("write");
        stuck.resolve(Resolution.abandon());

        next.runToEnd().assertStatus(COMPLETED);
    }

    @Test
    void aWaitingSagaEndsAtOnceOnACancelOrItsDeadlineAndLeavesNoGap() {
        SagaDefinition<Transfer> hasty = () -> twoSteps("hasty")
                .exclusiveBy("account", Transfer::account)
                .deadline(Duration.ofMillis(500))
                .build();
        kit.deploy(transfer, hasty).start(transfer, new Transfer("a", "1"));
        SagaRun<Transfer> cancelled = kit.start(transfer, new Transfer("a", "2"));
        SagaRun<Transfer> late = kit.start(hasty, new Transfer("a", "3"));
        SagaRun<Transfer> last = kit.start(transfer, new Transfer("a", "4"));

        assertThat(cancelled.cancel("No longer wanted.")).isTrue();
        cancelled.assertStatus(COMPENSATED);
        late.advance(Duration.ofMillis(500)).assertStatus(COMPENSATED);
        last.advance(Duration.ofMillis(1_500)).assertStatus(COMPLETED);

        assertThat(seen).containsExactly("read 1", "write 1", "read 4", "write 4");
    }

    @Test
    void whatACancelledSagaMustStillCallWaitsForItsTurn() {
        SagaDefinition<Transfer> telling = () -> twoSteps("telling")
                .exclusiveBy("account", Transfer::account)
                .onCompensated("tell", this::act)
                .build();
        kit.start(telling, new Transfer("a", "1"));
        SagaRun<Transfer> cancelled = kit.start(telling, new Transfer("a", "2"));

        cancelled.cancel("No longer wanted.");

        cancelled.assertStatus(COMPENSATING).runToEnd().assertStatus(COMPENSATED);
        assertThat(seen).containsExactly("read 1", "write 1", "undo tell 2");
    }

    final class Leaf implements SagaDefinition<Transfer> {
        @Override
        public Saga<Transfer> define() {
            return exclusiveIfNamed(twoSteps("leaf"));
        }
    }

    static final class Middle implements SagaDefinition<Transfer> {
        @Override
        public Saga<Transfer> define() {
            return Saga.named("middle", Transfer.class)
                    .child("leaf", Leaf.class, transfer -> transfer)
                    .build();
        }
    }

    @Test
    void aDescendantSharesItsAncestorsTurn() {
        SagaDefinition<Transfer> root = () -> Saga.named("root", Transfer.class)
                .exclusiveBy("account", Transfer::account)
                .child("middle", Middle.class, transfer -> transfer)
                .build();
        kit.deploy(root, new Middle(), new Leaf()).start(root, new Transfer("a", "1"));

        kit.start(Leaf.class, new Transfer("a", "2")).runToEnd().assertStatus(COMPLETED);

        assertThat(seen).containsExactly("read 1", "write 1", "read 2", "write 2");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "ledger"})
    void aFamilyInFlightOutlastsADeployThatAddsOrRenamesItsTurn(String earlierName) {
        SagaDefinition<Transfer> root = () -> exclusiveIfNamed(Saga.named("root", Transfer.class)
                .sleep("wait", ofHours(1))
                .child("middle", Middle.class, transfer -> transfer));
        turnName = earlierName;
        SagaRun<Transfer> run = kit.deploy(root, new Middle(), new Leaf()).start(root, new Transfer("a", "1"));

        turnName = "account";
        kit.deploy(root, new Middle(), new Leaf());

        run.runToEnd().assertStatus(COMPLETED);
        assertThat(seen).containsExactly("read 1", "write 1");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aChildWithATurnOfItsOwnFailsTheStepBeforeAnyChildStarts(boolean parentIsExclusive) {
        SagaDefinition<Transfer> root = () -> {
            Saga.Builder<Transfer> saga = Saga.named("root", Transfer.class)
                    .children("leaves", Leaf.class, own -> List.of(own, new Transfer("b", "2")));
            return (parentIsExclusive ? saga.exclusiveBy("account", Transfer::account) : saga).build();
        };

        SagaRun<Transfer> run =
                kit.deploy(root, new Leaf()).start(root, new Transfer("a", "1")).assertStatus(COMPENSATED);

        assertThat(run.execution().failure().orElseThrow().message()).contains("no ancestor has");
        assertThat(seen).isEmpty();
    }

    @Test
    void aValueThatCannotBeTakenRefusesTheStart() {
        assertThatThrownBy(() -> kit.start(transfer, new Transfer("x".repeat(256), "1")))
                .isInstanceOf(InvalidSagaContextException.class)
                .hasMessageContainingAll("exclusiveBy value 'account'", "255");
    }

    @Test
    void exploreKeepsTwoSagasApartAndCancelsTheOneThatWaits() {
        List<String> scenarios = kit.deploy(transfer).explore(() -> {
            seen.clear();
            kit.start(transfer, new Transfer("a", "1"));
            SagaRun<Transfer> second = kit.start(transfer, new Transfer("a", "2"));
            kit.advance(ofHours(10));
            second.runToEnd();
            assertThat(seen).map(call -> call.substring(call.length() - 1)).isSorted();
        });

        assertThat(scenarios).contains("a cancel comes while a saga waits for its turn of 'account'");
    }
}
