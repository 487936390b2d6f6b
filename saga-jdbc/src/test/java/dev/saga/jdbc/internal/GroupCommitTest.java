package dev.saga.jdbc.internal;

import static dev.saga.SagaStatus.EXECUTING;
import static dev.saga.SagaStatus.STUCK;
import static dev.saga.jdbc.internal.Rows.LEASE;
import static dev.saga.jdbc.internal.Rows.NEVER;
import static dev.saga.jdbc.internal.Rows.PAST;
import static dev.saga.jdbc.internal.Rows.SIGNATURE;
import static dev.saga.jdbc.internal.Rows.TOKEN;
import static dev.saga.jdbc.internal.Rows.claim;
import static dev.saga.jdbc.internal.Rows.claimed;
import static dev.saga.jdbc.internal.Rows.due;
import static dev.saga.jdbc.internal.Rows.get;
import static dev.saga.jdbc.internal.Rows.inThread;
import static dev.saga.jdbc.internal.Rows.keyed;
import static dev.saga.jdbc.internal.Rows.reread;
import static dev.saga.jdbc.internal.Rows.row;
import static dev.saga.jdbc.internal.Rows.step;
import static dev.saga.jdbc.internal.Rows.stored;
import static dev.saga.jdbc.internal.Rows.together;
import static dev.saga.jdbc.internal.Rows.unique;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.zaxxer.hikari.HikariDataSource;
import dev.saga.SagaStoreException;
import dev.saga.internal.store.Claim;
import dev.saga.internal.store.SagaRow;
import dev.saga.internal.store.Schedule;
import dev.saga.internal.store.Update;
import dev.saga.jdbc.internal.connection.PrivatePool;
import dev.saga.jdbc.testing.TestDatabase;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.util.Throwables;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.jdbc.core.JdbcTemplate;

@ParameterizedClass
@EnumSource(TestDatabase.class)
class GroupCommitTest extends DatabaseFixture {
    private Tap tap;
    private HikariDataSource pool;
    private JdbcSagaStore store;

    @BeforeEach
    void openStore() {
        tap = tap();
        pool = poolOver(tap);
        store = open(pool);
    }

    @Test
    void aLoneWriterWritesOnItsOwnThread() {
        Set<Thread> threads = ConcurrentHashMap.newKeySet();
        tap.before = sql -> threads.add(Thread.currentThread());
        SagaRow row = claimed();

        assertThat(store.insert(row, LEASE)).isCompletedWithValue(Optional.empty());
        assertThat(store.checkpoint(step(row))).isCompletedWithValue(true);

        assertThat(threads).containsOnly(Thread.currentThread());
    }

    @Test
    void anInterruptedWriterIsServedAndKeepsItsFlag() {
        Thread.currentThread().interrupt();
        CompletableFuture<Optional<SagaRow>> answer = store.insert(claimed(), LEASE);

        assertThat(Thread.interrupted()).isTrue();
        assertThat(get(answer)).isEmpty();
    }

    @Test
    void aLongQueueIsSharedAmongTheFlushesInLargeBatches() {
        assumeTrue(kind != TestDatabase.H2 && kind != TestDatabase.CITUS, "There a batch has several statements.");

        inOneBatch(() -> Stream.generate(() -> store.insert(keyed(unique()), LEASE))
                        .limit(900)
                        .toList())
                .forEach(Rows::get);

        // Thirds if they run side by side, and a third of what is left if each has ended before the next begins.
        assertThat(tap.statements).filteredOn(GroupCommitTest::inserts).hasSizeBetween(3, 7);
    }

