package dev.saga.internal.engine.gate;

import dev.saga.internal.participant.Limits;
import dev.saga.internal.participant.Permits;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;

/** The permits of one participant that are in use on this node, and the pace of new ones. Not thread-safe. */
final class PermitPool {

    /** How long after its attempt's beginning a call may reach the participant. One that has returned has reached it. */
    private static final long TRANSIT_NANOS = Duration.ofMillis(60).toNanos();

    /** A permit may be this far ahead of the pace, so that a late timer costs no calls and a claim takes several sagas. */
    private static final long BURST_NANOS = Duration.ofMillis(20).toNanos();

    private final String participant;
    private final long coolDownNanos;
    private final Set<Permit> issued = new LinkedHashSet<>();
    private final NavigableSet<Permit> cooling = new TreeSet<>(
            (a, b) -> a.coolAt == b.coolAt ? Long.compare(a.number, b.number) : Long.signum(a.coolAt - b.coolAt));

    private int running;
    private long issues;
    private long lastIssue;
    private long paceNanos;
    private long nextInPace;

    PermitPool(String participant, Limits limits, long now) {
        this.participant = participant;
        this.coolDownNanos = limits.coolDownNanos();
        this.nextInPace = now;
    }

    /** Spaces new permits so that this many would fill one cool-down. */
    void paceAt(double permits) {
        paceNanos = (long) (coolDownNanos / permits);
    }

    Permits inUse(long now) {
        while (!cooling.isEmpty() && cooling.first().coolAt - now <= 0) {
            cooling.pollFirst();
        }
        return new Permits(issued.size(), issued.size() - running + cooling.size());
    }

    int running() {
        return running;
    }

    boolean wasUsedWithin(long nanos, long now) {
        return issues > 0 && now - lastIssue <= nanos;
    }

    /** How many more may be issued now. */
    int available(Permits allowed, long now) {
        int free = allowed.minus(inUse(now)).attempts();
        long slack = BURST_NANOS - Math.max(0, nextInPace - now);
        return paceNanos == 0 ? free : slack < 0 ? 0 : (int) Math.min(free, slack / paceNanos + 1);
    }

    /** How long until time alone may make one available; 0 if it will not. */
    long nanosUntilAvailable(Permits allowed, long now) {
        boolean awaitsCooling = inUse(now).perSecond() >= allowed.perSecond() && !cooling.isEmpty();
        return Math.max(awaitsCooling ? cooling.first().coolAt - now : 0, Math.max(0, nextInPace - BURST_NANOS - now));
    }

    /** How long until all have cooled down. */
    long nanosUntilCool(long now) {
        return cooling.isEmpty() ? 0 : Math.max(0, cooling.last().coolAt - now);
    }

    Permit issue(boolean trial, long now) {
        Permit permit = new Permit(participant, trial, ++issues, now);
        issued.add(permit);
        lastIssue = now;
        nextInPace = now + Math.max(0, nextInPace - now) + paceNanos;
        return permit;
    }

    /** False if the permit has been returned. */
    boolean begin(Permit permit, long now) {
        if (!issued.contains(permit)) {
            return false;
        }
        permit.begun = true;
        running++;
        if (coolDownNanos > 0) {
            permit.coolAt = now + TRANSIT_NANOS + coolDownNanos;
            cooling.add(permit);
        }
        return true;
    }

    /** Returns false if it was returned before. */
    boolean giveBack(Permit permit, boolean callEnded, long now) {
        if (!issued.remove(permit)) {
            return false;
        }
        if (!permit.begun) {
            nextInPace -= paceNanos;
            return true;
        }
        running--;
        if (callEnded && permit.coolAt - (now + coolDownNanos) > 0 && cooling.remove(permit)) {
            permit.coolAt = now + coolDownNanos;
            cooling.add(permit);
        }
        return true;
    }

    List<Permit> issuedBefore(long time) {
        return issued.stream().takeWhile(permit -> permit.issuedAt - time < 0).toList();
    }
}
