package dev.saga.internal.engine.gate;

import java.util.List;
import java.util.Set;

/** One claim from a participant's queue, with permits set aside for the sagas that it takes. */
public final class HeldClaim {
    private final ParticipantGate gate;
    private final Runnable dispatch;
    private final ParticipantGate.Mark mark;

    private List<Permit> permits = List.of();

    HeldClaim(ParticipantGate gate, Runnable dispatch) {
        this.gate = gate;
        this.dispatch = dispatch;
        this.mark = gate.mark();
    }

    public String participant() {
        return gate.name;
    }

    public Set<String> sagaNames() {
        return gate.sagaNames;
    }

    public int wanted() {
        return gate.claimable();
    }

    /** Sets aside the permits that are free, for up to so many sagas, and returns how many sagas to claim. */
    public int takePermits(int most) {
        int wanted = Math.min(most, wanted());
        permits = gate.issueForClaim(wanted);
        return isForTrial() ? permits.size() : wanted;
    }

    public boolean isForTrial() {
        return permits.stream().anyMatch(permit -> permit.trial);
    }

    /**
     * Returns the permits for the first of the sagas that were taken, and gives back any others. The sagas beyond those
     * must stand by before {@link #end}.
     *
     * @param exhausted whether the claim took all that the queue had
     */
    public List<Permit> settle(int taken, boolean exhausted) {
        gate.claimed(taken, exhausted, mark);
        int used = Math.min(taken, permits.size());
        permits.subList(used, permits.size()).forEach(unused -> gate.giveBack(unused, false));
        return permits.subList(0, used);
    }

    public void end() {
        dispatch.run();
    }
}
