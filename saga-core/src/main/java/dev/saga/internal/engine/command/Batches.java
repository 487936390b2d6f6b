package dev.saga.internal.engine.command;

import dev.saga.internal.engine.platform.Platform;
import dev.saga.internal.support.Futures;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;

/**
 * Makes one call at a time for each key. The items that arrive meanwhile leave together in the next, so that many
 * children do not fight over their parent's row, and many sagas share one read. This object's monitor guards
 * {@code queues}.
 */
final class Batches<T, R> {

    /** The items that wait for the call which began at this time. */
    private record Batch<T, R>(long since, List<T> items, CompletableFuture<R> answer) {}

    private final Platform platform;
    private final Duration timeout;
    private final BiFunction<String, List<T>, CompletableFuture<R>> call;
    private final Map<String, Batch<T, R>> queues = new HashMap<>();

    /** A call that takes longer than the timeout is no longer waited for, as its answer may never come. */
    Batches(Platform platform, Duration timeout, BiFunction<String, List<T>, CompletableFuture<R>> call) {
        this.platform = platform;
        this.timeout = timeout;
        this.call = call;
    }

    /** The answer is that of a call which begins after this one has. */
    CompletableFuture<R> send(String key, T item) {
        Batch<T, R> batch;
        boolean first;
        synchronized (this) {
            first = !queues.containsKey(key);
            batch = queues.computeIfAbsent(key, absent -> newBatch());
            batch.items().add(item);
        }
        if (first || platform.nanoTime() - batch.since() > timeout.toNanos()) {
            flush(key, batch);
        }
        return batch.answer();
    }

    private void flush(String key, Batch<T, R> batch) {
        Batch<T, R> next = newBatch();
        synchronized (this) {
            if (batch.items().isEmpty()) {
                queues.remove(key, batch);
                return;
            }
            if (!queues.replace(key, batch, next)) {
                return;
            }
        }
        Futures.of(() -> call.apply(key, batch.items())).whenComplete((answer, error) -> {
            try {
                platform.execute(() -> flush(key, next));
            } finally {
                if (error == null) {
                    batch.answer().complete(answer);
                } else {
                    batch.answer().completeExceptionally(error);
                }
            }
        });
    }

    private Batch<T, R> newBatch() {
        return new Batch<>(platform.nanoTime(), new ArrayList<>(), new CompletableFuture<>());
    }
}
