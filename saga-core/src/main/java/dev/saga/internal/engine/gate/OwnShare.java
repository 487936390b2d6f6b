package dev.saga.internal.engine.gate;

import dev.saga.internal.engine.shared.EngineSettings;
import dev.saga.internal.participant.Limits;
import dev.saga.internal.participant.Permits;
import dev.saga.internal.participant.Share;
import dev.saga.internal.participant.SharedState;
import dev.saga.internal.participant.Shares;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * This node's share of one participant. It uses less as soon as it has decided to, and more only once that is stored,
 * so whatever becomes of a write, the row grants at least what is used. Not thread-safe.
 */
final class OwnShare {

    /** Where nodes take turns, each change may idle a permit for a poll. */
    private static final int POLLS_PER_SLICE = 20;

    private static final Permits MOST_SPARE = Permits.of(32);

    /**
     * What this node needs.
     *
     * @param demand how many more attempts it could begin
     * @param keepsSpare whether it should also take a few that no node wants, so that a new saga need not wait for one
     */
    record Needs(Permits inUse, int running, int demand, boolean keepsSpare, boolean trial) {}

    /** @param refused whether it needs more than it may have */
    record Proposal(Share share, Permits allowed, Permits spare, boolean refused, double pace, long madeAt) {}

    private final long node;
    private final Limits limits;
    private final Permits all;
    private final long leaseNanos;
    private final long sliceMillis;
    private final Share nothing;

    private Share recorded;
    /** False while a write may still change the stored share. Only a later write rules that out. */
    private boolean isConfirmed = true;

    private long renewedAt;
    private @Nullable Long lapsedAt;
    private Permits allowed = Permits.NONE;
    private Permits spare = Permits.NONE;
    private boolean refused;
    private boolean trial;

    OwnShare(long node, Limits limits, EngineSettings settings) {
        this.node = node;
        this.limits = limits;
        this.all = limits.permits();
        this.leaseNanos = settings.lease().toNanos();
        this.sliceMillis = settings.pollInterval().toMillis() * POLLS_PER_SLICE;
        this.nothing = new Share(node, 0, 0, Permits.NONE, Permits.NONE, Permits.NONE, false, 0, false);
        this.recorded = nothing;
    }

    /** No attempt begins in the last third of the lease, so its permit has cooled down when the share lapses. */
    boolean holds(long nanos) {
        return nanos - renewedAt < leaseNanos / 3 * 2;
    }

    /** A permit from before a lapse is void, since another node may have taken it meanwhile. */
    boolean covers(Permit permit, long nanos) {
        return holds(nanos) && (lapsedAt == null || permit.issuedAt - lapsedAt >= 0);
    }

    /** For how long a share is stored. */
    long lifeMillis() {
        return Math.max(leaseNanos, leaseNanos / 3 * 2 + limits.coolDownNanos() / 10 * 11) / 1_000_000;
    }

    Permits allowed(long nanos) {
        return (holds(nanos) ? allowed : Permits.NONE).orUnlimited(all);
    }

    boolean hasTrial(long nanos) {
        return trial && holds(nanos);
    }

    /** Whether to ask for more, or to give some back, before the next poll. */
    boolean needsRebalancing(Permits inUse, boolean hasBacklog) {
        Permits free = allowed.minus(inUse);
        boolean hasTooFew = (hasBacklog ? Permits.of(1) : spare.dividedBy(2)).exceeds(free, all);
        return (hasTooFew && !refused)
                || (!hasBacklog && free.exceeds(spare.plus(spare), all))
                || recorded.taken().exceeds(allowed.max(inUse), all);
    }

    Proposal propose(Needs needs, List<Share> others, long now, long nanos) {
        if (!limits.any()) {
            Share share = new Share(
                    node, 0, needs.running(), Permits.NONE, Permits.NONE, Permits.NONE, false, 0, needs.trial());
            return new Proposal(share, Permits.NONE, Permits.NONE, false, 1, nanos);
        }
        Permits needed = needs.inUse().plus(Permits.of(needs.demand()));
        Permits wanted = needed.attempts() > 0 ? needed.min(all) : Permits.NONE;
        long since = recorded.wanted().attempts() > 0 ? recorded.since() : now;
        Permits room = Shares.room(
                new Share(node, 0, 0, all, Permits.NONE, wanted, recorded.served(), since, false),
                others,
                now,
                sliceMillis);
        Permits newSpare = needs.keepsSpare()
                ? room.minus(needed)
                        .dividedBy(4)
                        .min(all.dividedBy(8).max(Permits.of(1)))
                        .min(MOST_SPARE)
                : Permits.NONE;
        Permits newAllowed = needed.plus(newSpare).min(room);
        Permits taken = newAllowed.max(needs.inUse());
        boolean served = wanted.attempts() > 0 && room.attempts() > 0;
        since = wanted.attempts() == 0 ? 0 : served == recorded.served() ? since : now;
        Share share = new Share(node, 0, needs.running(), all, taken, wanted, served, since, needs.trial());
        boolean getsTooFew = needs.demand() == 0 ? needs.inUse().exceeds(room, all) : needed.exceeds(room, all);
        return new Proposal(
                share.isEmpty() ? nothing : share,
                newAllowed,
                newSpare,
                getsTooFew,
                all.perSecond() * partOfPace(taken, others),
                nanos);
    }

    /** Whether the row must be written for this share's sake. */
    boolean differs(Proposal proposal, SharedState state) {
        Share share = proposal.share();
        Share stored = state.shareOf(node).orElse(nothing).lastingUntil(0);
        return !share.equals(stored)
                || !share.equals(recorded)
                || !isConfirmed
                || (!share.isEmpty() && proposal.madeAt() - renewedAt > leaseNanos / 3);
    }

    void sending(Proposal proposal) {
        isConfirmed = false;
        allowed = allowed.min(proposal.allowed());
        trial &= proposal.share().trial();
    }

    void adopt(Proposal proposal, boolean written) {
        if (!holds(proposal.madeAt())) {
            lapsedAt = proposal.madeAt();
        }
        isConfirmed = true;
        recorded = proposal.share();
        renewedAt = written ? proposal.madeAt() : renewedAt;
        allowed = proposal.allowed();
        spare = proposal.spare();
        refused = proposal.refused();
        trial = recorded.trial();
    }

    /** Its part of the permits that are taken, but no less than an even part, or a node could not gather speed. */
    private static double partOfPace(Permits taken, List<Share> others) {
        int[] ofOthers = others.stream()
                .mapToInt(other -> other.taken().perSecond())
                .filter(count -> count > 0)
                .toArray();
        double ownPart = taken.perSecond()
                / Math.max(1.0, taken.perSecond() + IntStream.of(ofOthers).sum());
        return Math.max(ownPart, 1.0 / (ofOthers.length + 1));
    }
}