    @Test
    void writesThatArriveDuringAFlushLeaveTogether() {
        List<Schedule> schedules = List.of(
                new Schedule.Keep(),
                new Schedule.Release(NEVER, SIGNATURE),
                new Schedule.End(PAST),
                new Schedule.Renew(Duration.ofDays(1)));
        List<SagaRow> running =
                IntStream.range(0, 8).mapToObj(i -> stored(store, claimed())).toList();
        List<Update> updates = IntStream.range(0, 8)
                .mapToObj(i -> new Update(
                        running.get(i).id(),
                        TOKEN,
                        0,
                        i % 2 == 0 ? STUCK : EXECUTING,
                        "\uD83D\uDE00".repeat(i * 5000),
                        i < 4 ? null : "'\\" + i,
                        schedules.get(i % 4)))
                .toList();
        List<SagaRow> fresh =
                IntStream.range(0, 40).mapToObj(i -> keyed(unique())).toList();

        List<CompletableFuture<?>> answers = inOneBatch(() -> Stream.<CompletableFuture<?>>concat(
                        updates.stream().map(store::checkpoint), fresh.stream().map(row -> store.insert(row, LEASE)))
                .toList());
        answers.forEach(Rows::get);

        assertThat(tap.statements)
                .filteredOn(GroupCommitTest::inserts)
                .hasSizeBetween(
                        1,
                        switch (kind) {
                            case H2 -> 40;
                            case CITUS ->
                                new JdbcTemplate(pool)
                                        .queryForObject(
                                                "SELECT COUNT(DISTINCT groupid) FROM pg_dist_node WHERE shouldhaveshards",
                                                Integer.class);
                            default -> 1;
                        });
        fresh.forEach(row -> assertThat(reread(store, row)).isEqualTo(row));
        for (int i = 0; i < 8; i++) {
            SagaRow expected = running.get(i).after(updates.get(i));
            SagaRow actual = reread(store, expected);
            assertThat(actual)
                    .usingRecursiveComparison()
                    .ignoringFields("dueAt")
                    .isEqualTo(expected);
            long renewal = i % 4 == 3 ? Duration.ofDays(1).minus(LEASE).toMillis() : 0;
            assertThat(actual.dueAt() - expected.dueAt())
                    .isBetween(renewal, renewal == 0 ? 0 : renewal + LEASE.toMillis());
        }
    }

    @Test
    void aCallerNeverFlushesTheWritesOfOthers() {
        Set<String> inserters = ConcurrentHashMap.newKeySet();
        CompletableFuture<Optional<SagaRow>> answer = inOneBatch(() -> {
            tap.before = sql -> {
                if (inserts(sql)) {
                    inserters.add(Thread.currentThread().getName());
                }
            };
            return store.insert(claimed(), LEASE);
        });

        assertThat(get(answer)).isEmpty();
        assertThat(inserters).singleElement().asString().startsWith("saga-store-flush");
    }

    @Test
    void aSlowFlushDoesNotHoldUpTheNext() {
        CompletableFuture<Boolean> disk = stallFlushes(mostFlushes() - 1);
        try {
            assertThat(get(store.insert(claimed(), LEASE))).isEmpty();
        } finally {
            disk.complete(true);
        }
    }

    @Test
    void aBadRowFailsAloneAndUnquoted() {
        Logs logs = closing(new Logs());
        SagaRow running = stored(store, claimed());
        SagaRow tooLong = row("n".repeat(300), "secret-key", 0, NEVER, "secret-context");
        // No due time and no end, which the table's constraint refuses.
        SagaRow impossible = row("n", "secret-key-2", 0, 0, "secret-context");
        List<SagaRow> rows = List.of(keyed(unique()), tooLong, keyed(unique()), impossible, keyed(unique()));

        List<CompletableFuture<?>> answers = inOneBatch(() -> Stream.<CompletableFuture<?>>concat(
                        rows.stream().map(row -> store.insert(row, LEASE)), Stream.of(store.checkpoint(step(running))))
                .toList());

        for (int i : List.of(1, 3)) {
            Throwable failure = catchThrowable(() -> get(answers.get(i)));
            assertThat(failure).isInstanceOf(DataIntegrityViolationException.class);
            assertThat(Throwables.getStackTrace(failure)).doesNotContain("secret");
            assertThat(get(store.findByKey(rows.get(i).key()))).isEmpty();
        }
        Stream.of(0, 2, 4).forEach(i -> assertThat(get(answers.get(i))).isEqualTo(Optional.empty()));
        assertThat(get(answers.get(5))).isEqualTo(true);
        assertThat(logs.text()).doesNotContain("secret");
    }

