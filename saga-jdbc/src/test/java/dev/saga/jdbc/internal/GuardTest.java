package dev.saga.jdbc.internal;

import static dev.saga.jdbc.internal.Rows.get;
import static dev.saga.jdbc.internal.Rows.inThread;
import static dev.saga.jdbc.internal.Rows.together;
import static dev.saga.jdbc.internal.Rows.unique;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.zaxxer.hikari.HikariDataSource;
import dev.saga.IdempotencyConflictException;
import dev.saga.IdempotencyGuard;
import dev.saga.IdempotencyKey;
import dev.saga.InvalidSagaContextException;
import dev.saga.KeyVoidedException;
import dev.saga.StepRejectedException;
import dev.saga.internal.guard.DefaultIdempotencyGuard;
import dev.saga.internal.json.Contexts;
import dev.saga.internal.json.JacksonSerializer;
import dev.saga.jdbc.internal.transaction.TransactionTracker;
import dev.saga.jdbc.testing.TestDatabase;
import dev.saga.jdbc.testing.TestStores;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.dao.ConcurrencyFailureException;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.UnexpectedRollbackException;
import org.springframework.transaction.support.TransactionTemplate;

/** The guard on each database, judged by the rows that its work leaves. */
@ParameterizedClass
@EnumSource(TestDatabase.class)
class GuardTest extends DatabaseFixture {
    private static final int COMMITTED = Connection.TRANSACTION_READ_COMMITTED;
    private static final int REPEATABLE = Connection.TRANSACTION_REPEATABLE_READ;
    private static final int SERIALIZABLE = Connection.TRANSACTION_SERIALIZABLE;

    record Receipt(String id, long cents) {}

    private final IdempotencyKey key = IdempotencyKey.generate();
    private final AtomicInteger runs = new AtomicInteger();
    private HikariDataSource pool;
    private JdbcTemplate jdbc;
    private TransactionTemplate transactions;
    private JdbcSagaStore store;
    private IdempotencyGuard guard;

    private void open(int isolation) {
        assumeTrue(
                kind != TestDatabase.PGBOUNCER || isolation == COMMITTED,
                "The level would stay on the pooled server connection.");
        pool = pool(8);
        pool.setTransactionIsolation(String.valueOf(isolation));
        jdbc = new JdbcTemplate(pool);
        JdbcTransactionManager manager = new JdbcTransactionManager(pool);
        TransactionTracker.track(manager);
        transactions = new TransactionTemplate(manager);
        store = closing(TestStores.open(pool, manager, kind.settings()));
        guard = new DefaultIdempotencyGuard(store.guard(), new Contexts(JacksonSerializer.defaults(), 1_000));
        jdbc.execute(
                "CREATE TABLE IF NOT EXISTS postings (id VARCHAR(36) PRIMARY KEY, account VARCHAR(36), cents INT)");
    }

    private Receipt post(IdempotencyKey account, int cents) {
        runs.incrementAndGet();
        Receipt receipt = new Receipt(unique(), cents);
        jdbc.update("INSERT INTO postings VALUES (?, ?, ?)", receipt.id(), account.value(), cents);
        return receipt;
    }

    private Receipt charge(IdempotencyKey key) {
        return guard.once(key, Receipt.class, () -> post(key, 100));
    }

    private boolean refund(IdempotencyKey key) {
        return guard.undo(key, () -> post(key, -100));
    }

    private Receipt decline() {
        post(key, 100);
        throw new StepRejectedException("declined", "No funds.");
    }

    private List<Integer> postings(IdempotencyKey account) {
        return jdbc.queryForList(
                "SELECT cents FROM postings WHERE account = ? ORDER BY cents DESC", Integer.class, account.value());
    }

    @ParameterizedTest
    @ValueSource(ints = {COMMITTED, REPEATABLE, SERIALIZABLE})
    void racingRepeatsGetTheFirstResult(int isolation) {
        open(isolation);

        assertThat(Set.copyOf(together(8, i -> charge(key)))).containsExactly(charge(key));
        assertThat(postings(key)).containsExactly(100);
    }

    @ParameterizedTest
    @ValueSource(ints = {COMMITTED, REPEATABLE, SERIALIZABLE})
    void anActionThatRacesItsUndoLeavesBothOrNeither(int isolation) {
        open(isolation);
        List<IdempotencyKey> keys = Stream.generate(IdempotencyKey::generate)
                .limit(isolation == (isInnoDb() ? REPEATABLE : COMMITTED) ? 1_000 : 50)
                .toList();
        Map<String, Integer> expected = new HashMap<>();

        for (IdempotencyKey raced : keys) {
            List<Boolean> ran = together(2, i -> i == 0 ? chargedUnlessVoided(raced) : refund(raced));
            assertThat(ran.get(1)).isEqualTo(ran.get(0));
            expected.put(raced.value(), ran.get(0) ? 2 : 0);
        }

        Map<String, Integer> rows = new HashMap<>();
        jdbc.query("SELECT account FROM postings", row -> {
            rows.merge(row.getString(1), 1, Integer::sum);
        });
        assertThat(expected)
                .allSatisfy((account, count) ->
                        assertThat(rows.getOrDefault(account, 0)).isEqualTo(count));
    }

