package dev.saga.internal.engine.worker;

import dev.saga.internal.engine.gate.HeldClaim;
import dev.saga.internal.engine.gate.Permit;
import dev.saga.internal.engine.platform.SingleFlight;
import dev.saga.internal.store.SagaRow;
import dev.saga.internal.store.SagaStore;
import dev.saga.internal.support.Futures;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Claims due sagas: at every poll, and at once when this node knows of some and has a free slot. It also claims held
 * sagas, when it has permits for them. The two kinds take turns, so that neither starves.
 */
final class Poller {
    private static final String NO_SAGA = new UUID(0, 0).toString();

    // A saga that is due soon gets a timer, so that short delays are kept. These two bound the number of timers.
    private static final long TIMER_HORIZON_MILLIS = 10_000;
    private static final long TIMER_GRAIN_MILLIS = 25;

    private final WorkerStore store;
    private final Slots slots;
    private final ClaimedSagas sagas;
    private final Leases leases;
    private final Runnable afterClaim;
    private final SingleFlight claims;
    private final Set<Long> timers = ConcurrentHashMap.newKeySet();

    /** Set by a failed claim. The poll that finds the store again claims nothing, so that live owners renew first. */
    private volatile boolean probing;

    private volatile boolean lastWasHeld;

    Poller(WorkerStore store, Slots slots, ClaimedSagas sagas, Leases leases, Runnable afterClaim) {
        this.store = store;
        this.slots = slots;
        this.sagas = sagas;
        this.leases = leases;
        this.afterClaim = afterClaim;
        this.claims = new SingleFlight(store.platform());
    }

    /** The table has a due saga of this name. */
    void want(String name) {
        slots.want(name);
        nudge();
    }

    /** A saga of this name was just released, and is due at that time. */
    void wantAt(String name, long dueAt, long now) {
        if (dueAt <= now) {
            slots.want(name);
        } else if (dueAt - now <= TIMER_HORIZON_MILLIS) {
            long time = (dueAt / TIMER_GRAIN_MILLIS + 1) * TIMER_GRAIN_MILLIS;
            if (timers.add(time)) {
                store.platform().schedule(Duration.ofMillis(time - now), () -> {
                    timers.remove(time);
                    slots.wantAll();
                    nudge();
                });
            }
        }
    }

    /** Claims now, if a wanted name has a free slot. */
    void nudge() {
        if (!sagas.isStopping()
                && !probing
                && !claims.isBusy()
                && (slots.canClaim() || sagas.gates().wantsClaim())) {
            claims.run(store.platform()::execute, this::claim, afterClaim);
        }
    }

    void tick() {
        if (sagas.isStopping()) {
            return;
        }
        claims.giveUpAfter(store.settings().lease());
        if (probing) {
            claims.run(store.platform()::execute, this::probe, () -> {});
        } else {
            slots.wantAll();
            // Also with no slot free, since this frees the slots of a claim that was given up.
            claims.run(store.platform()::execute, this::claim, afterClaim);
        }
    }

    Duration sinceLastPoll() {
        return claims.sinceLastEnded();
    }

    private CompletableFuture<?> probe() {
        return store.call(sagas -> sagas.reload(NO_SAGA)).whenComplete((row, error) -> probing = error != null);
    }

    /** Lapsed leases are renewed first, or this node would take over its own sagas. */
    private CompletableFuture<?> claim() {
        return Futures.of(() -> leases.renewLapsed().thenCompose(renewed -> claimNext()))
                .whenComplete((done, error) -> probing = error != null);
    }

    private CompletableFuture<?> claimNext() {
        Optional<HeldClaim> held = lastWasHeld && slots.canClaim()
                ? Optional.empty()
                : sagas.gates().nextClaim();
        lastWasHeld = held.isPresent();
        return held.isPresent() ? claimHeld(held.get()) : claimDue();
    }

    private CompletableFuture<?> claimHeld(HeldClaim held) {
        Slots.Reservation reserved =
                slots.reserveHeld(held.sagaNames(), held.wanted()).orElse(null);
        int limit = reserved == null ? 0 : held.takePermits(reserved.limit());
        if (reserved == null || limit == 0) {
            slots.cancelReservation();
            held.settle(0, false);
            held.end();
            return CompletableFuture.completedFuture(null);
        }
        return store.claim(
                        limit,
                        reserved.maxBytes(),
                        reserved.quotas(),
                        (table, claim) -> table.sharing().claimHeld(claim, held.participant(), held.isForTrial()))
                .whenComplete((claimed, error) -> {
                    List<SagaRow> rows = error == null ? claimed.rows() : List.of();
                    List<Slot> taken = slots.settleHeld(reserved, rows);
                    List<Permit> permits = held.settle(
                            rows.size(), error == null && rows.size() < limit && !reserved.isFilledBy(rows));
                    for (int i = 0; i < rows.size(); i++) {
                        ClaimedSaga saga = sagas.add(
                                rows.get(i), claimed.leaseEnd(), taken.isEmpty() ? null : taken.get(i), false);
                        if (i < permits.size()) {
                            saga.beginHeld(permits.get(i));
                        } else {
                            saga.standBy(held.participant());
                        }
                    }
                    held.end();
                });
    }

    private CompletableFuture<?> claimDue() {
        Slots.Reservation reserved = slots.reserve().orElse(null);
        if (reserved == null) {
            return CompletableFuture.completedFuture(null);
        }
        return store.claim(reserved.limit(), reserved.maxBytes(), reserved.quotas(), SagaStore::claim)
                .whenComplete((claimed, error) -> {
                    List<SagaRow> rows = error == null ? claimed.rows() : List.of();
                    List<Slot> taken = slots.settle(reserved, rows);
                    for (int i = 0; i < rows.size(); i++) {
                        sagas.add(rows.get(i), claimed.leaseEnd(), taken.isEmpty() ? null : taken.get(i), false)
                                .beginClaimed();
                    }
                });
    }
}
