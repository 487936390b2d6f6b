package dev.saga.jdbc.internal.dialect.postgres;

import dev.saga.internal.store.SideRows;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a batch does to the side tables on PostgreSQL: a part of its statement, which takes an array for each column. */
enum PostgresSideWrite {
    SET_LABELS("name, value", """
            labelled AS (
              INSERT INTO {labels} (saga_key, label, label_value, saga_id)
              SELECT key, name, value, id::uuid FROM {side rows} WHERE id::uuid IN ({written})
              ON CONFLICT (saga_key, label) DO UPDATE SET label_value = excluded.label_value
            )"""),
    DROP_LABELS("name", """
            unlabelled AS (
              DELETE FROM {labels} USING {side rows} WHERE saga_key = key AND label = name AND id::uuid IN ({written})
            )"""),
    ADD_MESSAGES("name, value", """
            received AS (
              INSERT INTO {messages} (saga_key, signal_name, message_key)
              SELECT key, name, value FROM {side rows} WHERE id::uuid IN ({written})
            )"""),
    SET_HOLDS("held_by, name, at, trial_at, since", """
            held AS (
              INSERT INTO {holds} (saga_key, participant, saga_id, saga_name, place, trial_place, held_since)
              SELECT key, held_by, id::uuid, name, at::bigint, trial_at::bigint, since::timestamptz
              FROM {side rows} WHERE id::uuid IN ({written})
              ON CONFLICT (saga_key, participant) DO UPDATE
              SET place = excluded.place, trial_place = excluded.trial_place, held_since = excluded.held_since
            )"""),
    /** The concatenation keeps the planner from the indexes that begin with the participant. */
    DROP_HOLDS("held_by", """
            unheld AS (
              DELETE FROM {holds} WHERE ctid = ANY (ARRAY(
                SELECT (SELECT ctid FROM {holds} WHERE saga_key = key AND participant || '' = held_by)
                FROM {side rows} WHERE id::uuid IN ({written})))
            )"""),
    JOIN_TURNS("queue", """
            joined AS (
              INSERT INTO {turns} (saga_key, queue, saga_id)
              SELECT key, queue::uuid, id::uuid FROM {side rows} WHERE id::uuid IN ({written})
            )"""),
    TAKE_TURNS("queue", """
            took AS (
              UPDATE {turns} SET held_queue = queue, place = -1
              WHERE saga_key = ANY (ARRAY(SELECT key FROM {side rows} WHERE id::uuid IN ({written})))
            )"""),
    LEAVE_TURNS("queue", """
            gone AS (
              DELETE FROM {turns} WHERE saga_key = ANY (ARRAY(SELECT key FROM {side rows} WHERE id::uuid IN ({written})))
            )""");

    private final String columns;
    private final String template;

    /** The columns follow the saga's id and key. */
    PostgresSideWrite(String columns, String template) {
        this.columns = "key, " + columns;
        this.template = template;
    }

    String sql() {
        String rows = Stream.of(columns.split(", ", -1))
                .map(column -> "{texts} AS " + column)
                .collect(Collectors.joining(", ", "(SELECT unnest((SELECT ?::text[])) AS id, ", ") side"));
        return template.replace("{side rows}", rows);
    }

    boolean searchesQueue() {
        return this == DROP_HOLDS || this == TAKE_TURNS || this == LEAVE_TURNS;
    }

    /** The rows for each part, from the side rows of sagas by their ids. */
    static Map<PostgresSideWrite, List<String[]>> rowsOf(Map<String, SideRows> bySaga) {
        Map<PostgresSideWrite, List<String[]>> rows = new EnumMap<>(PostgresSideWrite.class);
        bySaga.forEach((id, side) -> add(
                side,
                (part, values) -> rows.computeIfAbsent(part, first -> new ArrayList<>())
                        .add(Stream.concat(Stream.of(id, side.sagaKey()), values.stream())
                                .toArray(String[]::new))));
        return rows;
    }

    private static void add(SideRows side, BiConsumer<PostgresSideWrite, List<String>> row) {
        for (SideRows.Label label : side.labels()) {
            if (label.value() == null) {
                row.accept(DROP_LABELS, List.of(label.name()));
            } else {
                row.accept(SET_LABELS, List.of(label.name(), label.value()));
            }
        }
        if (side.message() != null) {
            row.accept(
                    ADD_MESSAGES,
                    List.of(side.message().signal(), side.message().key()));
        }
        for (SideRows.Hold hold : side.holds()) {
            SideRows.Entry entry = hold.entry();
            if (entry == null) {
                row.accept(DROP_HOLDS, List.of(hold.participant()));
            } else {
                row.accept(
                        SET_HOLDS,
                        List.of(
                                hold.participant(),
                                entry.sagaName(),
                                Long.toString(entry.place()),
                                Long.toString(entry.trialPlace()),
                                Instant.ofEpochMilli(entry.since()).toString()));
            }
        }
        if (side.turn() != null) {
            row.accept(
                    switch (side.turn().move()) {
                        case JOIN -> JOIN_TURNS;
                        case TAKE -> TAKE_TURNS;
                        case LEAVE -> LEAVE_TURNS;
                    },
                    List.of(side.turn().queue()));
        }
    }
}
