package dev.saga.jdbc.internal.sql;

import dev.saga.internal.store.SideRows;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** The tables {@code saga_holds} and {@code saga_turns}: their names, and standard SQL to enter and leave them. */
public record QueueTables(String holds, String turns, Dialect dialect) {

    /**
     * The place of the saga that has the turn. It comes first. The unique column {@code held_queue} lets only one have it.
     */
    private static final int PLACE_OF_TURN = -1;

    /** What follows FROM to read a participant's queue for sagas of so many names, up to its LIMIT. */
    public String queue(int names, boolean forTrial) {
        return holds + dialect.using("saga_holds_" + order(forTrial)) + " WHERE participant = ? AND saga_name IN ("
                + Session.placeholders(names) + ") ORDER BY participant, " + order(forTrial);
    }

    /** Takes the sagas with these keys out of every participant's queue. */
    public void dropHolds(Session session, List<String> sagaKeys) throws SQLException {
        session.update(
                deleteFrom(holds) + " WHERE saga_key IN (" + Session.placeholders(sagaKeys.size()) + ")", sagaKeys);
    }

    public void dropTurns(Statements statements, List<String> sagaKeys) throws SQLException {
        statements.add(
                deleteFrom(turns) + " WHERE saga_key IN (" + Session.placeholders(sagaKeys.size()) + ")", sagaKeys);
    }

    /** Writes the moves of sagas, by their ids, in the transaction that has just written those sagas. */
    void write(Statements statements, Map<String, SideRows> bySaga) throws SQLException {
        List<Object> newHolds = new ArrayList<>();
        List<Object> joined = new ArrayList<>();
        List<String> taking = new ArrayList<>();
        List<String> leaving = new ArrayList<>();
        for (Map.Entry<String, SideRows> saga : bySaga.entrySet()) {
            UUID id = UUID.fromString(saga.getKey());
            String key = saga.getValue().sagaKey();
            for (SideRows.Hold hold : saga.getValue().holds()) {
                statements.add(
                        deleteFrom(holds) + " WHERE saga_key = ? AND participant = ?",
                        List.of(key, hold.participant()));
                SideRows.Entry entry = hold.entry();
                if (entry != null) {
                    Collections.addAll(
                            newHolds,
                            key,
                            hold.participant(),
                            id,
                            entry.sagaName(),
                            entry.place(),
                            entry.trialPlace(),
                            Instant.ofEpochMilli(entry.since()));
                }
            }
            SideRows.TurnChange turn = saga.getValue().turn();
            if (turn != null) {
                switch (turn.move()) {
                    case JOIN -> Collections.addAll(joined, key, UUID.fromString(turn.queue()), id);
                    case TAKE -> taking.add(key);
                    case LEAVE -> leaving.add(key);
                }
            }
        }
        statements.addInsert(
                dialect,
                holds + " (saga_key, participant, saga_id, saga_name, place, trial_place, held_since)",
                7,
                newHolds);
        statements.addInsert(dialect, turns + " (saga_key, queue, saga_id)", 3, joined);
        if (!leaving.isEmpty()) {
            dropTurns(statements, leaving);
        }
        if (!taking.isEmpty()) {
            statements.add(
                    "UPDATE " + turns + dialect.using("PRIMARY") + " SET held_queue = queue, place = " + PLACE_OF_TURN
                            + " WHERE saga_key IN (" + Session.placeholders(taking.size()) + ")",
                    taking);
        }
    }

    private String deleteFrom(String table) {
        return dialect.ignoringSnapshot(dialect.delete(table) + " FROM " + table + dialect.using("PRIMARY"));
    }

    public static String order(boolean forTrial) {
        return forTrial ? "trial_place" : "place";
    }
}
