package dev.saga.jdbc.internal.sql;

import dev.saga.internal.store.SideRows;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * The tables {@code saga_labels} and {@code saga_messages}: their names, and standard SQL to write and read them. It
 * writes the {@link QueueTables} with them.
 */
public record SideTables(String labels, String messages, QueueTables queues, Dialect dialect) {

    /** Writes the side rows of sagas, by their ids, in the transaction that has just written those sagas. */
    public void write(Statements statements, Map<String, SideRows> bySaga) throws SQLException {
        List<Object> newLabels = new ArrayList<>();
        List<Object> newMessages = new ArrayList<>();
        for (Map.Entry<String, SideRows> saga : bySaga.entrySet()) {
            SideRows side = saga.getValue();
            for (SideRows.Label label : side.labels()) {
                // InnoDB would lock the gap where a missing row belongs.
                if (label.replaces()) {
                    statements.add(
                            dialect.ignoringSnapshot("DELETE FROM " + labels + " WHERE saga_key = ? AND label = ?"),
                            List.of(side.sagaKey(), label.name()));
                }
                if (label.value() != null) {
                    Collections.addAll(
                            newLabels, side.sagaKey(), label.name(), label.value(), UUID.fromString(saga.getKey()));
                }
            }
            if (side.message() != null) {
                Collections.addAll(
                        newMessages,
                        side.sagaKey(),
                        side.message().signal(),
                        side.message().key());
            }
        }
        statements.addInsert(dialect, labels + " (saga_key, label, label_value, saga_id)", 4, newLabels);
        statements.addInsert(dialect, messages + " (saga_key, signal_name, message_key)", 3, newMessages);
        queues.write(statements, bySaga);
    }

    public boolean hasMessage(Session session, String sagaKey, SideRows.Message message) throws SQLException {
        String sql = "SELECT 1 FROM " + messages + " WHERE saga_key = ? AND signal_name = ? AND message_key = ?";
        return session.exists(sql, sagaKey, message.signal(), message.key());
    }
}
