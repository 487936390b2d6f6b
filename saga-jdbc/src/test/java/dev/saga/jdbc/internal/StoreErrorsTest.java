package dev.saga.jdbc.internal;

import static dev.saga.jdbc.internal.Rows.LEASE;
import static dev.saga.jdbc.internal.Rows.PAST;
import static dev.saga.jdbc.internal.Rows.claim;
import static dev.saga.jdbc.internal.Rows.claimed;
import static dev.saga.jdbc.internal.Rows.due;
import static dev.saga.jdbc.internal.Rows.get;
import static dev.saga.jdbc.internal.Rows.step;
import static dev.saga.jdbc.internal.Rows.stored;
import static dev.saga.jdbc.internal.Rows.together;
import static dev.saga.jdbc.internal.Rows.unique;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.saga.SagaStoreException;
import dev.saga.internal.store.CommitUnknownException;
import dev.saga.internal.store.SagaRow;
import dev.saga.jdbc.testing.TestDatabase;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** A failure of the node, or one whose outcome the database does not know, is no refusal and stops nothing. */
@ParameterizedClass
@EnumSource(
        value = TestDatabase.class,
        names = {"POSTGRESQL", "MARIADB"})
class StoreErrorsTest extends DatabaseFixture {

    private Tap tap;
    private JdbcSagaStore store;

    @BeforeEach
    void openStore() {
        tap = tap();
        store = open(poolOver(tap));
    }

    @Test
    void anErrorInAnyWriteIsAnUnknownOutcomeAndLeavesNoLock() {
        SagaRow row = stored(store, due(unique(), PAST));
        for (Supplier<CompletableFuture<?>> write : List.<Supplier<CompletableFuture<?>>>of(
                () -> store.insert(claimed(), LEASE),
                () -> store.checkpoint(step(row)),
                () -> store.claim(claim(row.name(), 1)),
                () -> store.modify(row.id(), read -> Optional.of(step(read))))) {
            tap.before = StoreErrorsTest::runOutOfMemoryInWrites;
            CompletableFuture<?> answer = write.get();

            assertThatThrownBy(() -> get(answer))
                    .isInstanceOf(CommitUnknownException.class)
                    .hasCauseInstanceOf(OutOfMemoryError.class);
        }
        tap.before = sql -> {};
        eventually(() -> assertThat(get(store.checkpoint(step(row)))).isTrue());
    }

    @Test
    void everyWriterOfABatchThatFailsIsAnsweredAndBatchesGoOn() {
        tap.before = StoreErrorsTest::runOutOfMemoryInWrites;
        assertThat(together(16, i -> catchThrowable(() -> get(store.insert(claimed(), LEASE)))))
                .hasOnlyElementsOfType(CommitUnknownException.class);

        tap.before = sql -> {};
        assertThat(together(16, i -> get(store.insert(claimed(), LEASE)))).containsOnly(Optional.empty());
    }

    @Test
    void anErrorWhileAFailureIsDescribedStopsNoFlusher() {
        tap.before = sql -> {
            if (sql.contains("INSERT")) {
                throw new SQLException("", "XX000") {
                    private static final long serialVersionUID = 1L;

                    @Override
                    public StackTraceElement[] getStackTrace() {
                        throw new OutOfMemoryError();
                    }
                };
            }
        };
        assertThat(together(16, i -> catchThrowable(() -> get(store.insert(claimed(), LEASE)))))
                .hasOnlyElementsOfType(CommitUnknownException.class);

        tap.before = sql -> {};
        assertThat(together(16, i -> get(store.insert(claimed(), LEASE)))).containsOnly(Optional.empty());
    }

    @Test
    void anErrorInAReadIsAnOutage() {
        tap.before = sql -> {
            throw new OutOfMemoryError();
        };
        CompletableFuture<?> answer = store.reload(unique());
        tap.before = sql -> {};

        assertThatThrownBy(() -> get(answer)).isExactlyInstanceOf(SagaStoreException.class);
    }

    @Test
    void aCommitThatTheDatabaseOrTheDriverCannotVouchForIsUnknown() {
        for (SQLException failure : List.of(
                new SQLException("result is ambiguous", "40003"),
                new SQLException("Ran out of memory retrieving query results.", "53200", new OutOfMemoryError()))) {
            failNextInsert(failure);

            assertThatThrownBy(() -> get(store.insert(claimed(), LEASE))).isInstanceOf(CommitUnknownException.class);
        }
    }

    @Test
    void aWriteDuringTheFailoverOfMariaDbsDriverIsUnknown() {
        assumeTrue(isInnoDb());
        failNextInsert(new SQLTransientConnectionException("The driver has reconnected.", "25S03"));

        assertThatThrownBy(() -> get(store.insert(claimed(), LEASE))).isInstanceOf(CommitUnknownException.class);
    }

    @Test
    void aConflictInGroupReplicationIsRetried() {
        failNextInsert(
                kind == TestDatabase.POSTGRESQL
                        ? new SQLException("could not serialize access", "40001")
                        : new SQLException(
                                "Plugin instructed the server to rollback the current transaction.", "40000", 3101));

        assertThat(get(store.insert(claimed(), LEASE))).isEmpty();
    }

    private void failNextInsert(SQLException failure) {
        AtomicBoolean failed = new AtomicBoolean();
        tap.before = sql -> {
            if (sql.contains("INSERT") && !failed.getAndSet(true)) {
                throw failure;
            }
        };
    }

    private static void runOutOfMemoryInWrites(String sql) {
        if (sql.matches("(?s).*(INSERT|UPDATE .* SET ).*")) {
            throw new OutOfMemoryError();
        }
    }
}
