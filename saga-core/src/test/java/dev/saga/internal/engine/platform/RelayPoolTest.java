package dev.saga.internal.engine.platform;

import static org.assertj.core.api.Assertions.assertThat;

import dev.saga.internal.support.DispatchThread;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class RelayPoolTest {
    private final List<Thread> threads = new CopyOnWriteArrayList<>();
    private final RelayPool pool = new RelayPool(
            task -> {
                Thread thread = new Thread(task);
                threads.add(thread);
                return thread;
            },
            () -> {});

    @AfterEach
    void everyThreadEndsOnceThePoolIsClosed() throws InterruptedException {
        pool.close();
        for (Thread thread : threads) {
            thread.join(60_000);
        }
        assertThat(threads).noneMatch(Thread::isAlive);
    }

    @Test
    void tasksThatBlockNeverHoldUpOthers() throws Exception {
        CyclicBarrier allRunning = new CyclicBarrier(41);
        for (int round = 0; round < 50; round++) {
            for (int i = 0; i < 40; i++) {
                pool.execute(() -> meet(allRunning));
            }
            assertThat(allRunning.await(60, TimeUnit.SECONDS)).isNotNegative();
        }
    }

    @Test
    void noTaskIsLostAmongManySubmitters() throws InterruptedException {
        CountDownLatch done = new CountDownLatch(8 * 5_000);
        for (int submitter = 0; submitter < 8; submitter++) {
            pool.execute(() -> IntStream.range(0, 5_000).forEach(i -> pool.execute(done::countDown)));
        }

        assertThat(done.await(60, TimeUnit.SECONDS)).isTrue();
    }

    @Test
    void aDispatcherWakesThePoolOnceItHasHandedOutAllItsTasks() throws Exception {
        CyclicBarrier allRunning = new CyclicBarrier(11);
        CompletableFuture<Integer> threadsMeanwhile = new CompletableFuture<>();

        new DispatchThread("dispatcher", () -> {
                    DispatchThread.beginDispatch();
                    IntStream.range(0, 10).forEach(i -> pool.execute(() -> meet(allRunning)));
                    threadsMeanwhile.complete(threads.size());
                    DispatchThread.endDispatch();
                })
                .start();

        assertThat(allRunning.await(60, TimeUnit.SECONDS)).isNotNegative();
        assertThat(threadsMeanwhile).isCompletedWithValue(0);
    }

    @Test
    void aDispatcherThatIsHeldUpKeepsNoOtherTaskWaiting() throws Exception {
        CountDownLatch done = new CountDownLatch(2);
        Thread dispatcher = new DispatchThread("dispatcher", () -> {
            DispatchThread.beginDispatch();
            pool.execute(done::countDown);
        });
        dispatcher.start();
        dispatcher.join();

        pool.execute(done::countDown);

        assertThat(done.await(60, TimeUnit.SECONDS)).isTrue();
    }

    private static void meet(CyclicBarrier barrier) {
        try {
            barrier.await(60, TimeUnit.SECONDS);
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }
}
