package dev.saga.internal.engine.gate;

import java.util.concurrent.CompletableFuture;

/** Looks after the queues of exclusive sagas. Its methods may block. */
public interface TurnKeeper {

    /** Whether this saga is the first of its queue. If not, the first now knows that it is awaited. */
    CompletableFuture<Boolean> isFirst(String sagaId, String queue);

    /** Wakes the first saga of the queue, if it has one. */
    CompletableFuture<?> wakeFirst(String queue);
}
