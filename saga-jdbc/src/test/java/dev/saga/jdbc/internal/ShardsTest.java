package dev.saga.jdbc.internal;

import static dev.saga.jdbc.internal.Rows.LEASE;
import static dev.saga.jdbc.internal.Rows.NEVER;
import static dev.saga.jdbc.internal.Rows.PAST;
import static dev.saga.jdbc.internal.Rows.SIGNATURE;
import static dev.saga.jdbc.internal.Rows.TOKEN;
import static dev.saga.jdbc.internal.Rows.claimed;
import static dev.saga.jdbc.internal.Rows.get;
import static dev.saga.jdbc.internal.Rows.keyed;
import static dev.saga.jdbc.internal.Rows.reread;
import static dev.saga.jdbc.internal.Rows.row;
import static dev.saga.jdbc.internal.Rows.step;
import static dev.saga.jdbc.internal.Rows.stored;
import static dev.saga.jdbc.internal.Rows.unique;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.zaxxer.hikari.HikariDataSource;
import dev.saga.SagaStatus;
import dev.saga.SagaStoreException;
import dev.saga.internal.store.CommitUnknownException;
import dev.saga.internal.store.SagaRow;
import dev.saga.internal.store.Schedule;
import dev.saga.internal.store.SideRows;
import dev.saga.internal.store.Update;
import dev.saga.jdbc.internal.sql.Writes;
import dev.saga.jdbc.testing.CitusWorkers;
import dev.saga.jdbc.testing.TestDatabase;
import dev.saga.jdbc.testing.TestStores;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.util.Throwables;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/** Where the store's statements go on Citus. */
@ParameterizedClass
@EnumSource(value = TestDatabase.class, names = "CITUS")
class ShardsTest extends DatabaseFixture {

    private static final String AWKWARD = "'); DROP TABLE sagas; -- %L %s %% \\ \" ? $1 {} \uD83D\uDE00";

    private HikariDataSource pool;
    private JdbcSagaStore store;
    private CitusWorkers workers;

    @BeforeEach
    void openStore() {
        pool = pool(2);
        store = open(pool);
        workers = new CitusWorkers(database());
    }

    @Test
    void aSagaIsWrittenAndReadWhileEveryOtherShardIsLocked() throws Exception {
        SagaRow row = row("alone", AWKWARD + unique(), TOKEN, PAST, "{}");
        SideRows side = SideRows.ofLabels(row.key(), Map.of(), Map.of("order", AWKWARD));
        lockAllBut(workers.shardOf("sagas", row.key()));

        assertThat(get(store.insert(row, side, LEASE))).isEmpty();
        assertThat(get(store.checkpoint(
                        step(row).with(side.withMessage(row.key(), new SideRows.Message("paid", AWKWARD))))))
                .isTrue();
        assertThat(get(store.modify(row.id(), read -> Optional.of(step(read))))).isTrue();
        store.commitWith(row.id(), () -> Rows::step);
        assertThat(get(store.renew(Map.of(row.id(), TOKEN), LEASE))).containsExactly(row.id());

        assertThat(reread(store, row).version()).isEqualTo(3);
        assertThat(store.hasMessage(row.key(), new SideRows.Message("paid", AWKWARD)))
                .isTrue();
    }

    @Test
    void aNodeFindsAndChangesASagaThatItHasNeverSeen() {
        SagaRow row = stored(store, claimed());

        assertThat(get(open(pool).find(row.id()))).contains(row);
        assertThat(get(open(pool).checkpoint(step(row)))).isTrue();
        assertThat(get(open(pool).renew(Map.of(row.id(), TOKEN), LEASE))).containsExactly(row.id());
    }

