package dev.saga.jdbc.internal.catalog;

import static dev.saga.jdbc.internal.Rows.LEASE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.saga.SagaStatus;
import dev.saga.internal.key.ChildKeys;
import dev.saga.internal.store.SagaRow;
import dev.saga.jdbc.internal.DatabaseFixture;
import dev.saga.jdbc.internal.JdbcSagaStore;
import dev.saga.jdbc.internal.schema.DefinitionRecords.Application;
import dev.saga.jdbc.testing.TestDatabase;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.jdbc.core.JdbcTemplate;

class JdbcSagaPurgeTest {
    private static final long BEGIN = 1_600_000_000_000L;
    private static final long CUTOFF = BEGIN + 10_000;

    @ParameterizedTest
    @EnumSource
    void onlyExpiredSagasGoAndEachIsArchivedOnce(TestDatabase kind) {
        try (FilledTable table = new FilledTable(kind);
                JdbcSagaStore otherNode = table.anotherNode()) {
            JdbcSagaPurge purge = table.store.purge();
            // Every status, with ends and due times on both sides of the cutoff.
            List<SagaRow> rows = IntStream.range(0, 1_100)
                    .mapToObj(i -> FilledTable.row(
                            i, "order", FilledTable.STATUSES.get(i % 8), BEGIN + i, i % 5 == 0 ? CUTOFF : CUTOFF - 1))
                    .toList();
            List<SagaRow> expired =
                    rows.stream().filter(JdbcSagaPurgeTest::isExpired).toList();
            List<String> kept = rows.stream()
                    .filter(row -> !isExpired(row))
                    .map(SagaRow::id)
                    .toList();
            table.add(rows);

            purge.round(CUTOFF).claimBatch(LEASE).orElseThrow().release();
            assertThat(table.ids()).hasSameSizeAs(rows);

            // The other node does a whole round while this one holds its first batch.
            JdbcSagaPurge.ClaimedBatch held =
                    purge.round(CUTOFF).claimBatch(LEASE).orElseThrow();
            List<SagaRow> archived = new ArrayList<>(held.read());
            assertThat(round(otherNode.purge(), archived)).isEqualTo(expired.size() - JdbcSagaPurge.ARCHIVED_BATCH);
            assertThat(held.delete()).isEqualTo(JdbcSagaPurge.ARCHIVED_BATCH);

            assertThat(archived)
                    .usingRecursiveFieldByFieldElementComparatorIgnoringFields("claim")
                    .isEqualTo(expired);
            assertThat(table.ids()).isEqualTo(kept);

            SagaRow again = FilledTable.row(3, "order", SagaStatus.STARTED, CUTOFF, CUTOFF);
            assertThat(again.key()).isEqualTo(expired.get(0).key());
            assertThat(table.store.insert(again, Duration.ofSeconds(30)).join()).isEmpty();
        }
    }

    @ParameterizedTest
    @EnumSource
    void aChildIsKeptUntilItsParentHasEnded(TestDatabase kind) {
        try (FilledTable table = new FilledTable(kind)) {
            List<SagaRow> rows = IntStream.range(0, 4)
                    .mapToObj(i -> FilledTable.row(
                            i, "order", i == 0 ? SagaStatus.WAITING : SagaStatus.COMPLETED, BEGIN + i, BEGIN + i))
                    .toList();
            table.add(rows.subList(0, 2));
            table.add(List.of(childOf(rows.get(0), rows.get(2)), childOf(rows.get(1), rows.get(3))));

            table.store.purge().round(CUTOFF).deleteBatch();

            assertThat(table.ids())
                    .containsExactly(rows.get(0).id(), rows.get(2).id());
        }
    }

