package dev.saga.jdbc.running;

import static dev.saga.SagaStatus.ABANDONED;
import static dev.saga.SagaStatus.COMPENSATED;
import static dev.saga.SagaStatus.COMPLETED;
import static dev.saga.SagaStatus.STUCK;
import static dev.saga.SagaStatus.WAITING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.saga.Resolution;
import dev.saga.Saga;
import dev.saga.SagaDefinition;
import dev.saga.SagaDetails.StepStatus;
import dev.saga.SagaExecution;
import dev.saga.SagaFailure;
import dev.saga.SagaOperations;
import dev.saga.SagaQuery;
import dev.saga.StepContext;
import dev.saga.internal.engine.DefaultSagaOperations;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

class ShapesTest extends OnEveryDatabase {
    private interface Payout extends SagaDefinition<Order> {}

    private static Order withLines(int lines) {
        return new Order(
                "o-1",
                IntStream.range(0, lines)
                        .mapToObj(i -> "line \"" + i + "\", é]")
                        .toList());
    }

    private Saga.Builder<Order> payouts() {
        others = Map.of(
                Payout.class,
                Saga.named(name + "-payout", Order.class)
                        .step("transfer", this::act)
                        .compensate(this::undo)
                        .build());
        return saga().children(
                        "payouts",
                        Payout.class,
                        order -> order.notes().stream()
                                .map(line -> new Order(line, List.of()))
                                .toList());
    }

    private SagaOperations operations(TestNode<?> node) {
        return new DefaultSagaOperations(node.engine, store.catalog(100));
    }

    private List<SagaExecution> children(TestNode<?> node, String id) {
        return operations(node)
                .search(SagaQuery.all().withParent(id).withLimit(500))
                .sagas();
    }

    @Test
    void transactionalItemsEachRunOnceAndAreUndone() {
        var node = node(saga().forEach("reserve", String.class, Order::notes, (order, line, step) -> seen.add(line))
                .compensate((order, line, step) -> seen.remove(line))
                .transactional()
                .step("pay", this::reject));
        String id = node.start(withLines(5));
        node.settle(id, COMPENSATED);
        assertThat(seen).containsExactly("pay");
        assertThat(node.context(id)).isEqualTo(withLines(5));
    }

    @Test
    void twoNodesRunEachChildOnce() {
        var node = node(payouts());
        node(payouts());
        String id = node.start(withLines(120));
        node.settle(id, COMPLETED);
        assertThat(attempts.stream().map(StepContext::sagaId)).hasSize(120).doesNotHaveDuplicates();
        assertThat(children(node, id)).hasSize(120).allMatch(child -> child.status() == COMPLETED);
        SagaQuery ofParent = SagaQuery.all().withParent(id).withLimit(100);
        assertThat(operations(node)
                        .search(ofParent.withCursor(
                                operations(node).search(ofParent).nextCursor().orElseThrow()))
                        .sagas())
                .hasSize(20);
        assertThat(operations(node).search(ofParent.withStatus(WAITING)).sagas())
                .isEmpty();
        assertThat(operations(node).search(ofParent.withId(id)).sagas()).isEmpty();
        assertThat(children(node, "no id")).isEmpty();
    }

    @Test
    void aParentUndoesItsFinishedChildren() {
        var node = node(payouts().step("book", this::reject));
        String id = node.start(withLines(2));
        node.settle(id, COMPENSATED);
        assertThat(seen).containsExactly("transfer", "transfer", "book", "undo transfer", "undo transfer");
        assertThat(children(node, id)).hasSize(2).allMatch(child -> child.status() == COMPENSATED);
    }

    @Test
    void aChildThatIsAbandonedAsUnreadableLeavesItsParentStuck() {
        var node = node(payouts().awaitSignal("go", String.class, LONG, Order::noting));
        String id = node.start(withLines(1));
        TestNode.until(
                () -> assertThat(node.details(id).steps().get(1).status()).isEqualTo(StepStatus.WAITING));
        String child = children(node, id).get(0).sagaId();
        abandonAsUnreadable(node, child);
        assertThat(node.stuck(id).failure().kind()).isEqualTo(SagaFailure.Kind.CHILD_ABANDONED);
    }

    @Test
    void anAbandonThatIsRolledBackTellsTheParentNothing() {
        var node = node(payouts().awaitSignal("go", String.class, LONG, Order::noting));
        String id = node.start(withLines(1));
        TestNode.until(
                () -> assertThat(node.details(id).steps().get(1).status()).isEqualTo(StepStatus.WAITING));
        String incident = damage(node, children(node, id).get(0).sagaId());
        TestNode.until(() -> assertThat(row(id).claim()).isZero());
        long version = row(id).version();

        new TransactionTemplate(new JdbcTransactionManager(jdbc.getDataSource())).executeWithoutResult(transaction -> {
            assertThat(operations(node).resolve(incident, Resolution.abandon())).isTrue();
            transaction.setRollbackOnly();
        });

        assertThat(row(id).version()).isEqualTo(version);
    }

    @Test
    void aParentThatIsAbandonedAsUnreadableAbandonsItsChildren() {
        var node = node(payouts().awaitSignal("go", String.class, LONG, Order::noting));
        String id = node.start(withLines(2));
        TestNode.until(
                () -> assertThat(node.details(id).steps().get(1).status()).isEqualTo(StepStatus.WAITING));
        abandonAsUnreadable(node, id);
        assertThat(children(node, id)).hasSize(2).allMatch(child -> child.status() == ABANDONED);
    }

    private void abandonAsUnreadable(TestNode<?> node, String id) {
        assertThat(operations(node).resolve(damage(node, id), Resolution.abandon()))
                .isTrue();
    }

    /** Returns the incident that follows. */
    private String damage(TestNode<?> node, String id) {
        TestNode.until(() -> assertThat(row(id).claim()).isZero());
        updateRow(id, "due_at = started_at, state = ?", "{");
        node.awaitStatus(id, STUCK);
        return node.stuck(id).id();
    }
}
