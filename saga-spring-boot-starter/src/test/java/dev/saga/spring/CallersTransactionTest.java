package dev.saga.spring;

import static dev.saga.SagaStatus.COMPENSATED;
import static dev.saga.SagaStatus.COMPLETED;
import static dev.saga.SagaStatus.WAITING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import dev.saga.SagaExecution;
import dev.saga.SignalOutcome;
import dev.saga.jdbc.testing.TestDatabase;
import dev.saga.spring.fixture.ApprovalSaga;
import dev.saga.spring.fixture.Node;
import dev.saga.spring.fixture.Order;
import dev.saga.spring.fixture.OrderSaga;
import dev.saga.spring.fixture.Together;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.event.TransactionPhase;
import org.springframework.transaction.event.TransactionalEventListener;
import org.springframework.transaction.support.TransactionTemplate;

class CallersTransactionTest extends EachDatabase {

    @BeforeParameterizedClassInvocation
    static void boot(TestDatabase kind) {
        boot(kind, node -> node.register(AfterCommitListener.class));
    }

    @Test
    void aSagaRunsOnlyOnceItsCallerHasCommitted() {
        Order order = Order.of(5);

        SagaExecution saga = node.transaction().execute(status -> {
            SagaExecution started = node.begin(order);
            letTheWorkersCatchUp();
            assertThat(ledger.of(order.id())).isEmpty();
            return started;
        });

        assertThat(node.endOf(saga)).isEqualTo(COMPLETED);
        assertThat(ledger.of(order.id())).isEqualTo(OrderSaga.ALL_STEPS);
    }

    @Test
    void aSagaThatIsCancelledInTheTransactionOfItsStartRunsNoStep() {
        Order order = Order.of(5);

        SagaExecution saga = node.transaction().execute(status -> {
            SagaExecution started = node.begin(order);
            node.sagas().cancel(started.sagaId(), "changed my mind");
            return started;
        });

        assertThat(node.endOf(saga)).isEqualTo(COMPENSATED);
        assertThat(ledger.of(order.id())).isEmpty();
    }

    @Test
    void aUsedKeyDoesNotSpoilTheTransaction() {
        Order order = Order.of(5);
        SagaExecution first = node.begin(order);

        SagaExecution again = node.transaction().execute(status -> {
            note(order.id(), "before");
            SagaExecution repeated = node.begin(order);
            note(order.id(), "after");
            return repeated;
        });

        assertThat(again.sagaId()).isEqualTo(first.sagaId());
        assertThat(again.idempotent()).isTrue();
        assertThat(notes(order.id())).containsExactlyInAnyOrder("before", "after");
    }

    @Test
    void aRollbackLeavesNoSagaAndRunsNoStep() {
        Order order = Order.of(5);

        rolledBack(node.transaction(), () -> node.begin(order));

        letTheWorkersCatchUp();
        assertThat(node.sagas().find(order.key())).isEmpty();
        assertThat(ledger.of(order.id())).isEmpty();
    }

    @Test
    void aRollbackToASavepointUndoesOnlyWhatCameAfterIt() {
        Order kept = Order.of(5);
        Order dropped = Order.of(5);
        Order approval = Order.of(5);
        SagaExecution waiting = waitingSaga(approval);
        TransactionTemplate nested = node.transaction();
        nested.setPropagationBehavior(TransactionDefinition.PROPAGATION_NESTED);

        SagaExecution saga = node.transaction().execute(status -> {
            SagaExecution started = node.begin(kept);
            rolledBack(nested, () -> {
                node.begin(dropped);
                node.sagas().signal(waiting.sagaId(), "approved", 1);
                node.sagas().cancel(waiting.sagaId(), "changed my mind");
            });
            return started;
        });

        assertThat(node.endOf(saga)).isEqualTo(COMPLETED);
        assertThat(node.sagas().find(dropped.key())).isEmpty();
        assertThat(ledger.of(dropped.id())).isEmpty();
        assertThat(node.sagas().signal(waiting.sagaId(), "approved", 2)).isEqualTo(SignalOutcome.ACCEPTED);
        assertThat(node.endOf(waiting)).isEqualTo(COMPLETED);
        assertThat(ledger.of(approval.id())).containsExactly("ask", "pay 2");
    }

    @Test
    void aSignalCountsOnlyIfItCommits() {
        Order order = Order.of(5);
        SagaExecution saga = waitingSaga(order);

        rolledBack(node.transaction(), () -> node.sagas().signal(saga.sagaId(), "approved", 1));
        SignalOutcome outcome =
                node.transaction().execute(status -> node.sagas().signal(saga.sagaId(), "approved", 2));

        assertThat(outcome).isEqualTo(SignalOutcome.ACCEPTED);
        assertThat(node.endOf(saga)).isEqualTo(COMPLETED);
        assertThat(ledger.of(order.id())).containsExactly("ask", "pay 2");
    }

