package dev.saga.internal.engine.worker;

import dev.saga.SagaStoreException;
import dev.saga.internal.engine.gate.TurnKeeper;
import dev.saga.internal.engine.platform.Platform;
import dev.saga.internal.machine.Turn;
import dev.saga.internal.support.EngineLog;
import dev.saga.internal.support.Futures;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Asks whether a claimed saga is the first of its queue of exclusive sagas. Only the cycle under way uses it. */
final class TurnLookup {

    /** A saga that is woken meanwhile has a new version, so the fence refuses a write that rests on an old answer. */
    private record Answer(long version, boolean first) {}

    private final WorkerStore store;
    private final TurnKeeper turns;
    private final String sagaId;
    private @Nullable Answer answer;

    TurnLookup(WorkerStore store, TurnKeeper turns, String sagaId) {
        this.store = store;
        this.turns = turns;
        this.sagaId = sagaId;
    }

    /** The last answer, if it is about this version of the row. It is given only once. */
    Optional<Boolean> takeAnswer(long version) {
        Optional<Answer> last = Optional.ofNullable(answer);
        answer = null;
        return last.filter(known -> known.version() == version).map(Answer::first);
    }

    /**
     * Completes once there is an answer to take.
     *
     * @param ifLate runs if the question fails or outlasts a poll. The first saga's row may be locked for long, and those
     *     behind it must not keep every worker meanwhile.
     */
    CompletableFuture<Void> ask(Turn turn, long version, boolean warns, Runnable ifLate) {
        CompletableFuture<Boolean> isFirst = Futures.of(() -> turns.isFirst(sagaId, turn.queue()));
        CompletableFuture<Boolean> inTime = new CompletableFuture<>();
        Platform.Handle timer =
                store.platform().schedule(store.settings().pollInterval(), () -> inTime.complete(false));
        isFirst.whenComplete((first, error) -> inTime.complete(error == null));
        return inTime.thenCompose(answered -> {
                    timer.cancel();
                    if (!answered) {
                        ifLate.run();
                    }
                    return isFirst;
                })
                .thenAccept(first -> answer = new Answer(version, first))
                .whenComplete((done, error) -> {
                    if (error != null) {
                        report(Futures.cause(error), warns);
                    }
                });
    }

    private void report(Throwable failure, boolean warns) {
        if (failure instanceof SagaStoreException) {
            store.health().failed(failure);
        } else {
            EngineLog.warnIf(
                    warns && store.platform().logsIncidents(),
                    "Saga " + sagaId + " cannot tell whether it has its turn, and keeps asking.",
                    failure);
        }
    }
}
