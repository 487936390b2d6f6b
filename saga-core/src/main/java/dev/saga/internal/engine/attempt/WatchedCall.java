package dev.saga.internal.engine.attempt;

/** A running attempt, errand or function, as the watchdog sees it. */
public interface WatchedCall {
    String step();

    /** By the platform's monotonic clock. */
    long began();

    /** Repeats its timer or its report, if an OutOfMemoryError has lost that. */
    void recover(long now);
}
