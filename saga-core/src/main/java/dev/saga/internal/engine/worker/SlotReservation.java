package dev.saga.internal.engine.worker;

import dev.saga.internal.engine.platform.Platform;
import dev.saga.internal.engine.shared.BoundDefinitions;
import dev.saga.internal.machine.Gate;
import dev.saga.internal.store.SagaRow;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * A slot that is set aside for a new saga while its row is being inserted. The insert may wait long for a key that an
 * open transaction holds, so the reservation expires. Otherwise many such duplicates could take every slot.
 */
public final class SlotReservation {
    private static final Duration LONGEST = Duration.ofSeconds(1);

    private final ClaimedSagas sagas;
    private final Slots slots;
    private final Slot slot;
    private final long claimToken;
    private final long leaseEnd;
    private final AtomicBoolean held = new AtomicBoolean(true);
    private final Platform.Handle expiry;

    SlotReservation(WorkerStore store, ClaimedSagas sagas, Slots slots, Slot slot) {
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

    public void cancel() {
        expiry.cancel();
        giveBack();
    }

    private void giveBack() {
        if (held.getAndSet(false)) {
            sagas.giveBack(slot);
        }
    }
}
