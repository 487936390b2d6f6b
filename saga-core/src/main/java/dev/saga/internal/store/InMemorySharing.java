package dev.saga.internal.store;

import dev.saga.SagaStatus;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.ToLongFunction;

/** The {@link SharingStore} of an {@link InMemoryStore}, whose monitor guards all its state. */
final class InMemorySharing implements SharingStore {

    /** Of two sagas with one place, the one that was inserted first comes first. */
    private record Queued(String sagaId, int inserted, String participant, SideRows.Entry entry) {}

    private final InMemoryStore store;
    private final Map<String, ParticipantRow> participants = new TreeMap<>();
    private final Map<String, Map<String, Queued>> holdsBySaga = new HashMap<>();
    private final Map<String, NavigableSet<Queued>> byPlace = new TreeMap<>();
    private final Map<String, NavigableSet<Queued>> byTrialPlace = new TreeMap<>();
    private final Map<String, Set<String>> turnQueues = new LinkedHashMap<>();
    private final Map<String, String> turnHolders = new HashMap<>();

    InMemorySharing(InMemoryStore store) {
        this.store = store;
    }

    boolean refuses(SideRows side) {
        return side.takesTurn()
                && turnHolders.containsKey(Objects.requireNonNull(side.turn()).queue());
    }

    void write(String sagaId, int inserted, SideRows side) {
        for (SideRows.Hold hold : side.holds()) {
            remove(sagaId, hold.participant());
            if (hold.entry() != null) {
                Queued queued = new Queued(sagaId, inserted, hold.participant(), hold.entry());
                holdsBySaga.computeIfAbsent(sagaId, first -> new HashMap<>()).put(hold.participant(), queued);
                queue(hold.participant(), false).add(queued);
                queue(hold.participant(), true).add(queued);
            }
        }
        SideRows.TurnChange turn = side.turn();
        if (turn != null) {
            switch (turn.move()) {
                case JOIN ->
                    turnQueues
                            .computeIfAbsent(turn.queue(), first -> new LinkedHashSet<>())
                            .add(sagaId);
                case TAKE -> turnHolders.put(turn.queue(), sagaId);
                case LEAVE -> leave(turn.queue(), sagaId);
            }
        }
    }

    @Override
    public CompletableFuture<List<ParticipantRow>> participants() {
        return store.atomically(() -> List.copyOf(participants.values()));
    }

    @Override
    public CompletableFuture<Boolean> replaceState(String participant, long version, String state) {
        return store.atomically(() -> {
            ParticipantRow row = participants.getOrDefault(participant, ParticipantRow.absent(participant));
            if (row.version() == version) {
                participants.put(
                        participant,
                        new ParticipantRow(
                                participant,
                                version + 1,
                                state,
                                row.paused(),
                                row.decidedAt(),
                                row.actor(),
                                row.reason()));
            }
            return row.version() == version;
        });
    }

    @Override
    public CompletableFuture<Boolean> setPaused(String participant, boolean paused, String actor, String reason) {
        return store.atomically(() -> {
            ParticipantRow row = participants.get(participant);
            if (row == null || row.paused() == paused) {
                return false;
            }
            participants.put(
                    participant,
                    new ParticipantRow(participant, row.version(), row.state(), paused, store.now(), actor, reason));
            return true;
        });
    }

    @Override
    public CompletableFuture<Map<String, Queue>> queues(Map<String, Set<String>> sagaNames) {
        return store.atomically(() -> {
            Map<String, Queue> queues = new HashMap<>();
            sagaNames.forEach((participant, names) -> {
                List<Queued> head = queue(participant, false).stream()
                        .filter(queued -> names.contains(queued.entry().sagaName()))
                        .limit(COUNT_CAP)
                        .toList();
                queues.put(
                        participant,
                        head.isEmpty()
                                ? Queue.EMPTY
                                : new Queue(head.size(), head.get(0).entry().place()));
            });
            return queues;
        });
    }

    @Override
    public CompletableFuture<List<SagaRow>> claimHeld(Claim claim, String participant, boolean forTrial) {
        return store.atomically(() -> {
            List<SagaRow> first = queue(participant, forTrial).stream()
                    .filter(queued -> claim.names().contains(queued.entry().sagaName()))
                    .map(queued -> store.row(queued.sagaId()))
                    .filter(row -> row.claim() == SagaRow.UNCLAIMED && row.dueAt() != 0)
                    .limit(claim.limit())
                    .toList();
            List<SagaRow> taken = store.claim(claim, first, new ArrayList<>());
            taken.forEach(row -> removeHolds(row.id()));
            return taken;
        });
    }

    @Override
    public CompletableFuture<List<Held>> held() {
        return store.atomically(() -> {
            Map<List<String>, Held> groups = new LinkedHashMap<>();
            byPlace.values().stream()
                    .flatMap(Set::stream)
                    .forEach(queued -> groups.merge(
                            List.of(queued.participant(), queued.entry().sagaName()),
                            new Held(
                                    queued.participant(),
                                    queued.entry().sagaName(),
                                    1,
                                    queued.entry().since()),
                            (sum, one) -> new Held(
                                    sum.participant(),
                                    sum.sagaName(),
                                    sum.count() + 1,
                                    Math.min(sum.since(), one.since()))));
            return List.copyOf(groups.values());
        });
    }

    @Override
    public CompletableFuture<Map<String, String>> firstInQueues(Collection<String> queues) {
        return store.atomically(() -> {
            Map<String, String> first = new HashMap<>();
            queues.stream().filter(turnQueues::containsKey).forEach(queue -> first.put(queue, first(queue)));
            return first;
        });
    }

    @Override
    public CompletableFuture<List<String>> tidy() {
        return store.atomically(() -> {
            List<String> unattended = new ArrayList<>();
            for (String queue : List.copyOf(turnQueues.keySet())) {
                while (turnQueues.containsKey(queue) && store.row(first(queue)).dueAt() == 0) {
                    leave(queue, first(queue));
                }
                if (turnQueues.containsKey(queue) && !turnHolders.containsKey(queue)) {
                    SagaRow first = store.row(first(queue));
                    if (first.claim() == SagaRow.UNCLAIMED
                            && first.dueAt() > store.now()
                            && first.status() != SagaStatus.STUCK) {
                        unattended.add(queue);
                    }
                }
            }
            return unattended;
        });
    }

    private String first(String queue) {
        return turnHolders.getOrDefault(
                queue, Objects.requireNonNull(turnQueues.get(queue)).iterator().next());
    }

    private void leave(String queue, String sagaId) {
        turnHolders.remove(queue, sagaId);
        turnQueues.computeIfPresent(queue, (same, sagas) -> sagas.remove(sagaId) && sagas.isEmpty() ? null : sagas);
    }

    private void removeHolds(String sagaId) {
        List.copyOf(holdsBySaga.getOrDefault(sagaId, Map.of()).keySet())
                .forEach(participant -> remove(sagaId, participant));
    }

    private void remove(String sagaId, String participant) {
        Map<String, Queued> holds = holdsBySaga.get(sagaId);
        Queued queued = holds == null ? null : holds.remove(participant);
        if (queued != null) {
            queue(participant, false).remove(queued);
            queue(participant, true).remove(queued);
        }
    }

    private NavigableSet<Queued> queue(String participant, boolean forTrial) {
        ToLongFunction<Queued> place = queued ->
                forTrial ? queued.entry().trialPlace() : queued.entry().place();
        return (forTrial ? byTrialPlace : byPlace)
                .computeIfAbsent(
                        participant,
                        first -> new TreeSet<>(Comparator.comparingLong(place).thenComparingInt(Queued::inserted)));
    }
}
