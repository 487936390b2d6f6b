package dev.saga.jdbc.running;

import static dev.saga.SagaStatus.COMPENSATED;
import static dev.saga.SagaStatus.COMPLETED;
import static dev.saga.SagaStatus.STUCK;
import static dev.saga.SagaStatus.WAITING;
import static dev.saga.SignalOutcome.ACCEPTED;
import static dev.saga.SignalOutcome.DUPLICATE;
import static dev.saga.SignalOutcome.TOO_LATE;
import static dev.saga.jdbc.internal.Rows.get;
import static dev.saga.jdbc.internal.Rows.together;
import static org.assertj.core.api.Assertions.assertThat;

import dev.saga.IdempotencyKey;
import dev.saga.RetryPolicy;
import dev.saga.Saga;
import dev.saga.SagaDetails;
import dev.saga.SagaDetails.StepStatus;
import dev.saga.SagaExecution;
import dev.saga.SagaFailure;
import dev.saga.SagaNotFoundException;
import dev.saga.SagaStatus;
import dev.saga.SignalOutcome;
import dev.saga.internal.engine.event.EngineObserver;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Signals that race on two nodes, confirmed compensations, labels and {@code awaitAsync}, on real threads. */
class MessagesTest extends OnEveryDatabase {

    /** Two nodes that share nothing but the database. */
    private List<TestNode<Order>> twoNodes(Saga.Builder<Order> saga) {
        TestNode<Order> first = node(saga);
        store = secondStore;
        return List.of(first, node(saga));
    }

    @Test
    void racingSignalsGiveAFirstOfOneWinner() {
        // The timer is due while the signals arrive, so it races too.
        List<TestNode<Order>> nodes =
                twoNodes(saga().firstOf(group -> group.awaitSignal("card", String.class, LONG, Order::noting)
                        .awaitSignal("wire", String.class, LONG, Order::noting)
                        .sleep("give-up", Duration.ofMillis(5))));
        for (int round = 0; round < 25; round++) {
            String id = nodes.get(0).start(Order.fresh());

            List<SignalOutcome> answers = together(
                    4,
                    i -> nodes.get(i / 2)
                            .manager
                            .signal(id, i % 2 == 0 ? "card" : "wire", "m" + i, IdempotencyKey.of("m" + i)));

            nodes.get(0).settle(id, COMPLETED);
            assertThat(answers).doesNotContain(DUPLICATE);
            assertThat(nodes.get(0).context(id).notes())
                    .isEqualTo(accepted(answers, i -> "m" + i))
                    .hasSizeLessThan(2);
            assertThat(nodes.get(0).details(id).steps())
                    .filteredOn(step -> step.status() == StepStatus.DONE)
                    .hasSize(1);
        }
    }

    @Test
    void everyAcceptedMessageCountsExactlyOnce() {
        List<TestNode<Order>> nodes = twoNodes(saga().awaitSignal("paid", String.class, LONG, Order::noting)
                .until(order -> order.notes().size() >= 6));
        for (int round = 0; round < 3; round++) {
            String id = nodes.get(0).start(Order.fresh());

            // Each of 12 messages goes to both nodes at once.
            List<SignalOutcome> answers = together(
                    24, i -> nodes.get(i % 2).manager.signal(id, "paid", "m" + i / 2, IdempotencyKey.of("m" + i / 2)));

            nodes.get(0).settle(id, COMPLETED);
            List<String> accepted = accepted(answers, i -> "m" + i / 2);
            assertThat(nodes.get(0).context(id).notes())
                    .containsExactlyInAnyOrderElementsOf(accepted)
                    .doesNotHaveDuplicates();
            for (int i = 0; i < answers.size(); i += 2) {
                assertThat(answers.subList(i, i + 2))
                        .isIn(List.of(ACCEPTED, DUPLICATE), List.of(DUPLICATE, ACCEPTED), List.of(TOO_LATE, TOO_LATE));
            }
        }
    }

    @Test
    void aSagaOfTheFirstFormatKnowsItsMessagesAfterItsEnd() {
        TestNode<Order> node = node(saga().awaitSignal("paid", String.class, LONG, Order::noting));
        String id = node.start(Order.fresh());
        node.manager.signal(id, "paid", "card", IdempotencyKey.of("m1"));
        node.settle(id, COMPLETED);

        assertThat(Stream.of("m1", "M1").map(key -> node.manager.signal(id, "paid", "card", IdempotencyKey.of(key))))
                .containsExactly(DUPLICATE, TOO_LATE);
        assertThat(row(id).state()).startsWith("{\"v\":1,");
    }

    @Test
    void aTransactionalUndoIsSentAgainUntilItIsConfirmed() {
        TestNode<Order> node = node(reserved()
                .step("ticket", this::act)
                .transactional()
                .compensate(this::undo)
                .compensationRetry(RetryPolicy.fixed(2, Duration.ZERO))
                .compensationConfirmedBy("cancelled", String.class, SHORT, Order::noting)
                .step("charge", this::reject));
        String id = node.start(Order.fresh());
        node.settle(id, STUCK);
        assertThat(seen).containsExactly("reserve", "ticket", "charge", "undo ticket", "undo ticket");

        node.manager.signal(id, "cancelled", "done");

        node.awaitStatus(id, COMPENSATED);
        assertThat(seen).endsWith("undo ticket", "undo reserve");
    }