    @Test
    void manyWritesToOneShardAreEachFenced() throws SQLException {
        List<SagaRow> rows = IntStream.range(0, 200)
                .mapToObj(i -> row("many", AWKWARD + unique(), TOKEN, PAST, AWKWARD))
                .toList();
        SagaRow repeat = keyed(stored(store, claimed()).key());
        Writes.Result inserted = writeInParts(
                divide(Stream.concat(rows.stream(), Stream.of(repeat)).toList(), List.of()));
        assertThat(inserted.inserted())
                .containsExactlyInAnyOrderElementsOf(
                        rows.stream().map(SagaRow::id).toList());
        List<SagaRow> before = rows.stream().map(row -> reread(store, row)).toList();
        List<Schedule> schedules =
                List.of(new Schedule.Keep(), new Schedule.Release(NEVER, SIGNATURE), new Schedule.End(PAST));
        // Every fifth has a stale version, and every seventh another's claim.
        List<Update> updates = IntStream.range(0, rows.size())
                .mapToObj(i -> new Update(
                        rows.get(i).id(),
                        i % 7 == 0 ? 1 : TOKEN,
                        i % 5 == 0 ? 1 : 0,
                        SagaStatus.STUCK,
                        AWKWARD + i,
                        i % 2 == 0 ? null : "",
                        schedules.get(i % 3),
                        SideRows.ofLabels(
                                rows.get(i).key(),
                                Map.of(),
                                Map.of("row", rows.get(i).id()))))
                .toList();

        Writes.Result updated = writeInParts(divide(List.of(), updates));

        for (int i = 0; i < rows.size(); i++) {
            boolean applies = i % 5 != 0 && i % 7 != 0;
            assertThat(updated.updated().contains(rows.get(i).id())).isEqualTo(applies);
            assertThat(reread(store, rows.get(i)))
                    .isEqualTo(applies ? before.get(i).after(updates.get(i)) : before.get(i));
        }
        assertThat(workers.coordinator()
                        .queryForList("SELECT label_value FROM saga_labels WHERE label = 'row'", String.class))
                .containsExactlyInAnyOrderElementsOf(updated.updated());
    }

    @Test
    void aBatchFindsAShardThatHasMovedSinceItWasDivided() throws SQLException {
        List<SagaRow> rows =
                IntStream.range(0, 100).mapToObj(i -> keyed(unique())).toList();
        Divided batch = divide(rows, List.of());
        CitusWorkers.Shard moved = workers.shardOf("sagas", rows.get(0).key());
        CitusWorkers.Shard target = workers.shardsOf("sagas").stream()
                .filter(shard -> shard.group() != moved.group())
                .findAny()
                .orElseThrow();
        workers.coordinator()
                .queryForList(
                        "SELECT citus_move_shard_placement(?, ?, ?, ?, ?, 'block_writes')",
                        moved.id(),
                        moved.host(),
                        moved.port(),
                        target.host(),
                        target.port());

        assertThat(writeInParts(batch).inserted()).hasSize(100);

        rows.forEach(row -> assertThat(get(store.findByKey(row.key()))).contains(row));
    }

    @Test
    void aWriteThatItsWorkersStandbyLacksStaysUnseen() {
        JdbcSagaStore impatient = closing(TestStores.open(pool, null, kind.settings(Duration.ofSeconds(2))));
        SagaRow row = keyed(unique());
        JdbcTemplate worker = on(workers.shardOf("sagas", row.key()));
        try {
            setStandby(worker, "absent");

            assertThatThrownBy(() -> get(impatient.insert(row, LEASE))).isInstanceOf(CommitUnknownException.class);

            assertThat(
                            worker.queryForList(
                                    "SELECT pid FROM pg_stat_activity WHERE wait_event = 'SyncRep' AND query LIKE '%saga_run%'"))
                    .hasSize(1);
            assertThat(get(impatient.findByKey(row.key()))).isEmpty();
        } finally {
            setStandby(worker, "");
        }
    }

    @Test
    void aWorkerThatEndsABatchsSessionPutsNoValueInTheLog() {
        Logs logs = closing(new Logs());
        SagaRow row = row("logged", "secret-" + unique(), 0, NEVER, "secret");
        CitusWorkers.Shard shard = workers.shardOf("sagas", row.key());
        // As a worker does when it is shut down during a statement.
        on(shard)
                .execute(
                        "SET citus.enable_ddl_propagation = off; SET citus.enable_manual_changes_to_shards = on; ALTER TABLE sagas_"
                                + shard.id()
                                + " ADD CHECK (name <> 'logged' OR (pg_terminate_backend(pg_backend_pid()) AND pg_sleep(60) IS NULL))");

        Throwable failure = catchThrowable(() -> get(store.insert(row, LEASE)));

        assertThat(failure).isInstanceOf(CommitUnknownException.class).hasMessageContaining("57P01");
        assertThat(logs.text() + Throwables.getStackTrace(failure)).doesNotContain("secret");
    }

