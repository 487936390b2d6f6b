package dev.saga.internal.engine.command;

import dev.saga.internal.engine.event.ProgressNotifier;
import dev.saga.internal.engine.shared.Ids;
import dev.saga.internal.engine.shared.Rows;
import dev.saga.internal.engine.worker.Workers;
import dev.saga.internal.machine.Machine;
import dev.saga.internal.machine.Transition;
import dev.saga.internal.store.SagaRow;
import dev.saga.internal.store.SagaStore;
import dev.saga.internal.store.Schedule;
import dev.saga.internal.store.SideRows;
import dev.saga.internal.store.Update;
import dev.saga.internal.support.Futures;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Applies a signal, a cancel or a resolution to a saga's row, and then wakes the saga. A worker keeps its claim. */
public record SagaUpdates(SagaStore store, ProgressNotifier notifier, Supplier<Optional<Workers>> workers) {

    /** The caller's answer, and the write that it depends on, if any. */
    record Decision<T>(
            T answer, @Nullable Update update, @Nullable Transition transition) {
        static final Decision<Boolean> REFUSED = new Decision<>(false, null, null);

        /** A claimed saga's worker finds the change when its next write meets a new version. Others are due now. */
        static <T> Decision<T> of(SagaRow row, Machine.Answer<T> answer, long now) {
            Schedule wake =
                    row.claim() == SagaRow.UNCLAIMED ? new Schedule.Release(Math.min(now, row.dueAt()), 0) : Rows.KEEP;
            return of(row, answer, wake);
        }

        static <T> Decision<T> of(SagaRow row, Machine.Answer<T> answer, Schedule schedule) {
            Transition transition = answer.transition().orElse(null);
            Update update = transition == null ? null : Rows.update(row, transition, schedule);
            return new Decision<>(answer.value(), update, transition);
        }

        /** The same, and if it writes the row it also records the message. */
        Decision<T> recording(SagaRow row, SideRows.Message message) {
            return update == null
                    ? this
                    : new Decision<>(answer, update.with(update.side().withMessage(row.key(), message)), transition);
        }
    }

    private interface Modification {
        CompletableFuture<Boolean> apply(String id, Function<SagaRow, Optional<Update>> change);
    }

    private record Decided<T>(SagaRow row, Decision<T> decision) {}

    /** The decider gets the row and the store's time, perhaps more than once. Empty if there is no such saga. */
    <T> CompletableFuture<Optional<T>> apply(String sagaId, BiFunction<SagaRow, Long, Decision<T>> decider) {
        return apply(store::modify, sagaId, decider);
    }

    /** The same, on a row that may come without its context; see {@link SagaStore#modifyState}. */
    <T> CompletableFuture<Optional<T>> applyToState(String sagaId, BiFunction<SagaRow, Long, Decision<T>> decider) {
        return apply(store::modifyState, sagaId, decider);
    }

    /** The same for a worker that has just read the row. It is read again only if it has changed, or is locked. */
    <T> CompletableFuture<Optional<T>> applyToRead(
            SagaRow row, BiFunction<SagaRow, Long, Decision<T>> decider, Executor forReading) {
        return Futures.of(() -> {
            Decision<T> decision = decider.apply(row, store.now());
            Update update = decision.update();
            CompletableFuture<Boolean> written =
                    update == null ? CompletableFuture.completedFuture(true) : store.checkpoint(update);
            return written.thenComposeAsync(
                    applied -> applied
                            ? CompletableFuture.completedFuture(
                                    Optional.of(conclude(new Decided<>(row, decision), false)))
                            : apply(row.id(), decider),
                    forReading);
        });
    }

    private <T> CompletableFuture<Optional<T>> apply(
            Modification modification, String sagaId, BiFunction<SagaRow, Long, Decision<T>> decider) {
        return Futures.of(() -> {
            boolean joined = store.joinsTransaction();

            AtomicReference<@Nullable Decided<T>> last = new AtomicReference<>();
            return modification
                    .apply(Ids.clean(sagaId), row -> {
                        Decision<T> decision = decider.apply(row, store.now());
                        last.set(new Decided<>(row, decision));
                        return Optional.ofNullable(decision.update());
                    })
                    .thenApply(found ->
                            Optional.ofNullable(found ? last.get() : null).map(decided -> conclude(decided, joined)));
        });
    }

    private <T> T conclude(Decided<T> decided, boolean joined) {
        Decision<T> decision = decided.decision();
        if (decision.update() != null) {
            SagaRow row = decided.row().after(decision.update());
            if (joined) {
                store.afterCommit(() -> announceIfKept(row, decision.transition()));
            } else {
                announce(row, decision.transition());
            }
        }
        return decision.answer();
    }

    /** A rollback to a savepoint may have undone the change. An ending is therefore read again before it is told. */
    private void announceIfKept(SagaRow row, @Nullable Transition transition) {
        if (!row.status().isEnded()) {
            announce(row, null);
            return;
        }
        store.findCommitted(row.id())
                .thenAccept(stored -> stored.filter(kept -> kept.status() == row.status())
                        .ifPresent(kept -> announce(kept, transition)));
    }

    private void announce(SagaRow row, @Nullable Transition transition) {
        if (row.status().isEnded()) {
            notifier.written(row, transition);
        } else if (transition != null) {
            notifier.announceSteps(row, transition);
        }
        workers.get().ifPresent(running -> running.wake(row));
    }
}
