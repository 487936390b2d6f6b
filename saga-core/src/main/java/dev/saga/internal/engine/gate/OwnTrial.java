package dev.saga.internal.engine.gate;

import org.jspecify.annotations.Nullable;

/** This node's trial of a participant that is down. A node runs one at a time. Not thread-safe. */
final class OwnTrial {
    private @Nullable Permit permit;
    private boolean ended;
    private boolean refused;

    boolean isUnderWay() {
        return permit != null;
    }

    /** Whether one has ended, and the participant's row does not say so yet. */
    boolean hasEnded() {
        return ended;
    }

    /** Whether one was due at the last read of the row, and this node had sagas waiting but could not take it. */
    boolean wasRefused() {
        return refused;
    }

    void setRefused(boolean refused) {
        this.refused = refused;
    }

    void issued(Permit issued) {
        if (issued.trial) {
            permit = issued;
        }
    }

    void returned(Permit returned) {
        if (returned == permit) {
            permit = null;
            ended = returned.begun;
        }
    }

    void endStored() {
        ended = false;
    }
}
