package dev.saga.internal.engine.platform;

import dev.saga.internal.support.DispatchThread;
import dev.saga.internal.support.EngineLog;
import java.time.Duration;
import java.util.Deque;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * An unbounded thread pool that wakes one thread at a time, which {@code docs/performance.md} shows to be faster here
 * than the JDK's. A thread that takes a task and sees more waiting wakes the next before it begins, so a task that
 * blocks never holds up another. But when a batch's worth of quick tasks arrives, the first threads finish them all,
 * and waking a thread costs more than such a task does.
 */
final class RelayPool {
    private static final long KEEP_ALIVE_NANOS = Duration.ofMinutes(1).toNanos();

    private final ThreadFactory factory;
    private final Runnable afterTask;
    private final Runnable wakeUp = this::wakeUp;

    // This object's monitor guards these four. The queues are linked, since an ArrayDeque that cannot grow on a full
    // heap loses all that it holds.
    private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
    private final Deque<Worker> idle = new ConcurrentLinkedDeque<>();
    private boolean summoning;
    private boolean closed;

    RelayPool(ThreadFactory factory, Runnable afterTask) {
        this.factory = factory;
        this.afterTask = afterTask;
    }

    void execute(Runnable task) {
        Worker next;
        synchronized (this) {
            if (closed) {
                throw new RejectedExecutionException("The engine's threads have been shut down.");
            }
            tasks.add(task);
            next = DispatchThread.putOff(wakeUp) ? null : nextToSummon();
        }
        summon(next);
    }

    /** Lets the threads end once no task is left. An interrupt would close an embedded database's files. */
    synchronized void close() {
        closed = true;
        idle.forEach(worker -> LockSupport.unpark(worker.thread));
    }

    private void wakeUp() {
        Worker next;
        synchronized (this) {
            next = nextToSummon();
        }
        summon(next);
    }

    private @Nullable Worker nextToSummon() {
        if (summoning || tasks.isEmpty()) {
            return null;
        }
        // The most recent first, so that the others can time out.
        Worker worker = idle.isEmpty() ? new Worker() : idle.removeLast();
        worker.summoned = true;
        summoning = true;
        return worker;
    }

    private void summon(@Nullable Worker worker) {
        if (worker == null) {
            return;
        }
        if (worker.thread != null) {
            LockSupport.unpark(worker.thread);
            return;
        }
        try {
            factory.newThread(worker).start();
        } catch (Throwable noThread) {
            synchronized (this) {
                summoning = false;
            }
            EngineLog.error("No thread could be started; work waits for one that is busy.", noThread);
        }
    }

    private final class Worker implements Runnable {
        volatile @Nullable Thread thread;
        volatile boolean summoned;

        @Override
        public void run() {
            thread = Thread.currentThread();
            do {
                for (Runnable task = take(); task != null; task = take()) {
                    try {
                        task.run();
                    } catch (Throwable thrown) {
                        EngineLog.error("A task of the engine failed.", thrown);
                    }
                    afterTask.run();
                    Thread.interrupted();
                }
            } while (awaitSummons());
        }

        /** Null once this worker is among the idle. */
        private @Nullable Runnable take() {
            Runnable task;
            Worker next;
            synchronized (RelayPool.this) {
                summoning &= !summoned;
                summoned = false;
                task = tasks.poll();
                next = nextToSummon();
                if (task == null) {
                    idle.add(this);
                }
            }
            summon(next);
            return task;
        }

        private boolean awaitSummons() {
            long end = System.nanoTime() + KEEP_ALIVE_NANOS;
            while (!summoned) {
                long left = end - System.nanoTime();
                synchronized (RelayPool.this) {
                    if (!summoned && (closed || left <= 0)) {
                        idle.remove(this);
                        return false;
                    }
                }
                Thread.interrupted();
                if (!summoned) {
                    LockSupport.parkNanos(this, left);
                }
            }
            return true;
        }
    }
}
