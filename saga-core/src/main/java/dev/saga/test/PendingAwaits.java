package dev.saga.test;

import dev.saga.SagaExecution;
import dev.saga.internal.store.SagaRow;
import dev.saga.internal.store.Statuses;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** The kit's open calls of {@code awaitAsync}. They are the test's and not the engine's, so they outlive a restart. */
final class PendingAwaits {

    private record Await(String sagaId, long timeoutAt, long order, CompletableFuture<SagaExecution> answer) {}

    private final Function<String, SagaExecution> sagas;
    private final Map<String, List<Await>> bySaga = new HashMap<>();
    private final TreeSet<Await> byTimeout =
            new TreeSet<>(Comparator.comparingLong(Await::timeoutAt).thenComparingLong(Await::order));
    private final Deque<Await> toCheck = new ArrayDeque<>();
    private long added;

    PendingAwaits(Function<String, SagaExecution> sagas) {
        this.sagas = sagas;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback only tidies up, also after the caller's cancel.
    void add(String sagaId, long timeoutAt, CompletableFuture<SagaExecution> answer) {
        Await await = new Await(sagaId, timeoutAt, added++, answer);
        bySaga.computeIfAbsent(sagaId, id -> new ArrayList<>()).add(await);
        byTimeout.add(await);
        answer.whenComplete((saga, error) -> remove(await));
    }

    void changed(SagaRow row) {
        if (Statuses.isSettled(row.status())) {
            toCheck.addAll(bySaga.getOrDefault(row.id(), List.of()));
        }
    }

    boolean isEmpty() {
        return byTimeout.isEmpty();
    }

    long nextTimeout() {
        return byTimeout.isEmpty() ? Long.MAX_VALUE : byTimeout.first().timeoutAt();
    }

    /** Completes one future, since its callbacks may call the kit again. False if none is due. */
    boolean answerNext(long now) {
        for (Await await = toCheck.poll(); await != null; await = toCheck.poll()) {
            // The explorer may have retried a stuck saga since.
            if (Statuses.isSettled(sagas.apply(await.sagaId()).status())) {
                answer(await);
                return true;
            }
        }
        if (nextTimeout() > now) {
            return false;
        }
        answer(byTimeout.first());
        return true;
    }

    private void answer(Await await) {
        remove(await);
        await.answer().complete(sagas.apply(await.sagaId()));
    }

    private void remove(Await await) {
        byTimeout.remove(await);
        bySaga.getOrDefault(await.sagaId(), new ArrayList<>()).remove(await);
    }
}
