package dev.saga.internal.store;

import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * The engine's interface to the table of sagas. Thread-safe.
 *
 * <p>A method that returns a future may block the calling thread, as claims, renewals and reads do, or leave its work
 * to a batch that another thread flushes. It fails the future, with a {@link SagaStoreException}, when the database is
 * away. Methods marked <i>joins</i> run in the calling thread's transaction if it has one, and have then completed when
 * they return. The others never do, and must go on while the application holds all its connections.
 */
public interface SagaStore {

    /**
     * The store's clock in epoch milliseconds, estimated from a monotonic clock so that most calls cost no statement.
     * It is never behind a time by which this store has found a claimed row due.
     *
     * @throws SagaStoreException only if the store has never been reached
     */
    long now();

    /**
     * Whether the calling thread has a transaction that writes will join.
     *
     * @throws IllegalStateException if it has one that is read-only or cannot be joined
     */
    boolean joinsTransaction();

    /**
     * Called on the thread that starts a saga with a transactional step.
     *
     * @throws IllegalStateException if the step would write to another database than this thread does
     */
    default void checkTransactionalSteps() {}

    /** Runs the task once the calling thread's transaction has committed, or at once if writes join none. */
    void afterCommit(Runnable task);

    /**
     * Inserts the row unless its key is taken; <i>joins</i>. A claimed row is due when the lease ends, any other at its
     * own due time. Waits for an open transaction that holds the key, without holding up other writes.
     *
     * @return empty once the row is durable; else the row that has the key, and nothing was written
     */
    CompletableFuture<Optional<SagaRow>> insert(SagaRow row, SideRows side, Duration lease);

    /** The same for a saga without labels. */
    default CompletableFuture<Optional<SagaRow>> insert(SagaRow row, Duration lease) {
        return insert(row, SideRows.NONE, lease);
    }

    /**
     * Writes an update that was made from a row which is not locked, such as a worker's progress. A failed connection
     * is reported, not retried: the engine must know of outages.
     *
     * @return true once it is durable; false if the claim or the version differs, or an open transaction holds the row
     */
    CompletableFuture<Boolean> checkpoint(Update update);

    /** Takes due sagas, passing over locked and declined rows. Returns them with their new claim. */
    CompletableFuture<List<SagaRow>> claim(Claim claim);

    /**
     * Takes up to the claim's limit of sagas that are not {@code STUCK}, have been due for longer than the timeout, and
     * either have a name that is in none of the quotas, or a mark that their name's quota lists as declined. The
     * quotas' limits do not count here.
     */
    CompletableFuture<List<SagaRow>> claimOrphans(Claim claim, Duration timeout);

    /**
     * Records that a node is alive for so long from now, in place of its last record.
     *
     * @return the nodes that are alive, this one among them; only this one where the store keeps no such records
     */
    default CompletableFuture<List<LiveNode>> announce(LiveNode node, Duration validFor) {
        return CompletableFuture.completedFuture(List.of(node));
    }

    /**
     * Extends the leases of the rows that still have these claims, passing over locked rows.
     *
     * @param claims tokens by saga id
     * @return the ids that were renewed
     */
    CompletableFuture<Set<String>> renew(Map<String, Long> claims, Duration lease);

    /**
     * Locks the row, and applies the update that the function returns, if any; <i>joins</i>. The function may be called
     * again after a deadlock. What it throws fails the future as it is, and does not spoil the caller's transaction.
     *
     * @return false if there is no such saga
     */
    CompletableFuture<Boolean> modify(String id, Function<SagaRow, Optional<Update>> change);

    /**
     * As {@link #modify}, for a change that has no use for the context, which may be large and is then left empty. Not
     * for a thread that has a transaction.
     */
    default CompletableFuture<Boolean> modifyState(String id, Function<SagaRow, Optional<Update>> change) {
        return modify(id, change);
    }

    /**
     * Runs a transactional step on the calling thread: begins a transaction of the application's, calls the work, locks
     * the row, applies the update that the work's function returns, and commits. What the work or its function throws
     * rolls all back and is thrown as it is. The store's own failures are {@link SagaStoreException}s.
     */
    void commitWith(String id, Callable<Function<SagaRow, Update>> work) throws Exception;

    SharingStore sharing();

    /** Reads a row; <i>joins</i> where it can. Text that is no UUID finds nothing. */
    CompletableFuture<Optional<SagaRow>> find(String id);

    /** Reads the row that has exactly this key; <i>joins</i> where it can. */
    CompletableFuture<Optional<SagaRow>> findByKey(String key);

    /** Reads the rows that have these keys, for a worker. */
    default CompletableFuture<List<SagaRow>> findByKeys(List<String> keys) {
        List<CompletableFuture<Optional<SagaRow>>> reads =
                keys.stream().map(this::findByKey).toList();
        return CompletableFuture.allOf(reads.toArray(CompletableFuture<?>[]::new))
                .thenApply(all ->
                        reads.stream().flatMap(read -> read.join().stream()).toList());
    }

    /** The newest rows that have this label, by falling id; <i>joins</i> where it can. Their contexts may be empty. */
    CompletableFuture<List<SagaRow>> findByLabel(String label, String value, int limit);

    /**
     * Whether the saga has accepted this message. It blocks, and is called by the function of {@link #modify}, for
     * which it sees every write that the row shows.
     */
    boolean hasMessage(String sagaKey, SideRows.Message message);

    /**
     * Reads those of these sagas that have ended or are stuck, or else all of them, as last committed. Their contexts may
     * be empty. It takes a few statements, however many there are.
     */
    CompletableFuture<List<SagaRow>> findAll(Collection<String> ids, boolean onlySettled);

    /** Reads a row as last committed, whatever the calling thread's transaction sees. */
    CompletableFuture<Optional<SagaRow>> findCommitted(String id);

    /** The same for a worker, which does not queue behind callers' reads. */
    default CompletableFuture<Optional<SagaRow>> reload(String id) {
        return findCommitted(id);
    }
}
