package dev.saga.internal.engine.command;

import dev.saga.IdempotencyConflictException;
import dev.saga.IdempotencyKey;
import dev.saga.InvalidIdempotencyKeyException;
import dev.saga.InvalidSagaContextException;
import dev.saga.SagaExecution;
import dev.saga.internal.definition.SagaModel;
import dev.saga.internal.engine.platform.Platform;
import dev.saga.internal.engine.shared.BoundDefinitions;
import dev.saga.internal.engine.shared.Definitions;
import dev.saga.internal.engine.shared.Ids;
import dev.saga.internal.engine.shared.QueueRows;
import dev.saga.internal.engine.shared.Rows;
import dev.saga.internal.engine.shared.Views;
import dev.saga.internal.engine.worker.SlotReservation;
import dev.saga.internal.engine.worker.Workers;
import dev.saga.internal.json.Contexts;
import dev.saga.internal.key.ChildKeys;
import dev.saga.internal.machine.BoundDefinition;
import dev.saga.internal.machine.Errand;
import dev.saga.internal.machine.Machine;
import dev.saga.internal.machine.SagaState;
import dev.saga.internal.machine.StateWriter;
import dev.saga.internal.machine.Turn;
import dev.saga.internal.store.CommitUnknownException;
import dev.saga.internal.store.SagaRow;
import dev.saga.internal.store.SagaStore;
import dev.saga.internal.store.SideRows;
import dev.saga.internal.support.Futures;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Starts sagas. The store's unique key decides every race for an idempotency key, and nothing in memory does. */
public record Starts(
        SagaStore store,
        Definitions declared,
        BoundDefinitions definitions,
        Contexts contexts,
        Platform platform,
        Duration lease,
        Supplier<Optional<Workers>> workers) {
    private static final int INSERT_TRIES = 3;

    private record Request(
            String name,
            String key,
            @Nullable String fingerprint,
            @Nullable String trace,
            String context,
            Map<String, String> labels,
            Map<String, String> captured,
            long deadline,
            @Nullable Turn turn,
            Errand.@Nullable Start asChild) {}

    private record Stored(SagaRow row, boolean isNew) {}

    /** In a caller's transaction, the future has completed when this returns. */
    public CompletableFuture<SagaExecution> start(
            Definitions.Definition definition, Object context, IdempotencyKey key, Map<String, String> trace) {
        Objects.requireNonNull(key, "The idempotency key is null.");
        if (ChildKeys.parentOf(key.value()).isPresent()) {
            throw new InvalidIdempotencyKeyException(
                    "Keys that begin with child= and a saga's id are kept for that saga's children. Send another key.");
        }
        boolean joined = store.joinsTransaction();
        BoundDefinition<?> bound = bind(definition);
        if (declared.hasTransactionalStep(definition.saga())) {
            store.checkTransactionalSteps();
        }
        String json = contexts.write(context, definition.saga().contextType());
        String fingerprint = fingerprint(definition.saga(), context);
        long now = store.now();
        Request request = new Request(
                definition.saga().name(),
                key.value(),
                fingerprint,
                Rows.writeTrace(trace),
                json,
                bound.labels(json),
                declared.propagators().capture(),
                bound.deadline(context, now),
                bound.turn(json, null),
                null);
        return store(request, bound, now, joined)
                .thenApply(stored -> stored.isNew()
                        ? Views.started(stored.row(), request.labels())
                        : repeated(request, stored.row()));
    }

    /** Starts a child, and tells whether it is new. Throws what the functions of its deadline and its labels throw. */
    CompletableFuture<Boolean> startChild(
            Definitions.Definition definition, Errand.Start errand, @Nullable String trace, long now) {
        BoundDefinition<?> bound = bind(definition);
        long deadline = definition.saga().deadline() == null ? 0 : bound.deadline(bound.read(errand.context()), now);
        Request request = new Request(
                errand.sagaName(),
                errand.link().childKey(),
                null,
                trace,
                errand.context(),
                bound.labels(errand.context()),
                errand.captured(),
                deadline,
                bound.turn(errand.context(), errand),
                errand);
        return Futures.of(() -> store(request, bound, now, false)).thenApply(Stored::isNew);
    }

    /** For an order to a child that has no row: stores one that ends without a step. Returns the row that has the key. */
    CompletableFuture<SagaRow> insertEnded(Errand.Tell order) {
        long now = store.now();
        SagaState state = Machine.neverStarted(order, now);
        // Rows are inserted as due. This one ends with its first write.
        SagaRow row = new SagaRow(
                Ids.newSagaId(now, platform),
                order.sagaName(),
                order.link().childKey(),
                null,
                state.status(),
                state.shape().text(),
                null,
                state.context(),
                StateWriter.write(state),
                0,
                SagaRow.UNCLAIMED,
                now,
                now,
                0);
        return insert(row, SideRows.NONE, INSERT_TRIES).thenApply(existing -> existing.orElse(row));
    }

    private BoundDefinition<?> bind(Definitions.Definition definition) {
        return definitions.of(definition, declared.shapeOf(definition).text());
    }

    private CompletableFuture<Stored> store(Request request, BoundDefinition<?> bound, long now, boolean joined) {
        String id = Ids.newSagaId(now, platform);
        String name = request.name();
        String json = request.context();
        // A caller's transaction may stay open for any time, or roll back, so no worker is kept waiting for it.
        SlotReservation ready = joined ? null : reserve(name, json);
        SagaState started = Machine.start(
                bound,
                json,
                request.labels(),
                request.captured(),
                now,
                request.deadline(),
                request.turn(),
                request.asChild());
        SagaState state = ready == null ? started : Machine.begin(started, bound, ready.gate(), now);
        long claim = ready == null ? SagaRow.UNCLAIMED : ready.claimToken();
        SagaRow row = new SagaRow(
                id,
                name,
                request.key(),
                request.fingerprint(),
                state.status(),
                bound.shape().text(),
                request.trace(),
                json,
                StateWriter.write(state),
                0,
                claim,
                now,
                now,
                0);
        SideRows side = SideRows.ofLabels(row.key(), Map.of(), request.labels())
                .withQueues(row.key(), List.of(), QueueRows.turn(Optional.empty(), state.turn()));
        return insert(row, side, joined ? 1 : INSERT_TRIES)
                .whenComplete((existing, error) -> {
                    // After a lost answer, the key's row may be this very one.
                    SagaRow stored = error != null ? null : existing.orElse(row);
                    boolean isNew = stored != null && stored.id().equals(id);
                    if (ready != null && isNew && stored != null && stored.claim() == claim) {
                        ready.run(row, new BoundDefinitions.Opened(state, bound));
                    } else if (ready != null) {
                        ready.cancel();
                    } else if (isNew && joined) {
                        store.afterCommit(() -> runCommitted(row, started, bound));
                    } else if (isNew) {
                        wake(row);
                    }
                })
                .thenApply(existing -> existing.filter(other -> !other.id().equals(id))
                        .map(other -> new Stored(other, false))
                        .orElseGet(() -> new Stored(row, true)));
    }

    /** The write that claims the saga also begins it, and shares a batch. A poll would cost two writes and a read. */
    private void runCommitted(SagaRow row, SagaState started, BoundDefinition<?> bound) {
        SlotReservation ready = reserve(row.name(), row.context());
        if (ready == null) {
            wake(row);
        } else {
            SagaState state = Machine.begin(started, bound, ready.gate(), store.now());
            ready.claimAndRun(row, new BoundDefinitions.Opened(state, bound), () -> wake(row));
        }
    }

    private @Nullable SlotReservation reserve(String name, String context) {
        return workers.get()
                .flatMap(running -> running.reserve(name, context.length()))
                .orElse(null);
    }

    private void wake(SagaRow row) {
        workers.get().ifPresent(running -> running.wake(row));
    }

    private CompletableFuture<Optional<SagaRow>> insert(SagaRow row, SideRows side, int tries) {
        return Futures.of(() -> store.insert(row, side, lease)).exceptionallyCompose(error -> {
            if (tries == 1 || !(Futures.cause(error) instanceof CommitUnknownException)) {
                return CompletableFuture.failedFuture(error);
            }
            return insert(row, side, tries - 1);
        });
    }

    private SagaExecution repeated(Request wanted, SagaRow existing) {
        if (!existing.name().equals(wanted.name())) {
            throw new IdempotencyConflictException(
                    existing.id(),
                    "This idempotency key was used for another operation. Send a new key for a new request.");
        }
        // A deploy may add or drop the fingerprint, so a missing one is no conflict.
        if (existing.fingerprint() != null
                && wanted.fingerprint() != null
                && !existing.fingerprint().equals(wanted.fingerprint())) {
            throw new IdempotencyConflictException(
                    existing.id(),
                    "This idempotency key was used for a request with other content. Repeat that request unchanged, or send a new key.");
        }
        return Views.execution(
                existing,
                definitions.open(existing).map(BoundDefinitions.Opened::state).orElse(null),
                true);
    }

    private static <C> @Nullable String fingerprint(SagaModel<C> saga, Object context) {
        Function<? super C, ?> function = saga.fingerprint();
        if (function == null) {
            return null;
        }
        // A null from the function is hashed like any other value.
        Object value = Objects.requireNonNullElse(
                function.apply(saga.contextType().cast(context)), Collections.singletonList(null));
        try {
            return IdempotencyKey.hash(value).value();
        } catch (InvalidIdempotencyKeyException e) {
            throw new InvalidSagaContextException(
                    "The fingerprint of saga '" + saga.name() + "' cannot be taken. " + e.getMessage(), e);
        }
    }
}
