package dev.saga.jdbc.internal.transaction;

import dev.saga.internal.store.SagaRow;
import dev.saga.internal.store.SideRows;
import dev.saga.internal.store.Update;
import dev.saga.jdbc.internal.connection.Sessions;
import dev.saga.jdbc.internal.sql.SagaTable;
import dev.saga.jdbc.internal.sql.Writes;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import org.springframework.dao.ConcurrencyFailureException;
import org.springframework.dao.DataIntegrityViolationException;

/** Writes inside a transaction of the application's. They wait for locks on its connection, as its own writes do. */
public record JoinedWrites(SagaTable table, Writes writes, Sessions sessions) {
    private static final int MAX_TRIES = 5;

    public Optional<SagaRow> insert(CallerTransactions.Joined transaction, Writes.NewRow newRow) {
        String key = newRow.row().key();
        if (transaction.readsSnapshot()) {
            // To meet a key that is newer than its snapshot would abort the transaction, or leave it a gap lock.
            Optional<SagaRow> committed = committed(key);
            if (committed.isPresent()) {
                return transaction
                        .run(session -> table.findByKey(session, key))
                        .filter(own -> own.version() > committed.get().version())
                        .or(() -> committed);
            }
        }
        transaction.beforeWrite();
        // The caller's transaction makes the two writes one, and a single insert is the cheapest.
        Writes.NewRow bare = new Writes.NewRow(newRow.row(), newRow.lease());
        for (int tries = 0; tries < MAX_TRIES; tries++) {
            Writes.Result result = transaction.run(session -> {
                table.sharding().commitAtomically(session);
                return writes.write(session, List.of(bare), List.of(), Writes.LockWait.CALLERS);
            });
            if (!result.inserted().isEmpty()) {
                writeSideRows(transaction, newRow.row().id(), newRow.side());
                return Optional.empty();
            }
            Optional<SagaRow> holder =
                    Optional.ofNullable(result.existing().get(key)).or(() -> committed(key));
            if (holder.isPresent()) {
                return holder;
            }
        }
        throw new DataIntegrityViolationException(
                "The database neither stores " + newRow.row() + " nor shows a saga that has its key.");
    }

    public boolean modify(CallerTransactions.Joined transaction, UUID id, Function<SagaRow, Optional<Update>> change) {
        // InnoDB would lock the gap where a missing row belongs, and that is where all new sagas go.
        // On a cluster, the store's own read also waits until this server has the row.
        if (transaction.mayMissCommits()
                && sessions.read(session -> table.find(session, id)).isEmpty()
                && transaction.run(session -> table.find(session, id)).isEmpty()) {
            return false;
        }
        transaction.beforeWrite();
        return modifyExisting(transaction, id, change);
    }

    /** For a saga that was stored before the transaction began. */
    boolean modifyExisting(CallerTransactions.Joined transaction, UUID id, Function<SagaRow, Optional<Update>> change) {
        Optional<SagaRow> row = transaction.run(session -> table.lock(session, id));
        if (row.isEmpty()) {
            if (transaction.readsSnapshot()
                    && sessions.read(session -> table.find(session, id)).isPresent()) {
                throw new ConcurrencyFailureException(
                        "Saga " + id + " is newer than this transaction's snapshot. Roll back and try again.");
            }
            return false;
        }
        change.apply(row.get()).ifPresent(update -> {
            transaction.run(session -> {
                table.sharding().commitAtomically(session);
                table.apply(session, update);
                return true;
            });
            writeSideRows(transaction, update.id(), update.side());
        });
        return true;
    }

    private void writeSideRows(CallerTransactions.Joined transaction, String id, SideRows side) {
        if (!side.isEmpty()) {
            transaction.run(session -> {
                writes.writeSideRows(session, table.sides(), id, side);
                return true;
            });
        }
    }

    private Optional<SagaRow> committed(String key) {
        return sessions.read(session -> table.findByKey(session, key));
    }
}
