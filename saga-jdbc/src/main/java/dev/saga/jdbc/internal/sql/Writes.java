package dev.saga.jdbc.internal.sql;

import dev.saga.internal.store.SagaRow;
import dev.saga.internal.store.SideRows;
import dev.saga.internal.store.Update;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Writes a batch of inserts and updates, all or nothing. Each dialect has an implementation. */
public interface Writes {

    /**
     * Inserts the rows whose keys are free, and applies the updates whose rows match and are not locked.
     *
     * @param inserts in the order of their keys, which differ
     * @param updates of different sagas
     */
    Result write(Session session, List<NewRow> inserts, List<Update> updates, LockWait lockWait) throws SQLException;

    /** Divides a batch that would otherwise span servers, or returns no parts. Each is written, and may fail, on its own. */
    default List<Part> divide(Session.Runner database, List<NewRow> inserts, List<Update> updates) throws SQLException {
        return List.of();
    }

    /** How many batches may be under way at once. */
    default int mostAtOnce() {
        return Integer.MAX_VALUE;
    }

    /** Writes a saga's side rows, in a transaction of the application's that has just written the saga. */
    default void writeSideRows(Session session, SideTables tables, String id, SideRows side) throws SQLException {
        tables.write(session::update, Map.of(id, side));
    }

    /** The side rows of a batch, by the id of their saga. */
    static Map<String, SideRows> sideRowsOf(List<NewRow> inserts, List<Update> updates) {
        Map<String, SideRows> bySaga = new LinkedHashMap<>();
        for (NewRow insert : inserts) {
            if (!insert.side().isEmpty()) {
                bySaga.put(insert.row().id(), insert.side());
            }
        }
        for (Update update : updates) {
            if (!update.side().isEmpty()) {
                bySaga.put(update.id(), update.side());
            }
        }
        return bySaga;
    }

    /** The ids of the sagas in one part of a batch, and what writes any of them. */
    record Part(Set<String> ids, Writes writes) {}

    /** A row to insert. If it is claimed, it is due when the lease ends. */
    record NewRow(SagaRow row, SideRows side, Duration lease) {
        /** One without labels. */
        public NewRow(SagaRow row, Duration lease) {
            this(row, SideRows.NONE, lease);
        }

        public boolean isClaimed() {
            return row.claim() != SagaRow.UNCLAIMED;
        }
    }

    /** How long to wait for a transaction that holds a key, before the batch fails with a lock timeout. */
    enum LockWait {
        NONE,
        /** Enough for another batch to commit. */
        BRIEF,
        /** In a caller's transaction, whose settings are left alone. */
        CALLERS
    }

    /**
     * What became of a batch. An insert that is in neither of the first two met a row that the session cannot see, or
     * that was too large to send while the batch held locks.
     *
     * @param inserted ids
     * @param existing the rows that had the keys, by key
     * @param updated ids
     */
    record Result(Set<String> inserted, Map<String, SagaRow> existing, Set<String> updated) {
        public Result() {
            this(new HashSet<>(), new HashMap<>(), new HashSet<>());
        }
    }
}
