package dev.saga.jdbc.running;

import static dev.saga.SagaStatus.COMPLETED;
import static dev.saga.jdbc.running.TestNode.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.saga.Resolution;
import dev.saga.RetryPolicy;
import dev.saga.Saga;
import dev.saga.SagaFailure;
import dev.saga.SagaOperations;
import dev.saga.SagaParticipant;
import dev.saga.SagaStatus;
import dev.saga.StepContext;
import dev.saga.internal.engine.DefaultSagaOperations;
import dev.saga.internal.participant.Limits;
import dev.saga.internal.store.SagaRow;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** Participants and exclusive sagas on two nodes. */
class SharingTest extends OnEveryDatabase {
    private final String partner = "partner-" + UUID.randomUUID();
    private final AtomicInteger underWay = new AtomicInteger();
    private final AtomicInteger mostAtOnce = new AtomicInteger();
    private final Semaphore answers = new Semaphore(0);

    private void call(Order order, StepContext step) throws InterruptedException {
        mostAtOnce.accumulateAndGet(underWay.incrementAndGet(), Math::max);
        seen.add(order.id());
        answers.acquire();
        underWay.decrementAndGet();
    }

    private SagaOperations operations(TestNode<?> node) {
        return new DefaultSagaOperations(node.engine, store.catalog(100));
    }

    private SagaParticipant status(TestNode<?> node) {
        return operations(node).participants().stream()
                .filter(each -> each.name().equals(partner))
                .findAny()
                .orElseThrow();
    }

    private static List<String> start(List<TestNode<Order>> nodes, int count) {
        return IntStream.range(0, count)
                .mapToObj(i -> nodes.get(i % nodes.size()).start(new Order("o" + i, List.of("account"))))
                .toList();
    }

    @Test
    void nodesWhoseLimitsDifferKeepToTheLargerAlsoWithParallelSteps() {
        Supplier<Saga.Builder<Order>> saga = () -> saga().parallel(group -> group.step("left", this::call)
                .calls(partner)
                .step("right", this::call)
                .calls(partner));
        participants = Map.of(partner, Limits.DEFAULTS.withMaxConcurrent(2));
        TestNode<Order> small = node(saga.get());
        participants = Map.of(partner, Limits.DEFAULTS.withMaxConcurrent(3));
        TestNode<Order> large = node(saga.get(), secondStore);

        List<String> ids = start(List.of(small, large), 12);
        until(() -> assertThat(underWay).hasValue(3));
        until(() -> assertThat(status(small).callsUnderWay()).isEqualTo(3));
        for (int answered = 1; answered <= 24; answered++) {
            int calls = Math.min(24, answered + 1);
            until(() -> assertThat(seen).hasSizeGreaterThanOrEqualTo(calls));
            answers.release();
        }

        ids.forEach(id -> small.settle(id, COMPLETED));
        assertThat(seen).hasSize(24);
        assertThat(mostAtOnce).hasValue(3);
    }

    @Test
    void aPauseOnOneNodeHoldsSagasWithoutWritesOrWorkersAndOutlastsARestart() {
        Supplier<Saga.Builder<Order>> saga =
                () -> saga().step("charge", this::act).calls(partner);
        TestNode<Order> first = node(saga.get());
        assertThat(operations(first).pause(partner, "olga", "Maintenance.")).isTrue();
        List<String> ids = start(List.of(first), 20);
        until(() -> assertThat(status(first).heldSagas()).isEqualTo(20));
        List<SagaRow> rows = ids.stream().map(this::row).toList();

        first.close();
        TestNode<Order> second = node(saga.get(), secondStore);
        String later = second.start(Order.fresh());
        until(() -> assertThat(status(second).heldSagas()).isEqualTo(21));

        assertThat(ids.stream().map(this::row))
                .containsExactlyElementsOf(rows)
                .allMatch(row -> row.claim() == SagaRow.UNCLAIMED);
        assertThat(store.catalog(100)
                        .backlog(store.now() + LONG.toMillis())
                        .get(name)
                        .overdueMillis())
                .isZero();
        assertThat(seen).isEmpty();
        assertThat(operations(second).resume(partner, "olga", "Done.")).isTrue();
        Stream.concat(ids.stream(), Stream.of(later)).forEach(id -> second.settle(id, COMPLETED));
    }

