package dev.saga.spring;

import static dev.saga.SagaStatus.COMPLETED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.saga.Saga;
import dev.saga.SagaDefinition;
import dev.saga.jdbc.testing.Database;
import dev.saga.jdbc.testing.TestDatabase;
import dev.saga.spring.fixture.Ledger;
import dev.saga.spring.fixture.Node;
import dev.saga.spring.fixture.Order;
import dev.saga.spring.fixture.WatchedDriver;
import java.util.Locale;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.transaction.support.TransactionSynchronizationManager;

class CostTest {

    @ParameterizedTest
    @EnumSource(value = TestDatabase.class, names = "CITUS", mode = EnumSource.Mode.EXCLUDE)
    void aSagaCostsOneInsertAndOneUpdateAStepAndHoldsNothingWhileAStepRuns(TestDatabase kind) {
        try (Database database = kind.create()) {
            WatchedDriver driver = new WatchedDriver(database);
            Ledger ledger = new Ledger();
            Order order = Order.of(1);
            try (Node node = new Node(
                    driver.pool,
                    ledger,
                    more -> more.registerBean(WatchingSaga.class, driver, ledger),
                    "saga.worker.poll-interval=1h",
                    "saga.worker.lease=1h")) {
                // The look for due sagas at start-up, and the node's own record, are not the saga's cost.
                assertThat(Node.run(node, Order.of(1))).isEqualTo(COMPLETED);
                await().until(() -> driver.statements.stream().anyMatch(sql -> sql.contains("due_at <=")));
                driver.statements.clear();

                assertThat(node.endOf(node.sagas().start(WatchingSaga.class, order, order.key())))
                        .isEqualTo(COMPLETED);

                assertThat(driver.statements.stream()
                                .filter(sql -> !sql.contains("saga_nodes"))
                                .map(CostTest::verb)
                                .filter(verb -> !verb.equals("read")))
                        .as("%s", driver.statements)
                        .containsExactly("insert", "update", "update", "update");
                assertThat(ledger.of(order.id()))
                        .hasSize(3)
                        .containsOnly("0 transactions, 0 connections, bound: false");
            }
        }
    }

    private static String verb(String sql) {
        String text = sql.toLowerCase(Locale.ROOT).replaceAll("(?<!off |= 0 )for (no key )?update", "");
        return text.matches("(?s).*\\binsert\\s.*")
                ? "insert"
                : text.matches("(?s).*\\b(update|merge)\\s.*") ? "update" : "read";
    }

    record WatchingSaga(WatchedDriver driver, Ledger ledger) implements SagaDefinition<Order> {
        @Override
        public Saga<Order> define() {
            return Saga.named("watching", Order.class)
                    .step("one", (order, step) -> look(order))
                    .step("two", (order, step) -> look(order))
                    .step("three", (order, step) -> look(order))
                    .build();
        }

        private void look(Order order) {
            ledger.of(order.id())
                    .add("%d transactions, %d connections, bound: %s"
                            .formatted(
                                    driver.inTransaction.size(),
                                    driver.pool.getHikariPoolMXBean().getActiveConnections(),
                                    TransactionSynchronizationManager.isActualTransactionActive()));
        }
    }
}