    @Test
    void leasesAreRenewedOnTheWorkersThatAnswer() {
        JdbcSagaStore impatient = closing(TestStores.open(pool, null, kind.settings(Duration.ofSeconds(2))));
        List<SagaRow> rows =
                Stream.generate(() -> stored(impatient, claimed())).limit(40).toList();
        Map<String, Long> claims = rows.stream().collect(Collectors.toMap(SagaRow::id, SagaRow::claim));
        int first = workers.shardsOf("sagas").stream()
                .mapToInt(CitusWorkers.Shard::group)
                .min()
                .orElseThrow();
        workers.shardsOf("sagas").stream()
                .filter(shard -> shard.group() == first)
                .forEach(this::lock);

        assertThatThrownBy(() -> get(impatient.renew(claims, Duration.ofDays(1))))
                .isInstanceOf(SagaStoreException.class);

        assertThat(rows)
                .filteredOn(row -> workers.shardOf("sagas", row.key()).group() != first)
                .isNotEmpty()
                .allMatch(row -> reread(impatient, row).dueAt() > row.dueAt());
    }

    private JdbcTemplate on(CitusWorkers.Shard shard) {
        return new JdbcTemplate(new DriverManagerDataSource(
                shard.url(), database().username(), database().password()));
    }

    /** Commits wait only once the checkpointer has read the setting too, which it does before a checkpoint. */
    private static void setStandby(JdbcTemplate worker, String name) {
        worker.execute("ALTER SYSTEM SET synchronous_standby_names = '" + name + "'");
        worker.execute("SELECT pg_reload_conf()");
        eventually(() -> assertThat(worker.queryForObject("SHOW synchronous_standby_names", String.class))
                .isEqualTo(name));
        worker.execute("CHECKPOINT");
    }

    private record Divided(List<Writes.NewRow> inserts, List<Update> updates, List<Writes.Part> parts) {}

    private Divided divide(List<SagaRow> rows, List<Update> updates) throws SQLException {
        StoreParts parts = StoreParts.of(store);
        List<Writes.NewRow> inserts =
                rows.stream().map(row -> new Writes.NewRow(row, LEASE)).toList();
        return new Divided(inserts, updates, parts.writes().divide(parts.sessions()::attempt, inserts, updates));
    }

    private Writes.Result writeInParts(Divided batch) {
        Writes.Result all = new Writes.Result();
        for (Writes.Part part : batch.parts()) {
            Writes.Result result = StoreParts.of(store)
                    .sessions()
                    .write(session -> part.writes()
                            .write(
                                    session,
                                    batch.inserts().stream()
                                            .filter(insert -> part.ids()
                                                    .contains(insert.row().id()))
                                            .toList(),
                                    batch.updates().stream()
                                            .filter(update -> part.ids().contains(update.id()))
                                            .toList(),
                                    Writes.LockWait.BRIEF));
            all.inserted().addAll(result.inserted());
            all.updated().addAll(result.updated());
        }
        return all;
    }

    private void lockAllBut(CitusWorkers.Shard spared) {
        workers.shardsOf("sagas").stream()
                .filter(shard -> !shard.equals(spared))
                .forEach(this::lock);
    }

    private void lock(CitusWorkers.Shard shard) {
        SingleConnectionDataSource worker = closing(new SingleConnectionDataSource(
                shard.url(), database().username(), database().password(), true));
        worker.setAutoCommit(false);
        new JdbcTemplate(worker)
                .execute("SET citus.enable_manual_changes_to_shards = on; LOCK TABLE sagas_" + shard.id());
    }
}