    @Test
    void aBadCheckpointFailsAlone() {
        SagaRow good = stored(store, claimed());
        SagaRow bad = stored(store, claimed());
        JdbcTemplate jdbc = new JdbcTemplate(pool);
        jdbc.execute("ALTER TABLE sagas ADD CONSTRAINT no_poison CHECK (state <> 'poison')");
        closing(() -> jdbc.execute("ALTER TABLE sagas DROP CONSTRAINT no_poison"));
        Update poison = new Update(bad.id(), TOKEN, 0, EXECUTING, "poison", "secret", new Schedule.Keep());

        List<CompletableFuture<Boolean>> answers =
                inOneBatch(() -> List.of(store.checkpoint(poison), store.checkpoint(step(good))));

        assertThat(get(answers.get(1))).isTrue();
        Throwable failure = catchThrowable(() -> get(answers.get(0)));
        assertThat(failure).isInstanceOf(DataIntegrityViolationException.class);
        assertThat(Throwables.getStackTrace(failure)).doesNotContain("secret");
    }

    @Test
    void aBatchMayHoldOneKeyOrOneSagaTwice() {
        SagaRow first = keyed(unique());
        SagaRow running = stored(store, claimed());

        List<CompletableFuture<?>> answers = inOneBatch(() -> List.of(
                store.insert(first, LEASE),
                store.insert(keyed(first.key()), LEASE),
                store.insert(keyed(first.key()), LEASE),
                store.checkpoint(step(running)),
                store.checkpoint(step(running))));

        assertThat(answers.stream().<Object>map(Rows::get))
                .containsExactly(Optional.empty(), Optional.of(first), Optional.of(first), true, false);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void keysHeldByAnOpenTransactionWaitAlone(boolean commit) {
        // More of them than the store has connections.
        List<SagaRow> held = IntStream.range(0, PrivatePool.SIZE + 1)
                .mapToObj(i -> keyed(unique()))
                .toList();
        SagaRow running = stored(store, claimed());
        OpenTransaction transaction = holdOpen(pool, () -> held.forEach(row -> get(store.insert(row, LEASE))));
        List<CompletableFuture<Optional<SagaRow>>> waiting = new ArrayList<>();

        List<CompletableFuture<?>> neighbours = inOneBatch(() -> {
            held.forEach(row -> waiting.add(store.insert(keyed(row.key()), LEASE)));
            return List.of(store.insert(keyed(held.get(0).key() + "!"), LEASE), store.checkpoint(step(running)));
        });
        assertThat(neighbours.stream().<Object>map(Rows::get)).containsExactly(Optional.empty(), true);
        CompletableFuture<Optional<SagaRow>> late =
                store.insert(keyed(held.get(0).key()), LEASE);
        assertThat(get(store.checkpoint(step(running.after(step(running)))))).isTrue();
        assertThat(waiting).noneMatch(CompletableFuture::isDone);
        assertThat(late).isNotDone();

        transaction.end(commit);

        for (int i = 1; i < held.size(); i++) {
            assertThat(get(waiting.get(i))).isEqualTo(commit ? Optional.of(held.get(i)) : Optional.empty());
        }
        assertThat(Stream.of(get(waiting.get(0)), get(late)))
                .filteredOn(Optional::isEmpty)
                .hasSize(commit ? 0 : 1);
    }

    @Test
    void aRowHeldByAnOpenTransactionIsPassedOver() {
        String name = unique();
        SagaRow held = stored(store, due(name, PAST));
        SagaRow free = stored(store, due(name, PAST + 1));
        SagaRow heldRunning = stored(store, claimed());
        SagaRow running = stored(store, claimed());
        OpenTransaction transaction = holdOpen(pool, () -> {
            get(store.modify(held.id(), row -> Optional.of(step(row))));
            get(store.modify(heldRunning.id(), row -> Optional.of(step(row))));
        });

        List<CompletableFuture<?>> answers = inOneBatch(() -> List.of(
                store.checkpoint(step(heldRunning)),
                store.checkpoint(step(running)),
                store.insert(keyed(held.key()), LEASE)));
        assertThat(answers.stream().<Object>map(Rows::get)).containsExactly(false, true, Optional.of(held));
        assertThat(get(store.checkpoint(step(heldRunning)))).isFalse();
        assertThat(get(store.insert(keyed(held.key()), LEASE))).contains(held);
        assertThat(get(store.claim(claim(name, 1)))).extracting(SagaRow::id).containsExactly(free.id());
        assertThat(get(store.renew(Map.of(heldRunning.id(), TOKEN, running.id(), TOKEN), LEASE)))
                .containsExactly(running.id());
        List<CompletableFuture<Boolean>> signals = IntStream.range(0, PrivatePool.SIZE + 1)
                .mapToObj(i -> store.modify(held.id(), row -> Optional.of(step(row))))
                .toList();
        assertThat(reread(store, held)).isEqualTo(held);
        assertThat(signals).noneMatch(CompletableFuture::isDone);

        transaction.end(true);

        assertThat(signals.stream().map(Rows::get)).containsOnly(true);
        assertThat(reread(store, held).version()).isEqualTo(1 + signals.size());
    }

    @Test
    void twoNodesInsertTheSameKeysInOppositeOrders() {
        List<JdbcSagaStore> nodes = List.of(store, open(pool(1)));
        Logs logs = closing(new Logs());
        String prefix = "secret-" + unique();

        List<List<CompletableFuture<Optional<SagaRow>>>> answers = together(
                8,
                thread -> IntStream.range(0, 60)
                        .mapToObj(i ->
                                nodes.get(thread % 2).insert(keyed(prefix + (thread % 2 == 0 ? i : 59 - i)), LEASE))
                        .toList());

        assertThat(answers.stream().flatMap(List::stream).map(Rows::get))
                .filteredOn(Optional::isEmpty)
                .hasSize(60);
        assertThat(logs.text()).doesNotContain("ERROR", "secret");
    }

    @Test
    void aDeadlockIsRetriedInside() {
        AtomicInteger deadlocks = new AtomicInteger(3);
        tap.before = sql -> {
            if (inserts(sql) && deadlocks.getAndDecrement() > 0) {
                throw new SQLException("Deadlock found when trying to get lock", "40001", 1213);
            }
        };

        assertThat(get(store.insert(claimed(), LEASE))).isEmpty();
        assertThat(deadlocks).hasValue(-1);
    }

    @Test
    void anIdlePollAndARepeatedKeyAreOneStatementEach() {
        assumeTrue(
                kind != TestDatabase.CITUS, "It asks the coordinator where the key is, and its poll reads the time.");
        SagaRow row = stored(store, claimed());
        tap.statements.clear();

        get(store.claim(new Claim(
                TOKEN,
                LEASE,
                9,
                Long.MAX_VALUE,
                List.of(new Claim.Quota(unique(), Set.of(1L), 9), new Claim.Quota(unique(), Set.of(1L), 9)))));
        get(store.insert(keyed(row.key()), LEASE));

        // The store may have been handed a connection that it had yet to set up.
        assertThat(tap.statements)
                .filteredOn(sql -> sql.toLowerCase(Locale.ROOT).contains("sagas"))
                .hasSize(2);
    }

    @Test
    void closingFlushesWhatIsQueuedAndRefusesTheRest() {
        CompletableFuture<Optional<SagaRow>> queued = inOneBatch(() -> store.insert(claimed(), LEASE));

        store.close();

        assertThat(get(queued)).isEmpty();
        assertThatThrownBy(() -> get(store.insert(claimed(), LEASE))).isInstanceOf(SagaStoreException.class);
        assertThatThrownBy(() -> get(store.find(unique()))).isInstanceOf(SagaStoreException.class);
    }

    /** On Citus, the statements are arguments of a function. */
    private static boolean inserts(String sql) {
        return sql.contains("INSERT") || sql.contains("saga_run");
    }

    /** Makes the writes while all the flushes that may be under way are, so that they all wait for the next. */
    private <T> T inOneBatch(Supplier<T> writes) {
        CompletableFuture<Boolean> disk = stallFlushes(mostFlushes());
        try {
            tap.statements.clear();
            return writes.get();
        } finally {
            disk.complete(true);
        }
    }

    private int mostFlushes() {
        return kind == TestDatabase.CITUS ? 2 : 3;
    }

    private CompletableFuture<Boolean> stallFlushes(int count) {
        CompletableFuture<Boolean> disk = new CompletableFuture<>();
        for (int i = 0; i < count; i++) {
            CompletableFuture<Boolean> stalled = new CompletableFuture<>();
            tap.before = sql -> {
                if (sql.contains(kind == TestDatabase.CITUS ? "get_shard_id" : "UPDATE") && stalled.complete(true)) {
                    disk.join();
                }
            };
            inThread(() -> store.checkpoint(step(claimed())));
            get(stalled);
        }
        return disk;
    }
}
