package dev.saga.jdbc.internal.dialect.postgres;

import dev.saga.jdbc.internal.sql.Dialect;
import dev.saga.jdbc.internal.sql.SagaTable;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/**
 * Builds the statements that write a batch on PostgreSQL. PostgreSQL sets up every part of a statement each time, at a
 * cost that rivals the writes, so each kind of batch has a statement with only the parts that it needs. Each answers
 * with a row that tells what was written and, if asked, the table's size; and then a row for each saga that was found
 * to have a key, as far as the answer stays small.
 */
final class PostgresBatchSql {

    /** Always true. The timeout lasts until the statement commits, and is set before the first row is written. */
    static final String SET_LOCK_TIMEOUT =
            "(SELECT set_config('lock_timeout', coalesce(?, current_setting('lock_timeout')), true)) IS NOT NULL";

    /** SQL for about how many bytes a row takes in an answer. */
    static final String ROW_BYTES = "(300 + octet_length(name) + octet_length(idempotency_key) + octet_length(shape)"
            + " + coalesce(octet_length(trace), 0) + octet_length(context) + octet_length(state))";

    // What an update gives in place of a lease.
    static final long KEEPS_CLAIM = -1;
    static final long RELEASES_CLAIM = -2;

    /** How a batch's inserts, or its updates, are written. */
    enum Mode {
        /** It has none. */
        ABSENT,
        /** Inserts learn only that a key is taken. Both kinds wait briefly for a row that a transaction holds. */
        OPTIMISTIC,
        /** Inserts look for their keys first, and updates pass over locked rows. */
        PRECHECKED
    }

    private record Kind(Mode inserts, Mode updates, Set<PostgresSideWrite> sides) {}

    /**
     * In a select list the arrays are read in step, where in FROM each would first be copied to a table. The subquery
     * around the first hides the batch's size from the planner, which would plan each small batch anew.
     */
    private static final String NEW_ROWS = """
            (SELECT unnest((SELECT ?::text[]))::uuid AS id, {texts} AS name, {texts} AS key, {texts} AS fingerprint,
                {texts} AS status, {texts} AS attention, {texts} AS shape, {texts} AS trace, {texts} AS context,
                {texts} AS state, {numbers} AS version, {numbers} AS claim, {numbers} AS lease, {numbers} AS due,
                {numbers} AS started, {numbers} AS ended) n""";

    private static final String OFFERED = """
            offered AS MATERIALIZED (
                SELECT n.*, (SELECT s.id FROM {table} s WHERE s.idempotency_key = n.key) AS holder FROM %s
            )""".formatted(NEW_ROWS);

    private static final String INSERTED = """
            inserted AS (
                INSERT INTO {table} ({inserted})
                SELECT id, name, key, fingerprint, status, attention, shape, trace, context, state, version, claim,
                    {time started}, {time ended},
                    CASE WHEN claim = 0 THEN {time due} ELSE {now} + lease * interval '1 millisecond' END
                FROM %s WHERE %s {set lock timeout}
                ON CONFLICT (idempotency_key) DO NOTHING
                RETURNING id
            )""";

    private static final String UPDATED = """
            updated AS (
                UPDATE {table} s SET version = s.version + 1, status = u.status, attention = u.attention,
                    state = u.state, context = coalesce(u.context, s.context),
                    claim = u.next_claim,
                    declined_by = CASE u.lease WHEN {releases} THEN nullif(u.declined, 0) ELSE s.declined_by END,
                    due_at = CASE u.lease WHEN {keeps} THEN s.due_at WHEN {releases} THEN {time u.due}
                        ELSE {now} + u.lease * interval '1 millisecond' END,
                    ended_at = coalesce({time u.ended}, s.ended_at)
                FROM (
                    SELECT unnest((SELECT ?::text[]))::uuid AS id, {texts} AS status, {texts} AS attention,
                        {texts} AS state, {texts} AS context, {numbers} AS claim, {numbers} AS version,
                        {numbers} AS lease, {numbers} AS due, {numbers} AS ended, {numbers} AS declined,
                        {numbers} AS next_claim
                    WHERE {set lock timeout}) u
                    %s
                WHERE s.id = %s AND s.claim = u.claim AND s.version = u.version
                RETURNING s.id
            )""";

    private static final String SKIP_LOCKED =
            "CROSS JOIN LATERAL (SELECT id FROM {table} WHERE id = u.id FOR UPDATE SKIP LOCKED) free";

