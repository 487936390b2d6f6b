package dev.saga.internal.engine.worker;

import dev.saga.SagaStoreException;
import dev.saga.internal.engine.attempt.Attempt;
import dev.saga.internal.engine.attempt.AttemptTable;
import dev.saga.internal.engine.attempt.ErrandRun;
import dev.saga.internal.engine.attempt.FunctionWatch;
import dev.saga.internal.engine.attempt.UserCode;
import dev.saga.internal.engine.attempt.WatchedCall;
import dev.saga.internal.engine.event.ProgressNotifier;
import dev.saga.internal.engine.gate.Gates;
import dev.saga.internal.engine.gate.Permit;
import dev.saga.internal.engine.gate.SagaGate;
import dev.saga.internal.engine.gate.TurnKeeper;
import dev.saga.internal.engine.platform.Platform;
import dev.saga.internal.engine.shared.BoundDefinitions;
import dev.saga.internal.machine.AttemptId;
import dev.saga.internal.machine.BoundDefinition;
import dev.saga.internal.machine.Crashes;
import dev.saga.internal.machine.ErrandAttempts;
import dev.saga.internal.machine.FunctionRunner;
import dev.saga.internal.machine.Machine;
import dev.saga.internal.machine.Outcome;
import dev.saga.internal.machine.Outcomes;
import dev.saga.internal.machine.SagaState;
import dev.saga.internal.machine.Transition;
import dev.saga.internal.machine.TransitionAborted;
import dev.saga.internal.machine.Turn;
import dev.saga.internal.machine.UnreadableRows;
import dev.saga.internal.store.SagaRow;
import dev.saga.internal.store.Schedule;
import dev.saga.internal.store.Statuses;
import dev.saga.internal.support.EngineLog;
import dev.saga.internal.support.Futures;
import dev.saga.internal.support.Throwables;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/**
 * Runs one saga that this node has claimed. It works in cycles: give the machine the attempts' outcomes, write the next
 * state, and only then launch the attempts that this state records. One cycle is under way at a time. If a write is
 * refused or unanswered, the row is read again and the cycle is computed anew.
 */
final class ClaimedSaga implements Attempt.Owner {
    /** After this many writes to an unchanged row have missed, an open transaction is taken to have locked it. */
    private static final int WRITES_TO_LOCKED_ROW = 3;

    private static final Duration LONGEST_STAND_BY = Duration.ofMillis(250);

    /** What a claimed saga needs from the node that runs it. */
    interface Host {
        boolean isStopping();

        Machine.Admission admission(ClaimedSaga saga, boolean suspect);

        /** The saga was released, and is due again at that time. */
        void dueAgain(String name, long dueAt, long now);

        void resize(Slot slot, long bytes);

        void giveBack(Slot slot);

        Gates gates();

        TurnKeeper turns();

        /** May be called more than once. */
        void finished(ClaimedSaga saga);
    }

    final String id;
    final String name;
    final long claim;
    final Lease lease;

    /** Whether it was claimed only because no live node can run it. */
    final boolean orphan;

    private final Host host;
    private final WorkerStore store;
    private final Platform platform;
    private final long pollMillis;
    private final Checkpoints checkpoints;
    private final UserCode userCode;
    private final ProgressNotifier notifier;
    private final AttemptTable attempts = new AttemptTable();
    private final SagaGate gate;
    private final CycleLock cycles;
    private final TurnLookup turn;

    private volatile boolean dropped;
    private volatile boolean rowIsStale;
    private volatile SagaRow row;
    private volatile @Nullable Slot slot;
    private volatile @Nullable FunctionWatch functions;

    // Only the cycle under way uses these.
    private BoundDefinitions.@Nullable Opened saga;
    private @Nullable Checkpoint unanswered;
    private Platform.@Nullable Handle nextLook;

    private boolean takenOver;
    private boolean mayBeQueued;
    private int retries;
    private int refusedWrites;
    private int missedWrites;