    @Test
    void twoNodesNoticeAnOutageTogetherAndRideItOut() {
        AtomicBoolean down = new AtomicBoolean(true);
        Supplier<Saga.Builder<Order>> saga = () -> saga().step("charge", (order, step) -> {
                    if (down.get()) {
                        loseReply(order, step);
                    }
                })
                .retry(RetryPolicy.fixed(2, Duration.ofSeconds(2)))
                .calls(partner);
        List<TestNode<Order>> nodes = List.of(node(saga.get()), node(saga.get(), secondStore));

        List<String> ids = start(nodes, 12);
        until(() -> assertThat(status(nodes.get(0)).state()).isEqualTo(SagaParticipant.State.DOWN));
        until(() -> assertThat(attempts).anyMatch(attempt -> attempt.attempt() == 2));
        down.set(false);

        ids.forEach(id -> nodes.get(1).settle(id, COMPLETED));
        until(() -> assertThat(status(nodes.get(0)).state()).isEqualTo(SagaParticipant.State.UP));
    }

    @Test
    void aNodeThatStopsGivesItsPermitsBackAtOnce() {
        lease = LONG;
        participants = Map.of(partner, Limits.DEFAULTS.withMaxConcurrent(4));
        TestNode<Order> node = node(saga().step("charge", this::act).calls(partner));
        node.settle(node.start(Order.fresh()), COMPLETED);

        node.close();

        assertThat(jdbc.queryForObject(
                        "SELECT state FROM saga_participants WHERE participant = ?", String.class, partner))
                .contains("\"shares\":[]");
    }

    @Test
    void exclusiveSagasRunOneAtATimeInTheOrderOfTheirStartsOnAnyNode() {
        Supplier<Saga.Builder<Order>> saga =
                () -> saga().exclusiveBy(partner, order -> order.notes().get(0))
                        .step("post", this::call)
                        .step("book", this::call);
        List<TestNode<Order>> nodes = List.of(node(saga.get()), node(saga.get(), secondStore));

        List<String> ids = start(nodes, 20);
        nodes.get(0).awaitStatus(ids.get(19), SagaStatus.WAITING);
        assertThat(operations(nodes.get(0))
                        .details(ids.get(19))
                        .orElseThrow()
                        .turn()
                        .orElseThrow()
                        .waitsFor())
                .contains(ids.get(0));
        answers.release(40);

        ids.forEach(id -> nodes.get(0).settle(id, COMPLETED));
        assertThat(seen)
                .isEqualTo(IntStream.range(0, 40).mapToObj(i -> "o" + i / 2).toList());
        assertThat(mostAtOnce).hasValue(1);
    }

    @Test
    void sagasBehindALockedOneLeaveTheWorkersToOtherValues() {
        TestNode<Order> node =
                node(saga().exclusiveBy(partner, order -> order.notes().get(0))
                        .step("post", this::act)
                        .awaitSignal("go", String.class, LONG, Order::noting)
                        .onlyIf(order -> order.id().equals("first")));
        String first = node.start(new Order("first", List.of("account")));
        node.awaitStatus(first, SagaStatus.WAITING);

        List<String> behind = new TransactionTemplate(new JdbcTransactionManager(jdbc.getDataSource()))
                .execute(open -> {
                    node.manager.signal(first, "go", "go");
                    return CompletableFuture.supplyAsync(() -> {
                                // Twice as many as the node has workers.
                                List<String> ids = start(List.of(node), 16);
                                node.settle(node.start(new Order("other", List.of("another account"))), COMPLETED);
                                return ids;
                            })
                            .join();
                });

        behind.forEach(id -> node.settle(id, COMPLETED));
    }

    @Test
    void aTurnComesBackFromASagaThatWasAbandonedAsUnreadable() {
        orphanTimeout = Duration.ofSeconds(1);
        TestNode<Order> node =
                node(saga().exclusiveBy(partner, order -> "one").awaitSignal("go", String.class, LONG, Order::noting));
        List<String> ids = start(List.of(node), 2);
        ids.forEach(id -> node.awaitStatus(id, SagaStatus.WAITING));
        node.manager.signal(ids.get(1), "go", "go");

        updateRow(ids.get(0), "status = 'STUCK', state = ?", "damaged");
        assertThat(node.resolve(node.stuck(ids.get(0)), Resolution.abandon())).isTrue();

        node.settle(ids.get(1), COMPLETED);
    }

    @Test
    void aHeldSagaThatNoNodeDefinesAnyMoreGetsStuck() {
        orphanTimeout = Duration.ofMillis(200);
        TestNode<Order> old = node(saga().step("charge", this::act).calls(partner));
        operations(old).pause(partner, "olga", "Maintenance.");
        String id = old.start(Order.fresh());
        until(() -> assertThat(status(old).heldSagas()).isOne());

        old.close();
        TestNode<Order> other = node(Saga.named(name + "-other", Order.class).step("act", this::act));

        assertThat(other.stuck(id).failure().kind()).isEqualTo(SagaFailure.Kind.MISSING_DEFINITION);
    }
}
