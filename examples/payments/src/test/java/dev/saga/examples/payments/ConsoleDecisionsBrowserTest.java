package dev.saga.examples.payments;

import static dev.saga.SagaStatus.ABANDONED;
import static dev.saga.SagaStatus.COMPENSATED;
import static dev.saga.SagaStatus.COMPLETED;
import static dev.saga.SagaStatus.STUCK;
import static dev.saga.SagaStatus.WAITING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.saga.IdempotencyKey;
import dev.saga.Resolution;
import dev.saga.SagaOperations;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** A dialog says what will happen, the answer says what did, and the participants saw just that. */
class ConsoleDecisionsBrowserTest extends OperatorAtConsole {

    @Test
    void aCancelDuringATimerStopsIt() {
        open("/sagas/" + order("o-1", "timer", WAITING));

        press("Cancel saga", "Runs next: undoing reserve.");
        confirm("Asked to", "Your cancel is recorded.");

        shows("#status", "COMPENSATED");
        assertThat(find("[data-step=cool-off].idle").getText()).contains("Stopped");
        assertThat(callsOf("o-1")).containsExactly("reserve", "undo reserve");
    }

    @Test
    void aCancelBehindAHungStepUndoesNothingAndItsRetryDoesNotRunTheStep() {
        String id = order("o-2", "hang weigh", STUCK);
        open("/sagas/" + id);
        shows(".incident .advice", "Make sure that it is over");

        press("Cancel saga", "Nothing is undone until an operator decides about weigh.");
        confirm("Asked to", "Nothing is undone until an operator decides about weigh.");
        assertThat(callsOf("o-2")).containsExactly("reserve", "pack", "weigh");

        press(
                "Retry",
                "weigh does not run again",
                "Runs next: undoing pack.",
                "in this order: pack, reserve.",
                "May be in effect, and is not undone: weigh.",
                "Its effect may yet land");
        confirm("It is over", "Your decision is recorded.");
        awaitStatus(id, COMPENSATED);
        assertThat(callsOf("o-2")).containsExactly("reserve", "pack", "weigh", "undo pack", "undo reserve");
    }

    @Test
    void aDialogThatTheSagaHasOvertakenSaysSo() {
        String id = order("o-3", "hang weigh", STUCK);
        open("/sagas/" + id);
        press("Retry", "Runs next: weigh.");
        sagas.cancel(id, "By the customer");

        type("Once more", Keys.ENTER);

        shows("dialog[open] .refusal", "has turned back since this dialog opened, so nothing was done");
        assertThat(callsOf("o-3")).containsExactly("reserve", "pack", "weigh");
    }

    @Test
    void aCancelThatComesSecondIsKeptAndSaysThatItChangedNothing() {
        String id = order("o-4", "hang weigh", STUCK);
        open("/sagas/" + id);
        press("Cancel saga", "The saga turns back.");
        sagas.cancel(id, "By the customer");

        confirm("Support was asked too", "had turned back already", "changes nothing");

        shows(".timeline", "had turned back already when it was cancelled by anonymous", "Support was asked too");
        assertThat(texts("main button")).doesNotContain("Cancel saga");
    }

    @Test
    void anAbandonedSagaListsWhatItHasLeftAndNothingLooksAlive() {
        String id = order("o-5", "mail, hang invoice", STUCK);
        open("/sagas/" + id);
        String[] left = {
            "Took effect, and is not undone: ship, pack, reserve.",
            "May be in effect, and is not undone: invoice, mail."
        };
        shows("[data-step=invoice]", "Running");

        press("Abandon", left);
        confirm("Done by hand", left);

        awaitStatus(id, ABANDONED);
        shows("#leftovers", left);
        assertThat(texts(".step .state"))
                .containsExactly("Done", "Skipped", "Done", "Skipped", "Done", "Stopped", "Stopped");
    }

