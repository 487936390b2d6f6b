package dev.saga.jdbc.running;

import static org.assertj.core.api.Assertions.assertThat;

import dev.saga.Saga;
import dev.saga.SagaPropagator;
import dev.saga.SagaStatus;
import dev.saga.internal.engine.shared.EngineSettings;
import dev.saga.internal.engine.shared.Propagators;
import dev.saga.jdbc.internal.JdbcSagaStore;
import dev.saga.jdbc.testing.Database;
import dev.saga.jdbc.testing.TestDatabase;
import dev.saga.jdbc.testing.TestStores;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.sql.DataSource;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.jdbc.core.JdbcTemplate;
import tools.jackson.databind.json.JsonMapper;

/** A row of format 2 with what propagators captured must open, and give that to its steps, for good. */
class StoredCapturesTest {

    /** A saga as it was stored while it waited, and what its propagator must be given. */
    record Recorded(Map<String, Object> row, Map<String, String> captured) {}

    private final Recorded recorded = JsonMapper.shared()
            .readValue(StoredCapturesTest.class.getResourceAsStream("/stored/format-2/captured.json"), Recorded.class);
    private final List<Map<String, String>> restored = new CopyOnWriteArrayList<>();
    private final SagaPropagator propagator = new SagaPropagator() {
        @Override
        public Map<String, String> capture() {
            return Map.of();
        }

        @Override
        public AutoCloseable restore(Map<String, String> captured) {
            restored.add(captured);
            return () -> {};
        }
    };

    /** The definition that the row was recorded with. Nothing in it asks for format 2. */
    static Saga<Order> saga() {
        return Saga.named("invoice", Order.class)
                .step("draft", (order, step) -> {})
                .awaitSignal("go", String.class, Duration.ofDays(36_500), Order::noting)
                .step("issue", (order, step) -> {})
                .build();
    }

    @ParameterizedTest
    @EnumSource(TestDatabase.class)
    void opensAndFinishesIt(TestDatabase kind) {
        String id = (String) recorded.row().get("id");
        Propagators propagators = new Propagators(() -> List.of(propagator));
        try (Database database = kind.create()) {
            DataSource pool = database.pool(4);
            try (JdbcSagaStore store = TestStores.open(pool, null, kind.settings());
                    TestNode<Order> node =
                            new TestNode<>(store, saga(), Map.of(), EngineSettings.DEFAULTS, List.of(), propagators)) {
                StoredSagasTest.insert(new JdbcTemplate(pool), kind, recorded.row());

                node.manager.signal(id, "go", "go");

                node.settle(id, SagaStatus.COMPLETED);
                assertThat(restored).containsExactly(recorded.captured());
                assertThat(node.details(id).captured()).isEqualTo(recorded.captured());
            }
        }
    }
}
