package dev.saga.simulation;

import dev.saga.checker.Fault;
import dev.saga.internal.store.Claim;
import dev.saga.internal.store.ParticipantRow;
import dev.saga.internal.store.SagaRow;
import dev.saga.internal.store.SharingStore;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** The {@link SharingStore} of a {@link FaultyStore}. */
record FaultySharing(World world, Node node, Wire wire, UnaryOperator<CompletableFuture<List<SagaRow>>> traced)
        implements SharingStore {

    @Override
    public CompletableFuture<List<ParticipantRow>> participants() {
        return wire.call(table()::participants);
    }

    @Override
    public CompletableFuture<Boolean> replaceState(String participant, long version, String state) {
        return wire.call(() -> table().replaceState(participant, version, state).thenApply(written -> {
            if (written) {
                world.trace.add(node.name, "wrote", participant, state);
                world.sharing.stored(participant, state);
            }
            return written;
        }));
    }

    @Override
    public CompletableFuture<Boolean> setPaused(String participant, boolean paused, String actor, String reason) {
        return wire.call(() -> table().setPaused(participant, paused, actor, reason));
    }

    @Override
    public CompletableFuture<Map<String, Queue>> queues(Map<String, Set<String>> sagaNames) {
        return wire.call(() -> table().queues(sagaNames));
    }

    /** The table cannot pass over single rows, so while a held saga is locked it takes none. */
    @Override
    public CompletableFuture<List<SagaRow>> claimHeld(Claim claim, String participant, boolean forTrial) {
        return wire.call(() -> {
            if (lockedRows().anyMatch(row -> !Sharing.stateOf(row).holds().isEmpty())) {
                world.fault(Fault.Kind.LOCK, node.name, world.now(), world.now());
                return CompletableFuture.completedFuture(List.of());
            }
            return traced.apply(table().claimHeld(claim, participant, forTrial));
        });
    }

    @Override
    public CompletableFuture<List<Held>> held() {
        return world.shared ? wire.call(table()::held) : table().held();
    }

    /** A start whose transaction is open cannot be seen, though the table has it. */
    @Override
    public CompletableFuture<Map<String, String>> firstInQueues(Collection<String> queues) {
        return wire.call(() -> table().firstInQueues(queues).thenApply(all -> {
            Map<String, String> seen = new HashMap<>();
            all.forEach((queue, first) -> (world.database.committed(first).isPresent()
                            ? Optional.of(first)
                            : firstCommitted(queue))
                    .ifPresent(id -> seen.put(queue, id)));
            return seen;
        }));
    }

    @Override
    public CompletableFuture<List<String>> tidy() {
        return world.shared ? wire.call(table()::tidy) : table().tidy();
    }

    private Optional<String> firstCommitted(String queue) {
        return world.database.table.rows().stream()
                .filter(row -> world.database.committed(row.id()).isPresent())
                .filter(row -> Sharing.stateOf(row)
                        .turn()
                        .filter(turn -> turn.isPending() && turn.queue().equals(queue))
                        .isPresent())
                .map(SagaRow::id)
                .findFirst();
    }

    private Stream<SagaRow> lockedRows() {
        return world.database.anyLocked()
                ? world.database.table.rows().stream().filter(row -> world.database.locked(row.id()))
                : Stream.empty();
    }

    private SharingStore table() {
        return world.database.table.sharing();
    }
}
