package dev.saga.jdbc.internal.catalog;

import dev.saga.internal.key.ChildKeys;
import dev.saga.internal.store.SagaRow;
import dev.saga.jdbc.internal.connection.Sessions;
import dev.saga.jdbc.internal.sql.Dialect;
import dev.saga.jdbc.internal.sql.SagaTable;
import dev.saga.jdbc.internal.sql.Sharding.Shard;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.IntFunction;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Deletes ended sagas, oldest first, one batch to a transaction. It spares those of other applications. Nodes pass over
 * the rows that another has locked or claimed. Thread-safe.
 */
public final class JdbcSagaPurge {
    static final int BATCH = 500;

    /** Smaller, because the contexts are read. */
    static final int ARCHIVED_BATCH = 100;

    private final LongSupplier clock;
    private final Supplier<Set<String>> foreignNames;
    private final Sessions sessions;
    private final SagaTable table;
    private final Dialect dialect;
    private final IndexScans scans;

    /** The supplier gives the saga names that belong to other applications */
    public JdbcSagaPurge(
            Sessions sessions,
            SagaTable table,
            Dialect dialect,
            LongSupplier clock,
            Supplier<Set<String>> foreignNames) {
        this.sessions = sessions;
        this.table = table;
        this.dialect = dialect;
        this.clock = clock;
        this.foreignNames = foreignNames;
        this.scans = new IndexScans(table, dialect);
    }

    /** Begins a pass over the sagas that ended before this time. */
    public Round round(long endedBefore) {
        return new Round(endedBefore <= 0 ? List.of() : expired(Instant.ofEpochMilli(endedBefore)));
    }

    private List<IndexScan> expired(Instant cutoff) {
        Set<String> spared = foreignNames.get();
        // Another application's sagas may be kept for good, and a scan of all ids would read them in every round.
        List<IndexScan> own = spared.isEmpty()
                ? List.of(scans.oldestFirst())
                : sessions.slow(scans::names).stream()
                        .filter(name -> !spared.contains(name))
                        .map(scans::named)
                        .map(named -> new IndexScan(named.from(), named.args(), "name, id"))
                        .toList();
        // A saga starts before it ends, so the id bounds the scan, and ended_at needs no index.
        return own.stream()
                .map(scan -> scan.and("id < ? AND ended_at < ?", List.of(IndexScans.firstIdAt(cutoff), cutoff)))
                .toList();
    }

    /** A parent that has not ended may repeat a child's start, and only the child's row keeps that from running twice. */
    private List<UUID> withoutChildrenOfOpenSagas(List<Expired> found) {
        List<UUID> parents = found.stream()
                .flatMap(saga -> saga.parent().stream())
                .distinct()
                .toList();
        List<UUID> open = parents.isEmpty()
                ? List.of()
                : sessions.slow(session -> session.query(
                        "SELECT id FROM " + table.withIds(parents.size()) + " AND ended_at IS NULL",
                        parents,
                        row -> UUID.fromString(row.getString(1))));
        return found.stream()
                .filter(saga -> saga.parent().filter(open::contains).isEmpty())
                .map(Expired::id)
                .toList();
    }

    private int delete(List<UUID> candidates) {
        return change(candidates, "", count -> dialect.delete(table.name()) + " FROM " + table.withIds(count))
                .size();
    }

    /**
     * Changes the rows that meet the condition and that nobody has locked, and returns their ids.
     *
     * @param statement for so many rows, ending in the condition on their ids
     */
    private List<UUID> change(List<UUID> candidates, String condition, IntFunction<String> statement) {
        if (candidates.isEmpty()) {
            return List.of();
        }
        return sessions.slow(outside -> {
            List<UUID> changed = new ArrayList<>();
            for (Shard shard : table.sharding().shardsOf(outside, candidates)) {
                changed.addAll(outside.inTransaction(session -> {
                    List<UUID> ids = session.query(
                            "SELECT id FROM " + table.withIds(shard.ids().size()) + shard.andKeys() + condition
                                    + " FOR UPDATE SKIP LOCKED",
                            shard.keysAfter(shard.ids()),
                            row -> UUID.fromString(row.getString(1)));
                    if (!ids.isEmpty()) {
                        session.update(statement.apply(ids.size()) + shard.andKeys(), shard.keysAfter(ids));
                    }
                    return ids;
                }));
            }
            return changed;
        });
    }

    private List<UUID> setClaim(List<UUID> candidates, String condition, long claim) {
        return change(
                candidates,
                condition,
                count -> "UPDATE " + table.byId() + " SET claim = " + claim + SagaTable.whereIdIn(count));
    }

    /** One pass over the expired sagas, a batch at a time. Not thread-safe. */
    public final class Round {
        private final Deque<IndexScan> remaining;
        private @Nullable UUID after;

        private Round(List<IndexScan> expired) {
            this.remaining = new ArrayDeque<>(expired);
        }

        public boolean isOver() {
            return remaining.isEmpty();
        }

        /** Returns how many sagas it deleted. */
        public int deleteBatch() {
            return delete(next(BATCH));
        }

        /** Claims a batch for the archive. Empty if other nodes have all of it. */
        public Optional<ClaimedBatch> claimBatch(Duration lease) {
            List<UUID> candidates = next(ARCHIVED_BATCH);
            long now = clock.getAsLong();
            long until = now + lease.toMillis();
            List<UUID> ids = setClaim(candidates, " AND claim < " + now, until);
            return ids.isEmpty() ? Optional.empty() : Optional.of(new ClaimedBatch(ids, until, lease));
        }

        private List<UUID> next(int limit) {
            IndexScan first = remaining.getFirst();
            IndexScan scan = after == null ? first : first.and("id > ?", List.of(after));
            // Read without locks, which a scan would also take on the unfinished sagas in between.
            List<Expired> found = sessions.slow(session -> scan.read(
                    session,
                    "id, idempotency_key",
                    limit,
                    row -> new Expired(
                            UUID.fromString(row.getString(1)),
                            ChildKeys.parentOf(row.getString(2)).flatMap(SagaTable::parseId))));
            if (found.size() < limit) {
                remaining.removeFirst();
                after = null;
            } else {
                after = found.get(limit - 1).id();
            }
            return withoutChildrenOfOpenSagas(found);
        }
    }

    /**
     * Ended sagas that are being archived. Their column {@code claim} holds the time at which the claim lapses, so no
     * lock and no connection is held meanwhile. Not thread-safe.
     */
    public final class ClaimedBatch {
        private final List<UUID> ids;
        private final Duration lease;
        private long until;

        private ClaimedBatch(List<UUID> ids, long until, Duration lease) {
            this.ids = ids;
            this.until = until;
            this.lease = lease;
        }

        public List<SagaRow> read() {
            return sessions.slow(session -> session.query(
                    "SELECT " + table.columns() + " FROM " + table.withIds(ids.size()) + " ORDER BY id",
                    ids,
                    SagaTable::read));
        }

        public void renew() {
            moveTo(clock.getAsLong() + lease.toMillis());
        }

        /** Offers the sagas to the next round of any node. */
        public void release() {
            moveTo(SagaRow.UNCLAIMED);
        }

        /** Returns how many sagas it deleted. */
        public int delete() {
            return JdbcSagaPurge.this.delete(ids);
        }

        private void moveTo(long next) {
            setClaim(ids, " AND claim = " + until, next);
            until = next;
        }
    }

    private record Expired(UUID id, Optional<UUID> parent) {}
}