    @Test
    void withoutAnArchiveItDeletesInBoundedBatches() {
        try (FilledTable table = completed(TestDatabase.H2, JdbcSagaPurge.BATCH + 1)) {
            JdbcSagaPurge.Round round = table.store.purge().round(CUTOFF);

            assertThat(round.deleteBatch()).isEqualTo(JdbcSagaPurge.BATCH);
            assertThat(round.deleteBatch()).isEqualTo(1);
            assertThat(round.isOver()).isTrue();
            assertThat(table.ids()).isEmpty();
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MARIADB", "CITUS"})
    void theBatchOfANodeThatFallsSilentGoesToAnotherAfterTheLease(TestDatabase kind) {
        try (FilledTable table = completed(kind, 3)) {
            List<SagaRow> archived = new ArrayList<>();

            assertThat(table.store.purge().round(CUTOFF).claimBatch(Duration.ofMillis(200)))
                    .isPresent();

            DatabaseFixture.eventually(() -> {
                round(table.store.purge(), archived);
                assertThat(table.ids()).isEmpty();
            });
            assertThat(archived).hasSize(3);
        }
    }

    @Test
    void aRenewalMovesTheClaimOnUnlessAnotherNodeHasTakenIt() {
        try (FilledTable table = completed(TestDatabase.H2, 2)) {
            JdbcTemplate outside = new JdbcTemplate(table.database.pool(1));
            JdbcSagaPurge.ClaimedBatch batch =
                    table.store.purge().round(CUTOFF).claimBatch(LEASE).orElseThrow();
            long until = batch.read().get(0).claim();
            outside.update("UPDATE sagas SET claim = 7 WHERE idempotency_key = 'key-1'");

            DatabaseFixture.eventually(() -> {
                batch.renew();
                assertThat(batch.read().get(0).claim()).isGreaterThan(until);
            });
            batch.release();

            assertThat(batch.read()).map(SagaRow::claim).containsExactly(0L, 7L);
        }
    }

    @ParameterizedTest
    @EnumSource
    void besideAnotherApplicationItPagesThroughEachOfTheOtherNames(TestDatabase kind) {
        try (FilledTable table = new FilledTable(kind)) {
            List<String> names = List.of("Charge", "charge", "order");
            List<SagaRow> rows = IntStream.range(0, 330)
                    .mapToObj(i -> FilledTable.row(i, names.get(i % 3), SagaStatus.COMPLETED, BEGIN + i, BEGIN + i))
                    .toList();
            table.add(rows);
            table.store.definitions().register(new Application("billing", Map.of("charge", Set.of("cents"))));
            table.store.definitions().register(new Application("shop", Map.of("order", Set.of("id"))));

            assertThat(round(table.store.purge(), new ArrayList<>())).isEqualTo(220);

            assertThat(table.ids())
                    .isEqualTo(rows.stream()
                            .filter(row -> row.name().equals("charge"))
                            .map(SagaRow::id)
                            .toList());
        }
    }

    private static FilledTable completed(TestDatabase kind, int count) {
        FilledTable table = new FilledTable(kind);
        table.add(IntStream.range(0, count)
                .mapToObj(i -> FilledTable.row(i, "order", SagaStatus.COMPLETED, BEGIN + i, BEGIN + i))
                .toList());
        return table;
    }

    private static boolean isExpired(SagaRow row) {
        return row.status().isEnded() && row.endedAt() < CUTOFF;
    }

    private static int round(JdbcSagaPurge purge, List<SagaRow> archived) {
        int purged = 0;
        JdbcSagaPurge.Round round = purge.round(CUTOFF);
        while (!round.isOver()) {
            JdbcSagaPurge.ClaimedBatch batch = round.claimBatch(LEASE).orElse(null);
            if (batch != null) {
                archived.addAll(batch.read());
                purged += batch.delete();
            }
        }
        return purged;
    }

    private static SagaRow childOf(SagaRow parent, SagaRow row) {
        return new SagaRow(
                row.id(),
                row.name(),
                ChildKeys.of(parent.id(), 0, 0, 0),
                null,
                row.status(),
                row.shape(),
                null,
                row.context(),
                row.state(),
                0,
                0,
                0,
                row.startedAt(),
                row.endedAt());
    }
}
