package dev.saga.jdbc.internal;

import static dev.saga.jdbc.internal.Rows.LEASE;
import static dev.saga.jdbc.internal.Rows.PAST;
import static dev.saga.jdbc.internal.Rows.TOKEN;
import static dev.saga.jdbc.internal.Rows.claim;
import static dev.saga.jdbc.internal.Rows.due;
import static dev.saga.jdbc.internal.Rows.get;
import static dev.saga.jdbc.internal.Rows.inThread;
import static dev.saga.jdbc.internal.Rows.step;
import static dev.saga.jdbc.internal.Rows.stored;
import static dev.saga.jdbc.internal.Rows.unique;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.saga.internal.store.SagaCatalog;
import dev.saga.internal.store.SagaRow;
import dev.saga.jdbc.internal.connection.PrivatePool;
import dev.saga.jdbc.testing.TestDatabase;
import dev.saga.jdbc.testing.TestStores;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.datasource.DelegatingDataSource;

/** What workers do waits neither for callers nor for virtual threads. */
@ParameterizedClass
@EnumSource(value = TestDatabase.class, names = "POSTGRESQL")
class ConnectionSharesTest extends DatabaseFixture {

    @Test
    void workersGoOnWhileCallersAndOperatorsHoldAllThatTheyMay() {
        Tap tap = tap();
        JdbcSagaStore store = open(poolOver(tap));
        SagaRow row = stored(store, due(unique(), PAST));
        CompletableFuture<Boolean> slowAnswer = new CompletableFuture<>();
        closing(() -> slowAnswer.complete(true));
        AtomicInteger waiting = new AtomicInteger();
        Thread worker = Thread.currentThread();
        tap.before = sql -> {
            if (sql.contains("sagas") && !Thread.currentThread().equals(worker)) {
                waiting.incrementAndGet();
                slowAnswer.join();
            }
        };
        for (int i = 0; i < PrivatePool.SIZE; i++) {
            inThread(() -> store.find(row.id()));
            inThread(() -> store.modify(row.id(), read -> Optional.empty()));
            inThread(() -> store.catalog(SagaCatalog.COUNT_CAP).counts());
        }
        eventually(() -> assertThat(waiting).hasValue(4));

        SagaRow taken = get(store.claim(claim(row.name(), 1))).get(0);
        assertThat(get(store.reload(row.id()))).contains(taken);
        assertThat(get(store.renew(Map.of(row.id(), TOKEN), LEASE))).hasSize(1);
        assertThat(get(store.checkpoint(step(taken)))).isTrue();
    }

    /** Behind a queue, a row that its worker keeps changing would be stale again at every write. */
    @Test
    void aChangeIsWrittenWithoutQueuingBehindCallersAgain() {
        Tap tap = tap();
        JdbcSagaStore store = open(poolOver(tap));
        SagaRow row = stored(store, due(unique(), PAST));
        CompletableFuture<Boolean> slowAnswer = new CompletableFuture<>();
        closing(() -> slowAnswer.complete(true));
        AtomicInteger waiting = new AtomicInteger();
        tap.before = sql -> {
            if (sql.contains("WHERE idempotency_key")) {
                waiting.incrementAndGet();
                slowAnswer.join();
            }
        };

        CompletableFuture<Boolean> changed = store.modify(row.id(), read -> {
            inThread(() -> store.findByKey(row.key()));
            inThread(() -> store.findByKey(row.key()));
            eventually(() -> assertThat(waiting).hasValue(2));
            return Optional.of(step(read));
        });

        assertThat(get(changed)).isTrue();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    @EnabledForJreRange(min = JRE.JAVA_21)
    void noVirtualThreadHoldsAConnection(boolean wrapped) throws Exception {
        Tap tap = tap();
        HikariDataSource pool = poolOver(tap);
        JdbcSagaStore store = open(wrapped ? new DelegatingDataSource(pool) : pool);
        Set<String> threads = ConcurrentHashMap.newKeySet();
        tap.before = sql -> threads.add(Thread.currentThread().getName());
        ExecutorService virtual = (ExecutorService)
                Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        closing(virtual::shutdown);

        virtual.submit(() -> {
                    Thread.currentThread().setName("virtual");
                    SagaRow row = stored(store, due(unique(), PAST));
                    SagaRow taken = get(store.claim(claim(row.name(), 1))).get(0);
                    assertThat(get(store.checkpoint(step(taken)))).isTrue();
                    assertThat(get(store.modify(row.id(), read -> Optional.of(step(read)))))
                            .isTrue();
                    Thread.currentThread().interrupt();
                    CompletableFuture<Set<String>> renewed = store.renew(Map.of(row.id(), TOKEN), LEASE);
                    assertThat(Thread.interrupted()).isTrue();
                    assertThat(get(renewed)).hasSize(1);
                })
                .get();

        assertThat(threads).isNotEmpty().doesNotContain("virtual");
    }

    @ParameterizedTest
    @ValueSource(ints = {10, 30, 600})
    void aRenewalThatMeetsADeadConnectionHasTimeForAnother(int seconds) {
        Duration lease = Duration.ofSeconds(seconds);
        Tap tap = tap();
        JdbcSagaStore store =
                closing(TestStores.open(poolOver(tap), null, new JdbcSettings(true, null, false, false, lease)));
        List<Integer> waits = new CopyOnWriteArrayList<>();
        tap.before = sql -> {
            if (sql.contains("sagas")) {
                waits.add(tap.lastNetworkTimeout);
            }
        };

        get(store.renew(Map.of(unique(), TOKEN), lease));

        // At least half the lease is left when a renewal begins.
        assertThat(waits).singleElement().matches(wait -> wait > 0 && wait < lease.toMillis() / 2);
    }
}
