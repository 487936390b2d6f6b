package dev.saga.jdbc.internal.dialect.citus;

import dev.saga.internal.store.SideRows;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** The statements that change a saga's side rows on Citus. */
final class CitusSideRows {

    private static final String SET_LABEL = """
            INSERT INTO saga_labels (saga_key, label, label_value, saga_id) VALUES (%L, %L, %L, %L)
            ON CONFLICT (saga_key, label) DO UPDATE SET label_value = excluded.label_value""";
    private static final String DROP_LABEL = "DELETE FROM saga_labels WHERE saga_key = %L AND label = %L";
    private static final String ADD_MESSAGE =
            "INSERT INTO saga_messages (saga_key, signal_name, message_key) VALUES (%L, %L, %L)";
    private static final String SET_HOLD = """
            INSERT INTO saga_holds (saga_key, participant, saga_id, saga_name, place, trial_place, held_since)
            VALUES (%L, %L, %L, %L, %L, %L, %L)
            ON CONFLICT (saga_key, participant) DO UPDATE
            SET place = excluded.place, trial_place = excluded.trial_place, held_since = excluded.held_since""";

    /** The concatenation keeps the planner from the indexes that begin with the participant. */
    private static final String DROP_HOLD = "DELETE FROM saga_holds WHERE saga_key = %L AND participant || '' = %L";

    private static final String JOIN_QUEUE = "INSERT INTO saga_turns (saga_key, queue, saga_id) VALUES (%L, %L, %L)";
    private static final String TAKE_TURN =
            "UPDATE saga_turns SET held_queue = queue, place = -1 WHERE saga_key = %L AND held_queue IS NULL";
    private static final String ADD_HOLDER =
            "INSERT INTO saga_turn_holders (queue, saga_key, saga_id) VALUES (%L, %L, %L)";
    private static final String LEAVE_QUEUE = "DELETE FROM saga_turns WHERE saga_key = %L";
    private static final String DROP_HOLDER = "DELETE FROM saga_turn_holders WHERE queue = %L AND saga_id = %L";

    private CitusSideRows() {}

    /** Adds them to the batch, to be run only after this mark if there is one. */
    static void add(CitusBatch batch, @Nullable String written, String id, SideRows side) {
        String key = side.sagaKey();
        for (SideRows.Label label : side.labels()) {
            if (label.value() == null) {
                batch.add(DROP_LABEL, key, label.name()).needing(written);
            } else {
                batch.add(SET_LABEL, key, label.name(), label.value(), id).needing(written);
            }
        }
        if (side.message() != null) {
            batch.add(ADD_MESSAGE, key, side.message().signal(), side.message().key())
                    .needing(written);
        }
        for (SideRows.Hold hold : side.holds()) {
            SideRows.Entry entry = hold.entry();
            if (entry == null) {
                batch.add(DROP_HOLD, key, hold.participant()).needing(written);
            } else {
                batch.add(
                                SET_HOLD,
                                key,
                                hold.participant(),
                                id,
                                entry.sagaName(),
                                entry.place(),
                                entry.trialPlace(),
                                Instant.ofEpochMilli(entry.since()))
                        .needing(written);
            }
        }
        if (side.turn() != null) {
            String queue = side.turn().queue();
            switch (side.turn().move()) {
                case JOIN -> batch.add(JOIN_QUEUE, key, queue, id).needing(written);
                case TAKE -> {
                    batch.add(TAKE_TURN, key).needing(written).marks("took " + id);
                    batch.add(ADD_HOLDER, queue, key, id).needing("took " + id);
                }
                case LEAVE -> {
                    batch.add(LEAVE_QUEUE, key).needing(written);
                    batch.add(DROP_HOLDER, queue, id).needing(written);
                }
            }
        }
    }
}
