package dev.saga;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * Starts sagas, reads them, and sends them signals. Thread-safe.
 *
 * <p>Inside a Spring transaction on the sagas' {@code DataSource}, {@code start}, {@code signal} and {@code cancel}
 * join it, and take effect only if it commits. Where the database aborts it, they throw Spring's {@code
 * ConcurrencyFailureException}. In a read-only transaction they throw {@link IllegalStateException}, and so they do in
 * one that they cannot join, unless {@code saga.jdbc.allow-independent-commit} is set.
 *
 * <p>Every method blocks, and throws {@link SagaStoreException} when the database is away.
 */
public interface SagaManager {

    /** Like {@link #start(Class, Object, IdempotencyKey)} with a fresh key, so a repeated call starts another saga. */
    <C> SagaExecution start(Class<? extends SagaDefinition<C>> saga, C context);

    /**
     * Starts a saga, unless the key has one already. Returns once the saga is durable, and runs no step on this thread.
     *
     * @return the new saga as {@link SagaStatus#STARTED}; or the key's saga as it now stands, with {@link
     *     SagaExecution#idempotent()} true
     * @throws IdempotencyConflictException if the key belongs to another saga name or another fingerprint
     * @throws InvalidSagaContextException if the context cannot be written and read back, or is too large
     * @throws SagaDefinitionException if the class is not a known definition
     */
    <C> SagaExecution start(Class<? extends SagaDefinition<C>> saga, C context, IdempotencyKey key);

    /** Reads a saga by its id; empty if there is none. */
    Optional<SagaExecution> find(String sagaId);

    /** Reads a saga by its key; empty if there is none. */
    Optional<SagaExecution> find(IdempotencyKey key);

    /**
     * Reads the newest 100 sagas that have exactly this value under this {@linkplain Saga.Builder#label label}, newest
     * first. {@link SagaQuery#withLabel} pages through more.
     */
    default List<SagaExecution> findByLabel(String label, String value) {
        throw new UnsupportedOperationException(getClass().getName() + " does not implement findByLabel.");
    }

    /**
     * Blocks until the saga ends or is {@link SagaStatus#STUCK}. At the timeout, or when the thread is interrupted
     * (its flag stays set), returns the saga as it then stands.
     *
     * @throws SagaNotFoundException if there is no such saga
     * @throws IllegalStateException if the caller's own open transaction started it, so that it cannot run yet
     */
    SagaExecution await(String sagaId, Duration timeout);

    /**
     * Like {@link #await}, but holds no thread: it reads the saga once and returns. The future fails with what {@code
     * await} would throw, except that it may be called in the transaction that started the saga. Cancelling it ends
     * only the wait. A wrapper should pass this call on, since the default blocks a pooled thread in {@code await}.
     */
    default CompletableFuture<SagaExecution> awaitAsync(String sagaId, Duration timeout) {
        return CompletableFuture.supplyAsync(() -> await(sagaId, timeout));
    }

    /**
     * Reads a copy of the saga's context as last stored.
     *
     * @throws SagaNotFoundException if there is no such saga of that definition
     * @throws InvalidSagaContextException if the stored context does not fit the class
     */
    <C> C context(Class<? extends SagaDefinition<C>> saga, String sagaId);

    /**
     * Delivers a signal, durably. It may come before the saga waits for it.
     *
     * @throws SagaNotFoundException if there is no such saga
     * @throws IllegalArgumentException if the saga awaits no signal of that name
     * @throws InvalidSagaContextException if the payload does not fit the declared class, or is too large
     * @throws IllegalStateException if the wait has taken as many signals as it ever will
     * @throws SignalBacklogException if the wait has too many signals still to apply; send this one again later
     */
    SignalOutcome signal(String sagaId, String name, Object payload);

    /**
     * Like {@link #signal(String, String, Object)}, for a message that may be delivered again. A key that the saga has
     * accepted for this name is a {@link SignalOutcome#DUPLICATE}, also after the saga has ended. Another key, for a wait
     * that takes no more, is {@link SignalOutcome#TOO_LATE}.
     */
    default SignalOutcome signal(String sagaId, String name, Object payload, IdempotencyKey message) {
        throw new UnsupportedOperationException(getClass().getName() + " does not implement message keys.");
    }

    /**
     * Lets running attempts finish, then compensates.
     *
     * @return true if the saga will never be {@link SagaStatus#COMPLETED}; false once it has ended or its pivot has
     *     begun
     * @throws SagaNotFoundException if there is no such saga
     */
    boolean cancel(String sagaId, String reason);
}
