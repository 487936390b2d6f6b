package dev.saga.internal.engine.worker;

import dev.saga.internal.engine.platform.SingleFlight;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** Renews the leases of this node's claimed sagas, all in one call. A saga that ends quickly never needs it. */
final class Leases {
    private final WorkerStore store;
    private final Duration lease;
    private final Collection<ClaimedSaga> sagas;
    private final SingleFlight renewals;

    Leases(WorkerStore store, Collection<ClaimedSaga> sagas) {
        this.store = store;
        this.lease = store.settings().lease();
        this.sagas = sagas;
        this.renewals = new SingleFlight(store.platform());
    }

    Duration interval() {
        return Collections.min(List.of(lease.dividedBy(6), store.settings().pollInterval()));
    }

    /** Renews the leases of which a third has passed. */
    void tick() {
        Duration third = lease.dividedBy(3);
        renewals.giveUpAfter(third);
        renewals.run(() -> renewEndingWithin(2 * third.toNanos()));
    }

    Duration sinceLastRenewal() {
        return renewals.sinceLastEnded();
    }

    CompletableFuture<?> renewLapsed() {
        return renewEndingWithin(0);
    }

    private CompletableFuture<?> renewEndingWithin(long nanos) {
        long now = store.platform().nanoTime();
        List<ClaimedSaga> due =
                sagas.stream().filter(saga -> saga.lease.endsWithin(now, nanos)).toList();
        if (due.isEmpty()) {
            return CompletableFuture.completedFuture(null);
        }
        Map<String, Long> claims = new LinkedHashMap<>();
        due.forEach(saga -> claims.put(saga.id, saga.claim));
        long leaseEnd = store.leaseEnd();
        return store.write(sagas -> sagas.renew(claims, lease)).thenAccept(renewed -> {
            for (ClaimedSaga saga : due) {
                if (renewed.contains(saga.id)) {
                    saga.lease.extendTo(leaseEnd);
                } else {
                    // The row is locked, or is another node's by now. A read tells which.
                    saga.reload();
                }
            }
        });
    }
}