    /** Without a slot it begins no attempt: it records what it can, and releases the saga. */
    ClaimedSaga(
            Host host,
            WorkerStore store,
            Checkpoints checkpoints,
            UserCode userCode,
            ProgressNotifier notifier,
            SagaRow row,
            long leaseEnd,
            @Nullable Slot slot,
            boolean orphan) {
        this.host = host;
        this.store = store;
        this.platform = store.platform();
        this.pollMillis = store.settings().pollInterval().toMillis();
        this.checkpoints = checkpoints;
        this.userCode = userCode;
        this.notifier = notifier;
        this.id = row.id();
        this.name = row.name();
        this.claim = row.claim();
        this.orphan = orphan;
        this.lease = new Lease(leaseEnd);
        this.row = row;
        this.slot = slot;
        this.gate = new SagaGate(host.gates(), id, this::lookAgain);
        this.cycles = new CycleLock(platform::nanoTime);
        this.turn = new TurnLookup(store, host.turns(), id);
    }

    /** Begins a saga that this node has just inserted. */
    void beginStarted(BoundDefinitions.Opened started) {
        saga = started;
        if (started.state().running().isEmpty()) {
            platform.execute(this::cycle);
        } else {
            guarded(() -> launchAttempts(started, row.startedAt()));
        }
    }

    /** Begins a saga that was claimed from the table. */
    void beginClaimed() {
        takenOver = true;
        mayBeQueued = true;
        platform.execute(this::cycle);
    }

    /** Begins a saga that was claimed from a participant's queue, with a permit for its attempt. */
    void beginHeld(Permit permit) {
        gate.accept(permit);
        takenOver = true;
        platform.execute(this::cycle);
    }

    /** Begins a saga that was claimed before a permit is free. If none comes soon, the saga is held again. */
    void standBy(String participant) {
        takenOver = true;
        nextLook = platform.schedule(LONGEST_STAND_BY, this::lookAgain);
        gate.standBy(participant);
        if (cycles.leave()) {
            platform.execute(this::cycle);
        }
    }

    /** Reads the row again, because a signal, a cancel or another node may have changed it. */
    void reload() {
        rowIsStale = true;
        lookAgain();
    }

    private void lookAgain() {
        if (cycles.enter()) {
            platform.execute(this::cycle);
        }
    }

    @Override
    public void report(AttemptId attempt, Outcome outcome, boolean transactional) {
        if (transactional) {
            rowIsStale = true;
        }
        gate.ended(attempt, Outcomes.allowingFor(outcome, false, host.isStopping()));
        attempts.report(attempt, outcome, host.isStopping());
        if (cycles.enter()) {
            cycle();
        }
        gate.dispatch();
    }

    @Override
    public boolean mayBeginAttempt(AttemptId attempt) {
        return slot != null
                && !host.isStopping()
                && !lease.endsWithin(platform.nanoTime(), 0)
                && !dropped
                && gate.begin(attempt);
    }

    List<Attempt> attempts() {
        return attempts.inFlight().stream()
                .filter(Attempt.class::isInstance)
                .map(Attempt.class::cast)
                .toList();
    }

    /** Lets go of the saga without a write. If the claim is still this node's, it lapses with the lease. */
    void drop() {
        dropped = true;
        attempts().forEach(Attempt::abandon);
        try {
            host.finished(this);
        } finally {
            gate.close();
        }
    }

    @Nullable
    Slot slot() {
        return slot;
    }

    /** Its attempts and functions that are running now. */
    List<WatchedCall> calls() {
        List<WatchedCall> calls = attempts.inFlight();
        WatchedCall function = runningFunction();
        if (function != null) {
            calls.add(function);
        }
        return calls;
    }

    /** Whether its cycle has waited too long for a task or an answer, which a full heap may have lost. */
    boolean isStalled(long now, long limitNanos) {
        if (!dropped && (!cycles.isHeld() || runningFunction() != null)) {
            cycles.noteActivity();
        }
        return now - cycles.lastActive() > limitNanos;
    }

    /** Whether this node will be the first to know when the saga ends or gets stuck. */
    boolean isProgressing() {
        return !Statuses.isSettled(row.status()) && !lease.endsWithin(platform.nanoTime(), 0);
    }

