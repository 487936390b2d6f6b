package dev.saga.jdbc.internal.batch;

import dev.saga.SagaStoreException;
import dev.saga.internal.support.DispatchThread;
import dev.saga.internal.support.Threads;
import dev.saga.jdbc.internal.connection.Connections;
import dev.saga.jdbc.internal.connection.LockRetries;
import dev.saga.jdbc.internal.connection.PlatformThreads;
import dev.saga.jdbc.internal.sql.Writes;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Batches the writes of many sagas into one commit. Writes that arrive during a flush are queued, and one of the
 * store's threads sends them together in the next. A caller that finds no flush running sends its single write on its
 * own thread. The store's threads survive any Throwable, and every write's future is completed.
 *
 * <p>{@code lock} guards {@code queue}, {@code lastFlushBegan} and {@code closed}.
 */
public final class GroupCommit implements AutoCloseable {
    private static final int MAX_FLUSHES = 3;

    /**
     * Past this size a batch takes only its share of all the writes, since the others would finish long before it and
     * leave the database idle. A small fixed limit would do that too, but halves the throughput where commits are slow.
     */
    private static final int SMALLEST_SHARE = 80;

    private static final int MAX_WRITES = 512;

    private static final long MAX_CHARACTERS = 1 << 20;

    /**
     * A flush that takes longer is waiting for a disk or a network, so the next batch may start beside it, however
     * small.
     */
    private static final long OVERLAP_AFTER = TimeUnit.MILLISECONDS.toNanos(4);

    /** A batch of this size gains more by running while the last one commits than its own statement costs. */
    private static final int WORTH_OVERLAPPING = 12;
    /**
     * The same beside two flushes, or beside one that is answering its writers. Those are about to write again, and a
     * smaller batch would leave without them.
     */
    private static final int ALWAYS_WORTH_OVERLAPPING = 32;

    /** After a larger batch, enough writes are queued that waiting for more only leaves the database idle. */
    private static final int SMALL_BATCH = 32;

    /** An idle flusher looks this often, in case its wake-up was lost for lack of memory. */
    private static final long IDLE_CHECK = TimeUnit.SECONDS.toNanos(1);

    private static final long PAUSE_AFTER_ERROR = TimeUnit.MILLISECONDS.toNanos(10);
    private static final int MAX_TRIES_TO_ANSWER = 100;

    private final BatchWriter writer;
    private final HeldKeys heldKeys;
    private final int mostFlushes;
    private final List<Thread> flushers = new ArrayList<>();

    private final ReentrantLock lock = new ReentrantLock();
    private final Condition work = lock.newCondition();
    private final Deque<Write<?>> queue = new ArrayDeque<>();

    /** Counted down without the lock, because waiting for that takes memory. */
    private final AtomicInteger flushes = new AtomicInteger();

    /** How many of those have committed, and are answering their writers. */
    private final AtomicInteger answering = new AtomicInteger();

    private final AtomicInteger writesUnderWay = new AtomicInteger();

    private long lastFlushBegan;
    private boolean closed;

    public GroupCommit(BatchWriter writer, LockRetries retries, int mostAtOnce) {
        this.writer = writer;
        this.heldKeys = new HeldKeys(writer, retries, this::answerAll);
        this.mostFlushes = Math.min(mostAtOnce, MAX_FLUSHES);
        for (int i = 1; i <= MAX_FLUSHES; i++) {
            flushers.add(new DispatchThread("saga-store-flush-" + i, this::flushUntilClosed));
        }
        flushers.forEach(Thread::start);
    }

    public <T> CompletableFuture<T> submit(Write<T> write) {
        if (write instanceof Write.Insert insert && heldKeys.joinIfHeld(insert)) {
            return write.future;
        }
        List<Write<?>> alone = List.of(write);
        if (beginAloneOrEnqueue(write)) {
            flush(alone);
        }
        return write.future;
    }

    /** Lets the writes that are queued leave, and refuses later ones. */
    @Override
    public void close() {
        lock.lock();
        try {
            closed = true;
            work.signalAll();
        } finally {
            lock.unlock();
        }
        flushers.forEach(flusher -> Threads.join(flusher, Connections.TIMEOUT));
    }

    private boolean beginAloneOrEnqueue(Write<?> write) {
        // A flusher that writes from a callback still has other writers to answer. A virtual thread may not get to run.
        boolean mayFlush = !flushers.contains(Thread.currentThread()) && !PlatformThreads.isCurrentThreadVirtual();
        lock.lock();
        try {
            if (mayFlush && flushes.get() == 0 && queue.isEmpty() && !closed) {
                beginFlush(1);
                return true;
            }
            enqueue(write);
            return false;
        } finally {
            lock.unlock();
        }
    }

    private void enqueue(Write<?> write) {
        lock.lock();
        try {
            if (!closed) {
                queue.add(write);
                if ((queue.size() == 1 || queue.size() == leastToOverlap()) && flushes.get() < mostFlushes) {
                    work.signal();
                }
                return;
            }
        } finally {
            lock.unlock();
        }
        write.future.completeExceptionally(new SagaStoreException("The store is closed.", null));
    }

