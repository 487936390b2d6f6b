package dev.saga.jdbc.internal.dialect.citus;

import dev.saga.internal.store.Claim;
import dev.saga.internal.store.SagaRow;
import dev.saga.jdbc.internal.sql.Claims;
import dev.saga.jdbc.internal.sql.Dialect;
import dev.saga.jdbc.internal.sql.QueueTables;
import dev.saga.jdbc.internal.sql.SagaTable;
import dev.saga.jdbc.internal.sql.Session;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Claims sagas and renews leases on Citus, which locks no rows in a query to several shards. So it reads candidates
 * from all shards without locks, and has each worker take those of its own that are still as they were read.
 */
final class CitusClaims implements Claims {

    /** How many sagas at the head of a queue a claim can pass over, because they are locked or just taken. */
    private static final int SPARE_CANDIDATES = 64;

    /** How often it reads candidates, while other nodes take them first. */
    private static final int MAX_READS = 3;

    private static final String CANDIDATE =
            "SELECT id, idempotency_key, name, claim, version, octet_length(context), declined_by FROM ";
    private static final String LOCK = "SELECT FROM sagas WHERE idempotency_key = %L AND id = %L AND claim = %L AND ";
    private static final String TAKE = "UPDATE sagas SET claim = %L, due_at = %L WHERE idempotency_key = %L";
    private static final String DEQUEUE = "DELETE FROM saga_holds WHERE saga_key = %L";

    /** Matches any due time. An ended saga has none, so it is never taken. */
    private static final String ANY_TIME = "infinity";

    private final SagaTable table;
    private final CitusSharding sharding;
    private final Dialect dialect;

    private final CitusTurns turns;

    CitusClaims(SagaTable table, CitusSharding sharding, Dialect dialect) {
        this.table = table;
        this.sharding = sharding;
        this.dialect = dialect;

        this.turns = new CitusTurns(table.sides().queues().turns(), table.schema() + ".saga_turn_holders");
    }

    @Override
    public List<Taken> claim(Session session, Claim claim) throws SQLException {
        Instant now = Instant.ofEpochMilli(session.now());
        Selection selection = new Selection(session, claim, now.toString(), false);
        // Unless there is a backlog, this one query finds all that are due.
        int most = claim.limit() + SPARE_CANDIDATES;
        List<Candidate> due = read(
                session,
                table.name() + " WHERE name = ANY (?::varchar[]) AND due_at <= ? ORDER BY name, due_at",
                List.of(claim.names().toArray(String[]::new), now),
                most);
        for (Claim.Quota quota : claim.quotas()) {
            if (due.size() < most) {
                selection.take(
                        due.stream()
                                .filter(saga -> saga.name().equals(quota.name())
                                        && !quota.declined().contains(saga.declinedBy()))
                                .toList(),
                        quota.limit());
            } else {
                selection.takeFrom(
                        table.name()
                                + " WHERE name = ? AND due_at <= ? AND coalesce(declined_by, 0) <> ALL (?::bigint[]) ORDER BY due_at",
                        List.of(quota.name(), now, marks(quota)),
                        quota.limit());
            }
        }
        return selection.rows(now);
    }

    @Override
    public List<Taken> claimOrphans(Session session, Claim claim, Duration timeout) throws SQLException {
        Instant now = Instant.ofEpochMilli(session.now());
        Instant overdue = now.minus(timeout);
        List<Object> args = new ArrayList<>(List.of(overdue, claim.names().toArray(String[]::new)));
        claim.quotas().forEach(quota -> Collections.addAll(args, quota.name(), marks(quota)));
        Selection selection = new Selection(session, claim, overdue.toString(), false);
        selection.takeFrom(
                table.name() + " WHERE due_at < ? AND status <> 'STUCK' AND (name <> ALL (?::varchar[])"
                        + " OR (name = ? AND declined_by = ANY (?::bigint[]))"
                                .repeat(claim.quotas().size()) + ") ORDER BY due_at",
                args,
                claim.limit());
        return selection.rows(now);
    }

    @Override
    public List<Taken> claimHeld(Session session, Claim claim, String participant, boolean forTrial)
            throws SQLException {
        Instant now = Instant.ofEpochMilli(session.now());
        Selection selection = new Selection(session, claim, ANY_TIME, true);
        selection.takeFrom(
                table.sides().queues().holds() + " JOIN " + table.name() + " ON idempotency_key = saga_key"
                        + " WHERE participant = ? AND saga_name = ANY (?::varchar[]) AND claim = 0 AND ended_at IS NULL ORDER BY "
                        + QueueTables.order(forTrial),
                List.of(participant, claim.names().toArray(String[]::new)),
                claim.limit());
        return selection.rows(now);
    }

    @Override
    public List<Map.Entry<String, String>> firstInQueues(Session session, List<UUID> queues) throws SQLException {
        return turns.firstInQueues(session, queues);
    }

    @Override
    public void releaseLostTurns(Session session) throws SQLException {
        turns.releaseLost(session);
    }

    @Override
    public Set<String> renew(Session session, Map<String, Long> claims, Duration lease) throws SQLException {
        return onWorkers(session, sharding.keysOf(session, claims.keySet()), (batch, id, key) -> {
            Long token = claims.get(id);
            batch.add(LOCK + "ended_at IS NULL FOR UPDATE SKIP LOCKED", key, id, token)
                    .marks(id);
            batch.add(TAKE, token, sharding.leaseEnd(lease), key).needing(id);
        });
    }

