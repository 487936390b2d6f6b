package dev.saga.jdbc.internal.guard;

import dev.saga.SagaStoreException;
import dev.saga.StepRejectedException;
import dev.saga.internal.guard.GuardStore;
import dev.saga.internal.guard.KeyRecord;
import dev.saga.jdbc.internal.connection.Sessions;
import dev.saga.jdbc.internal.schema.Migration;
import dev.saga.jdbc.internal.schema.Schema;
import dev.saga.jdbc.internal.sql.Dialect;
import dev.saga.jdbc.internal.sql.Session;
import dev.saga.jdbc.internal.sql.Sharding;
import dev.saga.jdbc.internal.transaction.CallerTransactions;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.ConcurrencyFailureException;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.transaction.CannotCreateTransactionException;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.support.DefaultTransactionDefinition;
import org.springframework.util.function.SingletonSupplier;

/**
 * Keeps the guard's keys in the transactions of the work. A call takes its key by inserting it, so the primary key makes
 * any other wait. A rejection is committed on one of the store's own connections while that key is still held, and
 * whoever takes the key next looks for it. Thread-safe.
 */
public final class JdbcGuardStore implements GuardStore {

    /** How often a transaction of the guard's own is begun, if the database aborts it before the work has begun. */
    private static final int MAX_TRIES = 20;

    /** An insert that took this long has probably waited for another transaction, which may have left a rejection. */
    private static final long WAITED_NANOS = Duration.ofMillis(20).toNanos();

    /** Rolls back work whose key another call has settled meanwhile. */
    private static final class Overtaken extends RuntimeException {
        private static final long serialVersionUID = 1L;

        Overtaken() {
            super(null, null, false, false);
        }
    }

    private final Schema schema;
    private final GuardTables tables;
    private final Sharding sharding;
    private final Sessions sessions;
    private final CallerTransactions transactions;
    private final SingletonSupplier<PlatformTransactionManager> manager;
    private volatile boolean hasTables;

    public JdbcGuardStore(
            Schema schema,
            Dialect dialect,
            Sharding sharding,
            Sessions sessions,
            CallerTransactions transactions,
            Supplier<PlatformTransactionManager> manager) {
        this.schema = schema;
        this.tables = new GuardTables(schema.table("saga_guard_keys"), schema.table("saga_guard_rejections"), dialect);
        this.sharding = sharding;
        this.sessions = sessions;
        this.transactions = transactions;
        this.manager = SingletonSupplier.of(manager);
    }

    /**
     * Checks that the guard has its tables.
     *
     * @throws StoreSetupException if not, naming the SQL to apply
     */
    public void requireTables() {
        if (!hasTables()) {
            throw schema.lacks(Migration.GUARD, "Calls of the IdempotencyGuard");
        }
    }

    @Override
    public Optional<KeyRecord> once(String key, @Nullable String request, Supplier<@Nullable String> work) {
        AtomicBoolean begun = new AtomicBoolean();
        try {
            return inTransaction(begun, transaction -> {
                Optional<KeyRecord> known = claim(transaction, key, request);
                if (known.isEmpty()) {
                    begun.set(true);
                    commitAtomically(transaction);
                    perform(transaction, key, request, work);
                }
                return known;
            });
        } catch (Overtaken rolledBack) {
            if (transactions.forGuard().isPresent()) {
                // The caller could catch a rejection and go on, but only a rollback takes the work back.
                throw new ConcurrencyFailureException(
                        "Another call with this idempotency key came between. Roll back and try again.");
            }
            return Optional.of(committed(key).orElseThrow(JdbcGuardStore::keyLost));
        }
    }

    @Override
    public boolean undo(String key, Runnable work) {
        AtomicBoolean begun = new AtomicBoolean();
        boolean joins = transactions.forGuard().isPresent();
        return inTransaction(begun, transaction -> {
            begun.set(voidKey(transaction, key));
            commitAtomically(transaction);
            if (begun.get()) {
                sharding.awaitEarlierCommits(sessions::read, joins && transaction.mayMissCommits());
                work.run();
                // Work that swallowed a database error has lost its transaction, whose commit would then do nothing.
                if (!run(transaction, session -> tables.sees(session, key, KeyRecord.State.VOIDED))) {
                    throw keyLost();
                }
            }
            return begun.get();
        });
    }

