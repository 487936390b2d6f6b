package dev.saga.jdbc.running;

import static dev.saga.SagaStatus.COMPLETED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.saga.Saga;
import dev.saga.SagaOperations;
import dev.saga.SagaParticipant;
import dev.saga.internal.engine.DefaultSagaOperations;
import dev.saga.internal.engine.shared.EngineSettings;
import dev.saga.jdbc.internal.JdbcSagaStore;
import dev.saga.jdbc.testing.Database;
import dev.saga.jdbc.testing.TestDatabase;
import dev.saga.jdbc.testing.TestStores;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.jdbc.core.JdbcTemplate;
import tools.jackson.databind.json.JsonMapper;

/** Rows of held and of exclusive sagas, with their side rows, must open and finish for good. */
class StoredSharingTest {

    /** The rows of each table, in the order in which they can be inserted. A waiting saga's place is left to the database. */
    record Recorded(Map<String, List<Map<String, Object>>> tables) {}

    private final List<String> seen = new CopyOnWriteArrayList<>();

    /** The definition that the rows were recorded with. */
    static Saga<Order> saga(Saga.Action<Order> call) {
        return Saga.named("posting", Order.class)
                .exclusiveBy("account", order -> order.id().substring(0, 1))
                .step("post", call)
                .compensate(call)
                .calls("ledger")
                .build();
    }

    @ParameterizedTest
    @EnumSource(TestDatabase.class)
    void opensAndFinishesThem(TestDatabase kind) {
        Recorded recorded = JsonMapper.shared()
                .readValue(getClass().getResourceAsStream("/stored/format-2/sharing.json"), Recorded.class);
        try (Database database = kind.create()) {
            TestStores.open(database.pool(1), null, TestStores.DEFAULTS).close();
            JdbcTemplate jdbc = new JdbcTemplate(database.pool(1));
            recorded.tables()
                    .forEach((table, rows) -> rows.forEach(row -> StoredSagasTest.insert(jdbc, kind, table, row)));
            try (JdbcSagaStore store = TestStores.openExisting(database.pool(4), kind);
                    TestNode<Order> node = new TestNode<>(
                            store,
                            saga((order, step) -> seen.add(order.id())),
                            Map.of(),
                            EngineSettings.DEFAULTS,
                            List.of())) {
                SagaOperations operations = new DefaultSagaOperations(node.engine, store.catalog(10));
                assertThat(operations.participants())
                        .singleElement()
                        .extracting(SagaParticipant::state, SagaParticipant::heldSagas)
                        .containsExactly(SagaParticipant.State.PAUSED, 1L);
                String newest = node.start(new Order("a3", List.of()));

                operations.resume("ledger", "olga", "Done.");

                node.settle(newest, COMPLETED);
                assertThat(seen).containsExactly("a1", "a2", "a3");
            }
        }
    }
}
