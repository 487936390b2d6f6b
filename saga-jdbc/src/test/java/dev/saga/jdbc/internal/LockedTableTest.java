package dev.saga.jdbc.internal;

import static dev.saga.jdbc.internal.Rows.LEASE;
import static dev.saga.jdbc.internal.Rows.PAST;
import static dev.saga.jdbc.internal.Rows.TOKEN;
import static dev.saga.jdbc.internal.Rows.claim;
import static dev.saga.jdbc.internal.Rows.claimed;
import static dev.saga.jdbc.internal.Rows.due;
import static dev.saga.jdbc.internal.Rows.get;
import static dev.saga.jdbc.internal.Rows.step;
import static dev.saga.jdbc.internal.Rows.stored;
import static dev.saga.jdbc.internal.Rows.together;
import static dev.saga.jdbc.internal.Rows.unique;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.saga.SagaStoreException;
import dev.saga.internal.store.CommitUnknownException;
import dev.saga.internal.store.SagaRow;
import dev.saga.jdbc.testing.TestDatabase;
import dev.saga.jdbc.testing.TestStores;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

@ParameterizedClass
@EnumSource(value = TestDatabase.class, names = "H2", mode = EnumSource.Mode.EXCLUDE)
class LockedTableTest extends DatabaseFixture {

    @Test
    void everyStatementIsCancelledAndLeavesNoBackendWaiting() throws SQLException {
        JdbcSagaStore store = closing(TestStores.open(pool(1), null, kind.settings(Duration.ofSeconds(2))));
        SagaRow running = stored(store, claimed());
        SagaRow due = stored(store, due(unique(), PAST));
        SagaRow fresh = claimed();
        Connection locker = closing(pool(1).getConnection());
        JdbcTemplate locking = new JdbcTemplate(new SingleConnectionDataSource(locker, true));
        locker.setAutoCommit(false);
        locking.execute(isPostgres() ? "LOCK TABLE sagas IN SHARE MODE" : "LOCK TABLES sagas READ");
        List<Supplier<CompletableFuture<?>>> writes = List.of(
                () -> store.insert(fresh, LEASE),
                () -> store.checkpoint(step(running)),
                () -> store.claim(claim(due.name(), 1)),
                () -> store.renew(Map.of(running.id(), TOKEN), LEASE),
                () -> store.modify(due.id(), row -> Optional.of(step(row))));

        List<Throwable> failures = together(
                writes.size(), i -> catchThrowable(() -> get(writes.get(i).get())));

        eventually(() -> assertThat(waitingBackends()).isZero());
        // The coordinator's cancel may reach a worker after its commit.
        Class<?> expected = kind == TestDatabase.CITUS ? CommitUnknownException.class : SagaStoreException.class;
        assertThat(failures).allSatisfy(failure -> assertThat(failure).isExactlyInstanceOf(expected));
        locking.execute(isPostgres() ? "COMMIT" : "UNLOCK TABLES");
        assertThat(get(store.insert(fresh, LEASE))).isEmpty();
        assertThat(get(store.checkpoint(step(running)))).isTrue();
    }

    private Integer waitingBackends() {
        String sql = kind == TestDatabase.CITUS
                ? "SELECT COUNT(*) FROM citus_locks WHERE NOT granted"
                : isPostgres()
                        ? "SELECT COUNT(*) FROM pg_locks WHERE relation = 'sagas'::regclass AND NOT granted"
                        : "SELECT COUNT(*) FROM information_schema.processlist WHERE db = DATABASE() AND state LIKE 'Waiting for table%'";
        return new JdbcTemplate(pool(1)).queryForObject(sql, Integer.class);
    }
}
