package dev.saga.spring;

import static dev.saga.SagaStatus.COMPLETED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.saga.SagaExecution;
import dev.saga.jdbc.testing.Database;
import dev.saga.jdbc.testing.TestDatabase;
import dev.saga.spring.fixture.Ledger;
import dev.saga.spring.fixture.Node;
import dev.saga.spring.fixture.Order;
import dev.saga.spring.fixture.ScriptedSaga;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** To the database, a thread that stops between the saga's write and the commit is a node that has frozen there. */
class SilentStepTest {
    @ParameterizedTest
    @EnumSource(value = TestDatabase.class, names = "H2", mode = EnumSource.Mode.EXCLUDE)
    void theDatabaseFreesTheSagasRowAndThePoolKeepsNoSetting(TestDatabase kind) {
        CompletableFuture<Boolean> frozen = new CompletableFuture<>();
        CompletableFuture<Boolean> thawed = new CompletableFuture<>();
        try (Database database = kind.create();
                Node node = new Node(
                        database.pool(1),
                        new Ledger(),
                        more -> more.register(ScriptedSaga.class),
                        "saga.worker.lease=2s")) {
            JdbcTemplate observer = new JdbcTemplate(database.pool(1));
            observer.execute("CREATE TABLE notes (attempt INT)");
            Map<String, Object> settings = timeouts(kind, node.jdbc());

            SagaExecution saga = ScriptedSaga.start(node, Order.of(5), (order, step) -> {
                node.jdbc().update("INSERT INTO notes VALUES (?)", step.attempt());
                TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                    @Override
                    public void beforeCommit(boolean readOnly) {
                        frozen.complete(true);
                        thawed.join();
                    }
                });
            });
            try {
                Node.until(frozen::isDone);
                Node.until(() -> !observer.queryForList(
                                "SELECT 1 FROM sagas WHERE idempotency_key = ? FOR UPDATE SKIP LOCKED",
                                saga.key().value())
                        .isEmpty());
            } finally {
                thawed.complete(true);
            }

            assertThat(node.endOf(saga)).isEqualTo(COMPLETED);
            assertThat(observer.queryForList("SELECT attempt FROM notes", Integer.class))
                    .singleElement()
                    .isNotEqualTo(1);
            assertThat(timeouts(kind, node.jdbc())).isEqualTo(settings);
        }
    }

    private static Map<String, Object> timeouts(TestDatabase kind, JdbcTemplate jdbc) {
        return jdbc.queryForMap(
                switch (kind) {
                    case MYSQL -> "SELECT @@wait_timeout, @@net_read_timeout, @@net_write_timeout";
                    case MARIADB ->
                        "SELECT @@wait_timeout, @@net_read_timeout, @@net_write_timeout,"
                                + " @@idle_write_transaction_timeout, @@idle_readonly_transaction_timeout";
                    default -> "SHOW idle_in_transaction_session_timeout";
                });
    }
}