    @Test
    void aResultIsAskedForOnlyWhereThereIsOne() {
        open("/sagas/" + order("o-6", "mail", STUCK));
        shows("[data-step=invoice]", "Done");
        press("Mark as done", "The saga ends completed.");
        assertThat(texts("dialog [name=result]")).isEmpty();
        String id = order("o-7", "ship", STUCK);
        open("/sagas/" + id);
        String form = "JSON of the form {\"number\": text, \"grams\": a whole number}";

        press("Mark as done", form, "Runs next: mail, invoice.");
        type("Seen", Keys.ENTER);
        shows("dialog .refusal", "This step has a result.");
        find("dialog [name=result]").sendKeys("p-9", Keys.ENTER);
        shows("dialog .refusal", "cannot take this result. Give " + form);
        find("dialog [name=result]").clear();
        find("dialog [name=result]").sendKeys("{\"number\": \"p-9\", \"grams\": 20}", Keys.ENTER);

        awaitStatus(id, COMPLETED);
        shows(".timeline", "Result: {\"number\":\"p-9\",\"grams\":20}");
        assertThat(sagas.context(Warehouse.OrderSaga.class, id).parcel()).isEqualTo(new Warehouse.Parcel("p-9", 20));
    }

    @Test
    void retryAllCountsWhatTheTypedFiltersMatch() {
        List<String> refunds = List.of(order("o-8", "undo reserve", STUCK), order("o-9", "undo reserve", STUCK));
        order("o-10", "ship", STUCK);
        Warehouse.MENDED.addAll(List.of("o-8", "o-9", "o-10"));
        open("/sagas?status=STUCK");

        find("[name=failureStep] [value=reserve]").click();
        press(
                "Retry all stuck",
                "2 incidents will be retried",
                "Filters: step reserve.",
                "2 in order: Undoing reserve ran out of attempts");
        confirm("Stock is back", "Retried 2 incidents.");

        refunds.forEach(id -> awaitStatus(id, COMPENSATED));
        assertThat(callsOf("o-10")).containsExactly("reserve", "pack", "ship");
    }

    @Test
    void aDecisionOutlastsALongTimeline() {
        String id = order("o-11", "ship", STUCK);
        SagaOperations operations = application.getBean(SagaOperations.class);
        for (int retries = 0; retries < 110; retries++) {
            String incident =
                    sagas.await(id, PaymentsClient.PATIENCE).incidents().get(0).id();
            operations.resolve(incident, Resolution.retry().by("operator-" + retries));
        }

        open("/sagas/" + id);

        assertThat(find(".timeline").getText())
                .contains(IntStream.range(0, 110)
                        .mapToObj(n -> "by operator-" + n)
                        .toList());
        shows("[data-key=Timeline] header", "lines not kept");
    }

    @Test
    void aPausedParticipantHoldsItsSagasUntilItIsResumed() {
        open("/participants");
        shows("[data-participant=gateway]", "UP", "At once\n20");
        press("Pause", "No node calls carrier");
        confirm("Their maintenance", "Paused.");
        String id = sagas.start(Warehouse.Quote.class, 0, IdempotencyKey.of("held-quote"))
                .sagaId();

        shows(
                "[data-participant=carrier]",
                "PAUSED",
                "Paused by anonymous",
                "Their maintenance",
                "Held sagas\n1",
                "held-quote");
        click("held-quote");
        shows("#next", "poll is held for carrier");
        open("");
        shows(".warning", "carrier is paused, and holds 1 saga.");
        click("carrier");
        press("Resume", "It holds 1 saga.");
        confirm("They are back", "Resumed.");

        soon(() -> assertThat(sagas.context(Warehouse.Quote.class, id)).isEqualTo(3));
    }

    private static List<String> callsOf(String order) {
        return Warehouse.CALLS.stream()
                .filter(call -> call.endsWith(" " + order))
                .map(call -> call.substring(0, call.lastIndexOf(' ')))
                .toList();
    }
}
