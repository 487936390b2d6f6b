package dev.saga.messages;

import static dev.saga.SagaStatus.COMPENSATED;
import static dev.saga.SagaStatus.COMPLETED;
import static dev.saga.SagaStatus.STUCK;
import static dev.saga.SagaStatus.WAITING;
import static dev.saga.SignalOutcome.ACCEPTED;
import static dev.saga.SignalOutcome.DUPLICATE;
import static dev.saga.SignalOutcome.TOO_LATE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.saga.IdempotencyKey;
import dev.saga.Resolution;
import dev.saga.Saga;
import dev.saga.test.Fault;
import dev.saga.test.SagaRun;
import dev.saga.test.SagaTestKit;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class ManySignalsTest {
    private static final Duration HOUR = Duration.ofHours(1);
    private static final Duration DAY = Duration.ofDays(1);

    private final SagaTestKit kit = new SagaTestKit();
    private final List<List<String>> refunds = new ArrayList<>();

    private SagaRun<Bill> start(Saga.Builder<Bill> saga) {
        return kit.start(saga::build, Bill.NEW);
    }

    private Saga.SignalBuilder<Bill> instalments(Saga.Builder<Bill> saga, int count) {
        return saga.awaitSignal("paid", String.class, DAY, Bill::hearing)
                .until(bill -> bill.heard().size() >= count)
                .compensate((bill, step) -> refunds.add(bill.heard()));
    }

    @Test
    void takesSignalsUntilTheConditionHolds() {
        SagaRun<Bill> run = start(instalments(Bill.saga(), 2));

        assertThat(run.signal("paid", "a")).isEqualTo(ACCEPTED);
        assertThat(run.assertStatus(WAITING).signal("paid", "a")).isEqualTo(ACCEPTED);

        assertThat(run.assertStatus(COMPLETED).signal("paid", "b")).isEqualTo(TOO_LATE);
        assertThat(run.context().heard()).containsExactly("a", "a");
        assertThat(run.details().steps().get(0).acceptedSignals()).hasValue(2);
    }

    @Test
    void everyEarlySignalIsAppliedInOrderAlthoughTheFirstSatisfiesTheCondition() {
        SagaRun<Bill> run = start(instalments(Bill.saga().sleep("first", HOUR), 1));
        Stream.of("a", "b", "c").forEach(word -> run.signal("paid", word));

        assertThat(run.runToEnd().assertStatus(COMPLETED).context().heard()).containsExactly("a", "b", "c");
    }

    @Test
    void aTimeoutRefundsWhatCameOnce() {
        SagaRun<Bill> run = start(instalments(Bill.saga(), 3));
        run.signal("paid", "a");
        run.signal("paid", "b");

        run.runToEnd().assertStatus(COMPENSATED);

        assertThat(refunds).containsExactly(List.of("a", "b"));
    }

    @Test
    void nothingIsRefundedIfNothingCame() {
        start(instalments(Bill.saga(), 1)).runToEnd().assertStatus(COMPENSATED);
        start(instalments(Bill.saga(), 0).step("ship", (bill, step) -> bill.hearing("declined")))
                .assertStatus(COMPENSATED);

        assertThat(refunds).isEmpty();
    }

    @Test
    void whatCameBeforeOnTimeoutIsStillOwed() {
        kit.inject("ship", Fault.rejected());
        SagaRun<Bill> run =
                start(instalments(Bill.saga(), 3).onTimeout(bill -> bill).step("ship", (bill, step) -> {}));
        run.signal("paid", "a");

        run.runToEnd().assertStatus(COMPENSATED);

        assertThat(refunds).containsExactly(List.of("a"));
    }

    @Test
    void signalsBehindOneThatRejectsReachTheCompensation() {
        SagaRun<Bill> run = start(instalments(Bill.saga().sleep("first", HOUR), 9));
        Stream.of("a", "declined", "b").forEach(word -> run.signal("paid", word));

        run.runToEnd().assertStatus(COMPENSATED);

        assertThat(refunds).containsExactly(List.of("a", "b"));
    }

    @Test
    void aSignalThatCannotBeAppliedIsNotLeftOutOfTheRefund() {
        SagaRun<Bill> run = start(instalments(Bill.saga().sleep("first", HOUR), 9));
        Stream.of("a", "garbled", "b").forEach(word -> run.signal("paid", word));
        run.runToEnd().assertStatus(STUCK);
        assertThat(refunds).isEmpty();

        start(Bill.saga()
                .sleep("first", HOUR)
                .awaitSignal("paid", String.class, DAY, (bill, word) -> bill.hearing(word.toUpperCase(Locale.ROOT)))
                .until(bill -> false)
                .compensate((bill, step) -> refunds.add(bill.heard())));

        run.resolve(Resolution.retry()).assertStatus(COMPENSATED);
        assertThat(refunds).containsExactly(List.of("a", "GARBLED", "B"));
    }

    @Test
    void anOperatorsResultStandsForOneSignal() {
        SagaRun<Bill> run = start(
                instalments(Bill.saga().step("ship", (bill, step) -> {}).pivot().sleep("first", HOUR), 4));
        Stream.of("a", "garbled", "b").forEach(word -> run.signal("paid", word));
        run.runToEnd().assertStatus(STUCK);
        assertThatThrownBy(() -> run.resolve(Resolution.succeeded())).hasMessageContaining("would go unused");

        run.resolve(Resolution.succeeded("mended")).assertStatus(WAITING).signal("paid", "c");

        assertThat(run.assertStatus(COMPLETED).context().heard()).containsExactly("a", "mended", "b", "c");
    }

    @Test
    void aCancelBeforeTheWaitRefundsItsEarlySignals() {
        SagaRun<Bill> run = start(instalments(Bill.saga().sleep("first", HOUR), 9));
        run.signal("paid", "a");
        run.signal("paid", "b");

        run.cancel("No.");

        assertThat(run.assertStatus(COMPENSATED).signal("paid", "c")).isEqualTo(TOO_LATE);
        assertThat(refunds).containsExactly(List.of("a", "b"));
    }

    @Test
    void theSignalAfterTheThousandthIsRefusedAndNoneIsLost() {
        SagaRun<Bill> run = start(instalments(Bill.saga().sleep("first", HOUR), 1));
        IntStream.range(0, 1_000).forEach(i -> run.signal("paid", "" + i));

        assertThatThrownBy(() -> run.signal("paid", "more"))
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining("1,000");
        assertThat(run.runToEnd().context().heard()).hasSize(1_000);
    }

    @Test
    void timeoutAtIsAskedAfterEachSignalAndNeverOutlastsTheWaitsOwn() {
        Instant start = kit.clock().instant();
        Saga.Builder<Bill> saga = instalments(Bill.saga(), 99)
                .timeoutAt(bill ->
                        start.plus(Duration.ofHours(10L * (1 + bill.heard().size()))));
        SagaRun<Bill> run = start(saga);
        assertThat(run.details().steps().get(0).wakesAt()).contains(start.plus(Duration.ofHours(10)));
        run.signal("paid", "a");
        assertThat(run.details().steps().get(0).wakesAt()).contains(start.plus(Duration.ofHours(20)));
        run.signal("paid", "b");

        assertThat(run.runToEnd().assertStatus(COMPENSATED).execution().endedAt())
                .contains(start.plus(DAY));
    }

    @Test
    void timeoutAtShortensAWaitForOneSignal() {
        Instant soon = kit.clock().instant().plus(HOUR);

        assertThat(start(Bill.saga()
                                .awaitSignal("paid", String.class, DAY, Bill::hearing)
                                .timeoutAt(bill -> soon))
                        .runToEnd()
                        .execution()
                        .endedAt())
                .contains(soon);
    }

    @Test
    void aMessageKeyCountsOnceAlsoAfterTheEnd() {
        SagaRun<Bill> run = start(instalments(Bill.saga(), 2));

        assertThat(Stream.of("m1", "m1", "m2", "m3", "m1", "m3")
                        .map(key -> run.signal("paid", key, IdempotencyKey.of(key))))
                .containsExactly(ACCEPTED, DUPLICATE, ACCEPTED, TOO_LATE, DUPLICATE, TOO_LATE);
        assertThat(run.context().heard()).containsExactly("m1", "m2");
    }

    @Test
    void anotherKeyForAWaitThatTakesOneSignalIsTooLate() {
        SagaRun<Bill> run =
                start(Bill.saga().sleep("first", HOUR).awaitSignal("paid", String.class, DAY, Bill::hearing));

        assertThat(Stream.of("m1", "m2", "m1")
                        .map(key -> kit.manager().signal(run.sagaId(), "paid", "same", IdempotencyKey.of(key))))
                .containsExactly(ACCEPTED, TOO_LATE, DUPLICATE);
    }

    @Test
    @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void aFunctionThatKeepsCrashingIsStuckWithItsSignalsKept() {
        AtomicBoolean broken = new AtomicBoolean(true);
        SagaRun<Bill> run = start(Bill.saga()
                .sleep("first", HOUR)
                .awaitSignal("paid", String.class, DAY, (bill, word) -> {
                    if (broken.get()) {
                        throw new StackOverflowError();
                    }
                    return bill.hearing(word);
                })
                .until(bill -> bill.heard().size() == 2));
        Stream.of("a", "b").forEach(word -> run.signal("paid", word));
        run.runToEnd().assertStatus(STUCK);

        broken.set(false);
        assertThat(run.resolve(Resolution.retry())
                        .assertStatus(COMPLETED)
                        .context()
                        .heard())
                .containsExactly("a", "b");
    }
}
