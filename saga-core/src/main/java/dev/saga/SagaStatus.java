package dev.saga;

/** Where a saga stands. Use {@link #isEnded()} rather than a list of constants. */
public enum SagaStatus {
    /** Stored, and no step has begun. */
    STARTED,
    /** A step runs or awaits its next attempt. */
    EXECUTING,
    /** Waits for a timer, a signal, another saga of its family, or its turn. */
    WAITING,
    /** Ended: every step is done. */
    COMPLETED,
    /** Has turned back, and undoes its steps. */
    COMPENSATING,
    /** Ended: all that may have taken effect is undone. */
    COMPENSATED,
    /** Needs an operator; see {@link SagaExecution#incidents()}. */
    STUCK,
    /** Ended: an operator gave it up, perhaps half done. */
    ABANDONED;

    /** Whether a saga in this status will never change again. */
    public boolean isEnded() {
        return this == COMPLETED || this == COMPENSATED || this == ABANDONED;
    }
}
