package dev.saga.jdbc.running;

import static dev.saga.SagaStatus.COMPENSATED;
import static dev.saga.SagaStatus.COMPLETED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.saga.RetryPolicy;
import dev.saga.Saga;
import dev.saga.SagaDetails;
import dev.saga.SagaManager;
import dev.saga.StepContext;
import dev.saga.internal.engine.event.EngineObserver;
import dev.saga.internal.engine.platform.AttemptInfo;
import dev.saga.jdbc.testing.TestDatabase;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.datasource.DataSourceUtils;

class TransactionalStepsTest extends OnEveryDatabase {

    @BeforeEach
    void createLedger() {
        jdbc.execute("CREATE TABLE IF NOT EXISTS postings (saga VARCHAR(36), amount INT)");
    }

    @Test
    void onlyTheAttemptThatSucceedsIsWrittenAndItsCompensationLikewise() {
        var node = node(saga().step("debit", (order, step) -> postOnSecondAttempt(step, -5))
                .transactional()
                .retry(THRICE)
                .compensate((order, step) -> postOnSecondAttempt(step, 5))
                .compensationRetry(THRICE)
                .step("ship", this::reject));
        String id = node.start(Order.fresh());

        node.settle(id, COMPENSATED);

        assertThat(postings(id)).containsExactly(-5, 5);
        assertThat(attemptsOf("debit", false)).extracting(StepContext::inDoubt).containsExactly(false, false);
    }

    @Test
    void aFailedStepIsNotInDoubt() {
        var node = node(reserved()
                .step("debit", (order, step) -> postOnSecondAttempt(step, -5))
                .transactional()
                .retry(RetryPolicy.none())
                .compensate(this::undo));
        String id = node.start(Order.fresh());

        node.settle(id, COMPENSATED);

        assertThat(postings(id)).isEmpty();
        assertThat(seen).containsExactly("reserve", "undo reserve");
    }

    @Test
    void aStepThatOutlivesItsGraceCannotCommit() {
        grace = SHORT;
        Gate gate = gate();
        CountDownLatch over = new CountDownLatch(1);
        observers.add(new EngineObserver() {
            @Override
            public AttemptScope attempting(AttemptInfo attempt) {
                return (result, error) -> over.countDown();
            }
        });
        var node = node(saga().step("debit", (order, step) -> {
                    gate.passIgnoringInterrupts();
                    post(step, -5);
                })
                .transactional()
                .timeout(Duration.ofMillis(200)));
        String id = node.start(Order.fresh());
        node.stuck(id);

        gate.open();

        TestNode.until(() -> assertThat(over.getCount()).isZero());
        assertThat(postings(id)).isEmpty();
    }

    @Test
    void aSignalThatIsNewerThanTheStepsSnapshotUsesUpNoAttempt() throws Exception {
        Gate gate = gate();
        var node = node(saga().step("debit", postInSnapshot(gate))
                .transactional()
                .retry(RetryPolicy.none())
                .awaitSignal("approved", String.class, LONG, (order, approver) -> order));
        String id = node.start(Order.fresh());
        gate.awaitEntered();

        node.manager.signal(id, "approved", "ann");
        gate.open();

        node.settle(id, COMPLETED);
        assertThat(postings(id)).containsExactly(-5);
    }

    @Test
    void stepsOfAGroupThatReadSnapshotsDoNotFailEachOther() {
        Gate open = gate();
        open.open();
        var node = node(saga().parallel(group -> {
            for (String account : List.of("a", "b", "c", "d")) {
                group.step(account, postInSnapshot(open)).transactional().retry(RetryPolicy.none());
            }
        }));

        String id = node.start(Order.fresh());

        node.settle(id, COMPLETED);
        assertThat(postings(id)).hasSize(4);
    }

    @Test
    void aStepMayCancelItsOwnSaga() {
        AtomicReference<SagaManager> manager = new AtomicReference<>();
        var node = node(saga().step("debit", (order, step) -> {
                    post(step, -5);
                    manager.get().cancel(step.sagaId(), "Overdrawn");
                })
                .transactional()
                .compensate((order, step) -> post(step, 5))
                .step("ship", this::act));
        manager.set(node.manager);

        String id = node.start(Order.fresh());

        node.settle(id, COMPENSATED);
        assertThat(postings(id)).containsExactly(-5, 5);
        assertThat(seen).isEmpty();
    }

    @Test
    void aLostConnectionUsesUpNoAttemptAndIsNotRetriedAtOnce() {
        poll = Duration.ofMillis(200);
        var node = node(saga().step("debit", (order, step) -> {
                    post(step, -5);
                    if (step.attempt() == 1) {
                        DataSourceUtils.getConnection(Objects.requireNonNull(jdbc.getDataSource()))
                                .close();
                    }
                })
                .transactional()
                .retry(RetryPolicy.none()));
        String id = node.start(Order.fresh());

        node.settle(id, COMPLETED);

        assertThat(postings(id)).containsExactly(-5);
        List<SagaDetails.Entry> timeline = node.details(id).timeline();
        assertThat(timeline.get(1).kind()).isEqualTo(SagaDetails.EntryKind.FAILED);
        assertThat(Duration.between(timeline.get(1).at(), timeline.get(2).at())).isGreaterThanOrEqualTo(poll);
    }

    /** MySQL and MariaDB read a snapshot by default. */
    private Saga.Action<Order> postInSnapshot(Gate gate) {
        return (order, step) -> {
            if (kind == TestDatabase.POSTGRESQL || kind == TestDatabase.PGBOUNCER || kind == TestDatabase.CITUS) {
                jdbc.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ");
            }
            postings(step.sagaId());
            post(step, -5);
            gate.pass();
        };
    }

    private void postOnSecondAttempt(StepContext step, int amount) throws IOException {
        attempts.add(step);
        post(step, amount);
        if (step.attempt() == 1) {
            throw new IOException();
        }
    }

    private void post(StepContext step, int amount) {
        jdbc.update("INSERT INTO postings VALUES (?, ?)", step.sagaId(), amount);
    }

    private List<Integer> postings(String id) {
        return jdbc.queryForList("SELECT amount FROM postings WHERE saga = ? ORDER BY amount", Integer.class, id);
    }
}
