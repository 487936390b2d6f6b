package dev.saga.internal.engine;

import dev.saga.IdempotencyConflictException;
import dev.saga.IdempotencyKey;
import dev.saga.SagaDefinition;
import dev.saga.SagaExecution;
import dev.saga.SagaManager;
import dev.saga.SignalOutcome;
import dev.saga.internal.definition.SagaModel;
import dev.saga.internal.engine.event.EngineObserver;
import dev.saga.internal.engine.shared.Definitions;
import dev.saga.internal.engine.shared.Ids;
import dev.saga.internal.engine.shared.Views;
import dev.saga.internal.store.SagaRow;
import dev.saga.internal.store.Statuses;
import dev.saga.internal.support.Futures;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** The {@link SagaManager} of an engine. It blocks the caller until the engine's futures complete. */
public record DefaultSagaManager(Engine engine) implements SagaManager {
    private static final int MAX_FOUND_BY_LABEL = 100;
    private static final long FIRST_PAUSE_NANOS = Duration.ofMillis(10).toNanos();

    @Override
    public <C> SagaExecution start(Class<? extends SagaDefinition<C>> saga, C context) {
        return start(saga, context, IdempotencyKey.generate());
    }

    @Override
    public <C> SagaExecution start(Class<? extends SagaDefinition<C>> saga, C context, IdempotencyKey key) {
        Definitions.Definition definition = engine.definitions.declaredBy(saga);
        Map<String, String> trace = new LinkedHashMap<>();
        EngineObserver.StartScope scope =
                engine.observers.starting(definition.saga().name(), trace);
        try {
            SagaExecution execution = Futures.join(engine.starts().start(definition, context, key, trace));
            scope.close(
                    execution.idempotent() ? EngineObserver.StartResult.REPEATED : EngineObserver.StartResult.NEW,
                    null);
            return execution;
        } catch (RuntimeException | Error e) {
            boolean conflict = e instanceof IdempotencyConflictException;
            scope.close(conflict ? EngineObserver.StartResult.CONFLICT : EngineObserver.StartResult.FAILED, e);
            throw e;
        }
    }

    @Override
    public Optional<SagaExecution> find(String sagaId) {
        return Futures.join(engine.store().find(Ids.clean(sagaId))).map(Views::execution);
    }

    @Override
    public Optional<SagaExecution> find(IdempotencyKey key) {
        return Futures.join(engine.store().findByKey(key.value())).map(Views::execution);
    }

    @Override
    public List<SagaExecution> findByLabel(String label, String value) {
        return Futures.join(engine.store().findByLabel(label.strip(), value, MAX_FOUND_BY_LABEL)).stream()
                .map(Views::execution)
                .toList();
    }

    @Override
    public CompletableFuture<SagaExecution> awaitAsync(String sagaId, Duration timeout) {
        return engine.asyncWaits.await(Ids.clean(sagaId), Objects.requireNonNull(timeout, "The timeout is null."));
    }

    @Override
    public SagaExecution await(String sagaId, Duration timeout) {
        String id = Ids.clean(sagaId);
        CompletableFuture<SagaExecution> settled = engine.waiters.watch(id);
        try {
            return await(id, settled, TimeUnit.NANOSECONDS.convert(timeout));
        } catch (InterruptedException e) {
            try {
                return readCommitted(id);
            } finally {
                Thread.currentThread().interrupt();
            }
        } finally {
            engine.waiters.forget(id, settled);
        }
    }

    private SagaExecution await(String id, CompletableFuture<SagaExecution> settled, long timeout)
            throws InterruptedException {
        long began = engine.platform.nanoTime();
        long longestPause = engine.settings.pollInterval().toNanos();
        long pause = FIRST_PAUSE_NANOS;
        while (true) {
            long left = Math.max(timeout, 0) - (engine.platform.nanoTime() - began);
            boolean runsHere = engine.workers()
                    .filter(workers -> workers.isProgressing(id))
                    .isPresent();
            if (settled.isDone()) {
                return settled.join();
            }
            if (left <= 0 || !runsHere) {
                SagaExecution saga = readCommitted(id);
                if (left <= 0 || Statuses.isSettled(saga.status())) {
                    return saga;
                }
            }
            try {
                return settled.get(Math.min(left, runsHere ? longestPause : pause), TimeUnit.NANOSECONDS);
            } catch (TimeoutException | ExecutionException notYet) {
                pause = Math.min(pause * 2, longestPause);
            }
        }
    }

    /** Outside the caller's transaction, whose snapshot might never show any progress. */
    private SagaExecution readCommitted(String id) {
        Optional<SagaRow> row = Futures.join(engine.store().findCommitted(id));
        if (row.isEmpty() && find(id).isPresent()) {
            throw new IllegalStateException("Saga " + id
                    + " cannot run until the transaction that started it commits. Call await after that transaction.");
        }
        return Views.execution(row.orElseThrow(() -> Ids.notFound(id)));
    }

    @Override
    public <C> C context(Class<? extends SagaDefinition<C>> saga, String sagaId) {
        SagaModel<?> model = engine.definitions.declaredBy(saga).saga();
        SagaRow row = Futures.join(engine.store().find(Ids.clean(sagaId)))
                .filter(found -> found.name().equals(model.name()))
                .orElseThrow(() -> Ids.notFound(sagaId));
        @SuppressWarnings("unchecked") // The model came from a SagaDefinition<C>.
        C context = (C) engine.contexts.read(Views.context(row), model.contextType());
        return context;
    }

    @Override
    public SignalOutcome signal(String sagaId, String name, Object payload) {
        return Futures.join(engine.commands().signal(sagaId, name, payload));
    }

    @Override
    public SignalOutcome signal(String sagaId, String name, Object payload, IdempotencyKey message) {
        Objects.requireNonNull(message, "The message's key is null.");
        return Futures.join(engine.commands().signal(sagaId, name, payload, message));
    }

    @Override
    public boolean cancel(String sagaId, String reason) {
        return Futures.join(engine.commands().cancel(sagaId, null, reason));
    }
}
