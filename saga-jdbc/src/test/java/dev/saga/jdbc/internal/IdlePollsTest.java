package dev.saga.jdbc.internal;

import static dev.saga.jdbc.internal.Rows.LEASE;
import static dev.saga.jdbc.internal.Rows.PAST;
import static dev.saga.jdbc.internal.Rows.TOKEN;
import static dev.saga.jdbc.internal.Rows.claim;
import static dev.saga.jdbc.internal.Rows.due;
import static dev.saga.jdbc.internal.Rows.get;
import static dev.saga.jdbc.internal.Rows.stored;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.saga.internal.store.Claim;
import dev.saga.internal.store.SagaRow;
import dev.saga.jdbc.internal.sql.Claims;
import dev.saga.jdbc.testing.Database;
import dev.saga.jdbc.testing.TestDatabase;
import dev.saga.jdbc.testing.TestStores;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.JdbcTemplate;

/** Polls on PostgreSQL while a long snapshot keeps the index entries of many ended sagas. */
class IdlePollsTest {
    private static final String NAME = "cluttered";
    private static final int DEAD_ENTRIES = 100_000;

    private static Database database;
    private static HikariDataSource pool;
    private static Connection snapshot;

    private final JdbcSagaStore store = TestStores.open(pool, null, TestStores.DEFAULTS);

    @BeforeAll
    static void clutter() throws SQLException {
        database = TestDatabase.POSTGRESQL.create();
        pool = database.pool(4);
        TestStores.open(pool, null, TestStores.DEFAULTS).close();
        JdbcTemplate jdbc = new JdbcTemplate(pool);
        // In no order, so that each entry leads to another page.
        jdbc.update("""
                INSERT INTO sagas (id, started_at, name, idempotency_key, shape, context, claim, due_at, version, status, state)
                SELECT md5(n::text)::uuid, now(), ?, n, '', '', 0, now() - (1 + random()) * interval '1 hour', 0, 'STARTED', ''
                FROM generate_series(1, ?) n""", NAME, DEAD_ENTRIES);
        jdbc.execute("ANALYZE sagas");
        snapshot = pool.getConnection();
        snapshot.setAutoCommit(false);
        snapshot.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
        try (Statement statement = snapshot.createStatement()) {
            statement.execute("SELECT FROM sagas LIMIT 1");
        }
        jdbc.update("DELETE FROM sagas");
    }

    @AfterEach
    void closeStore() {
        store.close();
    }

    @AfterAll
    static void drop() throws SQLException {
        snapshot.close();
        database.close();
    }

    @Test
    void anIdlePollStopsPassingOverTheDeadEntries() {
        Claims claims =
                StoreParts.of(store).dialect().claims(StoreParts.of(store).table());
        String sql = "SELECT pg_stat_get_xact_tuples_returned('sagas_due'::regclass)";

        List<Long> entries = IntStream.range(0, 5)
                .mapToObj(poll -> StoreParts.of(store)
                        .sessions()
                        .write(outside -> outside.inTransaction(session -> {
                            long before = session.query(sql, List.of(), row -> row.getLong(1))
                                    .get(0);
                            claims.claim(session, claim(NAME, 1));
                            return session.query(sql, List.of(), row -> row.getLong(1))
                                            .get(0)
                                    - before;
                        })))
                .toList();

        assertThat(entries.subList(0, 3)).allMatch(count -> count >= DEAD_ENTRIES);
        assertThat(entries.subList(3, 5)).allMatch(count -> count < 100);
    }

    @Test
    void theNextPollFindsASagaThatHasJustFallenDue() {
        becomeIdle(LEASE);
        SagaRow row = stored(store, due(NAME, store.now() - 100));

        assertThat(poll(LEASE)).containsExactly(row.id());
    }

    @Test
    void theNextPollFindsASagaOfAnotherName() {
        becomeIdle(LEASE);
        stored(store, due("another", PAST));

        assertThat(get(store.claim(claim("another", 1)))).hasSize(1);
    }

    @Test
    void theNextPollFindsWhatALongTransactionOfThisNodeWrote() {
        becomeIdle(LEASE);
        SagaRow row = due(NAME, PAST);

        DatabaseFixture.transactions(pool).executeWithoutResult(status -> {
            get(store.insert(row, LEASE));
            store.afterCommit(() -> {});
        });

        assertThat(poll(LEASE)).containsExactly(row.id());
    }

    @Test
    void whatAnotherNodeCommittedLateIsFoundAfterALease() {
        Duration lease = Duration.ofMillis(300);
        becomeIdle(lease);
        SagaRow row = stored(store, due(NAME, PAST));

        DatabaseFixture.eventually(() -> assertThat(poll(lease)).containsExactly(row.id()));
        new JdbcTemplate(pool).update("DELETE FROM sagas WHERE idempotency_key = ?", row.key());
    }

    private void becomeIdle(Duration lease) {
        for (int i = 0; i < 4; i++) {
            assertThat(poll(lease)).isEmpty();
        }
    }

    private List<String> poll(Duration lease) {
        Claim claim = new Claim(TOKEN, lease, 1, Long.MAX_VALUE, claim(NAME, 1).quotas());
        return get(store.claim(claim)).stream().map(SagaRow::id).toList();
    }
}
