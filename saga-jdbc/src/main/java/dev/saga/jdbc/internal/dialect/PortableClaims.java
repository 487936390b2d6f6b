package dev.saga.jdbc.internal.dialect;

import dev.saga.internal.store.Claim;
import dev.saga.jdbc.internal.sql.Claims;
import dev.saga.jdbc.internal.sql.Dialect;
import dev.saga.jdbc.internal.sql.QueueTables;
import dev.saga.jdbc.internal.sql.SagaTable;
import dev.saga.jdbc.internal.sql.Session;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.UUID;
import java.util.stream.Collectors;

/**
 * Claims due sagas and renews leases on MySQL, MariaDB and H2. It first looks without locking, so that an idle poll is
 * one statement. Then it locks and claims the rows in a transaction, and reads them after the commit.
 */
final class PortableClaims implements Claims {
    /** How many locked sagas at the head of a queue a claim can pass over. */
    private static final int SPARE_CANDIDATES = 64;

    private final SagaTable table;
    private final Dialect dialect;
    private final String byDueTime;

    PortableClaims(SagaTable table, Dialect dialect) {
        this.table = table;
        this.dialect = dialect;
        // A null sorts first in the index, so the lower bound passes over all the sagas that have ended.
        byDueTime = " FROM " + table.name() + dialect.using("sagas_due") + " WHERE name = ? AND due_at >= ?";
    }

    @Override
    public List<Taken> claim(Session session, Claim claim) throws SQLException {
        List<Claim.Quota> quotas = withDueSagas(session, claim.quotas());
        if (quotas.isEmpty()) {
            return List.of();
        }
        List<UUID> ids = session.inTransaction(inside -> {
            Selection selection = new Selection(claim);
            for (Claim.Quota quota : quotas) {
                selection.lock(inside, dueFor(quota), List.of(quota.name(), Instant.EPOCH), quota.limit());
            }
            return take(inside, claim, selection.ids);
        });
        return Claims.read(session, table, dialect, claim, ids);
    }

    @Override
    public List<Taken> claimOrphans(Session session, Claim claim, Duration timeout) throws SQLException {
        Map<String, String> known = claim.quotas().stream()
                .collect(Collectors.toMap(Claim.Quota::name, quota -> " AND " + isDeclined(quota)));
        // The database hops through an index from name to name.
        List<Named> names = session.query(
                "SELECT name, " + dialect.millis(dialect.now()) + " FROM (SELECT DISTINCT name FROM " + table.name()
                        + ") n",
                List.of(),
                row -> new Named(row.getString(1), row.getLong(2)));
        List<UUID> ids = session.inTransaction(inside -> {
            Selection selection = new Selection(claim);
            for (Named named : names) {
                String orphaned =
                        byDueTime + " AND due_at < ? AND status <> 'STUCK'" + known.getOrDefault(named.name(), "");
                List<Object> args = List.of(
                        named.name(),
                        Instant.EPOCH,
                        Instant.ofEpochMilli(named.now()).minus(timeout));
                // A locking scan would lock each overdue saga in passing, so it is made only where one is an orphan.
                if (inside.exists("SELECT 1" + orphaned + " LIMIT 1", args.toArray())) {
                    selection.lock(inside, orphaned, args, claim.limit());
                }
            }
            return take(inside, claim, selection.ids);
        });
        return Claims.read(session, table, dialect, claim, ids);
    }

    @Override
    public List<Taken> claimHeld(Session session, Claim claim, String participant, boolean forTrial)
            throws SQLException {
        QueueTables queues = table.sides().queues();
        List<Object> args = new ArrayList<>(List.of(participant));
        args.addAll(claim.names());
        List<UUID> candidates = session.query(
                "SELECT saga_id FROM " + queues.queue(claim.names().size(), forTrial) + " LIMIT "
                        + (claim.limit() + SPARE_CANDIDATES),
                args,
                row -> UUID.fromString(row.getString(1)));
        if (candidates.isEmpty()) {
            return List.of();
        }
        List<UUID> ids = session.inTransaction(inside -> {
            Selection selection = new Selection(claim);
            // Only as many as are still needed are locked at a time, so that other nodes get the next.
            for (int from = 0, count; from < candidates.size() && selection.room() > 0; from += count) {
                count = Math.min(selection.room(), candidates.size() - from);
                selection.lock(inside, candidates.subList(from, from + count), table);
            }
            if (!selection.keys.isEmpty()) {
                queues.dropHolds(inside, selection.keys);
            }
            return take(inside, claim, selection.ids);
        });
        return Claims.read(session, table, dialect, claim, ids);
    }

