package dev.saga.internal.engine.command;

import dev.saga.SagaStatus;
import dev.saga.internal.engine.gate.TurnKeeper;
import dev.saga.internal.engine.platform.Platform;
import dev.saga.internal.engine.shared.BoundDefinitions;
import dev.saga.internal.engine.shared.Rows;
import dev.saga.internal.machine.Machine;
import dev.saga.internal.machine.SagaState;
import dev.saga.internal.machine.UnreadableRows;
import dev.saga.internal.store.SagaRow;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Finds the first saga of a queue of exclusive sagas, and tells it that another waits, or that its turn has come. */
public final class TurnQueues implements TurnKeeper {
    private final SagaUpdates updates;
    private final BoundDefinitions definitions;
    private final Platform platform;
    private final Batches<String, Map<String, String>> lookups;

    public TurnQueues(SagaUpdates updates, BoundDefinitions definitions, Platform platform, Duration lease) {
        this.updates = updates;
        this.definitions = definitions;
        this.platform = platform;
        this.lookups = new Batches<>(
                platform,
                lease,
                (all, queues) -> updates.store()
                        .sharing()
                        .firstInQueues(queues.stream().distinct().toList()));
    }

    @Override
    public CompletableFuture<Boolean> isFirst(String sagaId, String queue) {
        return tellFirst(queue, sagaId, "");
    }

    @Override
    public CompletableFuture<?> wakeFirst(String queue) {
        return tellFirst(queue, null, "");
    }

    /**
     * Marks the queue's first saga as awaited, and wakes it if {@code asking} is null. The future holds true if the
     * queue is empty or {@code asking} is first.
     */
    private CompletableFuture<Boolean> tellFirst(String queue, @Nullable String asking, String gone) {
        return lookups.send("", queue).thenCompose(firsts -> {
            String first = firsts.get(queue);
            if (first == null || first.equals(asking)) {
                return CompletableFuture.completedFuture(true);
            }
            if (first.equals(gone)) {
                throw new IllegalStateException(
                        "Saga " + first + " has ended, and is yet to be taken out of its queue.");
            }
            // On a thread of its own, because the lookup's has other sagas to answer.
            return CompletableFuture.completedFuture(first)
                    .thenComposeAsync(
                            id -> updates.applyToState(id, (row, now) -> tell(row, asking == null, now)),
                            platform::execute)
                    .thenComposeAsync(
                            told -> told.orElse(false)
                                    ? CompletableFuture.completedFuture(false)
                                    : tellFirst(queue, asking, first),
                            platform::execute);
        });
    }

    /** A row that is set aside is left as it is. The sweep for strays wakes the next saga once that one has ended. */
    private SagaUpdates.Decision<Boolean> tell(SagaRow row, boolean wakeUp, long now) {
        SagaState state =
                definitions.open(row).map(BoundDefinitions.Opened::state).orElse(null);
        if (row.endedAt() != 0
                || state == null
                || (row.status() == SagaStatus.STUCK && UnreadableRows.hasRowIncident(state))) {
            return new SagaUpdates.Decision<>(row.endedAt() == 0, null, null);
        }
        Machine.Answer<Boolean> answer = Machine.awaitTurn(state, wakeUp, now);
        return wakeUp ? SagaUpdates.Decision.of(row, answer, now) : SagaUpdates.Decision.of(row, answer, Rows.KEEP);
    }
}
