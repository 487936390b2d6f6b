package dev.saga.jdbc.internal;

import static dev.saga.jdbc.internal.Rows.LEASE;
import static dev.saga.jdbc.internal.Rows.NEVER;
import static dev.saga.jdbc.internal.Rows.PAST;
import static dev.saga.jdbc.internal.Rows.TOKEN;
import static dev.saga.jdbc.internal.Rows.claim;
import static dev.saga.jdbc.internal.Rows.claimed;
import static dev.saga.jdbc.internal.Rows.due;
import static dev.saga.jdbc.internal.Rows.get;
import static dev.saga.jdbc.internal.Rows.inThread;
import static dev.saga.jdbc.internal.Rows.keyed;
import static dev.saga.jdbc.internal.Rows.row;
import static dev.saga.jdbc.internal.Rows.step;
import static dev.saga.jdbc.internal.Rows.stored;
import static dev.saga.jdbc.internal.Rows.unique;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.zaxxer.hikari.HikariDataSource;
import dev.saga.internal.store.SagaRow;
import dev.saga.jdbc.internal.sql.Session;
import dev.saga.jdbc.internal.sql.Writes;
import dev.saga.jdbc.testing.TestDatabase;
import dev.saga.jdbc.testing.TestStores;
import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/** A node that is frozen, or cut off, keeps no saga's row from the others. The servers have their default settings. */
@ParameterizedClass
@EnumSource(value = TestDatabase.class, names = "H2", mode = EnumSource.Mode.EXCLUDE)
class SilentNodeTest extends DatabaseFixture {

    private static final String MARK = "large-context";
    private static final Duration SHORT_LEASE = Duration.ofSeconds(2);

    /** So that only the absence of a lock passes, and no timeout. */
    private static final Duration LONG_LEASE = Duration.ofHours(1);

    @Test
    void noRowIsLockedWhileLargeContextsAreSentToIt() throws IOException {
        JdbcSagaStore other = open(pool(1));
        String name = unique();
        List<SagaRow> large = IntStream.range(0, 32)
                .mapToObj(i -> row(name, unique(), 0, PAST, MARK + "c".repeat(500_000)))
                .toList();
        large.stream().map(row -> other.insert(row, LEASE)).toList().forEach(Rows::get);
        SagaRow running = stored(other, claimed());
        Relay relay = new Relay(database());
        JdbcSagaStore frozen = behind(relay, LONG_LEASE);
        List<Writes.NewRow> repeats = large.stream()
                .map(row -> new Writes.NewRow(keyed(row.key()), LEASE))
                .toList();

        freeze(relay, () -> frozen.claim(claim(name, 32)));
        freeze(relay, () -> frozen.modify(large.get(0).id(), row -> Optional.of(step(row))));
        freeze(relay, () -> {
            Writes writes = StoreParts.of(frozen).writes();
            StoreParts.of(frozen)
                    .sessions()
                    .write(session -> writes.write(session, repeats, List.of(step(running)), Writes.LockWait.NONE));
            return frozen.find(large.get(0).id());
        });

        eventually(() -> assertThat(unlocked(name)).isEqualTo(32));
        eventually(() ->
                assertThat(get(other.renew(Map.of(running.id(), TOKEN), LEASE))).hasSize(1));
    }

