package dev.saga.jdbc.internal.dialect.citus;

import dev.saga.jdbc.internal.sql.SagaTable;
import dev.saga.jdbc.internal.sql.Session;
import dev.saga.jdbc.internal.sql.Timeouts;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Statements for the function {@code saga_run}, which runs them in one transaction. Each names the keys of one shard,
 * and its tables without their schema. The database quotes the values into the places {@code %L}: Citus plans a
 * statement fastest when its key is a literal, and version 13.2 leaks memory at each run of one that is prepared on a
 * worker. Not thread-safe.
 */
final class CitusBatch {

    /**
     * The worker commits while the coordinator's statement runs. A cancel would end its wait for a synchronous standby,
     * and the write would then pass for durable. So the worker limits its waits for locks instead.
     */
    private static final String NO_STATEMENT_TIMEOUT = "SELECT set_config('statement_timeout', '0', true)";

    private final String function;
    private final ArrayNode statements = JsonMapper.shared().createArrayNode();

    CitusBatch(SagaTable table) {
        this.function = table.schema() + ".saga_run";
    }

    Statement add(String template, @Nullable Object... values) {
        ObjectNode statement = statements.addObject().put("template", template);
        ArrayNode args = statement.putArray("args");
        for (Object value : values) {
            args.add(value == null ? null : value.toString());
        }
        return new Statement(statement);
    }

    /** Runs them on the worker that has this key, unless the session is in a transaction. Returns their marks. */
    Set<String> runAt(Session session, String key, @Nullable String lockTimeout) throws SQLException {
        return run(session, key, lockTimeout, "");
    }

    /** Citus hands no call to a worker that has a condition, unless the planner can tell that it is true. */
    Set<String> runOnCoordinator(Session session, @Nullable String lockTimeout) throws SQLException {
        return run(session, "", lockTimeout, " WHERE now() IS NOT NULL");
    }

    private Set<String> run(Session session, String key, @Nullable String lockTimeout, String condition)
            throws SQLException {
        Timeouts own = session.timeouts();
        String tableWait = own == null ? null : own.statement().toMillis() + "ms";
        // An error quotes the statement that was running, with its values.
        return session.unwrapped()
                .query(
                        own == null ? List.of() : List.of(NO_STATEMENT_TIMEOUT),
                        "SELECT " + function + "(?::varchar, ?::text, ?::text, ?::json)" + condition,
                        Arrays.asList(
                                key, tableWait, lockTimeout, JsonMapper.shared().writeValueAsString(statements)),
                        row -> Set.copyOf(List.of((String[]) row.getArray(1).getArray())))
                .get(0);
    }

    /** A statement that has been added. */
    record Statement(ObjectNode json) {

        /** Leaves it out unless an earlier one has left this mark. Null sets no condition. */
        Statement needing(@Nullable String mark) {
            if (mark != null) {
                json.put("needs", mark);
            }
            return this;
        }

        /** It leaves this mark if it meets a row. */
        void marks(String mark) {
            json.put("mark", mark);
        }

        /** Each value that it returns is a mark. */
        void listsMarks() {
            json.put("lists", true);
        }
    }
}