    private boolean chargedUnlessVoided(IdempotencyKey key) {
        try {
            return charge(key) != null;
        } catch (KeyVoidedException voided) {
            return false;
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {COMMITTED, REPEATABLE})
    void ofRacingUndosOneRuns(int isolation) {
        open(isolation);
        charge(key);

        assertThat(together(8, i -> refund(key))).containsOnlyOnce(true);
        assertThat(postings(key)).containsExactly(100, -100);
        assertThatThrownBy(() -> charge(key)).isInstanceOf(KeyVoidedException.class);
    }

    @ParameterizedTest
    @ValueSource(ints = {COMMITTED, REPEATABLE})
    void noAnswerSpoilsTheCallersTransactionAlsoIfItIsNewerThanItsSnapshot(int isolation) {
        open(isolation);
        IdempotencyKey voided = IdempotencyKey.generate();
        IdempotencyKey rejected = IdempotencyKey.generate();
        IdempotencyKey own = IdempotencyKey.generate();

        transactions.executeWithoutResult(status -> {
            post(own, 1);
            Receipt first = get(inThread(() -> {
                refund(voided);
                assertThatThrownBy(() -> guard.once(rejected, Receipt.class, this::decline))
                        .hasMessage("No funds.");
                return guard.once(key, Map.of("cents", 100), Receipt.class, () -> post(key, 100));
            }));
            assertThat(charge(key)).isEqualTo(first);
            assertThatThrownBy(() -> guard.once(key, Map.of("cents", 200), Receipt.class, () -> post(key, 200)))
                    .isInstanceOfSatisfying(
                            IdempotencyConflictException.class,
                            conflict -> assertThat(conflict.sagaId()).isEmpty());
            assertThatThrownBy(() -> charge(voided)).isInstanceOf(KeyVoidedException.class);
            assertThatThrownBy(() -> charge(rejected)).hasMessage("No funds.");
            assertThat(refund(voided)).isFalse();
            assertThat(charge(own)).isEqualTo(charge(own));
        });

        assertThat(postings(own)).containsExactly(100, 1);
    }

    @ParameterizedTest
    @ValueSource(ints = {COMMITTED, REPEATABLE})
    void aDuplicateThatWaitsBehindARejectionCannotSucceed(int isolation) {
        open(isolation);
        CompletableFuture<Boolean> holding = new CompletableFuture<>();
        CompletableFuture<List<Throwable>> duplicates =
                inThread(() -> get(holding) ? together(3, i -> catchThrowable(() -> charge(key))) : List.of());

        // The caller's transaction holds the key for a while after the work has thrown.
        assertThatThrownBy(() -> transactions.executeWithoutResult(status -> guard.once(key, Receipt.class, () -> {
                    holding.complete(true);
                    eventually(() -> assertThat(pool.getHikariPoolMXBean().getActiveConnections())
                            .isGreaterThan(3));
                    return decline();
                })))
                .hasMessage("No funds.");

        assertThat(get(duplicates))
                .allSatisfy(answer -> assertThat(answer)
                        .isInstanceOfSatisfying(
                                StepRejectedException.class,
                                rejection -> assertThat(rejection.code()).contains("declined")));
        assertThat(refund(key)).isFalse();
        assertThatThrownBy(() -> charge(key)).hasMessage("No funds.");
        assertThat(postings(key)).isEmpty();
    }

    /** The work stands in for the first call, whose rejection may be stored just as this one takes the key. */
    @Test
    void aRejectionThatShowsOnlyAfterTheWorkUndoesIt() {
        open(COMMITTED);
        IdempotencyKey joined = IdempotencyKey.generate();

        assertThatThrownBy(() -> chargeBesideARejection(key)).hasMessage("No funds.");
        // A caller could catch a rejection and go on, but its transaction now has to roll back.
        assertThatThrownBy(() -> transactions.execute(status -> chargeBesideARejection(joined)))
                .isInstanceOf(ConcurrencyFailureException.class);

        assertThatThrownBy(() -> charge(joined)).hasMessage("No funds.");
        assertThat(postings(key)).isEmpty();
        assertThat(postings(joined)).isEmpty();
    }

    private Receipt chargeBesideARejection(IdempotencyKey key) {
        return guard.once(key, Receipt.class, () -> {
            get(inThread(() -> jdbc.update(
                    "INSERT INTO saga_guard_rejections (guard_key, stored_at, message) VALUES (?, CURRENT_TIMESTAMP, 'No funds.')",
                    key.value())));
            return post(key, 100);
        });
    }

    @Test
    void aLockTimeoutSpeaksOfTheGuard() {
        assumeTrue(kind == TestDatabase.POSTGRESQL, "The wording is the same on every database.");
        open(COMMITTED);

        transactions.executeWithoutResult(holder -> {
            charge(key);
            assertThat(get(inThread(() -> catchThrowable(() -> transactions.execute(waiter -> {
                        jdbc.execute("SET LOCAL lock_timeout = 1");
                        return charge(key);
                    })))))
                    .isInstanceOf(ConcurrencyFailureException.class)
                    .hasMessageContaining("the guard's write");
        });
    }

    @Test
    void workThatThrowsOrWhoseResultCannotBeStoredLeavesTheKeyNew() {
        open(COMMITTED);
        assertThatThrownBy(() -> guard.once(key, Receipt.class, () -> {
                    post(key, 1);
                    throw new IllegalStateException("A bug.");
                }))
                .hasMessage("A bug.");
        assertThatThrownBy(() ->
                        guard.once(key, String.class, () -> post(key, 2).id().repeat(99)))
                .isInstanceOf(InvalidSagaContextException.class);
        assertThatThrownBy(() -> transactions.executeWithoutResult(status -> assertThatThrownBy(
                                () -> guard.once(key, Receipt.class, () -> charge(key)))
                        .hasMessageContaining("its own key")))
                .isInstanceOf(UnexpectedRollbackException.class);

        charge(key);
        assertThatThrownBy(() -> guard.undo(key, this::decline)).hasMessage("No funds.");

        assertThat(refund(key)).isTrue();
        assertThat(postings(key)).containsExactly(100, -100);
    }

    @ParameterizedTest
    @ValueSource(ints = {COMMITTED, REPEATABLE})
    void aTransactionSeesItsOwnUndo(int isolation) {
        open(isolation);
        charge(key);

        transactions.executeWithoutResult(status -> {
            assertThat(refund(key)).isTrue();
            assertThatThrownBy(() -> charge(key)).isInstanceOf(KeyVoidedException.class);
        });
    }

    @Test
    void aResultMayBeNullAndKeysAreComparedExactly() {
        open(COMMITTED);
        List<String> keys = List.of(key.value() + "a", key.value() + "A", key.value() + "a ");

        Stream.concat(keys.stream(), keys.stream())
                .forEach(each -> assertThat(guard.once(IdempotencyKey.of(each), Void.class, () -> {
                            runs.incrementAndGet();
                            return null;
                        }))
                        .isNull());

        assertThat(runs).hasValue(3);
    }

    @Test
    void aPurgeForgetsOnlyWhatIsOlder() {
        open(COMMITTED);
        IdempotencyKey rejected = IdempotencyKey.generate();
        charge(key);
        assertThatThrownBy(() -> guard.once(rejected, Receipt.class, this::decline))
                .hasMessage("No funds.");

        assertThat(store.guard().purge(store.now() - 3_600_000)).isZero();
        eventually(
                () -> assertThat(store.guard().purge(store.now() + 3_600_000)).isZero());

        charge(key);
        charge(rejected);
        assertThat(postings(key)).containsExactly(100, 100);
    }

    @Test
    void anUndoNeverRunsOnASnapshotThatLacksItsAction() {
        open(REPEATABLE);
        List<List<Integer>> seenByUndo = new ArrayList<>();
        Runnable undo = () -> guard.undo(key, () -> seenByUndo.add(postings(key)));

        assertThatThrownBy(() -> transactions.executeWithoutResult(status -> {
                    postings(key);
                    guard.undo(IdempotencyKey.generate(), () -> {});
                    get(inThread(() -> charge(key)));
                    undo.run();
                }))
                .isInstanceOf(ConcurrencyFailureException.class);
        transactions.executeWithoutResult(status -> undo.run());

        assertThat(seenByUndo).containsExactly(List.of(100));
    }

    @Test
    void workThatSwallowsADatabaseErrorIsNeverAnsweredAsIfItStood() {
        open(COMMITTED);
        Receipt receipt = charge(key);
        Runnable violate =
                () -> assertThatThrownBy(() -> jdbc.update("INSERT INTO postings VALUES (?, '', 0)", receipt.id()))
                        .isInstanceOf(DataAccessException.class);
        IdempotencyKey declined = IdempotencyKey.generate();

        Throwable undoFailure = catchThrowable(() -> guard.undo(key, () -> {
            post(key, -100);
            violate.run();
        }));
        assertThatThrownBy(() -> guard.once(declined, Receipt.class, () -> {
                    violate.run();
                    throw new StepRejectedException("Taken.");
                }))
                .hasMessage("Taken.");

        assertThat(postings(key)).hasSize(undoFailure == null ? 2 : 1);
        assertThatThrownBy(() -> charge(declined)).hasMessage("Taken.");
    }
}
