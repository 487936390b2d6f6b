package dev.saga.spring;

import static dev.saga.SagaStatus.COMPENSATED;
import static dev.saga.SagaStatus.COMPLETED;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.saga.Saga;
import dev.saga.SagaStatus;
import dev.saga.StepRejectedException;
import dev.saga.jdbc.testing.Database;
import dev.saga.jdbc.testing.TestDatabase;
import dev.saga.spring.fixture.Ledger;
import dev.saga.spring.fixture.Node;
import dev.saga.spring.fixture.Order;
import dev.saga.spring.fixture.ScriptedSaga;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.JdbcTemplate;

/** The step has one attempt, so a saga completes only if no failure was held against it. */
@ParameterizedClass
@EnumSource(
        value = TestDatabase.class,
        names = {"POSTGRESQL", "MARIADB", "MYSQL", "CITUS"})
class StepOutageTest {
    private static Database database;
    private static HikariDataSource pool;
    private static Node node;

    private final Order order = Order.of(5);
    private final AtomicInteger calls = new AtomicInteger();

    @Parameter
    TestDatabase kind;

    @BeforeParameterizedClassInvocation
    static void boot(TestDatabase kind) {
        database = kind.create();
        pool = database.pool(2);
        pool.setConnectionTimeout(250);
        node = new Node(
                pool,
                new Ledger(),
                more -> more.register(ScriptedSaga.class),
                "saga.worker.poll-interval=10ms",
                "saga.worker.lease=2s");
        node.jdbc().execute("CREATE TABLE notes (order_id VARCHAR(64))");
    }

    @AfterParameterizedClassInvocation(injectArguments = false)
    static void shutDown() {
        if (node != null) {
            node.close();
            database.close();
            node = null;
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"thrown", "hidden", "swallowed", "not met"})
    void readOnlySessionsUseNoAttemptAndLeaveThePool(String failure) throws SQLException {
        try (Connection first = pool.getConnection();
                Connection second = pool.getConnection()) {
            for (Connection connection : List.of(first, second)) {
                try (Statement statement = connection.createStatement()) {
                    statement.execute(
                            isPostgres()
                                    ? "SET default_transaction_read_only = on"
                                    : "SET SESSION TRANSACTION READ ONLY");
                }
            }
        }

        SagaStatus end = run((order, step) -> {
            try {
                if (!failure.equals("not met")) {
                    note();
                }
            } catch (DataAccessException e) {
                if (!failure.equals("swallowed")) {
                    throw failure.equals("thrown") ? e : new IOException("The note was not saved.");
                }
            }
        });
        pool.getHikariPoolMXBean().softEvictConnections();

        assertThat(end).isEqualTo(COMPLETED);
        assertThat(calls).hasValueGreaterThan(1);
        assertThat(notes()).isEqualTo(failure.equals("not met") ? 0 : 1);
    }

    @Test
    void aConnectionThatIsLostUnderAStatementUsesNoAttempt() {
        SagaStatus end = run((order, step) -> {
            note();
            if (calls.get() <= 2) {
                endOwnSession();
            }
        });

        assertThat(end).isEqualTo(COMPLETED);
        assertThat(notes()).isOne();
    }

    @Test
    void anExhaustedPoolUsesNoAttempt() {
        SagaStatus end = run((order, step) -> {
            note();
            if (calls.get() == 1) {
                try (Connection last = pool.getConnection()) {
                    last.clearWarnings();
                    pool.getConnection().close();
                }
            }
        });

        assertThat(end).isEqualTo(COMPLETED);
        assertThat(notes()).isOne();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aFullDiskOrAnEmptyPoolUsesNoAttemptHoweverLongItLasts(boolean disk) {
        SagaStatus end = run((order, step) -> {
            if (calls.get() <= 20) {
                throw disk
                        ? new SQLException("Full", isPostgres() ? "53100" : "HY000", 1021)
                        : new SQLTransientConnectionException("No connection came free.");
            }
        });

        assertThat(end).isEqualTo(COMPLETED);
    }

    @Test
    void aStepThatLosesItsConnectionEveryTimeFailsInTheEnd() {
        assertThat(run((order, step) -> endOwnSession())).isEqualTo(COMPENSATED);
        assertThat(calls).hasValueGreaterThan(8);
    }

    @Test
    void anotherDatabasesOutageIsTheStepsFailure() {
        JdbcTemplate participant = new JdbcTemplate(database.pool(1));

        assertThat(run((order, step) -> endSession(participant))).isEqualTo(COMPENSATED);
        assertThat(calls).hasValue(1);
    }

    @Test
    void aRejectionStandsWhateverBecameOfTheConnection() {
        SagaStatus end = run((order, step) -> {
            try {
                endOwnSession();
            } catch (DataAccessException e) {
                throw new StepRejectedException("No.");
            }
        });

        assertThat(end).isEqualTo(COMPENSATED);
        assertThat(calls).hasValue(1);
    }

    private SagaStatus run(Saga.Action<Order> script) {
        return node.endOf(ScriptedSaga.start(node, order, (order, step) -> {
            calls.incrementAndGet();
            script.run(order, step);
        }));
    }

    private void endOwnSession() {
        endSession(node.jdbc());
    }

    private void endSession(JdbcTemplate jdbc) {
        jdbc.execute(isPostgres() ? "SELECT pg_terminate_backend(pg_backend_pid())" : "KILL CONNECTION_ID()");
    }

    private void note() {
        node.jdbc().update("INSERT INTO notes VALUES (?)", order.id());
    }

    private int notes() {
        return new JdbcTemplate(database.pool(1))
                .queryForObject("SELECT COUNT(*) FROM notes WHERE order_id = ?", Integer.class, order.id());
    }

    private boolean isPostgres() {
        return kind == TestDatabase.POSTGRESQL || kind == TestDatabase.CITUS;
    }
}
