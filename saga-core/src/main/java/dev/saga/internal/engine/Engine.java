package dev.saga.internal.engine;

import dev.saga.SagaParticipant;
import dev.saga.internal.engine.attempt.StepTransactions;
import dev.saga.internal.engine.attempt.UserCode;
import dev.saga.internal.engine.command.Commands;
import dev.saga.internal.engine.command.Errands;
import dev.saga.internal.engine.command.SagaUpdates;
import dev.saga.internal.engine.command.Starts;
import dev.saga.internal.engine.command.TurnQueues;
import dev.saga.internal.engine.event.AsyncWaits;
import dev.saga.internal.engine.event.EngineObserver;
import dev.saga.internal.engine.event.Observers;
import dev.saga.internal.engine.event.ProgressNotifier;
import dev.saga.internal.engine.event.Waiters;
import dev.saga.internal.engine.event.Warnings;
import dev.saga.internal.engine.platform.Platform;
import dev.saga.internal.engine.shared.BoundDefinitions;
import dev.saga.internal.engine.shared.Definitions;
import dev.saga.internal.engine.shared.EngineSettings;
import dev.saga.internal.engine.worker.Checkpoints;
import dev.saga.internal.engine.worker.DeclinedMarks;
import dev.saga.internal.engine.worker.StoreHealth;
import dev.saga.internal.engine.worker.WorkerStore;
import dev.saga.internal.engine.worker.Workers;
import dev.saga.internal.json.Contexts;
import dev.saga.internal.machine.Prospects;
import dev.saga.internal.store.SagaRow;
import dev.saga.internal.store.SagaStore;
import dev.saga.internal.support.EngineLog;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One node's saga engine, which creates and connects all its parts. It takes its clock and threads from the {@link
 * Platform}. While its workers are not running, it still stores sagas for other nodes to run.
 */
public final class Engine {
    final Definitions definitions;
    final Contexts contexts;
    final EngineSettings settings;
    final Platform platform;
    final Observers observers;
    final Waiters waiters;
    final AsyncWaits asyncWaits;
    final Errands errands;
    final ParticipantOperations participants;

    private final SagaStore store;
    private final StoreHealth health;
    private final Starts starts;
    private final Commands commands;
    private final Supplier<Workers> newWorkers;

    // This object's monitor guards changes of these two.
    private volatile @Nullable Workers workers;
    private CompletableFuture<Void> stopped = CompletableFuture.completedFuture(null);

    public Engine(
            SagaStore store,
            Definitions definitions,
            Contexts contexts,
            EngineSettings settings,
            Platform platform,
            List<EngineObserver> observers) {
        EngineLog.prepare();
        this.store = store;
        this.definitions = definitions;
        this.contexts = contexts;
        this.settings = settings;
        this.platform = platform;
        this.observers = new Observers(observers);
        this.waiters = new Waiters(platform);
        this.asyncWaits = new AsyncWaits(store, platform, waiters, settings.pollInterval());
        this.health = new StoreHealth(platform::nanoTime);
        Warnings warnings = new Warnings(platform);
        ProgressNotifier notifier = new ProgressNotifier(this.observers, warnings, waiters);
        StepTransactions transactions = new StepTransactions(store, platform, settings, notifier);
        BoundDefinitions bound = new BoundDefinitions(definitions, contexts);
        SagaUpdates updates = new SagaUpdates(store, notifier, this::workers);
        this.starts = new Starts(store, definitions, bound, contexts, platform, settings.lease(), this::workers);
        TurnQueues turns = new TurnQueues(updates, bound, platform, settings.lease());
        this.errands = new Errands(starts, updates, turns, this.observers);
        UserCode userCode = new UserCode(
                platform, settings, this.observers, definitions.propagators(), warnings, transactions, errands);
        Checkpoints checkpoints = new Checkpoints(bound, new DeclinedMarks(definitions), platform, settings);
        WorkerStore workerStore = new WorkerStore(store, health, platform, settings);
        this.newWorkers = () -> new Workers(workerStore, definitions, checkpoints, userCode, turns, notifier);

        this.participants = new ParticipantOperations(store, definitions, settings, platform, this::workers);
        this.commands = new Commands(bound, contexts, userCode, updates);
    }

    /** Lets the workers begin, unless they are switched off or running. */
    public synchronized void start() {
        asyncWaits.open();
        if (settings.enabled() && workers == null) {
            Workers started = newWorkers.get();
            workers = started;
            started.start();
        }
    }

    /** Takes no more sagas, and completes once those in hand are recorded or handed over, however often asked. */
    public synchronized CompletableFuture<Void> stop() {
        Workers stopping = workers;
        workers = null;
        if (stopping != null) {
            stopped = CompletableFuture.allOf(stopped, stopping.stop());
        }
        return stopped.whenComplete((done, error) -> {
            // It may have been started again meanwhile.
            if (workers == null) {
                endAsyncWaits();
            }
        });
    }

    /** Answers the calls of {@code awaitAsync} with their sagas as they stand, from now until the next start. */
    public void endAsyncWaits() {
        asyncWaits.close();
    }

    public EngineHealth health() {
        Workers present = workers;
        return new EngineHealth(
                present != null,
                health.isReachable(),
                present != null && present.isStalled(),
                present == null ? 0 : present.busy(),
                settings.concurrency());
    }

    /** How long the oldest attempt or function of this saga name has been running on this node; zero if none is. */
    public Duration longestCall(String sagaName) {
        return workers().map(present -> present.longestCall(sagaName)).orElse(Duration.ZERO);
    }

    /** How many attempts that call this participant are running on this node. */
    public int callsUnderWay(String participant) {
        return workers().map(present -> present.gates().running(participant)).orElse(0);
    }

    /** Reads the store, and blocks. */
    public List<SagaParticipant> participants() {
        return participants.list();
    }

    /** Empty if the row cannot be read. Its methods may read the store, and block. */
    public Optional<Prospects> prospects(SagaRow row) {
        return commands.prospects(row, participants::isHolding);
    }

    public Commands commands() {
        return commands;
    }

    public SagaStore store() {
        return store;
    }

    public Starts starts() {
        return starts;
    }

    Optional<Workers> workers() {
        return Optional.ofNullable(workers);
    }
}
