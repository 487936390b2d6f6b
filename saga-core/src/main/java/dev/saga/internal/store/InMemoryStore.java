package dev.saga.internal.store;

import dev.saga.SagaQuery;
import dev.saga.SagaStatus;
import dev.saga.SagaStoreException;
import dev.saga.internal.support.Futures;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Keeps sagas on the heap, for tests. This object's monitor guards all its state. Its futures are complete when they
 * are returned, it joins no transaction, and the same calls always give the same answers in the same order.
 */
public final class InMemoryStore implements SagaStore {
    /** A row's place in the order of claims. */
    private record Due(long at, int inserted, String id) {}

    private final LongSupplier epochMillis;
    private final Consumer<SagaRow> onChange;
    private final Map<String, Integer> insertionOrder = new HashMap<>();
    private final NavigableSet<Due> byDueTime =
            new TreeSet<>(Comparator.comparingLong(Due::at).thenComparingInt(Due::inserted));
    private final Map<String, SagaRow> rows = new LinkedHashMap<>();
    private final Map<String, String> idsByKey = new HashMap<>();
    private final Map<String, Map<String, String>> labels = new HashMap<>();
    private final Set<Map.Entry<String, SideRows.Message>> messages = new HashSet<>();
    private final Map<String, Long> declinedBy = new HashMap<>();
    private final Map<Long, Announced> nodes = new LinkedHashMap<>();

    private final InMemorySharing sharing = new InMemorySharing(this);

    private record Announced(LiveNode node, long until) {}

    /** The listener gets each row that is new or has changed, under the store's lock. */
    public InMemoryStore(LongSupplier epochMillis, Consumer<SagaRow> onChange) {
        this.epochMillis = epochMillis;
        this.onChange = onChange;
    }

    /** The earliest due time after this one, if any row has one. */
    public synchronized OptionalLong nextDueAfter(long epochMilli) {
        Due next = byDueTime.higher(new Due(epochMilli, Integer.MAX_VALUE, ""));
        return next == null ? OptionalLong.empty() : OptionalLong.of(next.at());
    }

    /** A snapshot of all rows, in the order of their insertion. */
    public synchronized List<SagaRow> rows() {
        return List.copyOf(rows.values());
    }

    @Override
    public long now() {
        return epochMillis.getAsLong();
    }

    @Override
    public boolean joinsTransaction() {
        return false;
    }

    @Override
    public void afterCommit(Runnable task) {
        task.run();
    }

    @Override
    public CompletableFuture<Optional<SagaRow>> insert(SagaRow row, SideRows side, Duration lease) {
        return atomically(() -> {
            String holder = idsByKey.putIfAbsent(row.key(), row.id());
            if (holder != null) {
                return Optional.ofNullable(rows.get(holder));
            }
            write(row.id(), side);
            put(row.claim() == SagaRow.UNCLAIMED ? row : leased(row, row.claim(), lease));
            return Optional.empty();
        });
    }

    @Override
    public CompletableFuture<Boolean> checkpoint(Update update) {
        return atomically(() -> apply(update));
    }

    @Override
    public CompletableFuture<List<SagaRow>> claim(Claim claim) {
        return atomically(() -> {
            List<SagaRow> taken = new ArrayList<>();
            for (Claim.Quota quota : claim.quotas()) {
                int limit = Math.min(quota.limit(), claim.limit() - taken.size());
                take(claim, limit, now(), row -> serves(quota, row), taken);
            }
            return taken;
        });
    }

    @Override
    public CompletableFuture<List<SagaRow>> claimOrphans(Claim claim, Duration timeout) {
        return atomically(() -> take(
                claim, claim.limit(), now() - timeout.toMillis() - 1, row -> orphan(claim, row), new ArrayList<>()));
    }

    @Override
    public CompletableFuture<List<LiveNode>> announce(LiveNode node, Duration validFor) {
        return atomically(() -> {
            nodes.put(node.node(), new Announced(node, now() + validFor.toMillis()));
            nodes.values().removeIf(announced -> announced.until() < now());
            return nodes.values().stream().map(Announced::node).toList();
        });
    }

    @Override
    public CompletableFuture<Set<String>> renew(Map<String, Long> claims, Duration lease) {
        return atomically(() -> {
            Set<String> renewed = new LinkedHashSet<>();
            claims.forEach((id, token) -> {
                SagaRow row = rows.get(id);
                if (row != null && row.claim() == token) {
                    put(leased(row, token, lease));
                    renewed.add(id);
                }
            });
            return renewed;
        });
    }

    @Override
    public CompletableFuture<Boolean> modify(String id, Function<SagaRow, Optional<Update>> change) {
        return atomically(() -> {
            SagaRow row = rows.get(id);
            if (row == null) {
                return false;
            }
            change.apply(row).ifPresent(this::applyToLockedRow);
            return true;
        });
    }

    /** Calls the work without any lock. There is no transaction, so nothing that the work did is rolled back. */
    @Override
    public void commitWith(String id, Callable<Function<SagaRow, Update>> work) throws Exception {
        Function<SagaRow, Update> change = work.call();
        synchronized (this) {
            SagaRow row = rows.get(id);
            if (row == null) {
                throw new SagaStoreException("Saga " + id + " is no longer stored.", null);
            }
            applyToLockedRow(change.apply(row));
        }
    }