    /** Deletes a batch of the keys that were last written before this time, and returns how many. */
    public int purge(long beforeMillis) {
        return beforeMillis > 0 && hasTables()
                ? sessions.slow(session -> tables.purge(session, Instant.ofEpochMilli(beforeMillis)))
                : 0;
    }

    /** Empty once the transaction holds the key. */
    private Optional<KeyRecord> claim(CallerTransactions.Joined transaction, String key, @Nullable String request) {
        // To meet a key that is newer than its snapshot would abort the transaction.
        boolean blind = transaction.mayMissCommits();
        Optional<KeyRecord> known =
                blind ? committed(key).map(record -> withOwnUndo(transaction, key, record)) : Optional.empty();
        for (int tries = 0; known.isEmpty(); tries++) {
            long began = System.nanoTime();
            if (run(transaction, session -> tables.claim(session, key, request, !blind))) {
                Optional<KeyRecord> rejection =
                        blind || System.nanoTime() - began > WAITED_NANOS ? committed(key) : Optional.empty();
                rejection.ifPresent(found -> run(transaction, session -> tables.release(session, key)));
                return rejection;
            }
            if (tries == MAX_TRIES) {
                throw new IllegalStateException(
                        "The database neither stores the guard's key nor shows a record of it.");
            }
            // A purge may have removed it since.
            known = (blind ? committed(key) : Optional.<KeyRecord>empty())
                    .or(() -> run(transaction, session -> tables.find(session, key)));
        }
        return known;
    }

    private boolean voidKey(CallerTransactions.Joined transaction, String key) {
        boolean blind = transaction.mayMissCommits();
        if (blind
                && committed(key)
                        .filter(record -> record.state() != KeyRecord.State.DONE)
                        .isPresent()) {
            return false;
        }
        run(transaction, session -> {
            tables.voidIfNew(session, key);
            return true;
        });
        // The work must see what it undoes. InnoDB would void a key that the snapshot lacks, and H2 would pass over it.
        if (blind
                && committed(key)
                        .filter(record -> record.state() == KeyRecord.State.DONE)
                        .isPresent()
                && run(
                        transaction,
                        session -> !tables.sees(session, key, KeyRecord.State.DONE)
                                && !tables.sees(session, key, KeyRecord.State.VOIDED))) {
            throw new ConcurrencyFailureException(
                    "The action is newer than this transaction's snapshot. Roll back and try again.");
        }
        return run(transaction, session -> tables.voidIfDone(session, key));
    }

    private void commitAtomically(CallerTransactions.Joined transaction) {
        run(transaction, session -> {
            sharding.commitAtomically(session);
            return true;
        });
    }

    private static ConcurrencyFailureException keyLost() {
        return new ConcurrencyFailureException(
                "The database rolled the guard's transaction back during its work. Do not catch its errors there, and try again.");
    }

    private KeyRecord withOwnUndo(CallerTransactions.Joined transaction, String key, KeyRecord committed) {
        return committed.state() != KeyRecord.State.DONE
                ? committed
                : run(transaction, session -> tables.find(session, key))
                        .filter(own -> own.state() == KeyRecord.State.VOIDED)
                        .orElse(committed);
    }

    private void perform(
            CallerTransactions.Joined transaction,
            String key,
            @Nullable String request,
            Supplier<@Nullable String> work) {
        String result;
        try {
            result = work.get();
        } catch (StepRejectedException rejection) {
            record(transaction, key, KeyRecord.of(rejection, request));
            throw rejection;
        }
        if (!run(transaction, session -> tables.complete(session, key, result, !transaction.mayMissCommits()))) {
            throw new Overtaken();
        }
    }

