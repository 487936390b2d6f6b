package dev.saga.internal.participant;

/**
 * What one node has of a participant. It lapses unless the node renews it, which is how a dead node's permits return.
 *
 * @param running its attempts under way, for operators
 * @param limits its own, which during a deploy may differ from those of other nodes
 * @param taken the permits that no other node may use
 * @param wanted the permits that it could use; none unless it has an attempt under way or waiting
 * @param served whether it may begin attempts
 * @param since when {@code served} last changed
 * @param trial whether the one trial is this node's
 */
public record Share(
        long node,
        long until,
        int running,
        Permits limits,
        Permits taken,
        Permits wanted,
        boolean served,
        long since,
        boolean trial) {

    public boolean isEmpty() {
        return running == 0 && taken.equals(Permits.NONE) && wanted.equals(Permits.NONE) && !trial;
    }

    public Share lastingUntil(long time) {
        return new Share(node, time, running, limits, taken, wanted, served, since, trial);
    }
}
