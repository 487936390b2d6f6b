package dev.saga.internal.engine.command;

import dev.saga.IdempotencyKey;
import dev.saga.Resolution;
import dev.saga.SagaStatus;
import dev.saga.SignalOutcome;
import dev.saga.internal.definition.OperatorDecision;
import dev.saga.internal.engine.attempt.UserCode;
import dev.saga.internal.engine.shared.BoundDefinitions;
import dev.saga.internal.engine.shared.Ids;
import dev.saga.internal.engine.shared.RowDecisions;
import dev.saga.internal.engine.shared.Rows;
import dev.saga.internal.json.Contexts;
import dev.saga.internal.machine.BoundDefinition;
import dev.saga.internal.machine.FunctionRunner;
import dev.saga.internal.machine.Machine;
import dev.saga.internal.machine.Prospects;
import dev.saga.internal.machine.SignalTarget;
import dev.saga.internal.machine.UnreadableRows;
import dev.saga.internal.store.SagaRow;
import dev.saga.internal.store.Schedule;
import dev.saga.internal.store.SideRows;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Signals, cancels and resolutions, as futures. In a caller's transaction each has completed when it returns. */
public record Commands(BoundDefinitions definitions, Contexts contexts, UserCode userCode, SagaUpdates updates) {

    public CompletableFuture<SignalOutcome> signal(String sagaId, String name, Object payload) {
        return signal(sagaId, name, payload, null);
    }

    /** The key is the message's, if it has one. */
    public CompletableFuture<SignalOutcome> signal(
            String sagaId, String name, Object payload, @Nullable IdempotencyKey key) {
        Objects.requireNonNull(name, "The signal's name is null.");
        return updates.<Supplier<SignalOutcome>>apply(
                        sagaId, (row, now) -> signal(row, name.strip(), payload, key, now))
                .thenApply(outcome ->
                        outcome.orElseThrow(() -> Ids.notFound(sagaId)).get());
    }

    /** The answer is a supplier that is called after the update, since it may run the signal's function. */
    private SagaUpdates.Decision<Supplier<SignalOutcome>> signal(
            SagaRow row, String name, Object payload, @Nullable IdempotencyKey key, long now) {
        BoundDefinitions.Opened saga = definitions.require(row);
        BoundDefinition<?> definition = saga.definition();
        SignalTarget target = Machine.targetOf(saga.state(), definition, name);
        String json = contexts.writePayload(
                payload, definition == null ? null : definition.payloadType(target.step(), target.compensation()));
        SideRows.Message message = key == null ? null : new SideRows.Message(target.name(), key.value());
        if (message != null && updates.store().hasMessage(row.key(), message)) {
            return new SagaUpdates.Decision<>(() -> SignalOutcome.DUPLICATE, null, null);
        }
        Machine.Answer<SignalOutcome> answer =
                Machine.signal(saga.state(), target, json, message != null, contexts.maxBytes(), now);
        Supplier<SignalOutcome> outcome = () -> answer.value() == SignalOutcome.DUPLICATE
                ? Machine.answerToDuplicate(saga.state(), definition, target, json, timeLimit(row, saga))
                : answer.value();
        SagaUpdates.Decision<Supplier<SignalOutcome>> decision =
                SagaUpdates.Decision.of(row, new Machine.Answer<>(outcome, answer.transition()), now);
        return message == null ? decision : decision.recording(row, message);
    }

    public CompletableFuture<Boolean> cancel(String sagaId, @Nullable String actor, String reason) {
        Objects.requireNonNull(reason, "The reason is null.");
        // An ended saga's row is not parsed, since it may be one that was abandoned as unreadable.
        return updates.apply(
                        sagaId,
                        (row, now) -> row.status().isEnded()
                                ? SagaUpdates.Decision.REFUSED
                                : SagaUpdates.Decision.of(
                                        row,
                                        Machine.cancel(definitions.require(row).state(), actor, reason, now),
                                        now))
                .thenApply(cancelled -> cancelled.orElseThrow(() -> Ids.notFound(sagaId)));
    }

    public CompletableFuture<Boolean> resolve(String incidentId, Resolution resolution) {
        if (!(resolution instanceof OperatorDecision decision)) {
            throw new IllegalArgumentException("Make the resolution with Resolution.retry() or one of its siblings.");
        }
        return Ids.parseIncident(incidentId)
                .map(incident -> updates.apply(incident.sagaId(), (row, now) -> resolve(row, incident, decision, now))
                        .thenApply(resolved -> resolved.orElse(false)))
                .orElseGet(() -> CompletableFuture.completedFuture(false));
    }

    private SagaUpdates.Decision<Boolean> resolve(
            SagaRow row, Ids.IncidentRef incident, OperatorDecision decision, long now) {
        if (row.status() != SagaStatus.STUCK) {
            return SagaUpdates.Decision.REFUSED;
        }
        BoundDefinitions.Opened saga = definitions.open(row).orElse(null);
        if (!incident.ofRow() && saga != null) {
            FunctionRunner functions = timeLimit(row, saga);
            return SagaUpdates.Decision.of(
                    row,
                    Machine.resolve(saga.state(), saga.definition(), incident.number(), decision, now, functions),
                    now);
        }
        boolean open = incident.ofRow()
                && row.version() == incident.number()
                && UnreadableRows.hasRowIncident(saga == null ? null : saga.state());
        if (!open) {
            return SagaUpdates.Decision.REFUSED;
        }
        SagaStatus status = UnreadableRows.statusAfter(decision);
        Schedule schedule = status.isEnded() ? new Schedule.End(now) : new Schedule.Release(now, 0);
        return new SagaUpdates.Decision<>(
                true, Rows.restatus(row, status, schedule).withTrace(RowDecisions.adding(row, decision, now)), null);
    }

    /** Empty if the row cannot be read. */
    public Optional<Prospects> prospects(SagaRow row, Predicate<String> isHolding) {
        return definitions
                .open(row)
                .map(saga -> new Prospects(
                        saga.state(), saga.definition(), updates.store().now(), timeLimit(row, saga), isHolding));
    }

    /** A function that hangs on a caller's thread is interrupted, and no other thread takes its place. */
    private FunctionRunner timeLimit(SagaRow row, BoundDefinitions.Opened saga) {
        BoundDefinition<?> definition = saga.definition();
        return definition == null ? FunctionRunner.DIRECT : userCode.functions(row, definition, () -> {});
    }
}
