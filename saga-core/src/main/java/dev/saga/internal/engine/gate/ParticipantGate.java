package dev.saga.internal.engine.gate;

import dev.saga.internal.engine.platform.Platform;
import dev.saga.internal.engine.shared.EngineSettings;
import dev.saga.internal.machine.HealthSigns;
import dev.saga.internal.participant.Limits;
import dev.saga.internal.participant.SharedState;
import dev.saga.internal.store.ParticipantRow;
import dev.saga.internal.store.SharingStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides on this node which attempts may call one participant. This object's monitor guards all its state. */
final class ParticipantGate {

    private enum Mode {
        OPEN,
        TRIALS,
        CLOSED
    }

    /**
     * What there is to do.
     *
     * @param grants hand permits to claimed sagas; to be run without any lock
     * @param waitNanos when to look again; 0 for no such time
     */
    record PendingWork(List<Runnable> grants, boolean sync, long waitNanos) {
        static final PendingWork NOTHING = new PendingWork(List.of(), false, 0);
    }

    /** How things stood before the store was read. */
    record Mark(long backlog, long decisions) {}

    final String name;
    final Set<String> sagaNames;

    private final Limits limits;
    private final long leaseNanos;
    private final Platform platform;
    private final LongSupplier clock;
    private final PermitPool pool;
    private final OwnShare share;
    private final Turnover turnover;
    private final OutageView outage = new OutageView();
    private final Backlog backlog = new Backlog();
    private final OwnTrial trial = new OwnTrial();
    private final PauseView pause;
    private final RowPlanner planner;

    private boolean stopping;
    private volatile boolean wantsClaim;

    /** It has no limits, no failures and nobody waiting, so attempts that are answered change nothing. */
    private volatile boolean idle;

    ParticipantGate(
            String name,
            Set<String> sagaNames,
            long node,
            EngineSettings settings,
            Platform platform,
            LongSupplier clock) {
        this.name = name;
        this.sagaNames = sagaNames;
        this.limits = settings.limitsOf(name);
        this.leaseNanos = settings.lease().toNanos();
        this.platform = platform;
        this.clock = clock;
        this.pool = new PermitPool(name, limits, platform.nanoTime());
        this.turnover = new Turnover(platform.nanoTime());
        this.share = new OwnShare(node, limits, settings);
        this.pause = new PauseView(platform, leaseNanos);
        this.planner = new RowPlanner(node, limits, leaseNanos, platform, pool, share, backlog, outage, pause, trial);
    }

    synchronized boolean isDown() {
        return outage.current().holdsSagas(limits, clock.getAsLong());
    }

    /** Whether any attempt may begin, so that none need have its permit before it is recorded. */
    synchronized boolean isWideOpen() {
        return !limits.any() && mode() == Mode.OPEN;
    }

    /** A permit for an attempt that is due at this place, unless another should have it. */
    synchronized @Nullable Permit admit(long place) {
        return mode() == Mode.OPEN && (!limits.any() || (backlog.letsPass(place) && available() > 0)) ? issue() : null;
    }

    /** A permit for an attempt that is on record already. */
    synchronized @Nullable Permit admitRecorded() {
        return !limits.any() || (mode() == Mode.OPEN && available() > 0)
                ? pool.issue(false, platform.nanoTime())
                : null;
    }

    /**
     * Uses a permit that was issued earlier for an attempt at this place. False if a pause or an outage forbids that
     * now.
     */
    synchronized boolean use(Permit permit, long place) {
        if (!permit.trial) {
            backlog.served(place);
        }
        return mode() == Mode.OPEN || (mode() == Mode.TRIALS && permit.trial);
    }

    /** Asked at the last moment, since the node may have been frozen past its share's lease. */
    synchronized boolean begin(Permit permit) {
        long nanos = platform.nanoTime();
        turnover.count(nanos);
        return (!limits.any() || share.covers(permit, nanos)) && pool.begin(permit, nanos);
    }

    /** Harmless if it was returned before. */
    synchronized void giveBack(Permit permit, boolean callEnded) {
        if (pool.giveBack(permit, callEnded, platform.nanoTime())) {
            trial.returned(permit);
        }
    }

    synchronized void ended(Permit permit, String sagaId, HealthSigns.Sign sign, boolean answered) {
        observe(sagaId, sign);
        giveBack(permit, answered);
    }

    synchronized void observe(String sagaId, HealthSigns.Sign sign) {
        if (sign == HealthSigns.Sign.ANSWERED) {
            outage.answered(clock.getAsLong());
        } else if (sign == HealthSigns.Sign.FAILED) {
            idle = false;
            outage.failed(sagaId, clock.getAsLong());
        }
    }

    synchronized void queued(long place) {
        idle = false;
        backlog.added(place);
    }

    synchronized void declined(String sagaId) {
        backlog.declined(sagaId);
    }

    synchronized void setWaiter(Object saga, Backlog.@Nullable Waiter waiter) {
        idle = false;
        backlog.put(saga, waiter);
    }

    synchronized void setPaused(boolean decided) {
        pause.decided(decided);
    }