    /**
     * Sends each worker one batch for its sagas, and returns the ids of those that were written. One that is down must
     * not cost the others' sagas their leases, so it fails the call last.
     */
    private Set<String> onWorkers(Session session, Map<String, String> keysById, Statements statements)
            throws SQLException {
        Collection<List<CitusSharding.Place>> byWorker = sharding.placesOf(session, keysById).values().stream()
                .collect(Collectors.groupingBy(CitusSharding.Place::worker))
                .values();
        Set<String> written = new HashSet<>();
        SQLException failure = null;
        for (List<CitusSharding.Place> sagas : byWorker) {
            CitusBatch batch = new CitusBatch(table);
            sagas.forEach(saga -> statements.add(batch, saga.id(), saga.key()));
            try {
                written.addAll(batch.runAt(session, sagas.get(0).key(), null));
            } catch (SQLException e) {
                failure = failure == null || dialect.errors().isOutcomeUnknown(e) ? e : failure;
            }
        }
        if (failure != null) {
            throw failure;
        }
        return written;
    }

    private static List<Candidate> read(Session session, String from, List<Object> args, int limit)
            throws SQLException {
        return session.query(
                CANDIDATE + from + " LIMIT " + limit,
                args,
                row -> new Candidate(
                        row.getString(1),
                        row.getString(2),
                        row.getString(3),
                        row.getLong(4),
                        row.getLong(5),
                        row.getLong(6),
                        row.getLong(7)));
    }

    private static long[] marks(Claim.Quota quota) {
        return quota.declined().stream().mapToLong(Long::longValue).toArray();
    }

    private record Candidate(
            String id, String key, String name, long claim, long version, long bytes, long declinedBy) {}

    private interface Statements {

        /** They leave the id as a mark if they write the saga. */
        void add(CitusBatch batch, String id, String key);
    }

    /** The sagas that a claim has taken so far, within its limits. */
    private final class Selection {

        private final Session session;
        private final Claim claim;
        private final String dueBy;
        private final boolean dequeues;
        private final List<Candidate> taken = new ArrayList<>();
        private long bytes;

        Selection(Session session, Claim claim, String dueBy, boolean dequeues) {
            this.session = session;
            this.claim = claim;
            this.dueBy = dueBy;
            this.dequeues = dequeues;
        }

        void takeFrom(String from, List<Object> args, int most) throws SQLException {
            int wanted = room(most);
            for (int reads = 0; wanted > 0 && reads < MAX_READS; reads++) {
                int limit = wanted + SPARE_CANDIDATES;
                List<Candidate> candidates = read(session, from, args, limit);
                int missing = take(candidates, wanted);
                wanted = candidates.size() < limit ? 0 : missing;
            }
        }

        /** Takes the first that it can, and returns how many more it has room for. */
        int take(List<Candidate> candidates, int most) throws SQLException {
            int next = 0;
            int wanted = room(most);
            while (wanted > 0 && next < candidates.size()) {
                Map<String, Candidate> tried = new LinkedHashMap<>();
                for (long size = bytes;
                        tried.size() < wanted && next < candidates.size() && size < claim.maxBytes();
                        next++) {
                    tried.put(candidates.get(next).id(), candidates.get(next));
                    size += candidates.get(next).bytes();
                }
                tried.keySet().retainAll(write(tried));
                for (Candidate won : tried.values()) {
                    taken.add(won);
                    bytes += won.bytes();
                    sharding.recent().remember(won.id(), won.key());
                }
                wanted = room(wanted - tried.size());
            }
            return wanted;
        }

        /** Reads, in their order, those that it still has. */
        List<Taken> rows(Instant foundAt) throws SQLException {
            Map<String, SagaRow> rows = table
                    .findByKeys(session, taken.stream().map(Candidate::key).toList())
                    .stream()
                    .collect(Collectors.toMap(SagaRow::id, row -> row));
            return taken.stream()
                    .flatMap(saga -> Stream.ofNullable(rows.get(saga.id())))
                    .filter(row -> row.claim() == claim.token())
                    .map(row -> new Taken(row, foundAt.toEpochMilli()))
                    .toList();
        }

        private int room(int most) {
            return bytes >= claim.maxBytes() ? 0 : Math.min(most, claim.limit() - taken.size());
        }

        private Set<String> write(Map<String, Candidate> tried) throws SQLException {
            Map<String, String> keys = tried.values().stream().collect(Collectors.toMap(Candidate::id, Candidate::key));
            return onWorkers(session, keys, (batch, id, key) -> {
                Candidate read = Objects.requireNonNull(tried.get(id));
                batch.add(
                                LOCK + "version = %L AND due_at <= %L FOR UPDATE SKIP LOCKED",
                                key,
                                id,
                                read.claim(),
                                read.version(),
                                dueBy)
                        .marks(id);
                batch.add(TAKE, claim.token(), sharding.leaseEnd(claim.lease()), key)
                        .needing(id);
                if (dequeues) {
                    batch.add(DEQUEUE, key).needing(id);
                }
            });
        }
    }
}
