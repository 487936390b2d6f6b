package dev.saga.internal.engine.worker;

import dev.saga.internal.engine.attempt.WatchedCall;
import dev.saga.internal.engine.event.Warnings;
import dev.saga.internal.engine.platform.Platform;
import dev.saga.internal.support.EngineLog;
import java.time.Duration;
import java.util.Collection;
import java.util.Objects;
import java.util.stream.Collectors;

/**
 * Checks the claimed sagas at every poll. It warns of slow steps, and replaces timers and callbacks that a full heap
 * has lost. Without it, a saga could keep its lease for good while nothing works on it.
 */
final class Watchdog {
    private static final Duration SHORTEST_LIMIT = Duration.ofSeconds(30);

    private final Platform platform;
    private final long leaseNanos;
    private final Warnings warnings;
    private final Collection<ClaimedSaga> sagas;
    private final Slots slots;
    private final long limitNanos;
    private volatile long lastCheck;
    private volatile long lastSlotCheck;

    Watchdog(Platform platform, Duration lease, Warnings warnings, Collection<ClaimedSaga> sagas, Slots slots) {
        this.platform = platform;
        this.leaseNanos = lease.toNanos();
        this.warnings = warnings;
        this.sagas = sagas;
        this.slots = slots;
        this.limitNanos = Math.max(leaseNanos, SHORTEST_LIMIT.toNanos());
        this.lastCheck = platform.nanoTime();
        this.lastSlotCheck = lastCheck;
    }

    void check() {
        long now = platform.nanoTime();
        for (ClaimedSaga saga : sagas) {
            if (saga.isStalled(now, limitNanos)) {
                saga.drop();
                EngineLog.error(
                        "Saga " + saga.id
                                + " made no progress on this node, and is taken up again when its lease ends.",
                        null);
            } else {
                saga.calls().forEach(call -> check(saga, call, now));
            }
        }
        lastCheck = now;
        if (now - lastSlotCheck > limitNanos) {
            lastSlotCheck = now;
            slots.releaseLost(sagas.stream()
                    .map(ClaimedSaga::slot)
                    .filter(Objects::nonNull)
                    .collect(Collectors.toSet()));
        }
    }

    Duration longestCall(String sagaName) {
        long now = platform.nanoTime();
        return Duration.ofNanos(sagas.stream()
                .filter(saga -> saga.name.equals(sagaName))
                .flatMap(saga -> saga.calls().stream())
                .mapToLong(call -> now - call.began())
                .reduce(0, Math::max));
    }

    private void check(ClaimedSaga saga, WatchedCall call, long now) {
        call.recover(now);
        if (now - call.began() > leaseNanos && lastCheck - call.began() <= leaseNanos) {
            warnings.stepIsSlow(saga.id, saga.name, call.step(), Duration.ofNanos(now - call.began()));
        }
    }
}
