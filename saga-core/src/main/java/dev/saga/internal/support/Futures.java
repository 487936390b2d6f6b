package dev.saga.internal.support;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;

/** Helpers that keep exceptions and failed futures interchangeable. */
public final class Futures {

    private Futures() {}

    /** Waits, and throws the failure as itself. */
    public static <T> T join(CompletableFuture<T> future) {
        try {
            return future.join();
        } catch (CompletionException e) {
            Throwable cause = cause(e);
            if (cause instanceof Error error) {
                throw error;
            }
            throw cause instanceof RuntimeException unchecked ? unchecked : e;
        }
    }

    /** Makes a call that throws fail its future instead, so that no slot or claim is left behind. */
    public static <T> CompletableFuture<T> of(Supplier<CompletableFuture<T>> call) {
        try {
            return call.get();
        } catch (Throwable thrown) {
            return CompletableFuture.failedFuture(thrown);
        }
    }

    /** Does the work on this thread. The future has its result, or what it threw. */
    public static <T> CompletableFuture<T> call(Supplier<T> work) {
        return of(() -> CompletableFuture.completedFuture(work.get()));
    }

    public static Throwable cause(Throwable thrown) {
        return thrown instanceof CompletionException && thrown.getCause() != null ? thrown.getCause() : thrown;
    }
}