    @Test
    void aCancelCountsOnlyIfItCommits() {
        Order order = Order.of(5);
        SagaExecution saga = waitingSaga(order);

        rolledBack(node.transaction(), () -> node.sagas().cancel(saga.sagaId(), "first"));
        letTheWorkersCatchUp();
        assertThat(node.statusOf(saga)).isEqualTo(WAITING);

        node.transaction().executeWithoutResult(status -> node.sagas().cancel(saga.sagaId(), "second"));
        assertThat(node.endOf(saga)).isEqualTo(COMPENSATED);
        assertThat(ledger.of(order.id())).containsExactly("ask", "withdraw");
    }

    @Test
    void aReadOnlyTransactionIsRefused() {
        Order order = Order.of(5);
        TransactionTemplate readOnly = node.transaction();
        readOnly.setReadOnly(true);

        assertThatThrownBy(() -> readOnly.execute(status -> node.begin(order)))
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining("read-only");
        assertThat(node.sagas().find(order.key())).isEmpty();
    }

    @Test
    void aTransactionOnAnotherDataSourceIsRefusedUnlessThePropertyAllowsIt() {
        Order order = Order.of(5);
        TransactionTemplate foreign = new TransactionTemplate(new JdbcTransactionManager(database.pool(1)));

        assertThatThrownBy(() -> foreign.execute(status -> node.begin(order)))
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContainingAll("DataSource", "saga.jdbc.allow-independent-commit");
        assertThat(node.sagas().find(order.key())).isEmpty();

        try (Node lenient = new Node(database.pool(4), ledger, "saga.jdbc.allow-independent-commit=true")) {
            rolledBack(foreign, () -> lenient.begin(order));
            assertThat(node.endOf(node.sagas().find(order.key()).orElseThrow())).isEqualTo(COMPLETED);
        }
    }

    /** There the finished transaction is still bound to the thread, and what joins it is never committed. */
    @Test
    void anAfterCommitListenerStartsSignalsAndCancelsDurably() {
        Order order = Order.of(5);
        SagaExecution approved = waitingSaga(Order.of(5));
        SagaExecution cancelled = waitingSaga(Order.of(5));
        HikariDataSource pool = database.pool(4);
        pool.setAutoCommit(false);

        try (Node manual = new Node(pool, ledger, more -> more.register(AfterCommitListener.class))) {
            manual.transaction()
                    .executeWithoutResult(status -> manual.publishEvent(new Committed(() -> {
                        manual.begin(order);
                        manual.sagas().signal(approved.sagaId(), "approved", 1);
                        manual.sagas().cancel(cancelled.sagaId(), "no longer wanted");
                    })));

            assertThat(node.endOf(node.sagas().find(order.key()).orElseThrow())).isEqualTo(COMPLETED);
            assertThat(node.endOf(approved)).isEqualTo(COMPLETED);
            assertThat(node.endOf(cancelled)).isEqualTo(COMPENSATED);
        }
    }

    @Test
    void aSagaStartedAfterARollbackIsKept() {
        Order order = Order.of(5);

        rolledBack(node.transaction(), () -> node.publishEvent(new RolledBack(() -> node.begin(order))));

        assertThat(node.endOf(node.sagas().find(order.key()).orElseThrow())).isEqualTo(COMPLETED);
    }

    private static void rolledBack(TransactionTemplate transaction, Runnable work) {
        transaction.executeWithoutResult(status -> {
            work.run();
            status.setRollbackOnly();
        });
    }

    private static SagaExecution waitingSaga(Order order) {
        SagaExecution saga = node.sagas().start(ApprovalSaga.class, order);
        Node.until(() -> node.statusOf(saga) == WAITING);
        return saga;
    }

    /** A later saga runs to its end, on a thread that has no transaction. */
    private static void letTheWorkersCatchUp() {
        assertThat(Together.call(1, i -> Node.run(node, Order.of(1)))).containsExactly(COMPLETED);
    }

    record Committed(Runnable work) {}

    record RolledBack(Runnable work) {}

    static class AfterCommitListener {
        @TransactionalEventListener
        void on(Committed event) {
            event.work().run();
        }

        @TransactionalEventListener(phase = TransactionPhase.AFTER_ROLLBACK)
        void on(RolledBack event) {
            event.work().run();
        }
    }
}
