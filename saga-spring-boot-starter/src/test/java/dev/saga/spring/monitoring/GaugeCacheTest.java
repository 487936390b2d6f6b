package dev.saga.spring.monitoring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.saga.SagaStoreException;
import dev.saga.internal.store.SagaCatalog.Backlog;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class GaugeCacheTest {
    private static final Map<String, Backlog> ONE = Map.of("order", new Backlog(1, 0));
    private static final Map<String, Backlog> TWO = Map.of("order", new Backlog(2, 0));

    private final AtomicLong nanos = new AtomicLong();
    private final AtomicInteger reads = new AtomicInteger();
    private volatile CompletableFuture<Map<String, Backlog>> answer = CompletableFuture.completedFuture(ONE);
    private final GaugeCache<Map<String, Backlog>> cache = new GaugeCache<>(
            () -> {
                reads.incrementAndGet();
                return answer.join();
            },
            nanos::get);

    @Test
    void manyGaugesCostOneReadUntilItIsStale() {
        shows(Optional.of(ONE));
        answer = CompletableFuture.completedFuture(TWO);
        assertThat(cache.get()).contains(ONE);
        assertThat(reads).hasValue(1);

        nanos.addAndGet(GaugeCache.FRESH.toNanos());
        shows(Optional.of(TWO));
    }

    @Test
    void aFailedReadIsUnknownAndIsNotRepeatedAtOnce() {
        shows(Optional.of(ONE));
        answer = CompletableFuture.failedFuture(new SagaStoreException("away", null));
        nanos.addAndGet(GaugeCache.FRESH.toNanos());

        shows(Optional.empty());
        assertThat(cache.get()).isEmpty();
        assertThat(reads).hasValue(2);
    }

    @Test
    void aHungReadHoldsUpNoScrapeAndStartsNoSecondOne() {
        shows(Optional.of(ONE));
        answer = new CompletableFuture<>();
        nanos.addAndGet(GaugeCache.FRESH.toNanos());
        shows(Optional.of(ONE));

        nanos.addAndGet(GaugeCache.TOO_OLD.toNanos());
        shows(Optional.empty());
        assertThat(reads.get()).isLessThanOrEqualTo(2);

        answer.complete(TWO);
        shows(Optional.of(TWO));
    }

    private void shows(Optional<Map<String, Backlog>> expected) {
        await().atMost(Duration.ofSeconds(30)).pollDelay(Duration.ZERO).until(cache::get, expected::equals);
    }
}
