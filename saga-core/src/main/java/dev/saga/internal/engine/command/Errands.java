package dev.saga.internal.engine.command;

import dev.saga.SagaFailure;
import dev.saga.SagaStatus;
import dev.saga.internal.engine.attempt.ErrandRun;
import dev.saga.internal.engine.event.Observers;
import dev.saga.internal.engine.gate.TurnKeeper;
import dev.saga.internal.engine.shared.Definitions;
import dev.saga.internal.engine.shared.Ids;
import dev.saga.internal.engine.shared.RowDecisions;
import dev.saga.internal.machine.ChildReport;
import dev.saga.internal.machine.Errand;
import dev.saga.internal.machine.Failure;
import dev.saga.internal.machine.Machine;
import dev.saga.internal.machine.Outcome;
import dev.saga.internal.machine.ParentLink;
import dev.saga.internal.store.SagaRow;
import dev.saga.internal.support.Futures;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Does the errands between sagas. Each is one write to the other saga's row, and harmless to repeat. */
public final class Errands implements ErrandRun.Courier {

    private final Starts starts;
    private final SagaUpdates updates;
    private final Observers observers;
    private final TurnKeeper turns;
    private final Batches<Errand.Report, Optional<Boolean>> reports;

    private final Batches<String, Map<String, SagaRow>> childReads;

    public Errands(Starts starts, SagaUpdates updates, TurnKeeper turns, Observers observers) {
        this.turns = turns;
        this.starts = starts;
        this.updates = updates;
        this.observers = observers;
        this.reports = new Batches<>(
                starts.platform(),
                starts.lease(),
                (parentId, batch) -> updates.applyToState(parentId, receiving(batch)));
        this.childReads = new Batches<>(starts.platform(), starts.lease(), (parentId, keys) -> byKey(keys));
    }

    @Override
    public CompletableFuture<Outcome> deliver(SagaRow sender, Errand errand) {
        if (errand instanceof Errand.Start start) {
            return start(start, RowDecisions.without(sender));
        }
        if (errand instanceof Errand.Tell tell) {
            return childOf(tell).thenComposeAsync(child -> tell(child, tell.order()), starts.platform()::execute);
        }
        if (errand instanceof Errand.WakeNext wake) {
            return turns.wakeFirst(wake.queue()).thenApply(woken -> new Outcome.Answered(null));
        }
        Errand.Report report = (Errand.Report) errand;
        return reports.send(report.link().sagaId(), report).thenApply(stored -> new Outcome.Answered(report.report()));
    }

    /**
     * Does the errands of a saga that is about to be abandoned, and whose row is too damaged to do them itself. They
     * join the caller's transaction, as that ending does.
     */
    public void abandonRelatives(String key, List<SagaRow> children) {
        children.forEach(child -> Futures.join(updates.apply(child.id(), obeying(Errand.Order.ABANDON))));
        ParentLink.ofKey(key)
                .ifPresent(link -> Futures.join(updates.apply(
                        link.sagaId(),
                        receiving(List.of(new Errand.Report(link, ChildReport.of(SagaStatus.ABANDONED)))))));
    }

    private CompletableFuture<Outcome> start(Errand.Start errand, @Nullable String trace) {
        Definitions.Definition child = starts.declared().named(errand.sagaName());
        long now = starts.store().now();
        try {
            errand.check(child.saga());
            return starts.startChild(child, errand, trace, now).thenApply(isNew -> {
                if (isNew) {
                    observers.childStarted(errand.sagaName());
                }
                return new Outcome.Answered(null);
            });
        } catch (RuntimeException refused) {
            // An earlier attempt may have started it, under another definition.
            return starts.store()
                    .findByKey(errand.link().childKey())
                    .thenApply(started -> started.isPresent()
                            ? new Outcome.Answered(null)
                            : new Outcome.Refused(Failure.thrown(
                                    SagaFailure.Kind.ERROR, errand.link().stepName(), refused)));
        }
    }

    /** A parent gives many orders at once, so they share a read. */
    private CompletableFuture<SagaRow> childOf(Errand.Tell order) {
        String key = order.link().childKey();
        return childReads.send(order.link().sagaId(), key).thenCompose(children -> {
            SagaRow child = children.get(key);
            return child == null ? starts.insertEnded(order) : CompletableFuture.completedFuture(child);
        });
    }

    private CompletableFuture<Map<String, SagaRow>> byKey(List<String> keys) {
        return starts.store()
                .findByKeys(keys)
                .thenApply(rows ->
                        rows.stream().collect(Collectors.toMap(SagaRow::key, row -> row, (first, again) -> first)));
    }

    private CompletableFuture<Outcome> tell(SagaRow child, Errand.Order order) {
        return updates.applyToRead(child, obeying(order), starts.platform()::execute)
                .thenApply(outcome -> outcome.orElseThrow(() -> Ids.notFound(child.id())));
    }

    private BiFunction<SagaRow, Long, SagaUpdates.Decision<Outcome>> obeying(Errand.Order order) {
        return (row, now) -> row.status().isEnded()
                ? new SagaUpdates.Decision<>(new Outcome.Answered(ChildReport.of(row.status())), null, null)
                : SagaUpdates.Decision.of(
                        row, Machine.tell(starts.definitions().require(row).state(), order, now), now);
    }

    /** A parent that has ended or is gone has no use for reports. */
    private BiFunction<SagaRow, Long, SagaUpdates.Decision<Boolean>> receiving(List<Errand.Report> batch) {
        return (row, now) -> row.status().isEnded()
                ? SagaUpdates.Decision.REFUSED
                : SagaUpdates.Decision.of(
                        row, Machine.report(starts.definitions().require(row).state(), batch, now), now);
    }
}
