package dev.saga.jdbc.internal;

import static dev.saga.jdbc.internal.Rows.LEASE;
import static dev.saga.jdbc.internal.Rows.claimed;
import static dev.saga.jdbc.internal.Rows.get;
import static dev.saga.jdbc.internal.Rows.inThread;
import static dev.saga.jdbc.internal.Rows.keyed;
import static dev.saga.jdbc.internal.Rows.reread;
import static dev.saga.jdbc.internal.Rows.step;
import static dev.saga.jdbc.internal.Rows.stored;
import static dev.saga.jdbc.internal.Rows.unique;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.zaxxer.hikari.HikariDataSource;
import dev.saga.IdempotencyGuard;
import dev.saga.IdempotencyKey;
import dev.saga.SagaStoreException;
import dev.saga.internal.guard.DefaultIdempotencyGuard;
import dev.saga.internal.json.Contexts;
import dev.saga.internal.json.JacksonSerializer;
import dev.saga.internal.store.SagaRow;
import dev.saga.jdbc.testing.CitusWorkers;
import dev.saga.jdbc.testing.TestDatabase;
import java.util.Optional;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** On Citus, the application's writes and the library's are on different servers, and still share one fate. */
@ParameterizedClass
@EnumSource(value = TestDatabase.class, names = "CITUS")
class TwoPhaseCommitTest extends DatabaseFixture {

    private final IdempotencyKey key = IdempotencyKey.generate();
    private HikariDataSource pool;
    private JdbcTemplate jdbc;
    private JdbcSagaStore store;
    private IdempotencyGuard guard;

    @BeforeEach
    void openStore() {
        pool = pool(4);
        jdbc = new JdbcTemplate(pool);
        store = open(pool);
        guard = new DefaultIdempotencyGuard(store.guard(), new Contexts(JacksonSerializer.defaults(), 1_000));
        jdbc.execute("CREATE TABLE seats (number INT)");
        jdbc.execute("CREATE TABLE charges (account TEXT)");
        jdbc.execute("SELECT create_distributed_table('charges', 'account', shard_count => 2)");
        closing(() -> jdbc.execute("DROP TABLE seats, charges"));
    }

    @Test
    void aStartAndASignalFallWithTheCoordinatorsCommit() {
        SagaRow started = keyed(unique());
        SagaRow signalled = stored(store, claimed());

        failAtCommit(() -> get(store.insert(started, LEASE)));
        failAtCommit(() -> get(store.modify(signalled.id(), row -> Optional.of(step(row)))));

        assertThat(get(store.findByKey(started.key()))).isEmpty();
        assertThat(reread(store, signalled)).isEqualTo(signalled);
    }

    @Test
    void soDoesATransactionalStep() {
        SagaRow row = stored(store, claimed());

        assertThatThrownBy(() -> store.commitWith(row.id(), () -> {
                    jdbc.execute("SET TRANSACTION ISOLATION LEVEL SERIALIZABLE");
                    doomCommit();
                    return Rows::step;
                }))
                .hasMessageContainingAll("JDBC commit", "could not serialize");

        assertThat(reread(store, row)).isEqualTo(row);
    }

    @Test
    void soDoesTheGuardsWorkOnAWorker() {
        failAtCommit(() -> guard.once(key, Integer.class, () -> jdbc.update("INSERT INTO charges VALUES ('ann')")));

        assertThat(charges()).isZero();
    }

    @Test
    void anUndoWaitsForAWorkerThatHasYetToCommitItsAction() {
        guard.once(key, Integer.class, () -> 1);
        leaveChargeInDoubt();

        untilItRuns(() -> guard.undo(key, () -> jdbc.update("DELETE FROM charges WHERE account = 'ann'")));

        assertThat(charges()).isZero();
    }

    @Test
    void soDoesATransactionalCompensation() {
        SagaRow row = stored(store, claimed());
        leaveChargeInDoubt();

        untilItRuns(() -> {
            store.commitWith(row.id(), () -> {
                jdbc.update("DELETE FROM charges WHERE account = 'ann'");
                return Rows::step;
            });
        });

        assertThat(charges()).isZero();
    }

    @Test
    void anUndoIsRefusedInACallersSnapshotOfDistributedTables() {
        guard.once(key, Integer.class, () -> 1);
        TransactionTemplate snapshot = transactions(pool);
        snapshot.setIsolationLevel(TransactionDefinition.ISOLATION_REPEATABLE_READ);

        assertThatThrownBy(() -> snapshot.execute(status -> guard.undo(key, () -> {})))
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining("READ COMMITTED");

        assertThat(guard.undo(key, () -> {})).isTrue();
    }

    private void failAtCommit(Runnable work) {
        TransactionTemplate serializable = transactions(pool);
        serializable.setIsolationLevel(TransactionDefinition.ISOLATION_SERIALIZABLE);
        assertThatThrownBy(() -> serializable.executeWithoutResult(status -> {
                    doomCommit();
                    work.run();
                }))
                .hasMessageContainingAll("JDBC commit", "could not serialize");
    }

    /** PostgreSQL finds this conflict after Citus has told the workers to commit, or to prepare: as late as a crash. */
    private void doomCommit() {
        takeSeat();
        TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
            @Override
            public void beforeCommit(boolean readOnly) {
                TransactionTemplate rival = transactions(pool);
                rival.setIsolationLevel(TransactionDefinition.ISOLATION_SERIALIZABLE);
                get(inThread(() -> rival.execute(status -> takeSeat())));
            }
        });
    }

    private int takeSeat() {
        return jdbc.update("INSERT INTO seats SELECT COUNT(*) FROM seats");
    }

    /** What a worker's crash between the two phases leaves: committed at the coordinator, and prepared at the worker. */
    private void leaveChargeInDoubt() {
        CitusWorkers.Shard shard = new CitusWorkers(database()).shardOf("charges", "ann");
        String transaction = "citus_0_1_" + System.nanoTime() + "_0";
        // Recovery would roll back a prepared transaction that has no record, and forget a record that has none.
        transactions(pool).executeWithoutResult(status -> {
            jdbc.execute("LOCK TABLE pg_dist_transaction");
            jdbc.update("INSERT INTO pg_dist_transaction (groupid, gid) VALUES (?, ?)", shard.group(), transaction);
            new JdbcTemplate(new DriverManagerDataSource(
                            shard.url(), database().username(), database().password()))
                    .execute("BEGIN; INSERT INTO charges_" + shard.id() + " VALUES ('ann'); PREPARE TRANSACTION '"
                            + transaction + "'");
        });
    }

    /** Citus may recover by itself at any moment, so the first try need not be refused. */
    private void untilItRuns(ThrowingCallable work) {
        Throwable refused = catchThrowable(work);
        jdbc.execute("SELECT recover_prepared_transactions()");
        if (refused != null) {
            assertThat(refused)
                    .isInstanceOf(SagaStoreException.class)
                    .hasMessageContaining("citus.recover_2pc_interval");
            assertThat(catchThrowable(work)).isNull();
        }
    }

    private int charges() {
        return jdbc.queryForObject("SELECT COUNT(*) FROM charges", Integer.class);
    }
}