    @Test
    void aReferenceIsFoundAsSoonAsItsStepIsDurable() {
        TestNode<Order> node = node(saga().label(
                        name,
                        order -> order.notes().isEmpty() ? null : order.notes().get(0))
                .step("charge", (order, step) -> "ref-1", Order::noting)
                .transactional()
                .step(
                        "look",
                        (order, step) ->
                                get(store.findByLabel(name, "ref-1", 9)).forEach(row -> seen.add(row.id()))));
        String id = node.start(Order.fresh());

        node.settle(id, COMPLETED);

        assertThat(seen).containsExactly(id);
        assertThat(node.manager.findByLabel(name, "ref-1"))
                .singleElement()
                .extracting(SagaExecution::labels)
                .isEqualTo(Map.of(name, "ref-1"));
    }

    @Test
    void aTransactionalStepWhoseLabelIsTooLongRollsBack() {
        jdbc.execute("CREATE TABLE IF NOT EXISTS charges (saga VARCHAR(99))");
        TestNode<Order> node = node(saga().label("reference", order -> String.join("", order.notes()))
                .step(
                        "charge",
                        (order, step) -> "x".repeat(255 + jdbc.update("INSERT INTO charges VALUES (?)", name)),
                        Order::noting)
                .transactional());

        assertThat(node.settle(node.start(Order.fresh()), COMPENSATED)
                        .failure()
                        .orElseThrow()
                        .kind())
                .isEqualTo(SagaFailure.Kind.ERROR);
        assertThat(jdbc.queryForList("SELECT saga FROM charges WHERE saga = ?", String.class, name))
                .isEmpty();
    }

    @Test
    void awaitAsyncLearnsOfAnEndingOnAnotherNode() {
        Saga.Builder<Order> waiting = saga().awaitSignal("paid", String.class, LONG, Order::noting);
        TestNode<Order> worker = node(waiting);
        TestNode<Order> other = node(Saga.named(name + "-other", Order.class).step("other", this::act));
        String id = worker.start(Order.fresh());
        List<CompletableFuture<SagaExecution>> waits = Stream.of(worker, other)
                .map(node -> node.manager.awaitAsync(id, LONG))
                .toList();
        worker.awaitStatus(id, WAITING);
        assertThat(waits).noneMatch(CompletableFuture::isDone);

        worker.manager.signal(id, "paid", "card");

        assertThat(waits).allSatisfy(wait -> assertThat(get(wait).status()).isEqualTo(COMPLETED));
        assertThat(other.manager.awaitAsync(id, LONG)).isCompletedWithValueMatching(saga -> saga.status() == COMPLETED);
    }

    @Test
    void awaitAsyncGivesTheSagaAsItStandsAtItsTimeoutAndWhenItsNodeStops() {
        TestNode<Order> node = node(saga().awaitSignal("paid", String.class, LONG, Order::noting));
        String id = node.start(Order.fresh());
        node.awaitStatus(id, WAITING);
        CompletableFuture<SagaExecution> endless = node.manager.awaitAsync(id, ChronoUnit.FOREVER.getDuration());

        assertThat(get(node.manager.awaitAsync(id, SHORT)).status()).isEqualTo(WAITING);
        assertThat(node.manager.awaitAsync("no id", LONG))
                .failsWithin(Duration.ZERO)
                .withThrowableOfType(ExecutionException.class)
                .withCauseInstanceOf(SagaNotFoundException.class);
        assertThat(endless).isNotDone();
        node.close();

        assertThat(get(endless).status()).isEqualTo(WAITING);
        assertThat(node.manager.awaitAsync(id, LONG)).isCompleted();
    }

    private static List<String> accepted(List<SignalOutcome> answers, IntFunction<String> message) {
        return IntStream.range(0, answers.size())
                .filter(i -> answers.get(i) == ACCEPTED)
                .mapToObj(message)
                .toList();
    }

    @Test
    void observersHearOfTheWaitsThatASignalHasBeaten() {
        List<String> heard = new CopyOnWriteArrayList<>();
        observers.add(new EngineObserver() {
            @Override
            public void stepRecorded(String sagaId, String sagaName, SagaDetails.Entry entry) {
                heard.add(entry.step().orElseThrow() + " " + entry.kind());
            }
        });
        var node = node(saga().firstOf(group -> group.awaitSignal("card", String.class, LONG, Order::noting)
                .awaitSignal("wire", String.class, LONG, Order::noting)));
        String id = node.start(new Order("o-1", List.of()));

        node.manager.signal(id, "card", "paid");

        node.settle(id, SagaStatus.COMPLETED);
        assertThat(heard).containsExactlyInAnyOrder("wire SKIPPED", "card SUCCEEDED");
    }
}