    @Override
    public List<Map.Entry<String, String>> firstInQueues(Session session, List<UUID> queues) throws SQLException {
        String first = "(SELECT queue, saga_id FROM " + table.sides().queues().turns()
                + dialect.using("saga_turns_place") + " WHERE queue = ? ORDER BY queue, place LIMIT 1)";
        return session.query(
                String.join(" UNION ALL ", Collections.nCopies(queues.size(), first)),
                queues,
                row -> Map.entry(row.getString(1), row.getString(2)));
    }

    @Override
    public Set<String> renew(Session session, Map<String, Long> claims, Duration lease) throws SQLException {
        List<UUID> ids = claims.keySet().stream().map(UUID::fromString).toList();
        return session.inTransaction(inside -> {
            String sql = "SELECT id, claim FROM " + table.withIds(ids.size())
                    + " AND due_at IS NOT NULL FOR UPDATE SKIP LOCKED";
            List<UUID> held = inside.query(sql, ids, row -> Map.entry(row.getString(1), row.getLong(2))).stream()
                    .filter(claims.entrySet()::contains)
                    .map(entry -> UUID.fromString(entry.getKey()))
                    .toList();
            extend(inside, held, lease, "");
            return held.stream().map(UUID::toString).collect(Collectors.toSet());
        });
    }

    private String dueFor(Claim.Quota quota) {
        return byDueTime + " AND due_at <= " + dialect.now() + " AND NOT " + isDeclined(quota);
    }

    private static String isDeclined(Claim.Quota quota) {
        String marks = quota.declined().stream().map(String::valueOf).collect(Collectors.joining(", "));
        return marks.isEmpty() ? "(1 = 0)" : "(COALESCE(declined_by, 0) IN (" + marks + "))";
    }

    private List<Claim.Quota> withDueSagas(Session session, List<Claim.Quota> quotas) throws SQLException {
        StringJoiner sql = new StringJoiner(" UNION ALL ");
        List<Object> args = new ArrayList<>();
        for (int i = 0; i < quotas.size(); i++) {
            sql.add("(SELECT " + i + dueFor(quotas.get(i)) + " LIMIT 1)");
            Collections.addAll(args, quotas.get(i).name(), Instant.EPOCH);
        }
        return session.query(sql.toString(), args, row -> row.getInt(1)).stream()
                .sorted()
                .map(quotas::get)
                .toList();
    }

    private List<UUID> take(Session session, Claim claim, List<UUID> ids) throws SQLException {
        extend(session, ids, claim.lease(), ", claim = " + claim.token());
        return ids;
    }

    private void extend(Session session, List<UUID> ids, Duration lease, String alsoSet) throws SQLException {
        if (!ids.isEmpty()) {
            List<Object> args = new ArrayList<>(List.of(dialect.leaseArgument(lease)));
            args.addAll(ids);
            session.update(
                    "UPDATE " + table.byId() + " SET due_at = " + dialect.leaseEnd() + alsoSet
                            + SagaTable.whereIdIn(ids.size()),
                    args);
        }
    }

    /** The rows that are locked for a claim so far, within its limits. */
    private static final class Selection {

        private final Claim claim;
        private final List<UUID> ids = new ArrayList<>();
        private final List<String> keys = new ArrayList<>();
        private long bytes;

        Selection(Claim claim) {
            this.claim = claim;
        }

        int room() {
            return bytes >= claim.maxBytes() ? 0 : claim.limit() - ids.size();
        }

        void lock(Session session, String from, List<Object> args, int most) throws SQLException {
            int limit = Math.min(most, room());
            if (limit > 0) {
                add(select(session, from + " ORDER BY name, due_at LIMIT " + limit, args));
            }
        }

        /** Those that are neither claimed nor ended, in this order. */
        void lock(Session session, List<UUID> wanted, SagaTable table) throws SQLException {
            add(
                    select(
                                    session,
                                    " FROM " + table.withIds(wanted.size()) + " AND claim = 0 AND due_at IS NOT NULL",
                                    wanted)
                            .stream()
                            .sorted(Comparator.comparingInt(row -> wanted.indexOf(row.id())))
                            .toList());
        }

        private static List<Sized> select(Session session, String from, List<?> args) throws SQLException {
            return session.query(
                    "SELECT id, idempotency_key, OCTET_LENGTH(context)" + from + " FOR UPDATE SKIP LOCKED",
                    args,
                    row -> new Sized(UUID.fromString(row.getString(1)), row.getString(2), row.getLong(3)));
        }

        private void add(List<Sized> locked) {
            for (Sized row : locked) {
                if (bytes < claim.maxBytes()) {
                    ids.add(row.id());
                    keys.add(row.key());
                    bytes += row.bytes();
                }
            }
        }
    }

    private record Sized(UUID id, String key, long bytes) {}

    private record Named(String name, long now) {}
}