    @Override
    public CompletableFuture<Optional<SagaRow>> find(String id) {
        return atomically(() -> Optional.ofNullable(rows.get(id)));
    }

    @Override
    public CompletableFuture<Optional<SagaRow>> findByKey(String key) {
        return atomically(() -> Optional.ofNullable(idsByKey.get(key)).map(rows::get));
    }

    @Override
    public CompletableFuture<Optional<SagaRow>> findCommitted(String id) {
        return find(id);
    }

    /** What the side table holds for this saga. */
    public synchronized Map<String, String> labelsOf(String id) {
        return Map.copyOf(labels.getOrDefault(id, Map.of()));
    }

    @Override
    public CompletableFuture<List<SagaRow>> findByLabel(String label, String value, int limit) {
        return atomically(() -> new InMemoryCatalog(rows::values, this::labelsOf)
                .search(SagaQuery.all().withLabel(label, value), limit));
    }

    @Override
    public synchronized boolean hasMessage(String sagaKey, SideRows.Message message) {
        return messages.contains(Map.entry(sagaKey, message));
    }

    @Override
    public CompletableFuture<List<SagaRow>> findAll(Collection<String> ids, boolean onlySettled) {
        return atomically(() -> ids.stream()
                .flatMap(id -> Stream.ofNullable(rows.get(id)))
                .filter(row -> !onlySettled || Statuses.isSettled(row.status()))
                .toList());
    }

    @Override
    public SharingStore sharing() {
        return sharing;
    }

    SagaRow row(String id) {
        return Objects.requireNonNull(rows.get(id));
    }

    synchronized <T> CompletableFuture<T> atomically(Supplier<T> work) {
        return Futures.call(work);
    }

    private boolean serves(Claim.Quota quota, SagaRow row) {
        return row.name().equals(quota.name()) && !isDeclined(quota, row);
    }

    private boolean isDeclined(Claim.Quota quota, SagaRow row) {
        return quota.declined().contains(declinedBy.getOrDefault(row.id(), 0L));
    }

    private boolean orphan(Claim claim, SagaRow row) {
        return row.status() != SagaStatus.STUCK && claim.quotas().stream().noneMatch(quota -> serves(quota, row));
    }

    private List<SagaRow> take(Claim claim, int limit, long dueBy, Predicate<SagaRow> wanted, List<SagaRow> taken) {
        List<SagaRow> due = new ArrayList<>();
        for (Due next : byDueTime) {
            if (next.at() > dueBy || due.size() >= limit) {
                break;
            }
            SagaRow row = Objects.requireNonNull(rows.get(next.id()));
            if (wanted.test(row)) {
                due.add(row);
            }
        }
        return claim(claim, due, taken);
    }

    /** Claims these rows as far as the claim's bytes go, and adds them to those that it has taken. */
    List<SagaRow> claim(Claim claim, List<SagaRow> due, List<SagaRow> taken) {
        long bytes = taken.stream().mapToLong(row -> row.context().length()).sum();
        for (SagaRow row : due) {
            if (bytes >= claim.maxBytes()) {
                break;
            }
            bytes += row.context().length();
            SagaRow claimed = leased(row, claim.token(), claim.lease());
            put(claimed);
            taken.add(claimed);
        }
        return taken;
    }

    private void applyToLockedRow(Update update) {
        if (!apply(update)) {
            throw new IllegalStateException(update + " was not made from the row that was locked for it.");
        }
    }

    private boolean apply(Update update) {
        SagaRow row = rows.get(update.id());
        if (row == null || row.claim() != update.claim() || row.version() != update.version()) {
            return false;
        }
        if (sharing.refuses(update.side())) {
            return false;
        }
        SagaRow next = row.after(update);
        if (update.schedule() instanceof Schedule.Renew renew) {
            next = leased(next, next.claim(), renew.lease());
        } else if (update.schedule() instanceof Schedule.Take take) {
            next = leased(next, take.token(), take.lease());
        } else if (update.schedule() instanceof Schedule.Release release && release.declinedBy() != 0) {
            declinedBy.put(row.id(), release.declinedBy());
        } else if (!(update.schedule() instanceof Schedule.Keep)) {
            declinedBy.remove(row.id());
        }
        write(row.id(), update.side());
        put(next);
        return true;
    }

    private void write(String id, SideRows side) {
        sharing.write(id, insertionOrder.getOrDefault(id, rows.size() + 1), side);
        for (SideRows.Label label : side.labels()) {
            labels.computeIfAbsent(id, first -> new HashMap<>()).compute(label.name(), (name, old) -> label.value());
        }
        if (side.message() != null) {
            messages.add(Map.entry(side.sagaKey(), side.message()));
        }
    }

    private void put(SagaRow row) {
        SagaRow before = rows.put(row.id(), row);
        int inserted = insertionOrder.computeIfAbsent(row.id(), id -> rows.size());
        if (before != null) {
            byDueTime.remove(new Due(before.dueAt(), inserted, row.id()));
        }
        if (row.dueAt() != 0) {
            byDueTime.add(new Due(row.dueAt(), inserted, row.id()));
        }
        if (!row.equals(before)) {
            onChange.accept(row);
        }
    }

    private SagaRow leased(SagaRow row, long token, Duration lease) {
        return row.claimedBy(token, now() + lease.toMillis());
    }
}