    /** A failed statement may have ended the transaction and freed the key, which must then be taken anew. */
    private void record(CallerTransactions.Joined transaction, String key, KeyRecord rejection) {
        boolean held = holds(transaction, key);
        boolean recorded = restating(() -> sessions.write(outside -> outside.inTransaction(session -> {
            if (!held && !tables.claim(session, key, null, false)) {
                return false;
            }
            tables.reject(session, key, rejection);
            return held || tables.release(session, key) == 1;
        })));
        if (!recorded) {
            throw new Overtaken();
        }
    }

    private boolean holds(CallerTransactions.Joined transaction, String key) {
        try {
            return transaction.run(session -> tables.sees(session, key, KeyRecord.State.OPEN));
        } catch (IllegalStateException | SagaStoreException transactionFailed) {
            return false;
        }
    }

    private Optional<KeyRecord> committed(String key) {
        return restating(() -> sessions.read(session -> tables.find(session, key)));
    }

    private <T> T inTransaction(AtomicBoolean workBegun, Function<CallerTransactions.Joined, T> body) {
        requireTables();
        boolean joins = transactions.forGuard().isPresent();
        for (int tries = 1; ; tries++) {
            try {
                return commit(begin(joins), body);
            } catch (ConcurrencyFailureException aborted) {
                if (joins || workBegun.get() || tries == MAX_TRIES) {
                    throw aborted;
                }
            }
        }
    }

    private TransactionStatus begin(boolean joins) {
        // In another transaction's callbacks, Spring would join that one although it has ended.
        int propagation =
                joins ? TransactionDefinition.PROPAGATION_REQUIRED : TransactionDefinition.PROPAGATION_REQUIRES_NEW;
        try {
            return manager.obtain().getTransaction(new DefaultTransactionDefinition(propagation));
        } catch (CannotCreateTransactionException e) {
            throw new SagaStoreException("The guard could not begin a transaction, so its work has not run.", e);
        }
    }

    /** A failed commit is thrown as Spring reports it. The work may stand, which a 503 would deny. */
    private <T> T commit(TransactionStatus status, Function<CallerTransactions.Joined, T> body) {
        T result;
        try {
            result = body.apply(
                    transactions
                            .onDataSource()
                            .filter(transaction -> restating(transaction::isOnSagaDatabase))
                            .orElseThrow(
                                    () -> new IllegalStateException(
                                            "The guard's transaction is not in the database that holds its keys. Call it with no routing key set, and with a transaction manager for the sagas' DataSource.")));
        } catch (Throwable failure) {
            try {
                manager.obtain().rollback(status);
            } catch (RuntimeException lost) {
                // A rollback fails only if the connection is lost, and the database then rolls back anyway.
                failure.addSuppressed(lost);
            }
            throw failure;
        }
        manager.obtain().commit(status);
        return result;
    }

    private static <T> T run(CallerTransactions.Joined transaction, Session.Work<T> statements) {
        return restating(() -> transaction.run(statements));
    }

    /** The store's errors speak of a saga, and the guard's caller may have none. */
    private static <T> T restating(Supplier<T> statements) {
        try {
            return statements.get();
        } catch (ConcurrencyFailureException e) {
            throw new ConcurrencyFailureException(
                    "The database refused the guard's write of its key, because of another transaction. Roll back and try again.",
                    e.getCause());
        } catch (DataIntegrityViolationException e) {
            throw new DataIntegrityViolationException(
                    "The database refused the guard's record" + reason(e), e.getCause());
        } catch (SagaStoreException e) {
            throw new SagaStoreException("The guard could not read or write its key" + reason(e), e.getCause());
        }
    }

    private static String reason(RuntimeException failure) {
        return ": " + Objects.requireNonNullElse(failure.getCause(), failure).getMessage();
    }

    private boolean hasTables() {
        if (!hasTables) {
            hasTables = restating(() -> sessions.read(session -> schema.has(session, Migration.GUARD)));
        }
        return hasTables;
    }
}
