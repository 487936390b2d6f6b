package dev.saga.jdbc.internal.dialect.postgres;

import dev.saga.internal.store.Claim;
import dev.saga.internal.support.Lists;
import dev.saga.jdbc.internal.sql.Claims;
import dev.saga.jdbc.internal.sql.Dialect;
import dev.saga.jdbc.internal.sql.QueueTables;
import dev.saga.jdbc.internal.sql.SagaTable;
import dev.saga.jdbc.internal.sql.Session;
import java.sql.SQLException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Claims due sagas and renews leases on PostgreSQL, each in one statement. Large rows are read by a second. */
final class PostgresClaims implements Claims {

    /**
     * The limits stop the scans, and so the locking, as soon as they are met. The innermost is a literal: the planner
     * takes any other for a tenth of the table, and would compile the statement whenever many sagas are due.
     */
    private static final String DUE = """
            SELECT d.*
            FROM unnest((SELECT ?::text[]), (SELECT ?::text[]), (SELECT ?::int[])) AS q (name, declined, quota)
            CROSS JOIN LATERAL (
                SELECT * FROM (
                    SELECT {sizes} FROM {table} s
                    WHERE s.name = q.name AND due_at <= statement_timestamp()
                        AND (declined_by IS NULL OR declined_by <> ALL (q.declined::bigint[]))
                    ORDER BY due_at LIMIT {most} FOR UPDATE SKIP LOCKED) oldest
                LIMIT q.quota) d
            LIMIT (SELECT ?::int)""";

    private static final String ORPHANED = """
            SELECT {sizes} FROM {table} s
            WHERE due_at < statement_timestamp() - ? * interval '1 millisecond' AND status <> 'STUCK'
                AND (name <> ALL (?::text[]) OR (declined_by IS NOT NULL AND EXISTS (
                    SELECT FROM unnest(?::text[], ?::text[]) AS q (name, declined)
                    WHERE q.name = s.name AND s.declined_by = ANY (q.declined::bigint[]))))
            ORDER BY due_at LIMIT ? FOR UPDATE SKIP LOCKED""";

    /** Here and in a renewal, a condition on {@code due_at} would tempt the planner to walk that index for each row. */
    private static final String HELD = """
            SELECT s.* FROM (
              SELECT saga_id FROM {holds} WHERE participant = ? AND saga_name = ANY ((SELECT ?::text[])::text[])
              ORDER BY {place} LIMIT {most}) first
            CROSS JOIN LATERAL (
              SELECT {sizes} FROM {table} WHERE id = first.saga_id AND claim = 0 AND ended_at IS NULL
              FOR UPDATE SKIP LOCKED) s
            LIMIT (SELECT ?::int)""";

    private static final String DEQUEUED = """
            ,
            dequeued AS (DELETE FROM {holds} WHERE saga_key = ANY (ARRAY(SELECT idempotency_key FROM taken)))""";

    private static final String FIRST_IN_QUEUES = """
            SELECT first.* FROM unnest((SELECT ?::text[])) AS q (id)
            CROSS JOIN LATERAL (SELECT queue, saga_id FROM {turns} WHERE queue = q.id::uuid ORDER BY place LIMIT 1) first""";

    /**
     * Answers with the rows if they are small together, and else with one row that lists their ids. If there are none,
     * that row says how long the search took.
     */
    private static final String TAKE = """
            WITH due AS (
                SELECT array_agg(id) AS ids, sum(row_bytes) <= {small} AS small
                FROM (
                    SELECT id, row_bytes, sum(context_bytes) OVER (ROWS UNBOUNDED PRECEDING) - context_bytes AS earlier
                    FROM ({candidates}) candidates) sized
                WHERE earlier < ?),
            taken AS (
                UPDATE {table} SET claim = ?, due_at = {lease} WHERE id = ANY ((SELECT ids FROM due)::uuid[])
                RETURNING {columns}){also}
            SELECT taken.*, {now}, CASE WHEN NOT small THEN array_to_string(ids, ',') END,
              CASE WHEN ids IS NULL THEN (extract(epoch FROM clock_timestamp() - statement_timestamp()) * 1e6)::bigint END
            FROM due LEFT JOIN taken ON small ORDER BY array_position(ids, id)""";

    private static final String RENEW = """
            UPDATE {table} SET due_at = {lease}
            WHERE id = ANY (ARRAY(
                SELECT l.id FROM unnest((SELECT ?::text[]), (SELECT ?::bigint[])) AS held (id, claim)
                CROSS JOIN LATERAL (
                    SELECT id FROM {table} s WHERE s.id = held.id::uuid AND s.claim = held.claim
                        AND s.ended_at IS NULL
                    FOR UPDATE SKIP LOCKED) l))
            RETURNING id""";

    /** The answer to a renewal of so many is still small. */
    private static final int MAX_RENEWALS = 512;

    private final SagaTable table;
    private final Dialect dialect;
    private final String due;
    private final String orphaned;
    private final String held;
    private final String firstInQueues;
    private final String renew;
    private final IdlePolls idlePolls;

    PostgresClaims(SagaTable table, Dialect dialect) {
        this.table = table;
        this.dialect = dialect;
        due = expand(TAKE.replace("{candidates}", DUE), table, dialect);
        orphaned = expand(TAKE.replace("{candidates}", ORPHANED), table, dialect);
        held = expand(TAKE.replace("{candidates}", HELD).replace("{also}", DEQUEUED), table, dialect);
        firstInQueues = expand(FIRST_IN_QUEUES, table, dialect);
        renew = expand(RENEW, table, dialect);
        idlePolls = new IdlePolls(table, dialect);
    }

