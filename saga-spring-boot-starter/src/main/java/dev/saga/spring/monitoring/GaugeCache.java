package dev.saga.spring.monitoring;

import dev.saga.internal.support.Threads;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * Reads figures from the database when a gauge asks, at most every five seconds and on another thread: a scrape must answer when the
 * database does not, which is when it is needed most. This object's monitor guards {@code refresh}.
 */
final class GaugeCache<T> {
    static final Duration FRESH = Duration.ofSeconds(5);
    static final Duration MAX_WAIT = Duration.ofSeconds(1);
    static final Duration TOO_OLD = Duration.ofMinutes(2);

    private static final Log LOG = LogFactory.getLog(GaugeCache.class);

    private final Supplier<T> source;
    private final LongSupplier nanoTime;
    private @Nullable Refresh refresh;
    private volatile @Nullable Reading<T> reading;

    GaugeCache(Supplier<T> source, LongSupplier nanoTime) {
        this.source = source;
        this.nanoTime = nanoTime;
    }

    /** Empty if the last read failed, or none has answered for two minutes. */
    Optional<T> get() {
        Refresh latest = latestRefresh();
        try {
            // The wait is limited per read, so that a scrape of many gauges waits once.
            long left = latest.began + MAX_WAIT.toNanos() - nanoTime.getAsLong();
            if (!latest.done.await(left, TimeUnit.NANOSECONDS)) {
                LOG.debug("The saga gauges show their last values, because the database is slow.");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return Optional.ofNullable(reading)
                .filter(last -> nanoTime.getAsLong() - last.at < TOO_OLD.toNanos())
                .map(Reading::figures);
    }

    private synchronized Refresh latestRefresh() {
        long now = nanoTime.getAsLong();
        Refresh latest = refresh;
        if (latest == null || (latest.done.getCount() == 0 && now - latest.began >= FRESH.toNanos())) {
            CountDownLatch done = new CountDownLatch(1);
            Threads.daemon("saga-gauges", () -> read(done)).start();
            latest = new Refresh(now, done);
            refresh = latest;
        }
        return latest;
    }

    private void read(CountDownLatch done) {
        try {
            reading = new Reading<>(source.get(), nanoTime.getAsLong());
        } catch (RuntimeException e) {
            reading = null;
            // The engine reports an outage, once; every scrape need not repeat it.
            LOG.debug("The saga gauges could not be read.", e);
        } finally {
            done.countDown();
        }
    }

    private record Refresh(long began, CountDownLatch done) {}

    private record Reading<T>(T figures, long at) {}
}
