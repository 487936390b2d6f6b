package dev.saga.jdbc.internal.batch;

import dev.saga.SagaStoreException;
import dev.saga.internal.store.SagaRow;
import dev.saga.internal.store.Update;
import dev.saga.jdbc.internal.connection.Sessions;
import dev.saga.jdbc.internal.sql.SagaTable;
import dev.saga.jdbc.internal.sql.SqlErrors;
import dev.saga.jdbc.internal.sql.SqlErrors.Kind;
import dev.saga.jdbc.internal.sql.Writes;
import dev.saga.jdbc.internal.sql.Writes.LockWait;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.springframework.dao.DataIntegrityViolationException;

/**
 * Sends one batch of inserts and updates, and sets the result of each. If a bad or locked row fails the batch, it is
 * split, so that the other writes still succeed.
 */
public final class BatchWriter {
    private static final int MAX_MISSES = 5;

    private final Sessions sessions;
    private final Writes writes;
    private final SagaTable table;
    private final SqlErrors errors;

    /** Made in advance, for when there is no memory to make one. */
    private final RuntimeException outOfMemory = SqlErrors.ofNode(new OutOfMemoryError(), true);

    public BatchWriter(Sessions sessions, Writes writes, SagaTable table, SqlErrors errors) {
        this.sessions = sessions;
        this.writes = writes;
        this.table = table;
        this.errors = errors;
    }

    /**
     * Never throws. A write gets no result if it must be sent again: its key is held or has just been taken, or an
     * earlier write of this batch was about the same key or saga.
     */
    void write(List<? extends Write<?>> batch, LockWait lockWait) {
        try {
            try {
                groupAndSend(batch, lockWait);
            } catch (SQLException e) {
                failRest(batch, errors.translate(e, true));
            } catch (SagaStoreException e) {
                failRest(batch, e);
            } catch (Throwable e) {
                failRest(batch, SqlErrors.ofNode(e, true));
            }
        } catch (Throwable whileFailing) {
            failRest(batch, outOfMemory);
        }
    }

    /** For a write that cannot be passed on for lack of memory. Allocates nothing. */
    void failUnlessDecided(Write<?> write) {
        if (!write.isDecided()) {
            write.fail(outOfMemory);
        }
    }

    private void groupAndSend(List<? extends Write<?>> batch, LockWait lockWait) throws SQLException {
        // Sorted by key, so that two nodes' batches take their locks in one order.
        Map<String, List<Write.Insert>> byKey = new TreeMap<>();
        Map<String, Write.Checkpoint> byId = new LinkedHashMap<>();
        for (Write<?> write : batch) {
            if (write instanceof Write.Insert insert) {
                insert.held = false;
                byKey.computeIfAbsent(insert.key(), key -> new ArrayList<>(1)).add(insert);
            } else if (write instanceof Write.Checkpoint checkpoint) {
                byId.putIfAbsent(checkpoint.update.id(), checkpoint);
            }
        }
        answerRepeats(byKey);
        if (!byKey.isEmpty() || !byId.isEmpty()) {
            sendParts(List.copyOf(byKey.values()), List.copyOf(byId.values()), lockWait);
        }
    }

    private void sendParts(List<List<Write.Insert>> inserts, List<Write.Checkpoint> checkpoints, LockWait lockWait)
            throws SQLException {
        List<Writes.Part> parts = writes.divide(sessions::attempt, rowsOf(inserts), updatesOf(checkpoints));
        if (parts.isEmpty()) {
            send(writes, inserts, checkpoints, lockWait);
            return;
        }
        for (Writes.Part part : parts) {
            List<List<Write.Insert>> itsInserts = inserts.stream()
                    .filter(group ->
                            part.ids().contains(group.get(0).newRow.row().id()))
                    .toList();
            List<Write.Checkpoint> itsCheckpoints = checkpoints.stream()
                    .filter(checkpoint -> part.ids().contains(checkpoint.update.id()))
                    .toList();
            try {
                send(part.writes(), itsInserts, itsCheckpoints, lockWait);
            } catch (SQLException e) {
                RuntimeException failure = errors.translate(e, true);
                itsInserts.forEach(group -> failRest(group, failure));
                failRest(itsCheckpoints, failure);
            }
        }
    }

