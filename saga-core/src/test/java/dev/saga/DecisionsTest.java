package dev.saga;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.saga.SagaDetails.Entry;
import dev.saga.SagaDetails.EntryKind;
import dev.saga.test.Fault;
import dev.saga.test.SagaRun;
import dev.saga.test.SagaTestKit;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What a saga's details keep of operators' decisions, and the search by failure. */
class DecisionsTest {
    record Parcel(String number, int grams) {}

    private final SagaTestKit kit = new SagaTestKit();
    private final SagaDefinition<String> order = () -> Saga.named("order", String.class)
            .step("charge", (context, step) -> {})
            .compensate((context, step) -> {})
            .compensationRetry(RetryPolicy.none())
            .sleep("cool-off", Duration.ofHours(1))
            .step("ship", (context, step) -> new Parcel("p", 1), (context, parcel) -> parcel.number())
            .pivot()
            .retry(RetryPolicy.none())
            .build();

    @Test
    void noDecisionIsEverDroppedFromTheTimeline() {
        SagaRun<String> run =
                kit.inject("ship", Fault.failure()).start(order, "").runToEnd();
        List<String> operators =
                IntStream.range(0, 300).mapToObj(i -> "operator-" + i).toList();

        operators.forEach(name -> run.resolve(Resolution.retry().by(name)));

        List<Entry> timeline = run.details().timeline();
        assertThat(timeline).flatMap(entry -> entry.actor().stream().toList()).isEqualTo(operators);
        assertThat(timeline)
                .filteredOn(entry -> entry.actor().isEmpty())
                .hasSize(99)
                .last()
                .matches(entry -> entry.kind() == EntryKind.STUCK);
    }

    @Test
    void anOperatorsCancelOfASagaThatHasTurnedBackIsNotedOnce() {
        SagaRun<String> run =
                kit.injectIntoCompensation("charge", Fault.failure()).start(order, "");

        Stream.of("olga", "olga", "piet", "piet")
                .forEach(name -> kit.operations().cancel(run.sagaId(), name, "Asked to."));
        run.cancel("By the application, which may repeat this without end.");

        assertThat(run.details().timeline())
                .filteredOn(entry -> entry.kind() == EntryKind.CANCELLED || entry.kind() == EntryKind.CANCEL_NOTED)
                .map(Entry::kind, entry -> entry.actor().orElseThrow())
                .containsExactly(tuple(EntryKind.CANCELLED, "olga"), tuple(EntryKind.CANCEL_NOTED, "piet"));
    }

    @Test
    void aStepIsStoppedOnlyIfItWasCutShort() {
        SagaRun<String> cancelled = kit.inject("ship", Fault.rejected()).start(order, "");
        cancelled.cancel("Asked to.");
        SagaRun<String> rejected = kit.start(order, "").runToEnd();

        assertThat(cancelled.details().steps()).map(SagaDetails.Step::stopped).containsExactly(false, true, false);
        assertThat(rejected.details().steps()).noneMatch(SagaDetails.Step::stopped);
    }

    @Test
    void aResultIsKeptAndAWrongOneIsRefusedInPlainWords() {
        kit.inject("ship", Fault.failure());
        SagaRun<String> small = kit.start(order, "").runToEnd();
        SagaRun<String> large = kit.start(order, "").runToEnd();

        assertThatThrownBy(() -> small.resolve(Resolution.succeeded(List.of(1))))
                .hasMessage(
                        "Step 'ship' cannot take this result. Give JSON of the form {\"number\": text, \"grams\": a whole number}.");
        small.resolve(Resolution.succeeded(new Parcel("p-7", 20)));
        large.resolve(Resolution.succeeded(new Parcel("x".repeat(1_000), 20)));

        assertThat(results(small)).containsExactly("{\"number\":\"p-7\",\"grams\":20}");
        assertThat(results(large)).containsExactly("\"(1024 characters)\"");
    }

    @Test
    void aSearchByFailureGoesOnPastAPageThatIsShort() {
        kit.injectIntoCompensation("charge", Fault.rejected());
        SagaRun<String> oldest = kit.start(order, "");
        oldest.cancel("Asked to.");
        kit.advance(Duration.ofSeconds(1)).injectIntoCompensation("charge");
        IntStream.range(0, 5_000).forEach(i -> kit.start(order, "").cancel("Asked to."));
        SagaQuery refunds = SagaQuery.all().withFailureStep(" charge ").withFailureInCompensation(true);

        SagaPage first = kit.operations().search(refunds);
        SagaPage second =
                kit.operations().search(refunds.withCursor(first.nextCursor().orElseThrow()));

        assertThat(first.sagas()).isEmpty();
        assertThat(second.sagas()).map(SagaExecution::sagaId).containsExactly(oldest.sagaId());
        assertThat(second.nextCursor()).isEmpty();
        assertThat(kit.operations()
                        .search(SagaQuery.all().withFailureKind(SagaFailure.Kind.CANCELLED))
                        .sagas())
                .hasSize(50);
    }

    @Test
    void aRetryByFailurePicksTheIncidentsToo() {
        SagaDefinition<String> both = () -> Saga.named("both", String.class)
                .step("pay", (context, step) -> {})
                .pivot()
                .parallel(group -> group.step("mail", (context, step) -> {}).step("book", (context, step) -> {}))
                .build();
        SagaRun<String> run = kit.inject("mail", Fault.rejected())
                .inject("book", Fault.rejected())
                .start(both, "");
        kit.inject("mail").inject("book");

        assertThat(kit.operations().retryAll(SagaQuery.all().withFailureStep("mail"), "olga", "Mail is back."))
                .isOne();

        assertThat(run.execution().incidents()).map(Incident::step).containsExactly("book");
    }

    private static List<String> results(SagaRun<String> run) {
        return run.details().timeline().stream()
                .flatMap(entry -> entry.resultJson().stream())
                .toList();
    }
}
