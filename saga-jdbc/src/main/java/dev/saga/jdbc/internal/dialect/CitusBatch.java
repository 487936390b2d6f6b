package dev.saga.jdbc.internal.dialect;

import dev.saga.jdbc.internal.sql.SagaTable;
import dev.saga.jdbc.internal.sql.Session;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/**
 * Statements for the function {@code saga_run}, which runs them in one transaction. Each names one key, and its tables
 * without their schema. The database quotes the values into the places {@code %L}: Citus plans a statement fastest when
 * its key is a literal, and version 13.2 leaks memory at each run of one that is prepared on a worker. Not thread-safe.
 */
final class CitusBatch {

    /** For a statement that needs no other. */
    static final int ALWAYS = 0;

    private final String function;
    private final List<Map<String, Object>> statements = new ArrayList<>();

    CitusBatch(SagaTable table) {
        this.function = table.schema() + ".saga_run";
    }

    /**
     * Adds a statement, and returns its number.
     *
     * @param needs the number of one that must have met a row, or else this one is left out
     */
    int add(int needs, String template, @Nullable Object... values) {
        List<@Nullable String> args = new ArrayList<>();
        for (Object value : values) {
            args.add(value == null ? null : value.toString());
        }
        statements.add(
                needs == ALWAYS
                        ? Map.of("template", template, "args", args)
                        : Map.of("template", template, "args", args, "needs", needs));
        return statements.size();
    }

    /** Runs them on the worker that has this key, unless the session is in a transaction. */
    Outcome runAt(Session session, String key, @Nullable String lockTimeout) throws SQLException {
        return run(session, key, lockTimeout, "");
    }

    /** Citus hands no call with a condition to a worker. */
    Outcome runOnCoordinator(Session session, @Nullable String lockTimeout) throws SQLException {
        return run(session, "", lockTimeout, " WHERE true");
    }

    private Outcome run(Session session, String key, @Nullable String lockTimeout, String condition)
            throws SQLException {
        return session.query(
                        "SELECT " + function + "(?::varchar, ?::text, ?::json)" + condition,
                        Arrays.asList(key, lockTimeout, JsonMapper.shared().writeValueAsString(statements)),
                        row -> new Outcome(List.of((Integer[]) row.getArray(1).getArray())))
                .get(0);
    }

    /** How many rows each statement has met. */
    record Outcome(List<Integer> counts) {

        /** The sagas whose statement has met a row, of these statements' numbers by saga. */
        List<String> met(Map<String, Integer> statements) {
            return statements.entrySet().stream()
                    .filter(saga -> counts.get(saga.getValue() - 1) > 0)
                    .map(Map.Entry::getKey)
                    .toList();
        }
    }
}