    /**
     * For inserts whose key was taken at an earlier try, reads the sagas that have those keys. The batch itself does
     * not return large rows, because it holds locks while they are sent.
     */
    private void answerRepeats(Map<String, List<Write.Insert>> byKey) throws SQLException {
        List<String> keys = new ArrayList<>();
        byKey.forEach((key, group) -> {
            if (group.get(0).misses > 0) {
                keys.add(key);
            }
        });
        if (keys.isEmpty()) {
            return;
        }
        for (SagaRow holder : sessions.attempt(session -> table.findByKeys(session, keys))) {
            Objects.requireNonNull(byKey.remove(holder.key())).forEach(insert -> insert.decide(Optional.of(holder)));
        }
    }

    /** @param inserts grouped by key; the first of each group is sent */
    private void send(
            Writes part, List<List<Write.Insert>> inserts, List<Write.Checkpoint> checkpoints, LockWait lockWait)
            throws SQLException {
        List<Writes.NewRow> rows = rowsOf(inserts);
        List<Update> updates = updatesOf(checkpoints);
        Writes.Result result;
        try {
            result = sessions.attempt(session -> part.write(session, rows, updates, lockWait));
        } catch (SQLException e) {
            if (!errors.is(Kind.LOCK_TIMEOUT, e) && !errors.is(Kind.BAD_ROW, e)) {
                throw e;
            }
            isolate(part, inserts, checkpoints, e);
            return;
        }
        checkpoints.forEach(checkpoint -> checkpoint.decide(result.updated().contains(checkpoint.update.id())));
        inserts.forEach(group -> decide(group, result));
    }

    /** Nothing was written. Halves the batch until the write at fault stands alone. */
    private void isolate(
            Writes part, List<List<Write.Insert>> inserts, List<Write.Checkpoint> checkpoints, SQLException failure)
            throws SQLException {
        LockWait none = LockWait.NONE;
        if (!inserts.isEmpty() && !checkpoints.isEmpty()) {
            send(part, List.of(), checkpoints, none);
            send(part, inserts, List.of(), none);
        } else if (inserts.size() > 1) {
            send(part, inserts.subList(0, inserts.size() / 2), List.of(), none);
            send(part, inserts.subList(inserts.size() / 2, inserts.size()), List.of(), none);
        } else if (checkpoints.size() > 1) {
            send(part, List.of(), checkpoints.subList(0, checkpoints.size() / 2), none);
            send(part, List.of(), checkpoints.subList(checkpoints.size() / 2, checkpoints.size()), none);
        } else if (!errors.is(Kind.LOCK_TIMEOUT, failure) && !isTurnTaken(checkpoints, failure)) {
            (inserts.isEmpty() ? checkpoints.get(0) : inserts.get(0).get(0)).fail(errors.translate(failure, true));
        } else if (inserts.isEmpty()) {
            checkpoints.get(0).decide(false);
        } else {
            inserts.get(0).forEach(insert -> insert.held = true);
        }
    }

    private static List<Writes.NewRow> rowsOf(List<List<Write.Insert>> inserts) {
        return inserts.stream().map(group -> group.get(0).newRow).toList();
    }

    private static List<Update> updatesOf(List<Write.Checkpoint> checkpoints) {
        return checkpoints.stream().map(checkpoint -> checkpoint.update).toList();
    }

    private boolean isTurnTaken(List<Write.Checkpoint> alone, SQLException failure) {
        return errors.is(Kind.DUPLICATE_KEY, failure)
                && alone.stream().anyMatch(write -> write.update.side().takesTurn());
    }

    private static void decide(List<Write.Insert> sameKey, Writes.Result result) {
        Write.Insert sent = sameKey.get(0);
        SagaRow holder = result.existing().get(sent.key());
        if (holder != null) {
            sameKey.forEach(insert -> insert.decide(Optional.of(holder)));
        } else if (result.inserted().contains(sent.newRow.row().id())) {
            sent.decide(Optional.empty());
        } else if (++sent.misses == MAX_MISSES) {
            sent.fail(new DataIntegrityViolationException(
                    "The database neither stores " + sent.newRow.row() + " nor shows a saga that has its key."));
        }
    }

    /** Allocates nothing. */
    private static void failRest(List<? extends Write<?>> batch, Throwable failure) {
        for (int i = 0; i < batch.size(); i++) {
            if (!batch.get(i).isDecided()) {
                batch.get(i).fail(failure);
            }
        }
    }
}
