package dev.saga.jdbc.internal.dialect.citus;

import dev.saga.SagaStoreException;
import dev.saga.jdbc.internal.sql.Session;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Predicate;

/**
 * Holds work back while a worker of a Citus cluster does not yet show a transaction that has committed. A crash between
 * the two phases of a commit leaves it so, and an undo would then find nothing to undo. The coordinator's own tables
 * never lag, so an application that has no others waits for no worker.
 *
 * <p>Callers that arrive during one look at the cluster share the next. {@code lock} guards the other fields.
 */
final class CommitBarrier {

    private static final String DISTRIBUTES_OWN_TABLES = """
            SELECT FROM pg_dist_partition JOIN pg_class ON oid = logicalrelid
            WHERE colocationid <> 0 AND relname NOT IN (
                'sagas', 'saga_labels', 'saga_messages', 'saga_holds', 'saga_turns', 'saga_turn_holders')
            LIMIT 1""";

    /** Workers that do not answer, or still hold as prepared what the coordinator had committed before it asked. */
    private static final String WORKERS_BEHIND = """
            SELECT FROM run_command_on_workers('SELECT string_agg(gid, '','') FROM pg_prepared_xacts')
            JOIN pg_dist_node node USING (nodename, nodeport)
            WHERE NOT success OR EXISTS (
                SELECT FROM pg_dist_transaction
                WHERE groupid = node.groupid AND gid = ANY (string_to_array(result, ',')))""";

    /** A commit that is merely slow has ended by then. One that a crash cut short waits for Citus's recovery. */
    private static final int TRIES = 3;

    private final ReentrantLock lock = new ReentrantLock();
    private long lastLookBegan = System.nanoTime();
    private boolean wasClear;

    void await(Predicate<Session.Work<Boolean>> database, boolean hasOlderSnapshot) {
        if (!database.test(session -> session.exists(DISTRIBUTES_OWN_TABLES))) {
            return;
        }
        if (hasOlderSnapshot) {
            throw new IllegalStateException("On Citus, a snapshot of distributed tables may lack a part of the action"
                    + " that is to be undone. Call undo at READ COMMITTED, or outside a transaction.");
        }
        for (int tries = 0; tries < TRIES; tries++) {
            if (isClear(database)) {
                return;
            }
        }
        throw new SagaStoreException(
                "A worker of the Citus cluster is away, or has yet to finish a commit. The work"
                        + " has not begun. Citus finishes such commits every citus.recover_2pc_interval.",
                null);
    }

    private boolean isClear(Predicate<Session.Work<Boolean>> database) {
        long asked = System.nanoTime();
        lock.lock();
        try {
            if (lastLookBegan - asked <= 0) {
                lastLookBegan = System.nanoTime();
                // So that a look which throws counts as one that failed.
                wasClear = false;
                wasClear = !database.test(session -> session.exists(WORKERS_BEHIND));
            }
            return wasClear;
        } finally {
            lock.unlock();
        }
    }
}