    @Override
    public List<Taken> claim(Session session, Claim claim) throws SQLException {
        if (idlePolls.isStillIdle(session, claim)) {
            return List.of();
        }
        int[] limits = claim.quotas().stream()
                .mapToInt(quota -> Math.max(0, quota.limit()))
                .toArray();
        long mark = idlePolls.mark();
        Found found = take(
                session,
                claim,
                due.replace("{most}", most(claim)),
                List.of(names(claim), declined(claim), limits, claim.limit()),
                false);
        if (found.searchTime() != null && Arrays.stream(limits).allMatch(limit -> limit > 0)) {
            idlePolls.foundNothing(mark, claim, found.at(), found.searchTime());
        }
        return found.rows();
    }

    @Override
    public void callerCommitted() {
        idlePolls.doubt();
    }

    @Override
    public List<Taken> claimHeld(Session session, Claim claim, String participant, boolean forTrial)
            throws SQLException {
        String sql = held.replace("{most}", most(claim)).replace("{place}", QueueTables.order(forTrial));
        return take(session, claim, sql, List.of(participant, names(claim), claim.limit()), true)
                .rows();
    }

    @Override
    public List<Map.Entry<String, String>> firstInQueues(Session session, List<UUID> queues) throws SQLException {
        String[] ids = queues.stream().map(UUID::toString).toArray(String[]::new);
        return session.queryByIndex(
                firstInQueues, Collections.singletonList(ids), row -> Map.entry(row.getString(1), row.getString(2)));
    }

    @Override
    public List<Taken> claimOrphans(Session session, Claim claim, Duration timeout) throws SQLException {
        return take(
                        session,
                        claim,
                        orphaned,
                        List.of(timeout.toMillis(), names(claim), names(claim), declined(claim), claim.limit()),
                        false)
                .rows();
    }

    @Override
    public Set<String> renew(Session session, Map<String, Long> claims, Duration lease) throws SQLException {
        List<Map.Entry<String, Long>> all = List.copyOf(claims.entrySet());
        Set<String> renewed = new HashSet<>();
        for (List<Map.Entry<String, Long>> part : Lists.partition(all, MAX_RENEWALS)) {
            String[] ids = part.stream().map(Map.Entry::getKey).toArray(String[]::new);
            long[] tokens = part.stream().mapToLong(Map.Entry::getValue).toArray();
            renewed.addAll(session.query(renew, List.of(lease.toMillis(), ids, tokens), row -> row.getString(1)));
        }
        return renewed;
    }

    private Found take(Session session, Claim claim, String sql, List<Object> candidateArgs, boolean byIndex)
            throws SQLException {
        List<Object> args = new ArrayList<>(candidateArgs);
        Collections.addAll(args, claim.maxBytes(), claim.token(), claim.lease().toMillis());
        List<Taken> small = new ArrayList<>();
        List<UUID> large = new ArrayList<>();
        Session.Reader<Found> reader = row -> {
            long at = row.getLong(SagaTable.WIDTH + 1);
            String ids = row.getString(SagaTable.WIDTH + 2);
            if (ids != null) {
                Arrays.stream(ids.split(",", -1)).map(UUID::fromString).forEach(large::add);
            } else if (row.getString(1) != null) {
                small.add(Taken.read(row));
            } else {
                return new Found(List.of(), at, Duration.of(row.getLong(SagaTable.WIDTH + 3), ChronoUnit.MICROS));
            }
            return new Found(small, at, null);
        };
        Found found = (byIndex ? session.queryByIndex(sql, args, reader) : session.query(sql, args, reader)).get(0);
        return large.isEmpty()
                ? found
                : new Found(Claims.read(session, table, dialect, claim, large), found.at(), null);
    }

    /** Rounded up, so that a few prepared statements serve every limit. */
    private static String most(Claim claim) {
        return Long.toString(Math.max(256, 2L * Integer.highestOneBit(claim.limit())));
    }

    private static String[] names(Claim claim) {
        return claim.quotas().stream().map(Claim.Quota::name).toArray(String[]::new);
    }

    /** Each quota's marks as the text of an array, because PostgreSQL has no arrays of arrays that differ in length. */
    private static String[] declined(Claim claim) {
        return claim.quotas().stream()
                .map(quota -> quota.declined().stream().map(String::valueOf).collect(Collectors.joining(",", "{", "}")))
                .toArray(String[]::new);
    }

    private static String expand(String template, SagaTable table, Dialect dialect) {
        return template.replace("{also}", "")
                .replace("{holds}", table.sides().queues().holds())
                .replace("{turns}", table.sides().queues().turns())
                .replace("{lease}", dialect.leaseEnd())
                .replace(
                        "{sizes}",
                        "id, octet_length(context) AS context_bytes, " + PostgresBatchSql.ROW_BYTES + " AS row_bytes")
                .replace("{small}", Integer.toString(SagaTable.SMALL_ANSWER))
                .replace("{now}", dialect.millis(dialect.now()))
                .replace("{columns}", table.columns())
                .replace("{table}", table.name());
    }

    /** The claimed rows, and the database's time. If there is none, also how long the search took there. */
    private record Found(
            List<Taken> rows, long at, @Nullable Duration searchTime) {}
}
