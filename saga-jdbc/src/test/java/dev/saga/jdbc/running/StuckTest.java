package dev.saga.jdbc.running;

import static dev.saga.SagaStatus.ABANDONED;
import static dev.saga.SagaStatus.COMPENSATED;
import static dev.saga.SagaStatus.COMPLETED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.saga.Incident;
import dev.saga.Resolution;
import dev.saga.SagaFailure;
import dev.saga.SagaStatus;
import dev.saga.StepContext;
import dev.saga.StepRejectedException;
import dev.saga.internal.store.SagaRow;
import dev.saga.internal.support.Futures;
import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class StuckTest extends OnEveryDatabase {
    private final AtomicBoolean broken = new AtomicBoolean(true);

    @Test
    void aRefundThatKeepsFailingIsStuckAndARetryRefundsButNeverCharges() {
        var node = node(reserved()
                .step("charge", this::act)
                .compensate(this::undoUnlessBroken)
                .compensationRetry(THRICE)
                .step("ship", this::reject));
        String id = node.start(Order.fresh());
        Incident incident = node.stuck(id);
        assertThat(incident.step()).isEqualTo("charge");
        assertThat(incident.compensation()).isTrue();
        assertThat(seen).containsExactly("reserve", "charge", "ship", "undo charge", "undo charge", "undo charge");
        seen.clear();

        broken.set(false);
        assertThat(node.resolve(incident, Resolution.retry().by("ops").because("mended")))
                .isTrue();

        assertThat(node.settle(id, COMPENSATED).failure().orElseThrow().step()).contains("ship");
        assertThat(seen).containsExactly("undo charge", "undo reserve");
        List<StepContext> refunds = attemptsOf("charge", true);
        assertThat(refunds).extracting(StepContext::attempt).containsExactly(1, 2, 3, 4);
        assertThat(refunds)
                .extracting(StepContext::key)
                .containsOnly(refunds.get(0).key());
        assertThat(node.details(id).timeline()).anyMatch(entry -> entry.actor().equals(Optional.of("ops")));
    }

    @Test
    void aDoubleClickDoesNotSettleTheNextIncident() {
        var node = node(saga().step("reserve", this::act)
                .compensate(this::reject)
                .step("charge", this::act)
                .compensate(this::reject)
                .step("ship", this::reject));
        String id = node.start(Order.fresh());
        Incident first = node.stuck(id);
        assertThat(node.resolve(first, Resolution.succeeded())).isTrue();
        Incident second = node.stuck(id);

        assertThat(node.resolve(first, Resolution.succeeded())).isFalse();

        assertThat(second.step()).isEqualTo("reserve");
        assertThat(node.stuck(id)).isEqualTo(second);
        assertThatThrownBy(() -> node.resolve(second, Resolution.rejected())).hasMessageContaining("a compensation");
    }

    @Test
    void nothingIsCompensatedPastThePivotAndAnOperatorsResultGoesIntoTheContext() {
        var node = node(reserved()
                .step("ship", this::act)
                .pivot()
                .<String>step(
                        "invoice",
                        (order, step) -> {
                            throw new StepRejectedException("No.");
                        },
                        Order::noting)
                .step("mail", this::act));
        String id = node.start(Order.fresh());
        Incident incident = node.stuck(id);
        assertThatThrownBy(() -> node.resolve(incident, Resolution.rejected())).hasMessageContaining("past the pivot");
        assertThatThrownBy(() -> node.resolve(incident, Resolution.succeeded(7)))
                .hasMessageContaining("Give text.");

        assertThat(node.resolve(incident, Resolution.succeeded("inv-7"))).isTrue();

        node.settle(id, COMPLETED);
        assertThat(seen).containsExactly("reserve", "ship", "mail");
        assertThat(node.context(id).notes()).containsExactly("inv-7");
    }

    @Test
    void anAbandonedSagaRunsNothingMore() {
        var node = node(
                reserved().step("charge", this::act).compensate(this::reject).step("ship", this::reject));
        String id = node.start(Order.fresh());
        Incident incident = node.stuck(id);

        assertThat(node.resolve(incident, Resolution.abandon())).isTrue();

        assertThat(node.settle(id, ABANDONED).incidents()).isEmpty();
        assertThat(node.resolve(incident, Resolution.retry())).isFalse();
        assertThat(row(id).dueAt()).isZero();
        assertThat(seen).doesNotContain("undo reserve");
    }

    @Test
    void damagedRowsAreStuckWhileTheirNeighboursRunAndGoOnOnceMended() {
        var node = node(reserved());
        Futures.join(node.engine.stop());
        String badState = node.start(Order.fresh());
        String badContext = node.start(Order.fresh());
        String sound = node.start(Order.fresh());
        SagaRow original = row(badState);
        updateRow(badState, "state = ?", "{broken");
        updateRow(badContext, "context = ?", "[1]");

        node.engine.start();

        node.settle(sound, COMPLETED);
        List<Incident> incidents = List.of(node.stuck(badState), node.stuck(badContext));
        assertThat(incidents)
                .extracting(incident -> incident.failure().kind())
                .containsOnly(SagaFailure.Kind.UNREADABLE);
        assertThat(seen).containsExactly("reserve");

        updateRow(badState, "state = ?", original.state());
        updateRow(badContext, "context = ?", original.context());
        assertThat(incidents).allMatch(incident -> node.resolve(incident, Resolution.retry()));
        node.settle(badState, COMPLETED);
        node.settle(badContext, COMPLETED);
    }

    private void undoUnlessBroken(Order order, StepContext step) throws IOException {
        undo(order, step);
        if (broken.get()) {
            throw new IOException("503");
        }
    }

    @Test
    void aDecisionAboutAnUnreadableRowWaitsForItsLock() throws SQLException {
        var node = node(saga().awaitSignal("go", String.class, LONG, Order::noting));
        String id = node.start(new Order("o-1", List.of()));
        node.awaitStatus(id, SagaStatus.WAITING);
        updateRow(id, "due_at = started_at, state = ?", "{");
        Incident incident = node.stuck(id);
        CompletableFuture<Boolean> abandoned;

        try (Connection other = jdbc.getDataSource().getConnection();
                PreparedStatement lock =
                        other.prepareStatement("SELECT 1 FROM sagas WHERE idempotency_key = ? FOR UPDATE")) {
            other.setAutoCommit(false);
            lock.setString(1, row(id).key());
            lock.execute();
            abandoned = node.engine.commands().resolve(incident.id(), Resolution.abandon());
            assertThat(abandoned).isNotDone();
            other.rollback();
        }

        assertThat(Futures.join(abandoned)).isTrue();
    }
}
