package dev.saga.internal.store;

import dev.saga.SagaStatus;

/** What the library asks of a {@link SagaStatus} beyond its public methods. */
public final class Statuses {

    private Statuses() {}

    /** Whether the saga has ended or is stuck. Either ends a call of {@code await}. */
    public static boolean isSettled(SagaStatus status) {
        return status.isEnded() || status == SagaStatus.STUCK;
    }
}
