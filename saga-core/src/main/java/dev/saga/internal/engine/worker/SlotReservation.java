package dev.saga.internal.engine.worker;

import dev.saga.internal.engine.platform.Platform;
import dev.saga.internal.engine.shared.BoundDefinitions;
import dev.saga.internal.machine.Gate;
import dev.saga.internal.machine.StateWriter;
import dev.saga.internal.store.SagaRow;
import dev.saga.internal.store.Schedule;
import dev.saga.internal.store.Update;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * A slot that is set aside for a new saga while its row is being inserted or claimed. The insert may wait long for a
 * key that an open transaction holds, so the reservation expires. Otherwise many such duplicates could take every slot.
 */
public final class SlotReservation {
    private static final Duration LONGEST = Duration.ofSeconds(1);

    private final WorkerStore store;
    private final ClaimedSagas sagas;
    private final Slots slots;
    private final Slot slot;
    private final long claimToken;
    private final long leaseEnd;
    private final AtomicBoolean held = new AtomicBoolean(true);
    private final Platform.Handle expiry;
    private volatile @Nullable String claiming;

    SlotReservation(WorkerStore store, ClaimedSagas sagas, Slots slots, Slot slot) {
        this.store = store;
        this.sagas = sagas;
        this.slots = slots;
        this.slot = slot;
        this.claimToken = store.newClaimToken();
        this.leaseEnd = store.leaseEnd();
        this.expiry = store.platform().schedule(LONGEST, this::giveBack);
    }

    /** The claim to insert the row with. */
    public long claimToken() {
        return claimToken;
    }

    /** Which attempts the insert may record. */
    public Gate gate() {
        return sagas.gates().forNewSagas();
    }

    /** Runs the inserted saga. If the reservation has expired and no slot is free, it is released to the table. */
    public void run(SagaRow row, BoundDefinitions.Opened saga) {
        expiry.cancel();
        Slot taken = held.getAndSet(false) ? slot : slots.tryTake(row.name(), Slot.bytesOf(row));
        sagas.add(row, leaseEnd, taken, false).beginStarted(saga);
    }

    /**
     * Claims a saga whose insert has committed, by a write that also stores this state, and runs it. The fence refuses
     * that write if the row is not as it was inserted: a savepoint may have removed it, or another node claimed it.
     */
    public void claimAndRun(SagaRow inserted, BoundDefinitions.Opened saga, Runnable ifNotClaimed) {
        String id = inserted.id();
        Update take = new Update(
                id,
                inserted.claim(),
                inserted.version(),
                saga.state().status(),
                StateWriter.write(saga.state()),
                null,
                new Schedule.Take(claimToken, store.settings().lease()));
        claiming = id;
        sagas.beginClaiming(id);
        // Not on the caller's thread, which still holds its transaction's connection.
        store.platform()
                .execute(() -> store.write(table -> table.checkpoint(take))
                        .exceptionallyComposeAsync(unanswered -> isClaimed(id), store.platform()::execute)
                        .whenComplete((claimed, error) -> {
                            try {
                                if (error == null && claimed) {
                                    run(inserted.after(take), saga);
                                } else {
                                    cancel();
                                    ifNotClaimed.run();
                                }
                            } finally {
                                sagas.endClaiming(id);
                            }
                        }));
    }

    public void cancel() {
        expiry.cancel();
        giveBack();
    }

    /** It asks until the lease ends. A takeover would leave the first attempt in doubt, although it was never sent. */
    private CompletableFuture<Boolean> isClaimed(String id) {
        return store.call(table -> table.reload(id))
                .thenApply(stored ->
                        stored.filter(row -> row.claim() == claimToken).isPresent())
                .exceptionallyCompose(failure -> {
                    if (sagas.isStopping() || leaseEnd - store.platform().nanoTime() <= 0) {
                        return CompletableFuture.failedFuture(failure);
                    }
                    CompletableFuture<String> later = new CompletableFuture<>();
                    store.platform().schedule(store.settings().pollInterval(), () -> later.complete(id));
                    return later.thenCompose(this::isClaimed);
                });
    }

    private void giveBack() {
        String id = claiming;
        if (id != null) {
            sagas.endClaiming(id);
        }
        if (held.getAndSet(false)) {
            sagas.giveBack(slot);
        }
    }
}
