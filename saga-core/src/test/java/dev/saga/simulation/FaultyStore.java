package dev.saga.simulation;

import dev.saga.SagaStatus;
import dev.saga.SagaStoreException;
import dev.saga.checker.Fault;
import dev.saga.checker.RowChange;
import dev.saga.internal.key.ChildKeys;
import dev.saga.internal.store.Claim;
import dev.saga.internal.store.CommitUnknownException;
import dev.saga.internal.store.InMemoryStore;
import dev.saga.internal.store.LiveNode;
import dev.saga.internal.store.SagaRow;
import dev.saga.internal.store.SagaStore;
import dev.saga.internal.store.Schedule;
import dev.saga.internal.store.SharingStore;
import dev.saga.internal.store.SideRows;
import dev.saga.internal.store.Update;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/** One node's view of the database: it meets locks, joins callers' transactions, and talks over a {@link Wire}. */
final class FaultyStore implements SagaStore {

    /** A caller's transaction, whose fate is drawn before it begins. */
    record Transaction(boolean commits, int millis, List<Runnable> afterCommit) {}

    private final World world;
    private final Node node;
    private final Wire wire;
    private final Database database;
    private final InMemoryStore table;
    private final int skew;
    private final Set<Long> tokens = new HashSet<>();
    private long lastClaimAt;
    private Transaction transaction;
    private boolean blocking;
    private Runnable onModified = () -> {};

    FaultyStore(World world, Node node) {
        this.world = world;
        this.node = node;
        this.wire = new Wire(world, node);
        this.database = world.database;
        this.table = database.table;
        this.skew = world.dice.between(-world.cluster.clockSkew, world.cluster.clockSkew);
    }

    boolean holds(SagaRow row) {
        return row.claim() != SagaRow.UNCLAIMED && tokens.contains(row.claim());
    }

    <T> T within(Transaction open, Supplier<T> call) {
        transaction = open;
        try {
            return call.get();
        } finally {
            transaction = null;
        }
    }

    /** For a call that waits for its reads on the caller's thread. */
    <T> T blocking(Supplier<T> call) {
        blocking = true;
        try {
            return call.get();
        } finally {
            blocking = false;
        }
    }

    /** Runs the task in the instant in which the call's change to a saga is stored, if it ever is. */
    <T> T whenModified(Runnable task, Supplier<T> call) {
        Runnable before = onModified;
        onModified = task;
        try {
            return call.get();
        } finally {
            onModified = before;
        }
    }

    @Override
    public long now() {
        return Math.max(world.now() + skew, lastClaimAt);
    }

    @Override
    public SharingStore sharing() {
        return new FaultySharing(world, node, wire, this::traced);
    }

    @Override
    public boolean joinsTransaction() {
        return transaction != null;
    }

    @Override
    public void afterCommit(Runnable task) {
        if (transaction == null) {
            task.run();
        } else {
            transaction.afterCommit().add(task);
        }
    }

    @Override
    public CompletableFuture<Optional<SagaRow>> insert(SagaRow row, SideRows side, Duration lease) {
        if (ChildKeys.parentOf(row.key()).isPresent() && world.mischief.losesAnswer(node)) {
            // A lost answer is retried at once. This leaves the start in doubt for long enough that a cancel meets it.
            return CompletableFuture.failedFuture(new SagaStoreException("No connection was free.", null));
        }
        tokens.add(row.claim());
        Supplier<Optional<SagaRow>> holder = () -> table.findByKey(row.key()).join();
        return joining(
                () -> holder.get().map(taken -> database.lockedFor(taken.id())).orElse(0L), open -> {
                    if (holder.get().isPresent() || !lockFor(open, row.id())) {
                        return CompletableFuture.completedFuture(holder.get());
                    }
                    CompletableFuture<Optional<SagaRow>> answer = table.insert(row, side, lease);
                    if (ChildKeys.parentOf(row.key()).isPresent()) {
                        database.insertedChild(row, node.release);
                    }
                    database.written(node, row.id(), RowChange.Kind.REQUEST);
                    return answer;
                });
    }

    @Override
    public CompletableFuture<Boolean> modify(String id, Function<SagaRow, Optional<Update>> change) {
        Runnable modified = onModified;
        CompletableFuture<Boolean> found = joining(() -> database.lockedFor(id), open -> {
            Optional<SagaRow> before = database.row(id);
            boolean kept = lockFor(open, id);
            CompletableFuture<Boolean> answer =
                    table.modify(id, row -> underLock(change, row).filter(update -> kept));
            if (!database.row(id).equals(before)) {
                modified.run();
                database.written(node, id, RowChange.Kind.REQUEST);
            }
            return answer;
        });
        CompletableFuture<Boolean> heard = new CompletableFuture<>();
        found.whenComplete((value, error) ->
                node.onCallersThread(() -> error == null ? heard.complete(value) : heard.completeExceptionally(error)));
        return heard;
    }

    @Override
    public CompletableFuture<Boolean> checkpoint(Update update) {
        if (update.schedule() instanceof Schedule.Take take) {
            tokens.add(take.token());
        }
        return wire.write(() -> 0, () -> {
            boolean locked = database.locked(update.id());
            boolean applied = !locked && table.checkpoint(update).join();
            if (applied) {
                database.written(node, update.id(), RowChange.Kind.CHECKPOINT);

            } else {
                world.trace.add(node.name, "was refused", update, locked ? "by a lock" : "as stale");
                world.reached(locked ? Situation.WRITE_MET_A_LOCK : Situation.STALE_WRITE_REFUSED);
            }
            return CompletableFuture.completedFuture(applied);
        });
    }

