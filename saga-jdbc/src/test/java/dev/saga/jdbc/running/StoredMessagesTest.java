package dev.saga.jdbc.running;

import static org.assertj.core.api.Assertions.assertThat;

import dev.saga.IdempotencyKey;
import dev.saga.Saga;
import dev.saga.SagaExecution;
import dev.saga.SagaStatus;
import dev.saga.internal.engine.shared.EngineSettings;
import dev.saga.jdbc.internal.JdbcSagaStore;
import dev.saga.jdbc.testing.Database;
import dev.saga.jdbc.testing.TestDatabase;
import dev.saga.jdbc.testing.TestStores;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.sql.DataSource;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.jdbc.core.JdbcTemplate;
import tools.jackson.databind.json.JsonMapper;

/** Rows of format 2 with labels, message keys, queued signals and confirmed compensations must open and finish for good. */
class StoredMessagesTest {
    private static final Duration CENTURY = Duration.ofDays(36_500);

    /**
     * A bill as it was stored at one moment.
     *
     * @param messages each a signal's name and a key
     * @param then the signals that it gets next, each a name, a key that is also the payload, and the answer
     * @param heard what its context holds in the end
     * @param calls what participants see from then on
     */
    record Bill(
            Map<String, Object> row,
            Map<String, String> labels,
            List<String> messages,
            List<String> then,
            SagaStatus ends,
            List<String> heard,
            List<String> calls) {
        String id() {
            return (String) row.get("id");
        }

        String key() {
            return (String) row.get("idempotency_key");
        }
    }

    private final List<Bill> bills = List.of(JsonMapper.shared()
            .readValue(StoredMessagesTest.class.getResourceAsStream("/stored/format-2/messages.json"), Bill[].class));
    private final List<String> calls = new CopyOnWriteArrayList<>();

    /** The definition that the rows were recorded with. */
    static Saga<Order> saga(List<String> calls) {
        return Saga.named("bill", Order.class)
                .label("order", Order::id)
                .label("heard", order -> order.notes().size())
                .awaitSignal("go", String.class, CENTURY, (order, go) -> order)
                .awaitSignal("paid", String.class, CENTURY, Order::noting)
                .until(order -> order.notes().size() >= 2)
                .timeoutAt(order -> Instant.parse("2100-01-01T00:00:00Z"))
                .compensate((order, step) -> calls.add(order.id() + ": refund " + order.notes() + " "
                        + step.key().value()))
                .compensationConfirmedBy("refunded", String.class, CENTURY, Order::noting)
                .firstOf(group -> group.awaitSignal("collect", String.class, CENTURY, Order::noting)
                        .awaitSignal("post", String.class, CENTURY, Order::noting)
                        .sleep("give-up", CENTURY))
                .build();
    }

    @ParameterizedTest
    @EnumSource(TestDatabase.class)
    void opensAndFinishesThem(TestDatabase kind) {
        try (Database database = kind.create()) {
            DataSource pool = database.pool(4);
            try (JdbcSagaStore store = TestStores.open(pool, null, kind.settings())) {
                bills.forEach(bill -> insert(new JdbcTemplate(pool), kind, bill));
                try (TestNode<Order> node =
                        new TestNode<>(store, saga(calls), Map.of(), EngineSettings.DEFAULTS, List.of())) {
                    assertThat(bills).isNotEmpty().allSatisfy(bill -> finish(node, bill));
                }
            }
        }
    }

    private void finish(TestNode<Order> node, Bill bill) {
        for (String signal : bill.then()) {
            String[] words = signal.split(" ", 3);
            assertThat(node.manager.signal(bill.id(), words[0], words[1], IdempotencyKey.of(words[1])))
                    .as("%s: %s", bill.key(), signal)
                    .hasToString(words[2]);
        }
        node.settle(bill.id(), bill.ends());
        assertThat(node.context(bill.id()).notes()).isEqualTo(bill.heard());
        assertThat(calls).filteredOn(call -> call.startsWith(bill.key() + ":")).isEqualTo(bill.calls());
        assertThat(node.manager.findByLabel("order", bill.key()))
                .extracting(SagaExecution::labels)
                .containsExactly(
                        Map.of("order", bill.key(), "heard", "" + bill.heard().size()));
    }

    private static void insert(JdbcTemplate jdbc, TestDatabase kind, Bill bill) {
        StoredSagasTest.insert(jdbc, kind, bill.row());
        bill.labels()
                .forEach((label, value) -> jdbc.update(
                        "INSERT INTO saga_labels (saga_key, label, label_value, saga_id) SELECT idempotency_key, ?, ?, id FROM sagas WHERE idempotency_key = ?",
                        label,
                        value,
                        bill.key()));
        bill.messages().stream()
                .map(message -> message.split(" ", 2))
                .forEach(message -> jdbc.update(
                        "INSERT INTO saga_messages (saga_key, signal_name, message_key) VALUES (?, ?, ?)",
                        bill.key(),
                        message[0],
                        message[1]));
    }
}
