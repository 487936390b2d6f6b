package dev.saga.internal.engine.event;

import dev.saga.SagaExecution;
import dev.saga.SagaStoreException;
import dev.saga.internal.engine.platform.Platform;
import dev.saga.internal.engine.shared.Ids;
import dev.saga.internal.engine.shared.Views;
import dev.saga.internal.store.SagaRow;
import dev.saga.internal.store.SagaStore;
import dev.saga.internal.store.Statuses;
import dev.saga.internal.support.Futures;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * The pending calls of {@code awaitAsync}. Those whose saga settles on this node learn it from {@link Waiters}. For the
 * others, one read in each poll interval looks at all their sagas together. This object's monitor guards {@code poll}.
 */
public final class AsyncWaits {

    /** The engine completes {@code settled}, and another thread {@code answer}, on which the caller's callbacks run. */
    private record Wait(
            String sagaId,
            long began,
            long timeout,
            CompletableFuture<SagaExecution> settled,
            CompletableFuture<SagaExecution> answer) {}

    private final SagaStore store;
    private final Platform platform;
    private final Waiters waiters;
    private final Duration pollInterval;
    private final Set<Wait> pending = Collections.synchronizedSet(new LinkedHashSet<>());
    private final Set<Wait> expired = Collections.synchronizedSet(new LinkedHashSet<>());
    private final AtomicBoolean answering = new AtomicBoolean();
    private Platform.@Nullable Handle poll;
    private volatile boolean closing;

    public AsyncWaits(SagaStore store, Platform platform, Waiters waiters, Duration pollInterval) {
        this.store = store;
        this.platform = platform;
        this.waiters = waiters;
        this.pollInterval = pollInterval;
    }

    /** Reads the saga once on this thread. */
    public CompletableFuture<SagaExecution> await(String sagaId, Duration timeout) {
        CompletableFuture<SagaExecution> settled = waiters.watch(sagaId);
        settled.whenComplete((saga, error) -> waiters.forget(sagaId, settled));
        if (!settled.isDone()) {
            readFirst(sagaId, settled, closing || timeout.isNegative() || timeout.isZero());
        }
        if (settled.isDone()) {
            return settled;
        }
        Wait wait = new Wait(
                sagaId, platform.nanoTime(), TimeUnit.NANOSECONDS.convert(timeout), settled, new CompletableFuture<>());
        Platform.Handle timer = platform.schedule(timeout, () -> expire(List.of(wait)));
        add(wait);
        wait.answer().whenComplete((saga, error) -> {
            timer.cancel();
            pending.remove(wait);
            settled.cancel(false);
        });
        settled.whenComplete((saga, error) -> deliver(wait));
        if (closing) {
            expire(List.of(wait));
        }
        return wait.answer();
    }

    private void deliver(Wait wait) {
        platform.execute(() -> wait.settled().whenComplete((saga, error) -> {
            if (error == null) {
                wait.answer().complete(saga);
            } else {
                wait.answer().completeExceptionally(error);
            }
        }));
    }

    /** Answers every pending call with its saga as it stands, and later ones at once, since no timer outlives the node. */
    public void close() {
        closing = true;
        expire(List.copyOf(pending));
    }

    /** Lets calls wait again. */
    public void open() {
        closing = false;
    }

    private void readFirst(String sagaId, CompletableFuture<SagaExecution> settled, boolean isLast) {
        try {
            // The caller's own open transaction may have started it.
            SagaRow row = Futures.join(store.findCommitted(sagaId))
                    .or(() -> Futures.join(store.find(sagaId)))
                    .orElseThrow(() -> Ids.notFound(sagaId));
            if (isLast || Statuses.isSettled(row.status())) {
                settled.complete(Views.execution(row));
            }
        } catch (RuntimeException e) {
            settled.completeExceptionally(e);
        }
    }

    private synchronized void add(Wait wait) {
        pending.add(wait);
        if (poll == null) {
            poll = platform.repeat(pollInterval, this::poll);
        }
    }

    /** It also stands in for a timer or a delivery that a full heap has lost. It ends once no call is pending. */
    private void poll() {
        List<Wait> waits = pendingOrEndPoll();
        long now = platform.nanoTime();
        waits.stream().filter(wait -> wait.settled().isDone()).forEach(this::deliver);
        expire(waits.stream()
                .filter(wait -> now - wait.began() > wait.timeout())
                .toList());
        try {
            Map<String, SagaRow> settled = read(waits, true);
            waits.forEach(wait -> Optional.ofNullable(settled.get(wait.sagaId()))
                    .ifPresent(row -> wait.settled().complete(Views.execution(row))));
        } catch (SagaStoreException outage) {
            // The next poll tries again, and a wait that times out meanwhile fails.
        }
    }

    private synchronized List<Wait> pendingOrEndPoll() {
        if (pending.isEmpty() && poll != null) {
            poll.cancel();
            poll = null;
        }
        return List.copyOf(pending);
    }

    /** Waits that time out while others are being answered share the next read. */
    private void expire(List<Wait> waits) {
        expired.addAll(waits);
        while (!expired.isEmpty() && answering.compareAndSet(false, true)) {
            try {
                List<Wait> batch = List.copyOf(expired);
                batch.forEach(expired::remove);
                answer(batch);
            } finally {
                answering.set(false);
            }
        }
    }

    private void answer(List<Wait> waits) {
        try {
            Map<String, SagaRow> rows = read(waits, false);
            for (Wait wait : waits) {
                SagaRow row = rows.get(wait.sagaId());
                if (row == null) {
                    wait.settled().completeExceptionally(Ids.notFound(wait.sagaId()));
                } else {
                    wait.settled().complete(Views.execution(row));
                }
            }
        } catch (RuntimeException | Error e) {
            waits.forEach(wait -> wait.settled().completeExceptionally(e));
        }
    }

    private Map<String, SagaRow> read(List<Wait> waits, boolean onlySettled) {
        Map<String, SagaRow> rows = new HashMap<>();
        if (!waits.isEmpty()) {
            Futures.join(store.findAll(
                            waits.stream().map(Wait::sagaId).distinct().toList(), onlySettled))
                    .forEach(row -> rows.put(row.id(), row));
        }
        return rows;
    }
}