    private @Nullable WatchedCall runningFunction() {
        FunctionWatch watch = functions;
        return watch == null ? null : watch.current();
    }

    private void cycle() {
        guarded(() -> {
            if (nextLook != null) {
                nextLook.cancel();
            }
            if (dropped) {
                return;
            }
            cycles.noteActivity();
            if (rowIsStale) {
                rowIsStale = false;
                store.call(sagas -> sagas.reload(id))
                        .whenComplete((found, error) ->
                                guarded(error == null ? () -> reloaded(found.orElse(null)) : this::retry));
            } else {
                advance();
            }
        });
    }

    private void reloaded(@Nullable SagaRow stored) {
        Checkpoint last = unanswered;
        unanswered = null;
        if (stored != null && last != null && last.isStoredIn(stored)) {
            written(last);
        } else if (stored == null || stored.claim() != claim) {
            drop();
        } else {
            if (stored.version() != row.version()) {
                saga = null;
                missedWrites = 0;
            } else if (missedWrites >= WRITES_TO_LOCKED_ROW) {
                giveSlotBack();
            }
            row = stored;
            platform.execute(this::cycle);
        }
    }

    /** The claim is kept, so that the outcomes in hand are recorded once the row is unlocked. */
    private void giveSlotBack() {
        Slot held = slot;
        if (held != null && attempts().isEmpty()) {
            slot = null;
            host.giveBack(held);
        }
    }

    private void advance() {
        long now = store.store().now();
        BoundDefinitions.Opened opened =
                saga != null ? saga : checkpoints.definitions().open(row).orElse(null);
        if (opened == null || refusedWrites >= UnreadableRows.MAX_REFUSED_WRITES) {
            write(checkpoints.setAside(row, orphan, now));
            return;
        }
        saga = opened;
        Optional<Boolean> isFirst = turn.takeAnswer(row.version());
        Turn pending = opened.state().turn().filter(Turn::isPending).orElse(null);
        if (pending != null && isFirst.isEmpty()) {
            turn.ask(pending, row.version(), retries == 0, () -> guarded(this::giveSlotBack))
                    .whenComplete((done, error) ->
                            guarded(error == null ? () -> platform.execute(this::cycle) : this::retry));
            return;
        }
        gate.prepare(opened.state(), isFirst.orElse(false));
        if (takenOver) {
            takenOver = false;
            Outcomes.ofTakeover(opened.state()).forEach((attempt, outcome) -> {
                attempts.add(attempt, null, 0);
                attempts.report(attempt, outcome, false);
            });
        }
        Map<AttemptId, Outcome> outcomes =
                attempts.unrecorded(opened.state(), store.health().failures());
        Machine.Admission admission = host.admission(this, Crashes.isSuspect(opened.state(), outcomes));
        BoundDefinition<?> definition = opened.definition();
        if (functions == null && definition != null) {
            functions = userCode.functions(row, definition, this::cycle);
        }
        FunctionRunner runner = Objects.requireNonNullElse(functions, FunctionRunner.DIRECT);
        Transition next;
        try {
            next = Machine.advance(
                    opened.state(), definition, outcomes, admission, now, platform::randomFraction, runner, gate);
        } catch (TransitionAborted aborted) {
            // Without a crash the function hung, and another thread has taken over this cycle.
            Throwable crash = aborted.getCause();
            if (crash != null) {
                rowIsStale = true;
                platform.schedule(Objects.requireNonNull(functions).crashed(aborted.step(), crash), this::cycle);
            }
            return;
        } finally {
            gate.passOn();
        }
        Checkpoint checkpoint = checkpoints.of(row, next, lease, admission, mayBeQueued, now);
        if (checkpoint.changesNothingIn(row)) {
            launchAttempts(opened, now);
        } else {
            write(checkpoint);
        }
    }

