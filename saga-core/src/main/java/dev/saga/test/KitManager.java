package dev.saga.test;

import dev.saga.IdempotencyKey;
import dev.saga.SagaDefinition;
import dev.saga.SagaDefinitionException;
import dev.saga.SagaExecution;
import dev.saga.SagaManager;
import dev.saga.SignalOutcome;
import dev.saga.internal.engine.DefaultSagaManager;
import dev.saga.internal.store.Statuses;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The kit's {@link SagaManager}. It calls the real one, and after each command lets the sagas run. */
record KitManager(Supplier<Sandbox> sandbox) implements SagaManager {

    @Override
    public <C> SagaExecution start(Class<? extends SagaDefinition<C>> saga, C context) {
        return start(saga, context, IdempotencyKey.generate());
    }

    @Override
    public <C> SagaExecution start(Class<? extends SagaDefinition<C>> saga, C context, IdempotencyKey key) {
        KitSetup setup = sandbox.get().setup();
        if (setup.sagas.stream().noneMatch(known -> saga.isInstance(known.definition()))) {
            throw new SagaDefinitionException(
                    "The test kit does not know the saga " + saga.getName() + ".",
                    "Pass an instance to the kit's constructor or to deploy, or name the class in @SagaTest.");
        }
        new NameCheck(setup).check();
        SagaExecution started = real().start(saga, context, key);
        sandbox.get().started(started);
        return settled(started);
    }

    @Override
    public Optional<SagaExecution> find(String sagaId) {
        return real().find(sagaId);
    }

    @Override
    public Optional<SagaExecution> find(IdempotencyKey key) {
        return real().find(key);
    }

    @Override
    public SagaExecution await(String sagaId, Duration timeout) {
        String id = real().await(sagaId, Duration.ZERO).sagaId();
        Sandbox present = sandbox.get();
        present.advance(timeout.isNegative() ? Duration.ZERO : timeout, () -> present.isAtRest(id));
        return present.details(id).execution();
    }

    @Override
    public CompletableFuture<SagaExecution> awaitAsync(String sagaId, Duration timeout) {
        Objects.requireNonNull(timeout, "The timeout is null.");
        CompletableFuture<SagaExecution> read = real().awaitAsync(sagaId, Duration.ZERO);
        if (read.isCompletedExceptionally()) {
            return read;
        }
        SagaExecution saga = read.join();
        Sandbox present = sandbox.get();
        CompletableFuture<SagaExecution> answer = new KitFuture<>(present);
        if (timeout.compareTo(Duration.ZERO) <= 0 || Statuses.isSettled(saga.status())) {
            answer.complete(saga);
        } else {
            present.awaits.add(saga.sagaId(), Sandbox.plus(present.now(), timeout), answer);
        }
        return answer;
    }

    @Override
    public <C> C context(Class<? extends SagaDefinition<C>> saga, String sagaId) {
        return real().context(saga, sagaId);
    }

    @Override
    public SignalOutcome signal(String sagaId, String name, Object payload) {
        return send(sagaId, name, payload, null);
    }

    @Override
    public SignalOutcome signal(String sagaId, String name, Object payload, IdempotencyKey message) {
        return send(sagaId, name, payload, Objects.requireNonNull(message, "The message's key is null."));
    }

    @Override
    public List<SagaExecution> findByLabel(String label, String value) {
        return real().findByLabel(label, value);
    }

    @Override
    public boolean cancel(String sagaId, String reason) {
        return settled(real().cancel(sagaId, reason));
    }

    private SignalOutcome send(String sagaId, String name, Object payload, @Nullable IdempotencyKey key) {
        Objects.requireNonNull(name, "The signal's name is null.");
        return settled(sandbox.get().driver.signals.send(new ScenarioSignals.Message(sagaId, name, payload, key)));
    }

    private SagaManager real() {
        return new DefaultSagaManager(sandbox.get().engine());
    }

    private <T> T settled(T answer) {
        sandbox.get().settle();
        return answer;
    }
}
