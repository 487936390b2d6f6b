package dev.saga.test;

import dev.saga.IdempotencyKey;
import dev.saga.Incident;
import dev.saga.Resolution;
import dev.saga.SagaDefinition;
import dev.saga.SagaDetails;
import dev.saga.SagaExecution;
import dev.saga.SagaManager;
import dev.saga.SagaStatus;
import dev.saga.SignalOutcome;
import java.time.Duration;
import java.util.List;

/**
 * One saga in a {@link SagaTestKit}, always as it now stands. Not thread-safe. A failed assertion tells its whole
 * story.
 *
 * @param <C> the context
 */
public final class SagaRun<C> {
    private final Sandbox sandbox;
    private final SagaManager manager;
    private final Class<C> contextType;
    private final String sagaId;

    SagaRun(Sandbox sandbox, Class<? extends SagaDefinition<C>> saga, String sagaId) {
        this.sandbox = sandbox;
        this.manager = new KitManager(() -> sandbox);
        this.sagaId = sagaId;
        // Refuses an id that is not of this definition. The type is kept, as a deploy may replace the definition.
        manager.context(saga, sagaId);
        this.contextType = sandbox.setup().contextTypeOf(saga);
    }

    /**
     * Moves the clock through retries, timers and timeouts, until the saga has ended, or it or one of its children is
     * stuck. It also stops if the saga waits for the turn of one that is stuck, or if only a resume could move it.
     *
     * @throws AssertionError if an action or a compensation has had 10,000 attempts
     */
    public SagaRun<C> runToEnd() {
        sandbox.advance(Sandbox.FOREVER, () -> sandbox.isAtRest(sagaId) || sandbox.awaitsOperator(sagaId));
        return this;
    }

    /** As {@link SagaTestKit#advance}. */
    public SagaRun<C> advance(Duration duration) {
        sandbox.advance(duration, () -> false);
        return this;
    }

    /** As {@link SagaManager#signal}. */
    public SignalOutcome signal(String name, Object payload) {
        return manager.signal(sagaId, name, payload);
    }

    /** As {@link SagaManager#signal(String, String, Object, IdempotencyKey)}. */
    public SignalOutcome signal(String name, Object payload, IdempotencyKey message) {
        return manager.signal(sagaId, name, payload, message);
    }

    /** As {@link SagaManager#cancel}. */
    public boolean cancel(String reason) {
        return manager.cancel(sagaId, reason);
    }

    /**
     * Settles the saga's first incident as an operator.
     *
     * @throws AssertionError if it is not stuck
     */
    public SagaRun<C> resolve(Resolution resolution) {
        Incident incident =
                assertStatus(SagaStatus.STUCK).execution().incidents().get(0);
        new KitOperations(() -> sandbox).resolve(incident.id(), resolution);
        return this;
    }

    /** Its id. */
    public String sagaId() {
        return sagaId;
    }

    /** Its status. */
    public SagaStatus status() {
        return execution().status();
    }

    /** Its status, failure and incidents. */
    public SagaExecution execution() {
        return details().execution();
    }

    /** Its steps and its timeline. */
    public SagaDetails details() {
        return sandbox.details(sagaId);
    }

    /** A copy of its context as last stored. */
    public C context() {
        return sandbox.contexts().read(details().contextJson(), contextType);
    }

    /**
     * Every attempt so far, in order and with those that met a fault: {@code "charge"} for an action, and {@code "undo
     * charge"} for its compensation. An item has its index, as in {@code "reserve[0]"}. The calls of a child are its
     * own.
     */
    public List<String> calls() {
        return sandbox.calls(sagaId);
    }

    /** Fails unless it has this status. */
    public SagaRun<C> assertStatus(SagaStatus expected) {
        return check("status", expected, status());
    }

    /** Fails unless its context equals this one. */
    public SagaRun<C> assertContext(C expected) {
        return check("context", expected, context());
    }

    /** Fails unless these are exactly its {@link #calls}. */
    public SagaRun<C> assertCalls(String... expected) {
        return check("calls", List.of(expected), calls());
    }

    /** Its story so far, line by line. */
    @Override
    public String toString() {
        return Story.of(details());
    }

    private SagaRun<C> check(String what, Object expected, Object actual) {
        if (!expected.equals(actual)) {
            throw new AssertionError(
                    "Expected the " + what + " " + expected + "\n but found " + actual + "\n" + this,
                    sandbox.attempts.crash(sagaId));
        }
        return this;
    }
}
