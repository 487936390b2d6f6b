package dev.saga.spring.retention;

import dev.saga.SagaStoreException;
import dev.saga.internal.engine.Engine;
import dev.saga.internal.support.Throwables;
import dev.saga.jdbc.internal.catalog.JdbcSagaPurge;
import dev.saga.spring.internal.PeriodicPurger;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.LongAdder;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Purges expired sagas in rounds, on a thread of its own, while this node's workers run. */
final class Purger extends PeriodicPurger {
    private static final Log LOG = LogFactory.getLog(Purger.class);

    private final Engine engine;
    private final JdbcSagaPurge purge;
    private final Archiver archiver;
    private final LongAdder failures = new LongAdder();

    Purger(Engine engine, JdbcSagaPurge purge, @Nullable Duration retention, Archiver archiver) {
        super("saga-retention", "A purge", retention);
        this.engine = engine;
        this.purge = purge;
        this.archiver = archiver;
    }

    long failures() {
        return failures.sum();
    }

    @Override
    protected void runRound(long retentionMillis) {
        try {
            if (mayPurge()) {
                round(retentionMillis);
            }
        } catch (Throwable failure) {
            failures.increment();
            LOG.warn("A batch of ended sagas could not be archived or purged, and stays for a later round: "
                    + describe(failure));
        }
    }

    private boolean mayPurge() {
        return isRunning() && engine.health().running();
    }

    /** The monitor keeps rounds apart: after a stop and a start, the former thread may still be in its round. */
    private synchronized void round(long retentionMillis)
            throws ExecutionException, InterruptedException, TimeoutException {
        JdbcSagaPurge.Round round = purge.round(engine.store().now() - retentionMillis);
        while (!round.isOver() && mayPurge()) {
            long began = System.nanoTime();
            countPurged(archiver.purgeBatch(round));
            if (!round.isOver()) {
                // Resting for as long as the batch took leaves the database to the sagas that run.
                TimeUnit.NANOSECONDS.sleep(Math.min(System.nanoTime() - began, TimeUnit.SECONDS.toNanos(1)));
            }
        }
    }

    /** An archive's message may quote a context, so only the library's own are shown. */
    private static String describe(Throwable failure) {
        if (failure instanceof SagaStoreException || failure instanceof TimeoutException) {
            return String.valueOf(failure.getMessage());
        }
        return Throwables.origin(Throwables.unwrap(failure));
    }
}
