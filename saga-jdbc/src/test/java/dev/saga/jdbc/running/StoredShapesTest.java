package dev.saga.jdbc.running;

import static org.assertj.core.api.Assertions.assertThat;

import dev.saga.IdempotencyKey;
import dev.saga.Resolution;
import dev.saga.SagaStatus;
import dev.saga.StepContext;
import dev.saga.internal.engine.shared.EngineSettings;
import dev.saga.internal.support.Futures;
import dev.saga.jdbc.internal.JdbcSagaStore;
import dev.saga.jdbc.testing.Database;
import dev.saga.jdbc.testing.TestDatabase;
import dev.saga.jdbc.testing.TestStores;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.sql.DataSource;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.jdbc.core.JdbcTemplate;
import tools.jackson.databind.json.JsonMapper;

/** As {@link StoredSagasTest}, for the rows of format 2. Add rows; never edit one to make this pass. */
class StoredShapesTest {

    /** The steps whose calls may arrive in any order: items, children of a list, and the parallel group. */
    private static final Pattern CONCURRENT = Pattern.compile("(undo )?(reserve|wrap|label|pack)");

    /**
     * A cart and its children, as they were stored at one moment.
     *
     * @param needs how an operator must resolve which incident before it goes on, or null
     * @param ends the last status of the cart and of each child that it has or will have, by idempotency key
     * @param calls what participants see from then on
     * @param rows the cart's first
     */
    record Family(String needs, Map<String, SagaStatus> ends, List<String> calls, List<Map<String, Object>> rows) {
        String column(String name) {
            return (String) rows.get(0).get(name);
        }

        String key() {
            return column("idempotency_key");
        }

        @Override
        public String toString() {
            return key();
        }
    }

    private final List<Family> families = List.of(JsonMapper.shared()
            .readValue(StoredShapesTest.class.getResourceAsStream("/stored/format-2/sagas.json"), Family[].class));
    private final List<Map<String, Object>> rows =
            families.stream().flatMap(family -> family.rows().stream()).toList();
    private final Map<String, List<String>> seenByCart = new ConcurrentHashMap<>();

    @ParameterizedTest
    @EnumSource(TestDatabase.class)
    void opensAndFinishesFormat2(TestDatabase kind) {
        try (Database database = kind.create()) {
            DataSource pool = database.pool(4);
            JdbcTemplate jdbc = new JdbcTemplate(pool);
            StoredSagasTest.createFirstSchema(pool, kind);
            rows.forEach(row -> StoredSagasTest.insert(jdbc, kind, row));

            try (JdbcSagaStore store = TestStores.openExisting(pool, kind);
                    TestNode<StoredCart> node = new TestNode<>(
                            store,
                            StoredCart.saga(this::see),
                            StoredCart.children(this::see),
                            EngineSettings.DEFAULTS,
                            List.of())) {
                awaitEnds(
                        jdbc,
                        families.stream()
                                .filter(family -> family.needs() == null)
                                .toList());
                families.stream().filter(family -> family.needs() != null).forEach(family -> resolve(node, family));
                awaitEnds(jdbc, families);
                assertThat(families).allSatisfy(family -> {
                    assertThat(callsOf(node, family)).as(family.key()).isEqualTo(family.calls());
                    assertThat(startAgain(node, family)).isEqualTo(family.column("id"));
                });
                assertThat(jdbc.queryForObject("SELECT COUNT(*) FROM sagas", Integer.class))
                        .isEqualTo(families.stream()
                                .mapToInt(family -> family.ends().size())
                                .sum());
            }
        }
    }

    /** A row has its {@code ended_at} only once it owes no errand. */
    private static void awaitEnds(JdbcTemplate jdbc, List<Family> families) {
        TestNode.until(() -> {
            Map<String, SagaStatus> ended = new HashMap<>();
            jdbc.query("SELECT idempotency_key, status FROM sagas WHERE ended_at IS NOT NULL", row -> {
                ended.put(row.getString(1), SagaStatus.valueOf(row.getString(2)));
            });
            assertThat(families)
                    .allSatisfy(family -> assertThat(ended).as(family.key()).containsAllEntriesOf(family.ends()));
        });
    }

    private void resolve(TestNode<StoredCart> node, Family family) {
        assertThat(node.details(family.column("id")).execution().status())
                .as(family.key())
                .hasToString(family.column("status"));
        assertThat(callsOf(node, family)).as(family.key()).isEmpty();
        String[] need = family.needs().split(" ", 2);
        Resolution resolution = switch (need[0]) {
            case "retry" -> Resolution.retry();
            case "succeeded" -> Resolution.succeeded();
            default -> throw new IllegalArgumentException(family.needs());
        };
        assertThat(Futures.join(node.engine.commands().resolve(need[1], resolution)))
                .as(family.key())
                .isTrue();
    }

    /** The stored key and fingerprint must still answer it. */
    private static String startAgain(TestNode<StoredCart> node, Family family) {
        return Futures.join(
                        node.start(StoredCart.SAGA, node.context(family.column("id")), IdempotencyKey.of(family.key())))
                .sagaId();
    }

    /** A child that was not stored yet gets a new id in each run, so its keys are given by how they derive from it. */
    private void see(StoredCart cart, String item, StepContext step) {
        String call = cart.describe(item, step);
        if (rows.stream().noneMatch(row -> row.get("id").equals(step.sagaId()))) {
            for (String suffix : List.of("action:" + step.name(), "compensation:" + step.name())) {
                call = call.replace(
                        IdempotencyKey.of(step.sagaId()).child(suffix).value(), "<new id>/" + suffix);
            }
        }
        seenByCart
                .computeIfAbsent(cart.id().split("/", 2)[0], id -> new CopyOnWriteArrayList<>())
                .add(call);
    }

    /** In the order of arrival, but for neighbours that ran concurrently, which are sorted. */
    private List<String> callsOf(TestNode<StoredCart> node, Family family) {
        List<String> calls = new ArrayList<>(
                seenByCart.getOrDefault(node.context(family.column("id")).id(), List.of()));
        int from = 0;
        for (int i = 1; i <= calls.size(); i++) {
            if (i == calls.size() || !groupOf(calls.get(i)).equals(groupOf(calls.get(from)))) {
                Collections.sort(calls.subList(from, i));
                from = i;
            }
        }
        return calls;
    }

    private static String groupOf(String call) {
        Matcher step = CONCURRENT.matcher(call);
        return step.lookingAt() ? step.group().replace("pack", "label") : call;
    }
}
