package dev.saga.jdbc.internal;

import static dev.saga.jdbc.internal.Rows.LEASE;
import static dev.saga.jdbc.internal.Rows.claimed;
import static dev.saga.jdbc.internal.Rows.get;
import static dev.saga.jdbc.internal.Rows.reread;
import static dev.saga.jdbc.internal.Rows.step;
import static dev.saga.jdbc.internal.Rows.stored;
import static dev.saga.jdbc.internal.Rows.unique;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import dev.saga.internal.store.SagaRow;
import dev.saga.internal.store.SideRows;
import dev.saga.internal.store.Update;
import dev.saga.jdbc.internal.sql.Session;
import dev.saga.jdbc.internal.sql.Writes;
import dev.saga.jdbc.testing.TestDatabase;
import dev.saga.jdbc.testing.TestStores;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The compound statement that writes a batch. Another store checks the rows, so only what has committed counts. */
@ParameterizedClass
@EnumSource(value = TestDatabase.class, names = "MARIADB")
class MariaDbWritesTest extends DatabaseFixture {

    @Test
    void aBatchAndItsSideRowsTakeOneRoundTrip() throws SQLException {
        Tap tap = tap();
        JdbcSagaStore store = open(tap);
        SagaRow running = stored(store, claimed());
        tap.statements.clear();

        write(store, labelled(claimed(), unique()), step(running));

        assertThat(tap.statements).hasSize(1);
    }

    @ParameterizedTest
    @CsvSource({
        "mariadb, useServerPrepStmts=true",
        "mariadb, useAffectedRows=true",
        "mariadb, sessionVariables=completion_type=CHAIN",
        "mariadb, sessionVariables=sql_mode=ORACLE",
        "mariadb, sessionVariables=sql_mode=NO_BACKSLASH_ESCAPES",
        "mysql, sslMode=DISABLED",
        "mysql, sslMode=DISABLED&useServerPrepStmts=true"
    })
    void aBatchCommitsWholeOrNotAtAllWithEitherDriverAndAnySetting(String driver, String setting) throws SQLException {
        JdbcSagaStore other = open(pool(2));
        HikariDataSource pool = pool(2);
        pool.setJdbcUrl(database().url().replace("jdbc:mariadb:", "jdbc:" + driver + ":") + "&" + setting);
        JdbcSagaStore store = open(pool);
        SagaRow running = stored(other, claimed());
        SagaRow fresh = claimed();
        String label = unique() + "'; \\ END %s";

        assertThatThrownBy(() -> write(store, withLabelOfNoSaga(fresh), step(running)))
                .isInstanceOf(SQLException.class);
        assertThat(get(other.find(fresh.id()))).isEmpty();
        assertThat(reread(other, running).version()).isZero();

        SagaRow lone = stored(store, claimed());
        assertThat(get(other.find(lone.id()))).isPresent();

        Writes.Result result = write(store, labelled(fresh, label), step(running));
        assertThat(result.inserted()).containsExactly(fresh.id());
        assertThat(result.updated()).containsExactly(running.id());
        assertThat(get(other.findByLabel("order", label, 2)))
                .extracting(SagaRow::id)
                .containsExactly(fresh.id());
        assertThat(reread(other, running).version()).isOne();
    }

    @Test
    void aBatchThatFailsHoldsNoLockWhileItsNodeIsSilent() {
        JdbcSagaStore other = open(pool(2));
        SagaRow running = stored(other, claimed());
        Tap tap = tap();
        JdbcSagaStore store = open(tap);
        List<Boolean> writtenMeanwhile = new ArrayList<>();
        tap.before = sql -> {
            if (sql.startsWith("ROLLBACK")) {
                writtenMeanwhile.add(get(other.checkpoint(step(running))));
            }
        };

        assertThatThrownBy(() -> write(store, withLabelOfNoSaga(claimed()), step(running)))
                .isInstanceOf(SQLException.class);

        assertThat(writtenMeanwhile).containsExactly(true);
    }

    /** A kill that comes between two statements of a batch skips its handler, and leaves the session like this. */
    @Test
    void theDatabaseEndsATransactionThatACompoundStatementLeftOpen() throws SQLException {
        JdbcSagaStore store = closing(TestStores.open(pool(2), null, kind.settings(Duration.ofSeconds(2))));
        SagaRow running = stored(store, claimed());
        StoreParts parts = StoreParts.of(store);
        Connection silent = closing(DriverManager.getConnection(database().url()));
        parts.dialect().configure(silent);

        new Session(silent, parts.dialect())
                .update(
                        "BEGIN NOT ATOMIC START TRANSACTION; UPDATE sagas SET version = 9 WHERE id = ?; END",
                        List.of(running.id()));

        eventually(() -> assertThat(get(store.checkpoint(step(running)))).isTrue());
    }

    @Test
    void aBatchSetsThatTimeoutOnASessionThatHasLostIt() throws SQLException {
        JdbcSagaStore store = open(pool(2));
        StoreParts parts = StoreParts.of(store);
        Session reconnected =
                new Session(closing(DriverManager.getConnection(database().url())), parts.dialect());

        parts.writes()
                .write(
                        reconnected,
                        List.of(labelled(claimed(), unique())),
                        List.of(step(stored(store, claimed()))),
                        Writes.LockWait.BRIEF);

        assertThat(reconnected.query("SELECT @@idle_write_transaction_timeout", List.of(), row -> row.getLong(1)))
                .containsExactly(parts.dialect().timeouts().silence().toSeconds());
    }

    @Test
    void aServerThatRefusesCompoundStatementsIsReportedOnce() {
        Logs logs = closing(new Logs());
        HikariDataSource pool = pool(2);
        pool.setJdbcUrl(database().url() + "&sessionVariables=sql_mode=ORACLE");

        stored(open(pool), claimed());

        assertThat(logs.text()).containsOnlyOnce("refused a compound statement, with error 1064");
    }

    private static Writes.NewRow labelled(SagaRow row, String value) {
        return new Writes.NewRow(row, SideRows.ofLabels(row.key(), Map.of(), Map.of("order", value)), LEASE);
    }

    /** Its side rows are refused, after the sagas have been written. */
    private static Writes.NewRow withLabelOfNoSaga(SagaRow row) {
        return new Writes.NewRow(row, SideRows.ofLabels(unique(), Map.of(), Map.of("order", "1")), LEASE);
    }

    private static Writes.Result write(JdbcSagaStore store, Writes.NewRow insert, Update update) throws SQLException {
        StoreParts parts = StoreParts.of(store);
        Writes writes = parts.writes();
        return parts.sessions()
                .attempt(session -> writes.write(session, List.of(insert), List.of(update), Writes.LockWait.BRIEF));
    }
}