    @Override
    public CompletableFuture<List<SagaRow>> claim(Claim claim) {
        return wire.call(() -> {
            List<String> blocked = namesWithLockedDueRows();
            List<Claim.Quota> quotas = new ArrayList<>(claim.quotas());
            quotas.removeIf(quota -> blocked.contains(quota.name()));
            return traced(
                    table.claim(new Claim(claim.token(), claim.lease(), claim.limit(), claim.maxBytes(), quotas)));
        });
    }

    @Override
    public CompletableFuture<List<SagaRow>> claimOrphans(Claim claim, Duration timeout) {
        return wire.call(() -> database.anyLocked()
                ? CompletableFuture.completedFuture(List.of())
                : traced(table.claimOrphans(claim, timeout)));
    }

    @Override
    public CompletableFuture<Set<String>> renew(Map<String, Long> claims, Duration lease) {
        Map<String, Long> asked = new TreeMap<>(claims);
        return wire.call(() -> {
            if (asked.keySet().removeIf(database::locked)) {
                world.fault(Fault.Kind.LOCK, node.name, world.now(), world.now());
            }
            CompletableFuture<Set<String>> renewed = table.renew(asked, lease);
            renewed.join().forEach(id -> database.changed(node.name, id, RowChange.Kind.RENEWAL));
            return renewed;
        });
    }

    @Override
    public CompletableFuture<List<LiveNode>> announce(LiveNode presence, Duration validFor) {
        return wire.call(() -> table.announce(presence, validFor));
    }

    @Override
    public void commitWith(String id, Callable<Function<SagaRow, Update>> work) throws Exception {
        boolean committed = false;
        try {
            Function<SagaRow, Update> change = work.call();
            boolean answerLost = world.mischief.losesAnswer(node);
            if (!node.reachesStore()) {
                throw Wire.away();
            }
            if (!answerLost || world.dice.percent(70)) {
                table.commitWith(id, () -> row -> underLock(change, row));
                committed = true;
                database.written(node, id, RowChange.Kind.CHECKPOINT);
            }
            if (answerLost) {
                throw new CommitUnknownException("The connection broke after the commit was sent.", null);
            }
        } finally {
            world.participants.transactionEnded(committed);
        }
    }

    @Override
    public CompletableFuture<Optional<SagaRow>> find(String id) {
        if (transaction != null) {
            return node.reachesStore() ? table.find(id) : CompletableFuture.failedFuture(Wire.away());
        }
        return findCommitted(id);
    }

    @Override
    public CompletableFuture<Optional<SagaRow>> findByKey(String key) {
        return transaction != null
                ? table.findByKey(key)
                : wire.call(() ->
                        table.findByKey(key).thenApply(row -> row.flatMap(found -> database.committed(found.id()))));
    }

    @Override
    public CompletableFuture<Optional<SagaRow>> findCommitted(String id) {
        Supplier<CompletableFuture<Optional<SagaRow>>> read =
                () -> CompletableFuture.completedFuture(database.committed(id));
        return blocking ? wire.callAtOnce(read) : wire.call(read);
    }

    @Override
    public CompletableFuture<Optional<SagaRow>> reload(String id) {
        return findCommitted(id);
    }

    @Override
    public CompletableFuture<List<SagaRow>> findByLabel(String label, String value, int limit) {
        return wire.callAtOnce(() -> table.findByLabel(label, value, limit));
    }

    @Override
    public boolean hasMessage(String sagaKey, SideRows.Message message) {
        return table.hasMessage(sagaKey, message);
    }

    @Override
    public CompletableFuture<List<SagaRow>> findAll(Collection<String> ids, boolean onlySettled) {
        return wire.callAtOnce(() -> CompletableFuture.completedFuture(ids.stream()
                .flatMap(id -> database.committed(id).stream())
                .filter(row -> !onlySettled || row.status().isEnded() || row.status() == SagaStatus.STUCK)
                .toList()));
    }

    private <T> T underLock(Function<SagaRow, T> change, SagaRow row) {
        database.inStatement = true;
        try {
            return change.apply(row);
        } finally {
            database.inStatement = false;
        }
    }

    /** In a transaction the call must be over when it returns, so there it cannot wait for a lock. */
    private <T> CompletableFuture<T> joining(LongSupplier lockedFor, Function<Transaction, CompletableFuture<T>> work) {
        if (transaction == null) {
            return wire.write(lockedFor, () -> work.apply(null));
        }
        if (!node.reachesStore() || lockedFor.getAsLong() > 0) {
            return CompletableFuture.failedFuture(new SagaStoreException("The statement timed out.", null));
        }
        return work.apply(transaction);
    }

    /** Returns whether the write is to be kept. */
    private boolean lockFor(Transaction open, String id) {
        if (open != null) {
            database.lock(id, open.millis());
        }
        return open == null || open.commits();
    }

    /** The table cannot pass over single rows, so a claim passes over their names, which counts as a fault. */
    private List<String> namesWithLockedDueRows() {
        List<String> names = new ArrayList<>();
        for (SagaRow row : database.anyLocked() ? table.rows() : List.<SagaRow>of()) {
            if (database.locked(row.id()) && row.dueAt() != 0 && row.dueAt() <= world.now()) {
                names.add(row.name());
                world.fault(Fault.Kind.LOCK, node.name, world.now(), world.now());
            }
        }
        return names;
    }

    private CompletableFuture<List<SagaRow>> traced(CompletableFuture<List<SagaRow>> claimed) {
        for (SagaRow row : claimed.join()) {
            tokens.add(row.claim());
            lastClaimAt = world.now();
            database.changed(node.name, row.id(), RowChange.Kind.CLAIM);
            world.trace.add(node.name, "claimed", row);
        }
        return claimed;
    }
}
