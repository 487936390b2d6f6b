package dev.saga.jdbc.internal.batch;

import dev.saga.internal.store.SagaRow;
import dev.saga.internal.store.Update;
import dev.saga.internal.support.Futures;
import dev.saga.jdbc.internal.connection.LockRetries;
import dev.saga.jdbc.internal.connection.Sessions;
import dev.saga.jdbc.internal.sql.SagaTable;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * Changes a saga for a caller who has no transaction. The row is read without a lock, and the update applies only if it
 * has not changed since. So no lock is held while a large row is sent, or while the change is worked out.
 */
public record OptimisticUpdates(Sessions sessions, SagaTable table, GroupCommit groupCommit, LockRetries retries) {

    /** After so many updates that other writers overtook, it pauses between tries. */
    private static final int MAX_TRIES_AT_ONCE = 8;

    /** The future holds false if there is no such saga. The first try is made on this thread, and may throw. */
    public CompletableFuture<Boolean> modify(UUID id, boolean withContext, Function<SagaRow, Optional<Update>> change) {
        return unlessLocked(id, withContext, change)
                .map(CompletableFuture::completedFuture)
                .orElseGet(() -> retries.until(() -> unlessLocked(id, withContext, change)));
    }

    /** Empty if another transaction has the row locked. */
    private Optional<Boolean> unlessLocked(UUID id, boolean withContext, Function<SagaRow, Optional<Update>> change) {
        Update refused = null;
        for (int tries = 0; tries < MAX_TRIES_AT_ONCE; tries++) {
            SagaRow row = sessions.read(session -> withContext ? table.find(session, id) : table.findState(session, id))
                    .orElse(null);
            if (row == null) {
                return Optional.of(false);
            }
            if (refused != null && matches(refused, row)) {
                break;
            }
            Update update = change.apply(row).orElse(null);
            if (update == null || write(update, row)) {
                return Optional.of(true);
            }
            refused = update;
        }
        return Optional.empty();
    }

    private boolean write(Update update, SagaRow row) {
        if (!matches(update, row)) {
            throw new IllegalStateException(update + " was not made from the row that was read for it.");
        }
        if (update.trace() != null) {
            // A trace changes so rarely that batches do not write that column. The commit is explicit, so that no
            // statement timeout cancels it.
            return sessions.write(outside -> outside.inTransaction(session ->
                    table.lockIfFree(session, UUID.fromString(update.id())) && table.applyIfCurrent(session, update)));
        }
        // Group commit needs no permit of the callers' share. While waiting for one, a busy saga's row would change
        // again.
        return Futures.join(groupCommit.submit(new Write.Checkpoint(update)));
    }

    private static boolean matches(Update update, SagaRow row) {
        return update.id().equals(row.id()) && update.claim() == row.claim() && update.version() == row.version();
    }
}