    private static final String HOLDERS = """
             UNION ALL SELECT {names}, NULL, NULL, NULL FROM (
                SELECT s.*, sum(row_bytes) OVER (ROWS UNBOUNDED PRECEDING) AS sent FROM offered
                CROSS JOIN LATERAL (SELECT {columns}, {bytes} AS row_bytes FROM {table} WHERE id = holder LIMIT 1) s
                WHERE holder IS NOT NULL) holders
            WHERE sent <= {small}""";

    private final SagaTable table;
    private final Dialect dialect;
    private final Map<Kind, String> statements = new ConcurrentHashMap<>();

    PostgresBatchSql(SagaTable table, Dialect dialect) {
        this.table = table;
        this.dialect = dialect;
    }

    /** SQL for the table's size in bytes. */
    static String sizeOf(SagaTable table) {
        return "pg_relation_size('" + table.name().replace("'", "''") + "')";
    }

    String statement(Mode inserts, Mode updates, Set<PostgresSideWrite> sides) {
        return statements.computeIfAbsent(
                new Kind(inserts, updates, Set.copyOf(sides)), kind -> expand(template(inserts, updates, sides)));
    }

    private static String template(Mode inserts, Mode updates, Set<PostgresSideWrite> sides) {
        String inserting = switch (inserts) {
            case ABSENT -> "";
            case OPTIMISTIC -> INSERTED.formatted(NEW_ROWS, "");
            case PRECHECKED -> OFFERED + ", " + INSERTED.formatted("offered", "holder IS NULL AND");
        };
        String updating = switch (updates) {
            case ABSENT -> "";
            case OPTIMISTIC -> UPDATED.formatted("", "u.id");
            case PRECHECKED -> UPDATED.formatted(SKIP_LOCKED, "free.id");
        };
        String written = "WITH " + inserting + (inserting.isEmpty() || updating.isEmpty() ? "" : ", ") + updating
                + sideWrites(inserts, updates, sides) + " SELECT ";
        String answer = ids(inserts, "inserted") + ", " + ids(updates, "updated") + ", CASE WHEN ? THEN {size} END";
        return inserts == Mode.PRECHECKED
                ? written + "NULL, ".repeat(SagaTable.WIDTH) + answer + HOLDERS
                : written + answer;
    }

    /** They come in the order of the enum, and apply to the sagas that the statement has written. */
    private static String sideWrites(Mode inserts, Mode updates, Set<PostgresSideWrite> sides) {
        String written = inserts == Mode.ABSENT
                ? "TABLE updated"
                : updates == Mode.ABSENT ? "TABLE inserted" : "TABLE inserted UNION ALL TABLE updated";
        return sides.stream()
                .sorted()
                .map(side -> ", " + side.sql())
                .collect(Collectors.joining())
                .replace("{written}", written);
    }

    private static String ids(Mode mode, String part) {
        return mode == Mode.ABSENT ? "NULL" : "(SELECT string_agg(id::text, ',') FROM " + part + ")";
    }

    private String expand(String template) {
        // A double holds the microseconds of any time before the year 2255, and the milliseconds of any other.
        String time = "timestamptz 'epoch' + nullif($1, 0) * interval '1 millisecond'";
        return template.replaceAll("\\{time ([a-z.]+)}", time)
                .replace("{texts}", "unnest(?::text[])")
                .replace("{numbers}", "unnest(?::bigint[])")
                .replace("{keeps}", Long.toString(KEEPS_CLAIM))
                .replace("{releases}", Long.toString(RELEASES_CLAIM))
                .replace("{set lock timeout}", SET_LOCK_TIMEOUT)
                .replace("{now}", dialect.now())
                .replace("{inserted}", SagaTable.INSERTED)
                .replace("{names}", SagaTable.NAMES)
                .replace("{bytes}", ROW_BYTES)
                // The ids of a full batch take the other half.
                .replace("{small}", Integer.toString(SagaTable.SMALL_ANSWER / 2))
                .replace("{columns}", table.columns())
                .replace("{size}", sizeOf(table))
                .replace("{labels}", table.sides().labels())
                .replace("{messages}", table.sides().messages())
                .replace("{holds}", table.sides().queues().holds())
                .replace("{turns}", table.sides().queues().turns())
                .replace("{table}", table.name());
    }
}
