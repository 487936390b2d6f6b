package dev.saga.chaos.node;

import dev.saga.SagaStatus;
import dev.saga.internal.key.ChildKeys;
import dev.saga.internal.store.Claim;
import dev.saga.internal.store.SagaRow;
import dev.saga.internal.store.SagaStore;
import dev.saga.internal.store.SharingStore;
import dev.saga.internal.store.SideRows;
import dev.saga.internal.store.Update;
import java.io.Serializable;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/**
 * Stops each order for good at the first write at which no other has been stopped, so that one kill meets many orders,
 * each at another write. A stopped order and its children get no answer to that write, and make no further one.
 *
 * <p>Writes are told apart by the progress that they store. Their position would not do, because items finish in any
 * order and a child races its parent. All sagas must start on this node.
 */
public final class StoppingStore implements SagaStore {

    /** The fields of a state that differ between two sagas which have come equally far. */
    private static final Set<String> PARTICULARS = Set.of("h", "wake", "until", "ended", "parent", "context");

    public enum Kind {
        INSERT,
        CHECKPOINT,
        /** A child's report in its parent's row, or a parent's order in its child's. */
        ERRAND
    }

    public enum Moment {
        BEFORE_SENDING,
        AFTER_COMMIT
    }

    /** A write to the row of the saga with this name. */
    public record Write(String saga, Kind kind, SagaStatus status, String progress) implements Serializable {}

    public record Stop(Write write, Moment moment) implements Serializable {}

    /** Answers where each order has been stopped, by its key. */
    public record Stops() implements Command<Map<String, Stop>> {
        @Override
        public Map<String, Stop> run(Application node) {
            return ((StoppingStore) node.engine().store()).stops();
        }
    }

    private record Owner(String saga, String orderKey) {}

    private final SagaStore store;

    // This object's monitor guards these two.
    private final Map<String, Owner> owners = new HashMap<>();
    private final Map<String, Stop> stops = new HashMap<>();

    StoppingStore(SagaStore store) {
        this.store = store;
    }

    @Override
    public CompletableFuture<Optional<SagaRow>> insert(SagaRow row, SideRows side, Duration lease) {
        Owner owner = register(row);
        Write write = describe(owner, Kind.INSERT, row.status(), row.state());
        return stopsAt(owner, write, Moment.BEFORE_SENDING)
                ? new CompletableFuture<>()
                : store.insert(row, side, lease).thenCompose(taken -> answer(taken, taken.isEmpty(), owner, write));
    }

    @Override
    public CompletableFuture<List<SagaRow>> findByLabel(String label, String value, int limit) {
        return store.findByLabel(label, value, limit);
    }

    @Override
    public boolean hasMessage(String sagaKey, SideRows.Message message) {
        return store.hasMessage(sagaKey, message);
    }

    @Override
    public CompletableFuture<List<SagaRow>> findAll(Collection<String> ids, boolean onlySettled) {
        return store.findAll(ids, onlySettled);
    }

    @Override
    public CompletableFuture<Boolean> checkpoint(Update update) {
        Owner owner = ownerOf(update.id());
        // No worker writes without a claim, so such a write is a parent's order.
        Kind kind = update.claim() == SagaRow.UNCLAIMED ? Kind.ERRAND : Kind.CHECKPOINT;
        Write write = describe(owner, kind, update.status(), update.state());
        return stopsAt(owner, write, Moment.BEFORE_SENDING)
                ? new CompletableFuture<>()
                : store.checkpoint(update).thenCompose(stored -> answer(stored, stored, owner, write));
    }

    /** What an errand writes is known only once it has read the row. */
    @Override
    public CompletableFuture<Boolean> modify(String id, Function<SagaRow, Optional<Update>> change) {
        Owner owner = ownerOf(id);
        AtomicReference<Write> write = new AtomicReference<>();
        return store.modify(
                        id,
                        row -> change.apply(row).filter(update -> {
                            write.set(describe(owner, Kind.ERRAND, update.status(), update.state()));
                            return !stopsAt(owner, write.get(), Moment.BEFORE_SENDING);
                        }))
                .thenCompose(found -> answer(found, write.get() != null, owner, write.get()));
    }

    private <T> CompletableFuture<T> answer(T result, boolean written, Owner owner, Write write) {
        return written && stopsAt(owner, write, Moment.AFTER_COMMIT)
                ? new CompletableFuture<>()
                : CompletableFuture.completedFuture(result);
    }

    private synchronized boolean stopsAt(Owner owner, Write write, Moment moment) {
        Stop stop = new Stop(write, moment);
        if (!stops.containsValue(stop)) {
            stops.putIfAbsent(owner.orderKey(), stop);
        }
        return stops.containsKey(owner.orderKey());
    }

    private synchronized Map<String, Stop> stops() {
        return Map.copyOf(stops);
    }

    private synchronized Owner register(SagaRow row) {
        String orderKey = ChildKeys.parentOf(row.key())
                .map(parent -> ownerOf(parent).orderKey())
                .orElse(row.key());
        return owners.computeIfAbsent(row.id(), id -> new Owner(row.name(), orderKey));
    }

    private synchronized Owner ownerOf(String id) {
        return owners.get(id);
    }

    private static Write describe(Owner owner, Kind kind, SagaStatus status, String state) {
        JsonNode progress = JsonMapper.shared().readTree(state);
        dropParticulars(progress);
        return new Write(owner.saga(), kind, status, progress.toString());
    }

    private static void dropParticulars(JsonNode json) {
        if (json instanceof ObjectNode object) {
            object.remove(PARTICULARS);
        }
        json.forEach(StoppingStore::dropParticulars);
    }

    @Override
    public void commitWith(String id, Callable<Function<SagaRow, Update>> work) {
        throw new UnsupportedOperationException("The write of a transactional step cannot be stopped");
    }

    @Override
    public SharingStore sharing() {
        return store.sharing();
    }

    @Override
    public long now() {
        return store.now();
    }

    @Override
    public boolean joinsTransaction() {
        return store.joinsTransaction();
    }

    @Override
    public void afterCommit(Runnable task) {
        store.afterCommit(task);
    }

    @Override
    public CompletableFuture<List<SagaRow>> claim(Claim claim) {
        return store.claim(claim);
    }

    @Override
    public CompletableFuture<List<SagaRow>> claimOrphans(Claim claim, Duration timeout) {
        return store.claimOrphans(claim, timeout);
    }

    @Override
    public CompletableFuture<Set<String>> renew(Map<String, Long> claims, Duration lease) {
        return store.renew(claims, lease);
    }

    @Override
    public CompletableFuture<Optional<SagaRow>> find(String id) {
        return store.find(id);
    }

    @Override
    public CompletableFuture<Optional<SagaRow>> findByKey(String key) {
        return store.findByKey(key);
    }

    @Override
    public CompletableFuture<Optional<SagaRow>> findCommitted(String id) {
        return store.findCommitted(id);
    }

    @Override
    public CompletableFuture<Optional<SagaRow>> reload(String id) {
        return store.reload(id);
    }
}
