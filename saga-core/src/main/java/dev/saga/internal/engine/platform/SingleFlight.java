package dev.saga.internal.engine.platform;

import dev.saga.internal.support.Futures;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Allows one call to the store at a time, and knows when the last one ended. Thread-safe. */
public final class SingleFlight {
    private final Platform platform;
    private final AtomicReference<@Nullable Flight> current = new AtomicReference<>();
    private volatile long lastEnded;

    private record Flight(long began) {}

    public SingleFlight(Platform platform) {
        this.platform = platform;
        this.lastEnded = platform.nanoTime();
    }

    public boolean isBusy() {
        return current.get() != null;
    }

    /** Makes the call on the executor, unless one is under way. The last task runs once the next call may begin. */
    public void run(Consumer<Runnable> executor, Supplier<CompletableFuture<?>> call, Runnable afterwards) {
        Flight flight = new Flight(platform.nanoTime());
        if (!current.compareAndSet(null, flight)) {
            return;
        }
        try {
            executor.accept(() -> Futures.of(() -> call.get().thenRun(() -> {})).whenComplete((done, error) -> {
                lastEnded = platform.nanoTime();
                current.compareAndSet(flight, null);
                afterwards.run();
            }));
        } catch (RuntimeException | Error notBegun) {
            current.compareAndSet(flight, null);
            throw notBegun;
        }
    }

    /** Makes the call on this thread, unless one is under way. */
    public void run(Supplier<CompletableFuture<?>> call) {
        run(Runnable::run, call, () -> {});
    }

    /** Stops waiting for a call that is older than this, as its answer may never come. */
    public void giveUpAfter(Duration limit) {
        Flight flight = current.get();
        if (flight != null && platform.nanoTime() - flight.began > limit.toNanos()) {
            current.compareAndSet(flight, null);
        }
    }

    public Duration sinceLastEnded() {
        return Duration.ofNanos(platform.nanoTime() - lastEnded);
    }
}
