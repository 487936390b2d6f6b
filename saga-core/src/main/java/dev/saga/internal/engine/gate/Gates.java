package dev.saga.internal.engine.gate;

import dev.saga.internal.engine.platform.Platform;
import dev.saga.internal.engine.platform.SingleFlight;
import dev.saga.internal.engine.shared.EngineSettings;
import dev.saga.internal.machine.Gate;
import dev.saga.internal.store.SagaStore;
import dev.saga.internal.support.Futures;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * The gates of the participants that this node's sagas call. It reads their rows at every poll, and sooner when one of
 * them needs permits, has too many, or has news of an outage. Thread-safe.
 */
public final class Gates {

    /** Lets one claim take several sagas whose permits come free close together. */
    private static final long SHORTEST_WAIT_MILLIS = 4;

    /** What the gates need from the node's workers. */
    public interface Host {

        int freeSlots(Set<String> sagaNames);

        /** A gate has a permit for a saga in its queue. */
        void claimHeld();

        void storeFailed(Throwable error);
    }

    private record Timer(long at, Platform.Handle handle) {}

    private final Map<String, ParticipantGate> byName = new TreeMap<>();
    private final long node;
    private final Platform platform;
    private final EngineSettings settings;
    private final Host host;
    private final GateSync sync;
    private final SingleFlight syncs;
    private final Set<ParticipantGate> unsynced = ConcurrentHashMap.newKeySet();
    private final Map<String, Timer> timers = new ConcurrentHashMap<>();
    private final CompletableFuture<Void> withdrawn = new CompletableFuture<>();

    private volatile boolean pollDue;
    private volatile boolean withdrawing;

    /** The last try failed, so the next waits for the poll. */
    private volatile boolean failing;

    private volatile String lastClaimed = "";

    /** The map has the names of the sagas that call each participant. */
    public Gates(
            Map<String, Set<String>> callers, SagaStore store, Platform platform, EngineSettings settings, Host host) {
        this.platform = platform;
        this.settings = settings;
        this.host = host;
        this.sync = new GateSync(store.sharing(), platform, host::freeSlots);
        this.syncs = new SingleFlight(platform);
        this.node = callers.isEmpty() ? 0 : platform.newNodeId();
        callers.forEach((name, sagaNames) ->
                byName.put(name, new ParticipantGate(name, sagaNames, node, settings, platform, store::now)));
    }

    /** The name of this node's shares. */
    public long node() {
        return node;
    }

    public boolean isEmpty() {
        return byName.isEmpty();
    }

    /** Whether this node's sagas of that name call the participant. */
    public boolean serves(String participant, String sagaName) {
        ParticipantGate gate = byName.get(participant);
        return gate != null && gate.sagaNames.contains(sagaName);
    }

    /** Lets through only the attempts that can get their permits later, since an insert may wait long for its key. */
    public Gate forNewSagas() {
        return (participant, attempt, place) -> gate(participant).isWideOpen() ? Gate.Entry.ATTEMPT : Gate.Entry.HELD;
    }

    public int running(String participant) {
        ParticipantGate gate = byName.get(participant);
        return gate == null ? 0 : gate.running();
    }

    /** An operator's pause or resume was stored through this node. */
    public void setPaused(String participant, boolean paused) {
        ParticipantGate gate = byName.get(participant);
        if (gate != null) {
            gate.setPaused(paused);
            unsynced.add(gate);
            syncIfWanted();
        }
    }

    public void tick() {
        syncs.giveUpAfter(settings.lease().dividedBy(3));
        for (ParticipantGate gate : byName.values()) {
            gate.olderThanLease().stream()
                    .filter(permit -> !permit.isKept.getAsBoolean())
                    .forEach(lost -> gate.giveBack(lost, false));
        }
        pollDue = true;
        failing = false;
        syncIfWanted();
    }

    /** The next queue to claim from, of those for whose sagas this node has a permit and a slot. Queues take turns. */
    public Optional<HeldClaim> nextClaim() {
        List<ParticipantGate> wanting = wantingClaims().toList();
        Optional<ParticipantGate> next = wanting.stream()
                .filter(gate -> gate.name.compareTo(lastClaimed) > 0)
                .findFirst()
                .or(() -> wanting.stream().findFirst());
        next.ifPresent(gate -> lastClaimed = gate.name);
        return next.map(gate -> new HeldClaim(gate, () -> dispatch(gate)));
    }

    public boolean wantsClaim() {
        return !byName.isEmpty() && wantingClaims().findAny().isPresent();
    }

    /** From now on no permit is issued, and each is given up when it comes back. */
    public void beginStopping() {
        byName.values().forEach(ParticipantGate::beginStopping);
        byName.values().forEach(this::dispatch);
    }

    /** Gives up what is left of this node's shares. The future completes after one try. */
    public CompletableFuture<Void> withdraw() {
        timers.values().forEach(timer -> timer.handle().cancel());
        withdrawing = true;
        if (byName.isEmpty()) {
            withdrawn.complete(null);
        } else {
            tick();
        }
        return withdrawn;
    }

    ParticipantGate gate(String participant) {
        return Objects.requireNonNull(byName.get(participant));
    }

    /** Does what follows from a change to the gate. The caller must hold no lock. */
    void dispatch(ParticipantGate gate) {
        ParticipantGate.PendingWork work = gate.review();
        work.grants().forEach(Runnable::run);
        if (gate.wantsClaim()) {
            host.claimHeld();
        }
        if (work.waitNanos() > 0) {
            dispatchIn(gate, Math.max(SHORTEST_WAIT_MILLIS, (work.waitNanos() - 1) / 1_000_000 + 1));
        }
        if (work.sync() && !syncs.isBusy()) {
            unsynced.add(gate);
            syncIfWanted();
        }
    }

    private Stream<ParticipantGate> wantingClaims() {
        return byName.values().stream().filter(gate -> gate.wantsClaim() && host.freeSlots(gate.sagaNames) > 0);
    }

    private void dispatchIn(ParticipantGate gate, long millis) {
        long now = platform.nanoTime();
        long at = now + Math.min(millis, Integer.MAX_VALUE) * 1_000_000;
        Timer pending = timers.get(gate.name);
        if (pending == null || pending.at() - now <= 0 || pending.at() - at > 0) {
            Timer replaced = timers.put(
                    gate.name, new Timer(at, platform.schedule(Duration.ofNanos(at - now), () -> dispatch(gate))));
            if (replaced != null) {
                replaced.handle().cancel();
            }
        }
    }

    private void syncIfWanted() {
        if (!withdrawn.isDone() && (pollDue || (!failing && !unsynced.isEmpty()))) {
            syncs.run(platform::execute, this::syncNow, () -> {
                byName.values().forEach(this::dispatch);
                syncIfWanted();
            });
        }
    }

    private CompletableFuture<?> syncNow() {
        boolean isLast = withdrawing;
        boolean isPoll = pollDue;
        if (isPoll) {
            pollDue = false;
        }
        Collection<ParticipantGate> gates = byName.values().stream()
                .filter(gate -> unsynced.remove(gate) || isPoll)
                .toList();
        return Futures.of(() -> sync.sync(gates, isPoll)).whenComplete((synced, error) -> {
            failing = error != null || !synced;
            if (error != null) {
                host.storeFailed(Futures.cause(error));
            }
            if (isLast && isPoll) {
                withdrawn.complete(null);
            }
        });
    }
}
