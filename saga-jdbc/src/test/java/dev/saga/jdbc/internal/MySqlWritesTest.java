package dev.saga.jdbc.internal;

import static dev.saga.SagaStatus.COMPENSATED;
import static dev.saga.SagaStatus.EXECUTING;
import static dev.saga.SagaStatus.STUCK;
import static dev.saga.jdbc.internal.Rows.LEASE;
import static dev.saga.jdbc.internal.Rows.NEVER;
import static dev.saga.jdbc.internal.Rows.PAST;
import static dev.saga.jdbc.internal.Rows.claimed;
import static dev.saga.jdbc.internal.Rows.get;
import static dev.saga.jdbc.internal.Rows.step;
import static dev.saga.jdbc.internal.Rows.stored;
import static dev.saga.jdbc.internal.Rows.update;
import static org.assertj.core.api.Assertions.assertThat;

import dev.saga.internal.store.SagaRow;
import dev.saga.internal.store.Schedule;
import dev.saga.internal.store.Update;
import dev.saga.jdbc.internal.sql.Writes;
import dev.saga.jdbc.testing.TestDatabase;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The statements for a lone write, and for a batch of updates that set different columns. */
@ParameterizedClass
@EnumSource(
        value = TestDatabase.class,
        names = {"MARIADB", "MYSQL"})
class MySqlWritesTest extends DatabaseFixture {

    @Test
    void aLoneWriteNeedsNoTransaction() {
        Tap tap = tap();
        JdbcSagaStore store = open(tap);
        SagaRow row = claimed();
        tap.statements.clear();

        get(store.insert(row, LEASE));
        assertThat(get(store.checkpoint(step(row)))).isTrue();

        // The key is read first. MySQL's INSERT cannot be told not to wait, which costs it another read.
        assertThat(tap.statements).hasSize(kind == TestDatabase.MARIADB ? 3 : 4);
    }

    @Test
    void eachUpdateOfALongBatchSetsOnlyItsOwnColumns() {
        JdbcSagaStore store = open(pool(2));
        List<SagaRow> rows =
                IntStream.range(0, 70).mapToObj(i -> stored(store, claimed())).toList();
        List<Update> updates = IntStream.range(0, rows.size())
                .mapToObj(i -> varied(rows.get(i), i))
                .toList();

        Writes.Result result = StoreParts.of(store)
                .sessions()
                .write(session ->
                        StoreParts.of(store).writes().write(session, List.of(), updates, Writes.LockWait.BRIEF));

        assertThat(result.updated()).hasSameSizeAs(rows);
        for (int i = 0; i < rows.size(); i++) {
            assertThat(Rows.reread(store, rows.get(i))).isEqualTo(rows.get(i).after(updates.get(i)));
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aTakenKeyOrAStaleUpdateLeavesTheRestOfItsBatchWrittenOnce(boolean takenKey) {
        JdbcSagaStore store = open(pool(2));
        SagaRow running = stored(store, claimed());
        SagaRow other = stored(store, claimed());
        SagaRow fresh = claimed();
        List<Writes.NewRow> inserts =
                List.of(new Writes.NewRow(fresh, LEASE), new Writes.NewRow(takenKey ? other : claimed(), LEASE));
        List<Update> updates = List.of(step(running), step(takenKey ? other : other.after(step(other))));

        Writes writes = StoreParts.of(store).writes();
        Writes.Result result = StoreParts.of(store)
                .sessions()
                .write(session -> writes.write(session, inserts, updates, Writes.LockWait.BRIEF));

        assertThat(result.inserted()).contains(fresh.id()).hasSize(takenKey ? 1 : 2);
        assertThat(result.existing()).hasSize(takenKey ? 1 : 0);
        assertThat(result.updated()).contains(running.id()).hasSize(takenKey ? 2 : 1);
        assertThat(Rows.reread(store, running).version()).isOne();
        assertThat(Rows.reread(store, other).version()).isEqualTo(takenKey ? 1 : 0);
    }

    private static Update varied(SagaRow row, int number) {
        return switch (number % 4) {
            case 0 -> step(row);
            case 1 -> update(row, STUCK, new Schedule.Release(NEVER - number, number));
            case 2 -> update(row, COMPENSATED, new Schedule.End(PAST + number));
            default ->
                new Update(
                        row.id(),
                        row.claim(),
                        0,
                        EXECUTING,
                        "é' " + number,
                        "{\"日本\":" + number + "}",
                        new Schedule.Keep());
        };
    }
}
