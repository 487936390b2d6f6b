package dev.saga.test;

import dev.saga.internal.engine.platform.AttemptInfo;
import dev.saga.internal.engine.platform.Platform;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.TreeSet;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The kit's {@link Platform}. The test's thread runs its tasks and timers. Discarding it kills the node. */
final class VirtualPlatform implements Platform {

    /** An attempt that has its thread. */
    final class Launch {
        final AttemptInfo info;
        private final Runnable askVeto;
        private final Supplier<Runnable> body;
        private final Supplier<?> call;
        private @Nullable Runnable onWake;

        private Launch(AttemptInfo info, Runnable askVeto, Supplier<Runnable> body, Supplier<?> call) {
            this.info = info;
            this.askVeto = askVeto;
            this.body = body;
            this.call = call;
        }

        /** Runs the attempt, and returns what reports its outcome. */
        Runnable run() {
            return body.get();
        }

        /** Runs the attempt although its saga has moved on, and drops its outcome. */
        void runUnreported() {
            Object unused = call.get();
        }

        void hangUntilInterrupted(Runnable then) {
            onWake = then;
        }

        /** Goes on at the first poll that finds the future done, or when it is interrupted. */
        void waitFor(Future<?> future, Runnable then) {
            onWake = then;
            waiting.put(this, future);
        }

        private void wake() {
            waiting.remove(this);
            if (onWake != null) {
                execute(onWake);
                onWake = null;
            }
        }
    }

    private record Timer(long at, long order, Runnable task) {}

    private final LongSupplier millis;
    private final long bootedAt;
    private final Random random;
    private final Deque<Runnable> tasks = new ArrayDeque<>();
    private final Deque<Launch> launches = new ArrayDeque<>();
    private final List<Runnable> loops = new ArrayList<>();
    private final Map<Launch, Future<?>> waiting = new LinkedHashMap<>();
    private final TreeSet<Timer> timers =
            new TreeSet<>(Comparator.comparingLong(Timer::at).thenComparingLong(Timer::order));
    private long scheduled;

    VirtualPlatform(LongSupplier millis, Random random) {
        this.millis = millis;
        this.bootedAt = millis.getAsLong();
        this.random = random;
    }

    void poll() {
        tasks.addAll(loops);
        new LinkedHashMap<>(waiting).forEach((launch, future) -> {
            if (future.isDone()) {
                launch.wake();
            }
        });
    }

    /** False if no task is queued and no timer is due. */
    boolean runTask() {
        if (!tasks.isEmpty()) {
            tasks.remove().run();
        } else if (nextTimer() <= millis.getAsLong()) {
            Timer due = timers.first();
            timers.remove(due);
            due.task().run();
        } else {
            return false;
        }
        return true;
    }

    /** Its attempt begins now, however long it then hangs and however often it is resumed. */
    @Nullable
    Launch nextLaunch() {
        Launch next = launches.poll();
        if (next != null) {
            next.askVeto.run();
        }
        return next;
    }

    long nextTimer() {
        return timers.isEmpty() ? Long.MAX_VALUE : timers.first().at();
    }

    @Override
    public boolean logsIncidents() {
        return false;
    }

    @Override
    public long nanoTime() {
        return (millis.getAsLong() - bootedAt) * 1_000_000;
    }

    @Override
    public long randomLong() {
        return random.nextLong();
    }

    @Override
    public double randomFraction() {
        return random.nextDouble();
    }

    @Override
    public void execute(Runnable task) {
        tasks.add(task);
    }

    @Override
    public Handle schedule(Duration delay, Runnable task) {
        Timer timer = new Timer(Sandbox.plus(millis.getAsLong(), delay), scheduled++, task);
        timers.add(timer);
        return () -> timers.remove(timer);
    }

    /**
     * Loops run at each {@link #poll}, and not by the clock. So a saga is taken at the very millisecond it is due, and
     * a year in which nothing is due costs nothing.
     */
    @Override
    public Handle repeat(Duration interval, Runnable task) {
        tasks.add(task);
        loops.add(task);
        return () -> loops.remove(task);
    }

    /** {@link StepInterceptor} has done the waiting, so an open future belongs to an interrupted attempt. */
    @Override
    public void awaitResult(Future<?> result) throws InterruptedException, ExecutionException {
        if (!result.isDone()) {
            throw new InterruptedException("The step's future did not complete in time.");
        }
        result.get();
    }

    @Override
    public <T> Handle launch(Supplier<Optional<T>> veto, AttemptInfo attempt, Supplier<T> body, Consumer<T> done) {
        AtomicReference<Optional<T>> vetoed = new AtomicReference<>(Optional.empty());
        Launch launch = new Launch(
                attempt,
                () -> vetoed.set(veto.get()),
                () -> {
                    T outcome = Objects.requireNonNull(vetoed.get()).orElseGet(body);
                    return () -> done.accept(outcome);
                },
                body);
        launches.add(launch);
        return launch::wake;
    }

    /** Each node takes the place of the one that died before it. */
    @Override
    public long newNodeId() {
        return 1;
    }
}
