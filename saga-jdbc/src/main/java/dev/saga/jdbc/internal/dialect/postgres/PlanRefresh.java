package dev.saga.jdbc.internal.dialect.postgres;

import java.util.concurrent.atomic.AtomicLong;

/**
 * Makes PostgreSQL plan its prepared statements again as the table grows. A prepared statement keeps its plan until the
 * table is next analyzed, and a scan of the whole table, right while it is tiny, would stall a burst of sagas until
 * then. This object's monitor guards changes of the size and the generation.
 */
final class PlanRefresh {
    private static final long SMALLEST_SIZE = 64 * 1024;
    private static final int GROWTH = 4;

    /** Asking costs the server system calls. */
    private static final int WRITES_PER_SIZE_CHECK = 8;

    private final AtomicLong writes = new AtomicLong();
    private long plannedAtSize = SMALLEST_SIZE;
    private volatile int generation;

    /** Whether the next statement should ask for the table's size. */
    boolean wantsSize() {
        return writes.getAndIncrement() % WRITES_PER_SIZE_CHECK == 0;
    }

    synchronized void tableHas(long bytes) {
        if (bytes >= plannedAtSize * GROWTH) {
            plannedAtSize = bytes;
            generation++;
        } else if (bytes < plannedAtSize / 2) {
            plannedAtSize = Math.max(bytes, SMALLEST_SIZE);
        }
    }

    /** Appends a comment that changes as the table grows, so the driver and the server see a new statement. */
    String mark(String sql) {
        int current = generation;
        return current == 0 ? sql : sql + " /* plan " + current + " */";
    }
}
