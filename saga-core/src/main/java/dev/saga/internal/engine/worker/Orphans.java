package dev.saga.internal.engine.worker;

import dev.saga.internal.engine.platform.SingleFlight;
import dev.saga.internal.engine.shared.EngineSettings;
import dev.saga.internal.store.Claim;
import dev.saga.internal.store.LiveNode;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Finds orphans: sagas that are long overdue and that no live node can run. It claims them so that they become stuck,
 * where an operator sees them. For that it also keeps this node's record of what it can run.
 */
final class Orphans {
    private static final int AT_ONCE = 100;
    private static final Duration LONGEST_INTERVAL = Duration.ofMinutes(1);

    /** A node counts as alive until it has missed this many announcements and a lease has passed. */
    private static final int MISSED_ANNOUNCEMENTS = 3;

    private record Announced(long at, long storeFailures) {}

    private final WorkerStore store;
    private final EngineSettings settings;
    private final Set<String> names;
    private final DeclinedMarks marks;
    private final ClaimedSagas sagas;
    private final long maxBytes;
    private final long nodeId;
    private final SingleFlight sweeps;
    private final Strays strays;
    private volatile @Nullable Announced last;

    // This object's monitor guards these two.
    private CompletableFuture<?> announcing = CompletableFuture.completedFuture(null);
    private boolean withdrawn;

    Orphans(WorkerStore store, Set<String> names, DeclinedMarks marks, ClaimedSagas sagas, long maxBytes) {
        this.store = store;
        this.settings = store.settings();
        this.names = names;
        this.marks = marks;
        this.sagas = sagas;
        this.maxBytes = maxBytes;
        this.nodeId = store.platform().newNodeId();
        this.sweeps = new SingleFlight(store.platform());
        this.strays = new Strays(store, names, sagas, maxBytes);
    }

    Duration interval() {
        Duration quarter = Collections.min(List.of(settings.orphanTimeout().dividedBy(4), LONGEST_INTERVAL));
        return Collections.max(List.of(quarter, settings.pollInterval()));
    }

    void tick() {
        sweeps.giveUpAfter(settings.lease());
        sweeps.run(this::sweep);
    }

    /** Ends this node's record. It waits for an announcement under way, which would otherwise restore the record. */
    synchronized CompletableFuture<?> withdraw() {
        withdrawn = true;
        CompletableFuture<?> recordEnded = announcing.thenComposeAsync(
                earlier -> store.store().announce(new LiveNode(nodeId, Map.of()), Duration.ZERO),
                store.platform()::execute);
        return recordEnded.thenCompose(ended -> strays.whenIdle());
    }

    private CompletableFuture<?> sweep() {
        Map<String, Set<Long>> declined = new LinkedHashMap<>();
        names.forEach(name -> declined.put(name, marks.of(name)));
        Duration validFor = interval().multipliedBy(MISSED_ANNOUNCEMENTS).plus(settings.lease());
        CompletableFuture<Void> answered = new CompletableFuture<>();
        synchronized (this) {
            if (withdrawn) {
                return CompletableFuture.completedFuture(null);
            }
            announcing = answered;
        }
        return store.call(sagas -> sagas.announce(new LiveNode(nodeId, declined), validFor))
                .whenComplete((live, error) -> answered.complete(null))
                .thenCompose(live -> {
                    boolean allAreKnown = othersHadTimeToAnnounce();
                    strays.sweep(
                            name -> !allAreKnown
                                    || live.stream()
                                            .anyMatch(node ->
                                                    node.declinedByName().containsKey(name)),
                            interval());
                    return allAreKnown ? claim(quotas(declined, live)) : CompletableFuture.completedFuture(null);
                });
    }

    /** After a start or an outage, the records of live nodes may have lapsed, and they need a round to renew them. */
    private boolean othersHadTimeToAnnounce() {
        Announced before = last;
        long now = store.platform().nanoTime();
        last = new Announced(now, store.health().failures());
        return before != null
                && store.health().failures() == before.storeFailures()
                && now - before.at()
                        <= interval().multipliedBy(2).plus(settings.lease()).toNanos();
    }

    /**
     * Each saga name that a live node has, with the marks that every such node declines. A name that this node lacks
     * gets no marks, because only a node with the definition can tell which step is missing.
     */
    private static List<Claim.Quota> quotas(Map<String, Set<Long>> own, List<LiveNode> live) {
        Map<String, Set<Long>> declinedByAll = new LinkedHashMap<>();
        own.forEach((name, marks) -> declinedByAll.put(name, new LinkedHashSet<>(marks)));
        for (LiveNode other : live) {
            other.declinedByName()
                    .forEach((name, marks) -> declinedByAll
                            .computeIfAbsent(name, foreign -> new LinkedHashSet<>())
                            .retainAll(marks));
        }
        return declinedByAll.entrySet().stream()
                .map(name -> new Claim.Quota(name.getKey(), name.getValue(), 0))
                .toList();
    }

    private CompletableFuture<?> claim(List<Claim.Quota> quotas) {
        if (sagas.isStopping()) {
            return CompletableFuture.completedFuture(null);
        }
        return store.claim(
                        AT_ONCE,
                        maxBytes,
                        quotas,
                        (sagas, claim) -> sagas.claimOrphans(claim, settings.orphanTimeout()))
                .thenAccept(claimed -> {
                    // They need no slots, because none of their attempts will begin.
                    claimed.rows()
                            .forEach(row -> sagas.add(row, claimed.leaseEnd(), null, true)
                                    .beginClaimed());
                    if (!claimed.rows().isEmpty()) {
                        store.platform().schedule(settings.pollInterval(), this::tick);
                    }
                });
    }
}