    private void write(Checkpoint checkpoint) {
        Futures.of(() -> store.store().checkpoint(checkpoint.update()))
                .whenComplete((applied, error) -> guarded(() -> {
                    if (error == null) {
                        store.health().succeeded();
                        missedWrites += applied ? 0 : 1;
                    } else if (Futures.cause(error) instanceof SagaStoreException || Throwables.isCrash(error)) {
                        unanswered = checkpoint;
                        store.health().failed(Futures.cause(error));
                    } else if (++refusedWrites > 2 * UnreadableRows.MAX_REFUSED_WRITES) {
                        throw new CompletionException(Futures.cause(error));
                    } else {
                        EngineLog.warn("The database refused the progress of saga " + id + ".", Futures.cause(error));
                    }
                    if (error == null && applied) {
                        written(checkpoint);
                    } else {
                        retry();
                    }
                }));
    }

    private void written(Checkpoint checkpoint) {
        retries = 0;
        refusedWrites = 0;
        missedWrites = 0;
        row = row.after(checkpoint.update());
        Transition transition = checkpoint.transition();
        if (transition != null) {
            gate.written(transition, row.claim() == SagaRow.UNCLAIMED);
        }
        notifier.written(row, transition);
        Schedule schedule = checkpoint.update().schedule();
        if (schedule instanceof Schedule.Renew) {
            lease.extendTo(checkpoint.leaseEnd());
        } else if (schedule instanceof Schedule.Release release && release.declinedBy() == 0) {
            host.dueAgain(name, release.dueAt(), checkpoint.now());
        } else if (schedule instanceof Schedule.Release) {
            gate.declined();
        }
        if (row.claim() == SagaRow.UNCLAIMED || transition == null) {
            drop();
            return;
        }
        if (functions != null) {
            functions.reset();
        }
        Slot held = slot;
        if (held != null && checkpoint.update().context() != null) {
            host.resize(held, Slot.bytesOf(row));
        }
        saga = new BoundDefinitions.Opened(
                transition.state(), Objects.requireNonNull(saga).definition());
        launchAttempts(saga, checkpoint.now());
    }

    /** Ends a cycle whose state is durable. */
    private void launchAttempts(BoundDefinitions.Opened stored, long now) {
        SagaState state = stored.state();
        for (AttemptId attemptId : state.running()) {
            if (attempts.contains(attemptId)) {
                continue;
            }
            if (state.isErrand(attemptId)) {
                ErrandRun errand =
                        new ErrandRun(platform, this, attemptId, ErrandAttempts.errand(id, state, attemptId));
                attempts.add(attemptId, errand, store.health().failures());
                errand.launch(userCode.courier(), row, store.settings().lease());
            } else {
                BoundDefinition<?> definition = Objects.requireNonNull(stored.definition());
                gate.launching(attemptId, definition);
                Attempt attempt = userCode.attempt(this, row, definition, state, attemptId);
                attempts.add(attemptId, attempt, store.health().failures());
                attempt.launch();
            }
        }
        if (!state.holds().isEmpty()) {
            gate.waitHere(state);
        }
        if (state.canWakeWhileRunning()) {
            // The claim hides this saga from the poller, so it looks for its other branch's timer or signal itself.
            long untilWake = state.nextWake() - now;
            long delay = untilWake > 0 ? Math.min(untilWake, pollMillis) : pollMillis;
            nextLook = platform.schedule(Duration.ofMillis(delay), this::reload);
        }
        if (cycles.leave()) {
            platform.execute(this::cycle);
        }
    }

    /** Repeats the cycle on a fresh row: first at once, as a signal is the usual cause, and then with backoff. */
    private void retry() {
        rowIsStale = true;
        long delay = retries == 0 ? 0 : Math.min(5L << Math.min(retries, 20), pollMillis);
        retries++;
        platform.schedule(Duration.ofMillis(delay), this::cycle);
    }

    /** Whatever goes wrong in a cycle, the slot is freed, and any node can take the saga when its lease ends. */
    private void guarded(Runnable part) {
        try {
            part.run();
        } catch (Throwable thrown) {
            drop();
            EngineLog.error("Saga " + id + " was let go, and is taken up again when its lease ends.", thrown);
        }
    }
}