    private void flushUntilClosed() {
        while (true) {
            try {
                List<Write<?>> batch = nextBatch();
                if (batch.isEmpty()) {
                    return;
                }
                flush(batch);
            } catch (Throwable thrown) {
                // No write is in hand: a batch leaves the queue last, and a flush answers whatever happens.
                LockSupport.parkNanos(PAUSE_AFTER_ERROR);
            }
        }
    }

    private void flush(List<Write<?>> batch) {
        // Answering counts as part of a batch's flush, so that the writers it wakes gather for the next one. A single
        // write is answered after its flush has ended, so that its caller's next write finds none running.
        boolean single = batch.size() == 1;
        try {
            writer.write(batch, Writes.LockWait.BRIEF);
            writesUnderWay.addAndGet(-batch.size());
            if (!single) {
                answerAndGather(batch);
            }
        } finally {
            flushes.decrementAndGet();
        }
        if (single) {
            try {
                handOver();
            } finally {
                answerAll(batch);
            }
        }
    }

    @SuppressWarnings("ThreadPriorityCheck") // Nothing but the size of batches depends on the yield.
    private void answerAndGather(List<Write<?>> batch) {
        answering.incrementAndGet();
        try {
            DispatchThread.beginDispatch();
            answerAll(batch);
            DispatchThread.endDispatch();
            if (batch.size() <= SMALL_BATCH) {
                // Writers that were woken on this core would otherwise just miss the next batch.
                Thread.yield();
            }
        } finally {
            answering.decrementAndGet();
        }
    }

    private int leastToOverlap() {
        return flushes.get() > 1 || answering.get() > 0 ? ALWAYS_WORTH_OVERLAPPING : WORTH_OVERLAPPING;
    }

    /** Empty once the store is closed and nothing is left. */
    private List<Write<?>> nextBatch() {
        lock.lock();
        try {
            while (true) {
                if (queue.isEmpty() && closed) {
                    work.signalAll();
                    return List.of();
                }
                int underWay = flushes.get();
                boolean atOnce = underWay == 0 || queue.size() >= leastToOverlap();
                long wait = atOnce ? 0 : lastFlushBegan + OVERLAP_AFTER - System.nanoTime();
                if (queue.isEmpty() || underWay >= mostFlushes) {
                    pause(IDLE_CHECK);
                } else if (wait > 0) {
                    pause(wait);
                } else {
                    List<Write<?>> batch = drain();
                    beginFlush(batch.size());
                    return batch;
                }
            }
        } finally {
            lock.unlock();
        }
    }

    @SuppressWarnings("WaitNotInLoop") // The caller loops.
    private void pause(long nanos) {
        try {
            work.awaitNanos(nanos);
        } catch (InterruptedException e) {
            // Only a writer's callback interrupts this thread, and the other writers still need it.
        }
    }

    /** Allocates only before it takes the first write. */
    private List<Write<?>> drain() {
        int share = (queue.size() + writesUnderWay.get() + mostFlushes - 1) / mostFlushes;
        int most = Math.min(Math.max(share, SMALLEST_SHARE), MAX_WRITES);
        List<Write<?>> batch = new ArrayList<>(Math.min(queue.size(), most));
        long characters = 0;
        while (!queue.isEmpty() && batch.size() < most) {
            characters += queue.element().size();
            if (characters > MAX_CHARACTERS && !batch.isEmpty()) {
                break;
            }
            batch.add(queue.remove());
        }
        if (!queue.isEmpty()) {
            work.signal();
        }
        return batch;
    }

    private void beginFlush(int writes) {
        writesUnderWay.addAndGet(writes);
        flushes.incrementAndGet();
        lastFlushBegan = System.nanoTime();
    }

    private void handOver() {
        lock.lock();
        try {
            if (!queue.isEmpty()) {
                work.signal();
            }
        } finally {
            lock.unlock();
        }
    }

    /** Never throws. Checkpoints come first: a caller whose saga has ended may start another in time for the next batch. */
    private void answerAll(List<? extends Write<?>> batch) {
        answerEach(batch, Write.Checkpoint.class);
        answerEach(batch, Write.Insert.class);
    }

    private void answerEach(List<? extends Write<?>> batch, Class<?> kind) {
        for (int i = 0; i < batch.size(); i++) {
            if (kind.isInstance(batch.get(i))) {
                answerDespiteErrors(batch.get(i));
            }
        }
    }

    private void answerDespiteErrors(Write<?> write) {
        for (int tries = 0; tries < MAX_TRIES_TO_ANSWER; tries++) {
            try {
                answer(write);
                return;
            } catch (Throwable thrown) {
                writer.failUnlessDecided(write);
                LockSupport.parkNanos(PAUSE_AFTER_ERROR);
            }
        }
    }

    private void answer(Write<?> write) {
        if (write.isDecided()) {
            write.deliver();
        } else if (write instanceof Write.Insert insert && insert.held) {
            heldKeys.add(insert);
        } else {
            enqueue(write);
        }
    }
}
