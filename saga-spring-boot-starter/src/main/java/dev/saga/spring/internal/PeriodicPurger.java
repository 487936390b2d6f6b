package dev.saga.spring.internal;

import dev.saga.internal.support.Loop;
import dev.saga.internal.support.Threads;
import java.time.Duration;
import java.util.concurrent.atomic.LongAdder;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.context.SmartLifecycle;

/** Deletes what has outlived its retention, in rounds on a thread of its own. Without a retention it never runs. */
public abstract class PeriodicPurger implements SmartLifecycle {
    private final Log log = LogFactory.getLog(getClass());
    private final String threadName;
    private final String description;
    private final @Nullable Duration retention;
    private final LongAdder purged = new LongAdder();
    private volatile @Nullable Loop loop;

    /** The description begins a sentence in the log, as "A purge" does. */
    protected PeriodicPurger(String threadName, String description, @Nullable Duration retention) {
        this.threadName = threadName;
        this.description = description;
        this.retention = retention;
    }

    /** Deletes batches until none is left, or {@link #isRunning} turns false. */
    protected abstract void runRound(long retentionMillis);

    protected final void countPurged(int deleted) {
        purged.add(deleted);
    }

    public final long purged() {
        return purged.sum();
    }

    @Override
    public final void start() {
        if (retention == null) {
            return;
        }
        long millis = retention.toMillis();
        Duration interval = Duration.ofMillis(Math.max(1_000, Math.min(60_000, millis)));
        Loop started = new Loop(task -> Threads.daemon(threadName, task), interval, () -> runRound(millis));
        loop = started;
        started.start();
    }

    /** No interrupt, which could close an archive's file or an embedded database's in the middle of a write. */
    @Override
    public final void stop() {
        Loop stopping = loop;
        loop = null;
        if (stopping != null) {
            stopping.stop();
            if (!stopping.awaitEnd(Duration.ofSeconds(5))) {
                log.info(description + " is still under way. Its batch is deleted whole or not at all.");
            }
        }
    }

    @Override
    public final boolean isRunning() {
        return loop != null;
    }
}
