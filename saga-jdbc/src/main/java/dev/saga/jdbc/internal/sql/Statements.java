package dev.saga.jdbc.internal.sql;

import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Takes statements whose results nobody reads. It runs each at once, or collects them to be sent together. */
public interface Statements {

    void add(String sql, List<? extends @Nullable Object> args) throws SQLException;

    /** Adds one insert for rows of so many values each, unless there are none. */
    default void addInsert(Dialect dialect, String into, int width, List<Object> values) throws SQLException {
        if (!values.isEmpty()) {
            String rows = Session.placeholderRows(values.size() / width, width);
            add(dialect.ignoringSnapshot("INSERT INTO " + into + " VALUES " + rows), values);
        }
    }
}
