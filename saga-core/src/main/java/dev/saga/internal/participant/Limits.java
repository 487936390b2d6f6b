package dev.saga.internal.participant;

import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The {@code saga.participants} properties of one participant. Both limits are kept with permits. One of
 * {@code max-concurrent} is free again when its attempt ends, and one of {@code max-per-second} when it has cooled
 * down after its attempt's beginning.
 */
public record Limits(
        @Nullable Integer maxConcurrent, @Nullable Double maxPerSecond, Duration maxOutage) {

    public static final Limits DEFAULTS = new Limits(null, null, Duration.ofHours(1));

    private static final int MOST = 1_000_000;

    /** A little under one a day. */
    private static final double LEAST_PER_SECOND = 0.00001;

    private static final Duration LONGEST_OUTAGE = Duration.ofDays(36_500);

    public Limits withMaxConcurrent(int attempts) {
        require(
                attempts >= 1 && attempts <= MOST,
                "from 1 to 1000000. For no limit, leave it unset; to stop all calls, pause the participant.");
        return new Limits(attempts, maxPerSecond, maxOutage);
    }

    public Limits withMaxPerSecond(double attempts) {
        require(
                attempts >= LEAST_PER_SECOND && attempts <= MOST,
                "from 0.00001 to 1000000. For no limit, leave it unset; to stop all calls, pause the participant.");
        return new Limits(maxConcurrent, attempts, maxOutage);
    }

    public Limits withMaxOutage(Duration duration) {
        require(
                !duration.isNegative() && duration.compareTo(LONGEST_OUTAGE) <= 0,
                "from 0, which holds no saga in an outage, to 36500d.");
        return new Limits(maxConcurrent, maxPerSecond, duration);
    }

    public boolean any() {
        return maxConcurrent != null || maxPerSecond != null;
    }

    /** How many there are on all nodes together. */
    public Permits permits() {
        return new Permits(
                Objects.requireNonNullElse(maxConcurrent, Permits.UNLIMITED),
                maxPerSecond == null ? Permits.UNLIMITED : (int) Math.ceil(maxPerSecond));
    }

    /** A second, or longer if the rate is a fraction that was rounded up to whole permits. */
    public long coolDownNanos() {
        return maxPerSecond == null ? 0 : (long) Math.ceil(Math.ceil(maxPerSecond) / maxPerSecond * 1e9);
    }

    private static void require(boolean holds, String range) {
        if (!holds) {
            throw new IllegalArgumentException("The limit must be " + range);
        }
    }
}
