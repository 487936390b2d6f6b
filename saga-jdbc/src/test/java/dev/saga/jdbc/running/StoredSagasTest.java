package dev.saga.jdbc.running;

import static org.assertj.core.api.Assertions.assertThat;

import dev.saga.IdempotencyKey;
import dev.saga.Resolution;
import dev.saga.SagaExecution;
import dev.saga.SagaStatus;
import dev.saga.SignalOutcome;
import dev.saga.StepContext;
import dev.saga.internal.engine.shared.EngineSettings;
import dev.saga.internal.support.Futures;
import dev.saga.jdbc.internal.JdbcSagaStore;
import dev.saga.jdbc.testing.Database;
import dev.saga.jdbc.testing.TestDatabase;
import dev.saga.jdbc.testing.TestStores;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.sql.DataSource;
import org.flywaydb.core.Flyway;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.jdbc.core.JdbcTemplate;
import tools.jackson.databind.json.JsonMapper;

/** Every build opens and finishes the rows that earlier ones wrote. Add rows; never edit one to make this pass. */
class StoredSagasTest {

    /**
     * @param needs what must happen before it goes on, or null if nothing
     * @param calls what participants see from then on
     */
    record Stored(String needs, SagaStatus ends, List<String> calls, Map<String, Object> row) {
        String column(String name) {
            return (String) row.get(name);
        }

        String id() {
            return column("id");
        }

        String key() {
            return column("idempotency_key");
        }

        SagaStatus status() {
            return SagaStatus.valueOf(column("status"));
        }
    }

    private final List<Stored> sagas = List.of(JsonMapper.shared()
            .readValue(StoredSagasTest.class.getResourceAsStream("/stored/format-1/sagas.json"), Stored[].class));
    private final Map<String, List<String>> seen = new ConcurrentHashMap<>();

    @Test
    void thereIsARowInEveryStatus() {
        assertThat(sagas).extracting(Stored::status).contains(SagaStatus.values());
    }

    @ParameterizedTest
    @EnumSource(TestDatabase.class)
    void opensAndFinishesFormat1(TestDatabase kind) {
        try (Database database = kind.create()) {
            DataSource pool = database.pool(4);
            createFirstSchema(pool, kind);
            sagas.forEach(saga -> insert(new JdbcTemplate(pool), kind, saga.row()));

            try (JdbcSagaStore store = TestStores.openExisting(pool, kind);
                    TestNode<StoredOrder> node = new TestNode<>(
                            store, StoredOrder.saga(this::see), Map.of(), EngineSettings.DEFAULTS, List.of())) {
                sagas.stream().filter(saga -> saga.needs() == null).forEach(saga -> finish(node, saga));
                sagas.stream().filter(saga -> saga.needs() != null).forEach(saga -> wake(node, saga));
                sagas.forEach(saga -> finish(node, saga));
            }
        }
        assertThat(sagas)
                .allSatisfy(saga -> assertThat(callsOf(saga)).as(saga.key()).isEqualTo(saga.calls()));
    }

    private void wake(TestNode<StoredOrder> node, Stored saga) {
        SagaExecution found = node.manager.find(saga.id()).orElseThrow();
        assertThat(found.status()).as(saga.key()).isEqualTo(saga.status());
        assertThat(callsOf(saga)).as(saga.key()).isEmpty();
        String[] need = saga.needs().split(" ", 2);
        boolean taken = switch (need[0]) {
            case "signal" -> node.manager.signal(saga.id(), need[1], "late") == SignalOutcome.ACCEPTED;
            case "cancel" -> node.manager.cancel(saga.id(), "Not wanted");
            case "retry" -> Futures.join(node.engine.commands().resolve(need[1], Resolution.retry()));
            default -> throw new IllegalArgumentException(saga.needs());
        };
        assertThat(taken).as(saga.key()).isTrue();
    }

    /** Repeats the start too, which the stored key and fingerprint must still answer. */
    private static void finish(TestNode<StoredOrder> node, Stored saga) {
        node.awaitStatus(saga.id(), saga.ends());
        SagaExecution again =
                Futures.join(node.start(StoredOrder.SAGA, node.context(saga.id()), IdempotencyKey.of(saga.key())));
        assertThat(again.sagaId()).isEqualTo(saga.id());
        assertThat(again.startedAt())
                .isEqualTo(OffsetDateTime.parse(saga.column("started_at")).toInstant());
    }

    private void see(StoredOrder order, StepContext step) {
        seen.computeIfAbsent(step.sagaId(), id -> new CopyOnWriteArrayList<>()).add(order.describe(step));
    }

    /** The two parallel steps may arrive in either order. */
    private List<String> callsOf(Stored saga) {
        List<String> calls = new ArrayList<>(seen.getOrDefault(saga.id(), List.of()));
        for (int i = 1; i < calls.size(); i++) {
            if (calls.get(i - 1).startsWith("pack") && calls.get(i).startsWith("label")) {
                Collections.swap(calls, i - 1, i);
            }
        }
        return calls;
    }

    static void createFirstSchema(DataSource pool, TestDatabase kind) {
        String vendor = kind == TestDatabase.PGBOUNCER || kind == TestDatabase.CITUS
                ? "postgresql"
                : kind.name().toLowerCase(Locale.ROOT);
        Flyway.configure()
                .dataSource(pool)
                .locations("classpath:dev/saga/jdbc/migration/" + vendor)
                .table("saga_schema_history")
                .target("1")
                .load()
                .migrate();
    }

    static void insert(JdbcTemplate jdbc, TestDatabase kind, Map<String, Object> row) {
        insert(jdbc, kind, "sagas", row);
    }

    static void insert(JdbcTemplate jdbc, TestDatabase kind, String table, Map<String, Object> row) {
        String columns = String.join(", ", row.keySet());
        String marks = String.join(", ", Collections.nCopies(row.size(), "?"));
        jdbc.update(
                "INSERT INTO " + table + " (" + columns + ") VALUES (" + marks + ")",
                row.entrySet().stream()
                        .map(column -> typed(kind, column.getKey(), column.getValue()))
                        .toArray());
    }

    private static Object typed(TestDatabase kind, String column, Object value) {
        boolean mysql = kind == TestDatabase.MYSQL || kind == TestDatabase.MARIADB;
        if (column.endsWith("_at") || column.equals("held_since")) {
            OffsetDateTime time = OffsetDateTime.parse((String) value);
            return mysql ? time.toLocalDateTime() : time;
        }
        return Set.of("id", "saga_id", "queue", "held_queue").contains(column) && !mysql
                ? UUID.fromString((String) value)
                : value;
    }
}