    @Test
    void theDatabaseEndsTheTransactionsThatItLeftOpen() {
        JdbcSagaStore other = open(pool(1));
        String name = unique();
        SagaRow due = stored(other, due(name, PAST));
        SagaRow renewed = stored(other, row(name, unique(), TOKEN, PAST, "{}"));
        SagaRow stepped = stored(other, row(name, unique(), TOKEN, PAST, "{}"));
        SagaRow signalled = stored(other, row(name, unique(), 0, NEVER, "{}"));
        SagaRow purged = stored(other, row(name, unique(), 0, NEVER, "{}"));
        Tap tap = tap();
        JdbcSagaStore frozen = closing(TestStores.open(poolOver(tap), null, kind.settings(SHORT_LEASE)));
        CompletableFuture<Boolean> thaw = new CompletableFuture<>();
        closing(() -> thaw.complete(true));
        Semaphore frozenOrDone = new Semaphore(0);
        tap.before = sql -> {
            if (sql.equals("COMMIT")) {
                frozenOrDone.release();
                thaw.join();
            }
        };

        for (Supplier<CompletableFuture<?>> work : List.<Supplier<CompletableFuture<?>>>of(
                () -> frozen.claim(claim(due.name(), 1)),
                () -> frozen.renew(Map.of(renewed.id(), TOKEN), LEASE),
                () -> frozen.checkpoint(step(stepped)),
                () -> frozen.modify(signalled.id(), row -> Optional.of(step(row))),
                () -> CompletableFuture.completedFuture(StoreParts.of(frozen)
                        .sessions()
                        .slow(outside -> outside.inTransaction(session ->
                                StoreParts.of(frozen).table().lock(session, UUID.fromString(purged.id()))))))) {
            inThread(() -> work.get().thenRun(frozenOrDone::release));
            frozenOrDone.acquireUninterruptibly();
        }

        eventually(() -> assertThat(unlocked(name)).isEqualTo(5));
    }

    @Test
    void aLimitedTransactionEndsEvenWhileTheDatabaseIsBlockedSending() throws Exception {
        JdbcSagaStore store = closing(TestStores.open(pool(1), null, kind.settings(SHORT_LEASE)));
        assumeTrue(System.getProperty("os.name").equals("Linux") || isInnoDb(), "PostgreSQL needs Linux for this.");
        SagaRow row = stored(store, row(unique(), unique(), 0, NEVER, MARK + "c".repeat(500_000)));
        Relay relay = closing(new Relay(database()));
        Connection connection = DriverManager.getConnection(
                relay.url(), database().username(), database().password());
        connection.setAutoCommit(false);
        Session session = new Session(connection, StoreParts.of(store).dialect());
        StoreParts.of(store).dialect().limitSilence(connection);
        StoreParts.of(store).table().lock(session, UUID.fromString(row.id()));
        String copies = "SELECT context" + ", context".repeat(15) + " FROM sagas WHERE name = ?";

        freeze(relay, () -> {
            try (connection) {
                return session.query(
                        copies + (" UNION ALL " + copies).repeat(3),
                        List.of(row.name(), row.name(), row.name(), row.name()),
                        r -> 1);
            } catch (SQLException cut) {
                return cut;
            }
        });

        eventually(() -> assertThat(unlocked(row.name())).isEqualTo(1));
    }

    private JdbcSagaStore behind(Relay relay, Duration lease) {
        HikariDataSource pool = pool(1);
        pool.setJdbcUrl(relay.url());
        JdbcSagaStore store = closing(TestStores.open(pool, null, kind.settings(lease)));
        closing(relay);
        return store;
    }

    private static void freeze(Relay relay, Supplier<?> work) {
        relay.stopReadingAt(MARK);
        CompletableFuture<?> done = inThread(work);
        eventually(() -> assertThat(relay.hasStoppedReading() || done.isDone()).isTrue());
        if (!relay.hasStoppedReading()) {
            get(done);
        }
        assumeTrue(relay.hasStoppedReading(), "The connection is encrypted.");
    }

    private int unlocked(String name) throws SQLException {
        try (Connection connection = DriverManager.getConnection(
                database().url(), database().username(), database().password())) {
            JdbcTemplate jdbc = new JdbcTemplate(new SingleConnectionDataSource(connection, true));
            return jdbc.queryForList("SELECT idempotency_key FROM sagas WHERE name = ?", String.class, name).stream()
                    .mapToInt(key -> jdbc.queryForList(
                                    "SELECT status FROM sagas WHERE idempotency_key = ? FOR UPDATE SKIP LOCKED", key)
                            .size())
                    .sum();
        }
    }
}
