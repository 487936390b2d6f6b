package dev.saga.internal.engine.gate;

import dev.saga.internal.engine.platform.Platform;
import dev.saga.internal.participant.Limits;
import dev.saga.internal.participant.Outage;
import dev.saga.internal.participant.Share;
import dev.saga.internal.participant.SharedState;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Works out what this node writes to a participant's row: its own share, and the outage as it has seen it. It works on
 * the parts of one gate, so its callers must hold that gate's monitor.
 */
record RowPlanner(
        long node,
        Limits limits,
        long leaseNanos,
        Platform platform,
        PermitPool pool,
        OwnShare share,
        Backlog backlog,
        OutageView outage,
        PauseView pause,
        OwnTrial trial) {

    /** @param text the state to write; null if the row says it already */
    record Plan(
            @Nullable String text,
            Outage before,
            Outage after,
            OwnShare.Proposal proposal,
            long seen,
            boolean endsTrial) {}

    Plan plan(SharedState stored, boolean isNewRow, boolean stopping, int freeSlots, long now, long nanos) {
        boolean countsTrial =
                trial.hasEnded() && stored.shareOf(node).filter(Share::trial).isPresent();
        Outage merged = countsTrial ? outage.current().afterTrial(now) : outage.current();
        List<Share> others = stored.others(node, now);
        OwnShare.Proposal proposal = share.propose(needs(merged, others, stopping, freeSlots, now), others, now, nanos);
        String text = null;
        if (isNewRow || !merged.equals(stored.outage()) || share.differs(proposal, stored)) {
            share.sending(proposal);
            boolean onlyCools = stopping && pool.inUse(nanos).concurrent() == 0;
            long life = onlyCools ? pool.nanosUntilCool(nanos) / 1_000_000 + 1 : share.lifeMillis();
            Stream<Share> own =
                    Stream.of(proposal.share().lastingUntil(now + life)).filter(each -> !each.isEmpty());
            text = new SharedState(merged, Stream.concat(others.stream(), own).toList()).text();
        }
        return new Plan(text, stored.outage(), merged, proposal, outage.mark(), trial.hasEnded());
    }

    void adopt(Plan plan, long now) {
        share.adopt(plan.proposal(), plan.text() != null);
        pool.paceAt(plan.proposal().pace());
        outage.written(plan.after(), plan.seen(), now);
        if (plan.endsTrial()) {
            trial.endStored();
        }
    }

    private OwnShare.Needs needs(Outage merged, List<Share> others, boolean stopping, int freeSlots, long now) {
        long nanos = platform.nanoTime();
        boolean open = !pause.isPaused() && !stopping;
        int demand = open ? backlog.demand(freeSlots) : 0;
        trial.setRefused(false);
        if (!merged.holdsSagas(limits, now)) {
            return new OwnShare.Needs(
                    pool.inUse(nanos),
                    pool.running(),
                    demand,
                    open && !backlog.standsBack() && pool.wasUsedWithin(leaseNanos / 3, nanos),
                    false);
        }
        boolean due = !trial.isUnderWay() && now >= merged.nextTrial();
        boolean takesTrial = due && demand > 0 && others.stream().noneMatch(Share::trial);
        trial.setRefused(due && !takesTrial && !backlog.isEmpty());
        return new OwnShare.Needs(
                pool.inUse(nanos), pool.running(), takesTrial ? 1 : 0, false, takesTrial || trial.isUnderWay());
    }
}
