package dev.saga.spring;

import dev.saga.SagaStoreException;
import dev.saga.jdbc.internal.JdbcSagaStore;
import dev.saga.spring.internal.PeriodicPurger;
import java.time.Duration;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Deletes the guard's expired keys, on a thread of its own. It needs no workers, since a participant may run none. */
final class GuardPurger extends PeriodicPurger {

    private static final Log LOG = LogFactory.getLog(GuardPurger.class);

    private final JdbcSagaStore store;

    GuardPurger(JdbcSagaStore store, @Nullable Duration retention) {
        super("saga-guard-retention", "A purge of the guard's keys", retention);
        this.store = store;
    }

    @Override
    protected void runRound(long retentionMillis) {
        try {
            long before = store.now() - retentionMillis;
            for (int deleted = 1; deleted > 0 && isRunning(); countPurged(deleted)) {
                deleted = store.guard().purge(before);
            }
        } catch (SagaStoreException outage) {
            LOG.warn("The guard's expired keys stay for a later round: " + outage.getMessage());
        }
    }
}
