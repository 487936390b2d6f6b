package dev.saga.jdbc.internal.transaction;

import dev.saga.SagaStoreException;
import dev.saga.internal.store.SagaRow;
import dev.saga.internal.store.SnapshotConflictException;
import dev.saga.internal.store.Update;
import dev.saga.jdbc.internal.sql.Dialect;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.dao.ConcurrencyFailureException;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionException;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.UnexpectedRollbackException;
import org.springframework.transaction.support.DefaultTransactionDefinition;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.function.SingletonSupplier;

/** Commits a step's own writes and the saga's progress in one transaction of the application's manager. */
public final class TransactionalSteps {
    private static final Log log = LogFactory.getLog(TransactionalSteps.class);
    private static final TransactionDefinition NEW_TRANSACTION =
            new DefaultTransactionDefinition(TransactionDefinition.PROPAGATION_REQUIRES_NEW);

    private final SingletonSupplier<PlatformTransactionManager> manager;
    private final CallerTransactions transactions;
    private final JoinedWrites writes;
    private final StepOutages outages;
    private final Dialect dialect;

    public TransactionalSteps(
            Supplier<PlatformTransactionManager> manager,
            CallerTransactions transactions,
            JoinedWrites writes,
            StepOutages outages,
            Dialect dialect) {
        this.manager = SingletonSupplier.of(manager);
        this.transactions = transactions;
        this.writes = writes;
        this.outages = outages;
        this.dialect = dialect;
    }

    /** Calls the work, which runs the step and returns how to update the saga's row. Then commits both. */
    public void commitWith(UUID id, Callable<Function<SagaRow, Update>> work) throws Exception {
        Begun begun;
        try {
            begun = begin();
        } catch (SagaStoreException outage) {
            outages.resetAmbiguousFailures(id);
            throw outage;
        }
        try {
            run(begun, id, work);
        } catch (Throwable failure) {
            rollBack(begun.status());
            throw failure;
        }
        commit(begun.status(), id);
        outages.resetAmbiguousFailures(id);
    }

    private Begun begin() {
        writes.table().sharding().awaitEarlierCommits(writes.sessions()::reload, false);
        TransactionStatus status;
        try {
            status = manager.obtain().getTransaction(NEW_TRANSACTION);
        } catch (TransactionException e) {
            throw new SagaStoreException("No transaction could be begun for a transactional step.", e);
        }
        try {
            CallerTransactions.Joined transaction = transactions
                    .onDataSource()
                    .orElseThrow(() -> new IllegalStateException(
                            "A transactional step needs a transaction manager for the sagas' DataSource, and "
                                    + manager.obtain().getClass().getSimpleName() + " manages another resource."));
            Connection connection = connect(transaction);
            if (!transaction.isOnSagaDatabase()) {
                throw new SagaStoreException(
                        "The sagas' DataSource now leads to another database than the one that holds the sagas. Close"
                                + " its former pool, or restart the application.",
                        null);
            }
            return new Begun(status, transaction, connection);
        } catch (Throwable failure) {
            rollBack(status);
            throw failure;
        }
    }

    /**
     * Forces a real connection now, by asking for its metadata. Hibernate and Spring's lazy proxy would otherwise take
     * it inside the step, and an empty pool would count as the step's failure.
     */
    private static Connection connect(CallerTransactions.Joined transaction) {
        try {
            Connection connection = transaction.connection();
            connection.getMetaData();
            return connection;
        } catch (SQLException | RuntimeException e) {
            throw new SagaStoreException("Could not get a connection for a transactional step.", e);
        }
    }

    private void run(Begun begun, UUID id, Callable<Function<SagaRow, Update>> work) throws Exception {
        try {
            Function<SagaRow, Update> change = work.call();
            if (begun.status().isRollbackOnly()) {
                throw new UnexpectedRollbackException("The step's transaction was marked as rollback-only.");
            }
            // JPA's writes may wait for locks, which must not happen while the saga's row is locked.
            begun.status().flush();
            storeProgress(begun.transaction(), id, change);
        } catch (SnapshotConflictException conflict) {
            throw conflict;
        } catch (Exception failure) {
            // The engine wraps what the step threw, so a failure has a cause. A rejection or a lost claim is thrown
            // without one, because it can never be an outage.
            if (failure.getCause() == null && !(failure instanceof UnexpectedRollbackException)) {
                outages.resetAmbiguousFailures(id);
                throw failure;
            }
            throw outages.classify(id, failure, begun.connection());
        }
    }

    private void storeProgress(CallerTransactions.Joined transaction, UUID id, Function<SagaRow, Update> change) {
        try {
            IdleTransactionLimit.impose(transaction, dialect);
            if (!writes.modifyExisting(transaction, id, row -> Optional.of(change.apply(row)))) {
                throw new SagaStoreException("Saga " + id + " is no longer stored.", null);
            }
        } catch (ConcurrencyFailureException e) {
            throw new SnapshotConflictException(e);
        }
    }

    private void commit(TransactionStatus status, UUID id) throws Exception {
        CommitListener listener = new CommitListener();
        if (TransactionSynchronizationManager.isSynchronizationActive()) {
            TransactionSynchronizationManager.registerSynchronization(listener);
        }
        try {
            manager.obtain().commit(status);
        } catch (RuntimeException e) {
            if (!listener.committed) {
                throw outages.classifyCommit(id, e);
            }
            log.warn("A callback threw " + e.getClass().getName() + " after a transactional step had committed.");
        }
    }

    /** A rollback fails only if the connection is lost, and the database then rolls back anyway. */
    private void rollBack(TransactionStatus status) {
        try {
            manager.obtain().rollback(status);
        } catch (RuntimeException e) {
            log.debug("A transactional step's connection failed before its rollback.", e);
        }
    }

    private record Begun(TransactionStatus status, CallerTransactions.Joined transaction, Connection connection) {}

    private static final class CommitListener implements TransactionSynchronization {
        private boolean committed;

        @Override
        public void afterCompletion(int status) {
            committed = status == STATUS_COMMITTED;
        }
    }
}
