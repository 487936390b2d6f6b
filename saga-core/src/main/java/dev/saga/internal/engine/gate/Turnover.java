package dev.saga.internal.engine.gate;

import java.time.Duration;

/** Counts the attempts that began in each of the last two windows of 250 ms. Not thread-safe. */
final class Turnover {
    private static final long WINDOW_NANOS = Duration.ofMillis(250).toNanos();

    /** So that the next permit is a sixteenth of a second away at most, on average. */
    private static final int FEWEST = 4;

    private long windowBegan;
    private int current;
    private int last;
    private int beforeLast;

    Turnover(long now) {
        windowBegan = now;
    }

    void count(long now) {
        roll(now);
        current++;
    }

    /** How many will begin in the next sixteenth of a second, if they have come steadily; else 0. */
    int soon(long now) {
        roll(now);
        int steady = Math.min(last, beforeLast);
        return steady < FEWEST ? 0 : (steady + FEWEST - 1) / FEWEST;
    }

    private void roll(long now) {
        long windows = (now - windowBegan) / WINDOW_NANOS;
        if (windows > 0) {
            beforeLast = windows == 1 ? last : 0;
            last = windows == 1 ? current : 0;
            current = 0;
            windowBegan += windows * WINDOW_NANOS;
        }
    }
}
