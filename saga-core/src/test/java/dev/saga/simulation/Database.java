package dev.saga.simulation;

import dev.saga.checker.RowChange;
import dev.saga.checker.Snapshot;
import dev.saga.internal.machine.Machine;
import dev.saga.internal.store.InMemoryStore;
import dev.saga.internal.store.SagaRow;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The one table that all nodes share, and the row locks of open transactions. */
final class Database {

    /** A holder's write is in the table at once, so the lock keeps what others must read until it ends. */
    private record Lock(long until, Optional<SagaRow> committed) {}

    final InMemoryStore table;
    final Map<String, Release> releasesOfChildren = new HashMap<>();
    final List<RowChange> changes = new ArrayList<>();
    final List<Snapshot> snapshots = new ArrayList<>();

    /** Whether a statement has a row locked while it calls the application's code. */
    boolean inStatement;

    private final World world;
    private final Map<String, Lock> locks = new HashMap<>();
    private final Map<String, String> childIds = new HashMap<>();
    private final Map<String, Order> orders = new HashMap<>();
    private long lastWrite;

    Database(World world) {
        this.world = world;
        this.table = new InMemoryStore(world::now, row -> {});
    }

    /** Whether it is a child that was stopped before it had a row. */
    static boolean neverStarted(SagaRow row) {
        return row.shape().contains("never-started");
    }

    Optional<SagaRow> row(String id) {
        return table.find(id).join();
    }

    String idOf(String key) {
        return table.findByKey(key).join().map(SagaRow::id).orElseGet(() -> childIds.getOrDefault(key, ""));
    }

    /** A child's shape is that of the node which starts it, and its functions know it by the key in its context. */
    void insertedChild(SagaRow row, Release release) {
        childIds.put(World.order(row).key(), row.id());
        releasesOfChildren.put(row.id(), release);
    }

    Optional<SagaRow> committed(String id) {
        return locked(id) ? locks.get(id).committed() : row(id);
    }

    void lock(String id, long millis) {
        locks.put(id, new Lock(world.now() + millis, row(id)));
    }

    boolean locked(String id) {
        return lockedFor(id) > 0;
    }

    long lockedFor(String id) {
        Lock lock = locks.get(id);
        return lock == null ? 0 : Math.max(lock.until() - world.now(), 0);
    }

    boolean anyLocked() {
        locks.values().removeIf(lock -> lock.until() <= world.now());
        return !locks.isEmpty();
    }

    long lastWrite() {
        return lastWrite;
    }

    /** Notes a change of the row's claim or due time. */
    SagaRow changed(String node, String id, RowChange.Kind kind) {
        SagaRow row = row(id).orElseThrow();
        // Others see a transaction's change once it has committed.
        long dueAt = row.dueAt() == 0 || row.dueAt() == Machine.NEVER
                ? Long.MAX_VALUE
                : Math.max(row.dueAt(), world.now() + lockedFor(id));
        changes.add(new RowChange(id, node, kind, world.now(), row.claim() != SagaRow.UNCLAIMED, dueAt));
        if (world.shared) {
            world.sharing.changed(row);
        }
        return row;
    }

    void written(Node node, String id, RowChange.Kind kind) {
        SagaRow row = changed(node.name, id, kind);
        if (world.messages) {
            snapshots.add(snapshot(row, node.release));
        }
        lastWrite = world.now();
        String due = row.dueAt() == 0
                ? ""
                : (row.claim() == SagaRow.UNCLAIMED ? "due in " : "leased for ") + (row.dueAt() - lastWrite);
        world.trace.add(node.name, "wrote", row, due, row.state());
        world.reached(row.status());
        world.operators.notice(row);
        world.callers.notice(row);
    }

    private Snapshot snapshot(SagaRow row, Release writer) {
        Order order = orders.computeIfAbsent(row.context(), context -> World.order(row));
        boolean labelled = !world.blueprint(row, order).labels().isEmpty() && !neverStarted(row);
        return new Snapshot(
                row.id(),
                world.now(),
                row.status(),
                order.marks(),
                labelled ? writer.blueprint(row.name()).labels() : List.of(),
                table.labelsOf(row.id()));
    }
}
