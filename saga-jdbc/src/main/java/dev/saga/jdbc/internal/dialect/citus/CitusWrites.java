package dev.saga.jdbc.internal.dialect.citus;

import dev.saga.internal.store.SideRows;
import dev.saga.internal.store.Update;
import dev.saga.jdbc.internal.dialect.PortableWrites;
import dev.saga.jdbc.internal.dialect.Precheck;
import dev.saga.jdbc.internal.dialect.citus.CitusSharding.Place;
import dev.saga.jdbc.internal.dialect.postgres.PostgresWrites;
import dev.saga.jdbc.internal.sql.SagaTable;
import dev.saga.jdbc.internal.sql.Session;
import dev.saga.jdbc.internal.sql.SideTables;
import dev.saga.jdbc.internal.sql.Writes;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writes a batch on Citus as one call and one commit for each worker. Writes that move a saga in a queue of exclusive
 * sagas form a part of their own, which the coordinator runs: only its sequence gives places in the order of the starts.
 */
final class CitusWrites implements Writes {

    private static final int COORDINATOR = -1;

    private final SagaTable table;
    private final CitusSharding sharding;
    private final CitusSagaRows rows;
    private final Precheck lockCheck = new Precheck();

    CitusWrites(SagaTable table, CitusSharding sharding) {
        this.table = table;
        this.sharding = sharding;
        this.rows = new CitusSagaRows(table, sharding);
    }

    @Override
    public List<Part> divide(Session.Runner database, List<NewRow> inserts, List<Update> updates) throws SQLException {
        Map<String, Place> places = database.run(session -> placesOf(session, inserts, updates));
        Map<String, SideRows> sides = Writes.sideRowsOf(inserts, updates);
        Writes located = (session, someInserts, someUpdates, lockWait) ->
                write(session, someInserts, someUpdates, lockWait, places);
        return idsOf(inserts, updates)
                .collect(Collectors.groupingBy(
                        id -> serverFor(places.get(id), sides.getOrDefault(id, SideRows.NONE)), Collectors.toSet()))
                .values()
                .stream()
                .map(ids -> new Part(ids, located))
                .toList();
    }

    @Override
    public Result write(Session session, List<NewRow> inserts, List<Update> updates, LockWait lockWait)
            throws SQLException {
        return write(session, inserts, updates, lockWait, placesOf(session, inserts, updates));
    }

    /** With three batches at once, each has so few rows for a shard that the workers do a quarter more work. */
    @Override
    public int mostAtOnce() {
        return 2;
    }

    @Override
    public void writeSideRows(Session session, SideTables tables, String id, SideRows side) throws SQLException {
        CitusBatch batch = new CitusBatch(table);
        CitusSideRows.add(batch, null, id, side);
        batch.runOnCoordinator(session, null);
    }

    private Result write(
            Session session, List<NewRow> offered, List<Update> updates, LockWait lockWait, Map<String, Place> places)
            throws SQLException {
        Result result = new Result();
        // An insert would wait for a transaction that merely changes the saga which has its key.
        if (lockWait != LockWait.BRIEF) {
            table.findByKeys(session, PortableWrites.keys(offered))
                    .forEach(holder -> result.existing().put(holder.key(), holder));
        }
        List<NewRow> inserts = offered.stream()
                .filter(insert -> !result.existing().containsKey(insert.row().key()))
                .toList();
        Place any = idsOf(inserts, updates)
                .map(places::get)
                .filter(Objects::nonNull)
                .findAny()
                .orElse(null);
        if (any == null) {
            return result;
        }
        lockCheck.enableIf(lockWait == LockWait.NONE && !updates.isEmpty());
        boolean skipsLocked = lockCheck.isEnabled();
        CitusBatch batch = batchOf(inserts, updates, places, skipsLocked);
        Map<String, SideRows> sides = Writes.sideRowsOf(inserts, updates);
        sides.forEach((id, side) -> CitusSideRows.add(batch, id, id, side));
        String lockTimeout = PostgresWrites.lockTimeout(lockWait);
        Set<String> written = sides.values().stream().anyMatch(CitusWrites::needsCoordinator)
                ? batch.runOnCoordinator(session, lockTimeout)
                : batch.runAt(session, any.key(), lockTimeout);
        idsOf(inserts, List.of()).filter(written::contains).forEach(result.inserted()::add);
        idsOf(List.of(), updates).filter(written::contains).forEach(result.updated()::add);
        lockCheck.enableIf(skipsLocked && result.updated().size() < updates.size());
        return result;
    }

    /** In the order of the shards, so that two nodes' batches take their keys in one order. */
    private CitusBatch batchOf(
            List<NewRow> inserts, List<Update> updates, Map<String, Place> places, boolean skipsLocked) {
        Map<Long, List<NewRow>> insertsByShard = new TreeMap<>();
        for (NewRow insert : inserts) {
            insertsByShard
                    .computeIfAbsent(
                            Objects.requireNonNull(places.get(insert.row().id()))
                                    .shard(),
                            shard -> new ArrayList<>())
                    .add(insert);
        }
        Map<Long, List<Map.Entry<String, Update>>> updatesByShard = new TreeMap<>();
        for (Update update : updates) {
            Place place = places.get(update.id());
            if (place != null) {
                updatesByShard
                        .computeIfAbsent(place.shard(), shard -> new ArrayList<>())
                        .add(Map.entry(place.key(), update));
            }
        }
        CitusBatch batch = new CitusBatch(table);
        insertsByShard.values().forEach(some -> rows.addInserts(batch, some));
        updatesByShard.values().forEach(some -> rows.addUpdates(batch, some, skipsLocked));
        return batch;
    }

    /** By id. A saga that is no longer stored may have none, and its update is then refused. */
    private Map<String, Place> placesOf(Session session, List<NewRow> inserts, List<Update> updates)
            throws SQLException {
        Map<String, String> keys =
                sharding.keysOf(session, updates.stream().map(Update::id).toList());
        for (NewRow insert : inserts) {
            sharding.recent().remember(insert.row().id(), insert.row().key());
            keys.put(insert.row().id(), insert.row().key());
        }
        return sharding.placesOf(session, keys);
    }

    private static int serverFor(@Nullable Place place, SideRows side) {
        return place == null || needsCoordinator(side) ? COORDINATOR : place.worker();
    }

    private static boolean needsCoordinator(SideRows side) {
        return side.turn() != null;
    }

    private static Stream<String> idsOf(List<NewRow> inserts, List<Update> updates) {
        return Stream.concat(
                inserts.stream().map(insert -> insert.row().id()),
                updates.stream().map(Update::id));
    }
}
