package dev.saga.internal.engine.worker;

import dev.saga.internal.engine.attempt.Attempt;
import dev.saga.internal.engine.attempt.UserCode;
import dev.saga.internal.engine.event.ProgressNotifier;
import dev.saga.internal.engine.gate.Gates;
import dev.saga.internal.engine.gate.TurnKeeper;
import dev.saga.internal.engine.platform.Alarm;
import dev.saga.internal.engine.platform.Platform;
import dev.saga.internal.engine.shared.Definitions;
import dev.saga.internal.engine.shared.EngineSettings;
import dev.saga.internal.store.SagaRow;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The part of an engine that runs sagas. It wires the loops together, and lives from one start to the next stop. */
public final class Workers {
    /** How long a stopping node waits for an interrupt to work, and then for its last writes. */
    private static final Duration STOP_PHASE = Duration.ofSeconds(2);

    private final WorkerStore store;
    private final Platform platform;
    private final EngineSettings settings;
    private final Slots slots;
    private final Gates gates;
    private final ClaimedSagas sagas;
    private final Leases leases;
    private final Poller poller;
    private final Watchdog watchdog;
    private final Orphans orphans;
    private final CompletableFuture<Void> drained = new CompletableFuture<>();
    private final CompletableFuture<Void> withdrawn = new CompletableFuture<>();
    private final CompletableFuture<Void> permitsReturned = new CompletableFuture<>();
    private final CompletableFuture<Void> stopped = CompletableFuture.allOf(drained, withdrawn, permitsReturned);

    private volatile @Nullable Alarm stopLimit;

    public Workers(
            WorkerStore store,
            Definitions definitions,
            Checkpoints checkpoints,
            UserCode userCode,
            TurnKeeper turns,
            ProgressNotifier notifier) {
        Set<String> names = definitions.names();
        this.store = store;
        this.platform = store.platform();
        this.settings = store.settings();
        this.slots = new Slots(names, checkpoints.declined(), settings, platform.maxHeapBytes());
        this.gates = new Gates(definitions.participants(), store.store(), platform, settings, new GateHost());
        this.sagas = new ClaimedSagas(
                (host, row, leaseEnd, slot, orphan) ->
                        new ClaimedSaga(host, store, checkpoints, userCode, notifier, row, leaseEnd, slot, orphan),
                slots,
                gates,
                turns,
                this::slotsChanged,
                this::dueAgain);
        this.leases = new Leases(store, sagas.all());
        this.poller = new Poller(store, slots, sagas, leases, this::slotsChanged);
        this.watchdog = new Watchdog(platform, settings.lease(), notifier.warnings(), sagas.all(), slots);
        this.orphans = new Orphans(store, names, checkpoints.declined(), sagas, slots.maxBytes());
    }

    public void start() {
        List<Platform.Handle> loops = new ArrayList<>();
        if (!gates.isEmpty()) {
            loops.add(platform.repeat(leases.interval(), gates::tick));
        }
        loops.add(platform.repeat(leases.interval(), leases::tick));
        loops.add(platform.repeat(settings.pollInterval(), this::poll));
        loops.add(platform.repeat(orphans.interval(), orphans::tick));
        stopped.thenRun(() -> loops.forEach(Platform.Handle::cancel));
    }

    /** Lets running attempts finish, then interrupts them, then hands them over, and at last drops their sagas. */
    public CompletableFuture<Void> stop() {
        slots.close();
        sagas.beginStopping();
        Duration timeout = settings.shutdownTimeout();
        stopLimit = new Alarm(platform, timeout.plus(STOP_PHASE.multipliedBy(2)), () -> {
            sagas.all().forEach(ClaimedSaga::drop);
            drained.complete(null);
            withdrawn.complete(null);
            permitsReturned.complete(null);
        });
        List<Platform.Handle> timers = List.of(
                platform.schedule(timeout, () -> eachAttempt(Attempt::interrupt)),
                platform.schedule(timeout.plus(STOP_PHASE), () -> eachAttempt(Attempt::handOver)),
                platform.schedule(STOP_PHASE, () -> withdrawn.complete(null)),
                () -> Alarm.cancel(stopLimit));
        orphans.withdraw().whenComplete((done, error) -> withdrawn.complete(null));
        gates.beginStopping();
        drained.thenCompose(done -> gates.withdraw()).whenComplete((done, error) -> permitsReturned.complete(null));
        slotsChanged();
        return stopped.whenComplete((done, error) -> timers.forEach(Platform.Handle::cancel));
    }

    /** Empty if no slot is free for a new saga of this name. */
    public Optional<SlotReservation> reserve(String name, long bytes) {
        return Optional.ofNullable(slots.tryTake(name, bytes))
                .map(slot -> new SlotReservation(store, sagas, slots, slot));
    }

    /** Looks at a saga to which a start, a signal, a cancel or an operator has given work. */
    public void wake(SagaRow row) {
        sagas.find(row.id()).ifPresent(ClaimedSaga::reload);
        // The worker of a claimed saga meets the change at its next write.
        if (row.claim() == SagaRow.UNCLAIMED && row.endedAt() == 0) {
            poller.want(row.name());
        }
    }

    /** Whether this node will be the first to know when the saga ends or gets stuck. */
    public boolean isProgressing(String sagaId) {
        return sagas.isProgressing(sagaId);
    }

    /** Whether the last poll or renewal is over a lease late. */
    public boolean isStalled() {
        return poller.sinceLastPoll().minus(settings.pollInterval()).compareTo(settings.lease()) > 0
                || leases.sinceLastRenewal().compareTo(settings.lease()) > 0;
    }

    public Gates gates() {
        return gates;
    }

    public int busy() {
        return slots.busy();
    }

    public Duration longestCall(String sagaName) {
        return watchdog.longestCall(sagaName);
    }

    private void poll() {
        Alarm limit = stopLimit;
        if (limit != null) {
            limit.repeatIfLate(platform.nanoTime());
        }
        try {
            poller.tick();
        } finally {
            watchdog.check();
        }
    }

    private void slotsChanged() {
        if (!sagas.isStopping()) {
            poller.nudge();
        } else if (sagas.all().isEmpty() && slots.isIdle()) {
            drained.complete(null);
        }
    }

    private void eachAttempt(Consumer<Attempt> action) {
        sagas.all().forEach(saga -> saga.attempts().forEach(action));
    }

    private void dueAgain(String name, long dueAt, long now) {
        poller.wantAt(name, dueAt, now);
    }

    private final class GateHost implements Gates.Host {
        @Override
        public int freeSlots(Set<String> sagaNames) {
            return slots.freeFor(sagaNames);
        }

        @Override
        public void claimHeld() {
            poller.nudge();
        }

        @Override
        public void storeFailed(Throwable error) {
            store.health().failed(error);
        }
    }
}
