package dev.saga.test;

import static dev.saga.SagaStatus.COMPENSATED;
import static dev.saga.SagaStatus.COMPLETED;
import static dev.saga.SagaStatus.WAITING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.saga.RetryPolicy;
import dev.saga.Saga;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class WhenAwaitingTest {
    private static final Duration HOUR = Duration.ofHours(1);

    private final SagaTestKit kit = new SagaTestKit();

    private SagaRun<Account> start(Saga.Builder<Account> saga) {
        return kit.start(saga::build, Account.NEW);
    }

    private SagaRun<Account> undoneTicket(RetryPolicy retry) {
        return start(Account.saga()
                .step("ticket", (account, step) -> {})
                .compensate((account, step) -> {})
                .compensationRetry(retry)
                .compensationConfirmedBy("cancelled", String.class, HOUR, Account::hearing)
                .step("ship", (account, step) -> account.hearing("refused")));
    }

    private static Saga.Builder<Account> instalments(int count) {
        return Account.saga()
                .awaitSignal("paid", String.class, HOUR, Account::hearing)
                .until(account -> account.heard().size() >= count);
    }

    @Test
    void confirmsACompensation() {
        kit.whenAwaiting("cancelled", "ok");

        assertThat(undoneTicket(RetryPolicy.none()).assertStatus(COMPENSATED).toString())
                .containsSubsequence(
                        "undo ticket: sent, and awaits 'cancelled'",
                        "undo ticket: got the reply 'cancelled'",
                        "undo ticket: confirmed");
    }

    @Test
    void aCommandThatIsSentAgainGetsTheNextPayload() {
        kit.whenAwaiting("cancelled", "busy", "busy", "ok");

        undoneTicket(RetryPolicy.fixed(5, HOUR))
                .runToEnd()
                .assertStatus(COMPENSATED)
                .assertCalls("ticket", "ship", "undo ticket", "undo ticket", "undo ticket");
    }

    @Test
    void aMisspeltNameListsTheSignalsOfCompensations() {
        kit.whenAwaiting("canceled", "ok");

        assertThatThrownBy(() -> undoneTicket(RetryPolicy.none())).hasMessageContaining("[cancelled]");
    }

    @Test
    void aMisspeltNameAfterAStartIsRefusedAtOnce() {
        start(instalments(1));

        assertThatThrownBy(() -> kit.whenAwaiting("payed", "a")).hasMessageContaining("[paid]");
    }

    @Test
    void anUndoWithoutAReplyNamesTheCureWhileItWaitsAndOnceItIsStuck() {
        SagaRun<Account> run = undoneTicket(RetryPolicy.none());

        assertThatThrownBy(() -> run.assertStatus(COMPENSATED))
                .hasMessageContaining("kit.whenAwaiting(\"cancelled\", reply)");
        assertThatThrownBy(() -> run.runToEnd().assertStatus(COMPENSATED))
                .hasMessageContainingAll("is STUCK", "kit.whenAwaiting(\"cancelled\", reply)");
    }

    @Test
    void soDoesOneThatIsRetriedForEver() {
        assertThatThrownBy(undoneTicket(RetryPolicy.fixed(2, HOUR).forever())::runToEnd)
                .hasMessageContainingAll("10,000 attempts", "kit.whenAwaiting(\"cancelled\", reply)");
    }

    @Test
    void eachSagaGetsThePayloadsInOrderWhileItsWaitIsOpen() {
        kit.whenAwaiting("paid", "a", "b", "c");

        for (int i = 0; i < 2; i++) {
            SagaRun<Account> run = start(instalments(2)).assertStatus(COMPLETED);
            run.assertContext(new Account(List.of("a", "b")));
            assertThat(run.toString()).contains("paid: applied a signal");
        }
    }

    @Test
    void aWaitThatStaysOpenGetsEachPayloadOnceAndLaterOnesToo() {
        kit.whenAwaiting("paid", "a");
        SagaRun<Account> run = start(instalments(3)).assertStatus(WAITING);

        kit.whenAwaiting("paid", "b", "c");

        run.assertStatus(COMPLETED).assertContext(new Account(List.of("a", "b", "c")));
    }

    @Test
    void theFirstDeclaredMemberWithAReplyWins() {
        kit.whenAwaiting("cash", "cash").whenAwaiting("wire", "wire");

        SagaRun<Account> run = start(Account.saga()
                .firstOf(group -> List.of("card", "wire", "cash")
                        .forEach(name -> group.awaitSignal(name, String.class, HOUR, Account::hearing))));

        assertThat(run.assertContext(new Account(List.of("wire"))).toString())
                .contains("card: skipped, as another member of its firstOf won");
    }
}
