package dev.saga.internal.engine.worker;

import dev.saga.internal.engine.gate.Gates;
import dev.saga.internal.engine.gate.TurnKeeper;
import dev.saga.internal.machine.Machine.Admission;
import dev.saga.internal.store.SagaRow;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** The sagas that this node has claimed, by id. Thread-safe. */
final class ClaimedSagas implements ClaimedSaga.Host {
    /** Makes a claimed saga with its collaborators. */
    interface Factory {
        ClaimedSaga create(ClaimedSaga.Host host, SagaRow row, long leaseEnd, @Nullable Slot slot, boolean orphan);
    }

    /** Hears that a released saga is due again at that time. */
    interface DueListener {
        void dueAgain(String name, long dueAt, long now);
    }

    private final Factory factory;
    private final Slots slots;
    private final Gates gates;
    private final TurnKeeper turns;
    private final Runnable slotFreed;
    private final DueListener listener;
    private final Map<String, ClaimedSaga> byId = new ConcurrentHashMap<>();
    private final Set<String> beingClaimed = ConcurrentHashMap.newKeySet();
    private final AtomicReference<@Nullable ClaimedSaga> runningSuspect = new AtomicReference<>();
    private volatile boolean stopping;

    ClaimedSagas(
            Factory factory, Slots slots, Gates gates, TurnKeeper turns, Runnable slotFreed, DueListener listener) {
        this.gates = gates;
        this.turns = turns;
        this.slotFreed = slotFreed;
        this.factory = factory;
        this.slots = slots;
        this.listener = listener;
    }

    ClaimedSaga add(SagaRow row, long leaseEnd, @Nullable Slot slot, boolean orphan) {
        ClaimedSaga saga = factory.create(this, row, leaseEnd, slot, orphan);
        ClaimedSaga earlier = byId.put(saga.id, saga);
        if (earlier != null) {
            // It finds that its claim is gone, and ends.
            earlier.reload();
        }
        return saga;
    }

    Optional<ClaimedSaga> find(String sagaId) {
        return Optional.ofNullable(byId.get(sagaId));
    }

    /** Until {@link #endClaiming}, the saga counts as progressing here, so that its callers need not read its row. */
    void beginClaiming(String sagaId) {
        beingClaimed.add(sagaId);
    }

    void endClaiming(String sagaId) {
        beingClaimed.remove(sagaId);
    }

    boolean isProgressing(String sagaId) {
        return beingClaimed.contains(sagaId)
                || find(sagaId).filter(ClaimedSaga::isProgressing).isPresent();
    }

    /** A live view. */
    Collection<ClaimedSaga> all() {
        return byId.values();
    }

    /** From now on no attempt begins. */
    void beginStopping() {
        stopping = true;
    }

    @Override
    public boolean isStopping() {
        return stopping;
    }

    /** Only one saga that may be killing nodes runs here at a time. */
    @Override
    public Admission admission(ClaimedSaga saga, boolean suspect) {
        if (saga.orphan) {
            return Admission.ORPHANED;
        }
        if (stopping || saga.slot() == null) {
            return Admission.NONE;
        }
        return suspect && (runningSuspect.get() == saga || runningSuspect.compareAndSet(null, saga))
                ? Admission.ALL
                : Admission.NO_SUSPECTS;
    }

    @Override
    public void dueAgain(String name, long dueAt, long now) {
        listener.dueAgain(name, dueAt, now);
    }

    @Override
    public void resize(Slot slot, long bytes) {
        slots.resize(slot, bytes);
    }

    @Override
    public void giveBack(Slot slot) {
        slots.release(slot);
        slotFreed.run();
    }

    @Override
    public Gates gates() {
        return gates;
    }

    @Override
    public TurnKeeper turns() {
        return turns;
    }

    @Override
    public void finished(ClaimedSaga saga) {
        Slot slot = saga.slot();
        if (slot != null) {
            slots.release(slot);
        }
        runningSuspect.compareAndSet(saga, null);
        byId.remove(saga.id, saga);
        slotFreed.run();
    }
}