    synchronized void beginStopping() {
        stopping = true;
    }

    synchronized int running() {
        return pool.running();
    }

    synchronized List<Permit> olderThanLease() {
        return pool.issuedBefore(platform.nanoTime() - leaseNanos);
    }

    /** Whether callers may skip {@link #review}, which would find nothing to do. */
    boolean isIdle() {
        return idle;
    }

    /** As of the last {@link #review}. */
    boolean wantsClaim() {
        return wantsClaim;
    }

    /**
     * How many sagas to claim from the queue: those that could begin now, and where permits turn over quickly a few more.
     * Those stand by, so that no permit idles while its next saga is being claimed.
     */
    synchronized int claimable() {
        int wanted = limits.any() && mode() == Mode.OPEN ? turnover.soon(platform.nanoTime()) : 0;
        int standingBy = backlog.waiters();
        return backlog.queued(available() + (standingBy <= wanted / 2 ? wanted - standingBy : 0));
    }

    /** A saga from the head of the queue waits on this node. */
    synchronized void standBy(Object saga, Consumer<Permit> grant) {
        idle = false;
        backlog.standBy(saga, grant);
    }

    /** Up to so many permits, for the sagas that a claim is about to take from the queue. */
    synchronized List<Permit> issueForClaim(int most) {
        return Stream.generate(this::issue).limit(Math.min(most, available())).toList();
    }

    synchronized void claimed(int count, boolean exhausted, Mark mark) {
        backlog.claimed(count, exhausted, mark.backlog());
    }

    synchronized Mark mark() {
        return new Mark(backlog.mark(), pause.mark());
    }

    synchronized PendingWork review() {
        long nanos = platform.nanoTime();
        boolean news = trial.hasEnded() || outage.isNews();
        idle = !limits.any()
                && backlog.isEmpty()
                && !news
                && !trial.isUnderWay()
                && outage.current().failures().isEmpty();
        if (backlog.isEmpty() || mode() == Mode.CLOSED) {
            wantsClaim = false;
            return news || (limits.any() && share.needsRebalancing(pool.inUse(nanos), false))
                    ? new PendingWork(List.of(), true, 0)
                    : PendingWork.NOTHING;
        }
        List<Runnable> grants = new ArrayList<>();
        for (boolean granted = true; granted && available() > 0; ) {
            Optional<Backlog.Waiter> waiter = backlog.takeWaiter(mode() == Mode.TRIALS);
            waiter.ifPresent(next -> {
                Permit permit = issue();
                grants.add(() -> next.grant().accept(permit));
            });
            granted = waiter.isPresent();
        }
        wantsClaim = claimable() > 0;
        long waitNanos = pool.nanosUntilAvailable(share.allowed(nanos), nanos);
        if (mode() == Mode.OPEN) {
            return new PendingWork(grants, news || share.needsRebalancing(pool.inUse(nanos), true), waitNanos);
        }
        long now = clock.getAsLong();
        long untilTrial = outage.current().nextTrial() - now;
        long untilChange = Math.min(
                untilTrial > 0 ? untilTrial : Long.MAX_VALUE, outage.current().endOfHolding(limits) - now);
        boolean asksForTrial = untilTrial <= 0 && !share.hasTrial(nanos) && !trial.wasRefused();
        return new PendingWork(
                grants, news || asksForTrial, waitNanos > 0 ? waitNanos : TimeUnit.MILLISECONDS.toNanos(untilChange));
    }

    /** Takes in what the store has, and works out what it should have. */
    synchronized RowPlanner.Plan plan(
            ParticipantRow row, SharingStore.Queue queue, Mark mark, boolean isPoll, int freeSlots) {
        long now = clock.getAsLong();
        long nanos = platform.nanoTime();
        SharedState stored = SharedState.parse(row.state());
        idle = false;
        pause.read(row, mark.decisions(), nanos);
        backlog.read(queue, mark.backlog(), isPoll);
        outage.read(row.paused() ? stored.outage() : stored.outage().resumedAt(row.decidedAt()), limits, now);
        return planner.plan(stored, row.version() == 0, stopping, freeSlots, now, nanos);
    }

    /** The row now says what was planned. */
    synchronized void adopt(RowPlanner.Plan plan) {
        planner.adopt(plan, clock.getAsLong());
        idle = false;
    }

    private Mode mode() {
        if (stopping || pause.mayBePaused()) {
            return Mode.CLOSED;
        }
        return outage.current().isDown() && isDown() ? Mode.TRIALS : Mode.OPEN;
    }

    private int available() {
        long nanos = platform.nanoTime();
        int free = pool.available(share.allowed(nanos), nanos);
        return switch (mode()) {
            case OPEN -> free;
            case TRIALS -> share.hasTrial(nanos) && !trial.isUnderWay() && !trial.hasEnded() ? Math.min(free, 1) : 0;
            case CLOSED -> 0;
        };
    }

    private Permit issue() {
        Permit permit = pool.issue(mode() == Mode.TRIALS, platform.nanoTime());
        trial.issued(permit);
        return permit;
    }
}
