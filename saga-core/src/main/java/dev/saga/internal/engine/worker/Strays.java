package dev.saga.internal.engine.worker;

import dev.saga.SagaStoreException;
import dev.saga.internal.engine.platform.SingleFlight;
import dev.saga.internal.store.Claim;
import dev.saga.internal.store.SharingStore;
import dev.saga.internal.support.EngineLog;
import dev.saga.internal.support.Futures;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * Finds waiting sagas that nobody would wake: those held for a participant that their definition no longer calls, those
 * that no live node defines, and exclusive ones whose predecessor has vanished. It makes them due.
 */
final class Strays {
    private static final int AT_ONCE = 512;

    private final WorkerStore store;
    private final Set<String> names;
    private final ClaimedSagas sagas;
    private final long maxBytes;
    private final SingleFlight sweeps;

    private volatile long nextSweep;
    private volatile CompletableFuture<Void> lastSweep = CompletableFuture.completedFuture(null);

    Strays(WorkerStore store, Set<String> names, ClaimedSagas sagas, long maxBytes) {
        this.store = store;
        this.names = names;
        this.sagas = sagas;
        this.maxBytes = maxBytes;
        this.sweeps = new SingleFlight(store.platform());
        this.nextSweep = store.platform().nanoTime();
    }

    /** Sweeps on another thread, unless it has done so within half the interval. */
    void sweep(Predicate<String> isDefinedAnywhere, Duration interval) {
        long now = store.platform().nanoTime();
        if (now - nextSweep >= 0) {
            nextSweep = now + interval.toNanos() / 2;
            sweep(isDefinedAnywhere);
        }
    }

    /** Completes when no sweep uses a connection any more. */
    CompletableFuture<Void> whenIdle() {
        return lastSweep;
    }

    private void sweep(Predicate<String> isDefinedAnywhere) {
        SharingStore sharing = store.store().sharing();
        sweeps.giveUpAfter(store.settings().lease());
        if (sweeps.isBusy() || sagas.isStopping()) {
            return;
        }
        CompletableFuture<Void> ended = new CompletableFuture<>();
        lastSweep = ended;
        // A failure here may be a slow query's, so it is not taken for an outage.
        sweeps.run(
                store.platform()::execute,
                () -> logFailure(() -> sharing.tidy()
                        .thenCompose(queues -> oneByOne(queues, sagas.turns()::wakeFirst))
                        .thenCompose(woken -> sharing.held())
                        .thenCompose(held -> oneByOne(
                                held.stream()
                                        .filter(each -> isStray(each, isDefinedAnywhere))
                                        .toList(),
                                stray -> release(stray, isDefinedAnywhere)))),
                () -> ended.complete(null));
    }

    private boolean isStray(SharingStore.Held held, Predicate<String> isDefinedAnywhere) {
        return names.contains(held.sagaName())
                ? !sagas.gates().serves(held.participant(), held.sagaName())
                : !isDefinedAnywhere.test(held.sagaName());
    }

    /** Without a slot a claimed saga begins no attempt, and so is released as due. */
    private CompletableFuture<?> release(SharingStore.Held stray, Predicate<String> isDefinedAnywhere) {
        if (sagas.isStopping()) {
            return CompletableFuture.completedFuture(null);
        }
        List<Claim.Quota> quotas = List.of(new Claim.Quota(stray.sagaName(), Set.of(), AT_ONCE));
        return store.claim(
                        AT_ONCE,
                        maxBytes,
                        quotas,
                        (table, claim) -> table.sharing().claimHeld(claim, stray.participant(), false))
                .thenAccept(claimed -> {
                    claimed.rows()
                            .forEach(row -> sagas.add(row, claimed.leaseEnd(), null, false)
                                    .beginClaimed());
                    if (!claimed.rows().isEmpty() && claimed.rows().size() < stray.count()) {
                        store.platform().schedule(store.settings().pollInterval(), () -> sweep(isDefinedAnywhere));
                    }
                });
    }

    /** One that fails does not keep the others waiting, and the next sweep finds it again. */
    private <T> CompletableFuture<?> oneByOne(List<T> items, Function<T, CompletableFuture<?>> work) {
        CompletableFuture<?> done = CompletableFuture.completedFuture(null);
        for (T item : items) {
            done = done.thenCompose(earlier -> logFailure(() -> work.apply(item)));
        }
        return done;
    }

    /** An outage of the store is logged by those who write to it. */
    private CompletableFuture<?> logFailure(Supplier<CompletableFuture<?>> work) {
        return Futures.of(() -> work.get().thenRun(() -> {})).exceptionally(error -> {
            Throwable cause = Futures.cause(error);
            EngineLog.warnIf(
                    store.platform().logsIncidents() && !(cause instanceof SagaStoreException),
                    "A waiting saga could not be woken. The next sweep tries again.",
                    cause);
            return null;
        });
    }
}
