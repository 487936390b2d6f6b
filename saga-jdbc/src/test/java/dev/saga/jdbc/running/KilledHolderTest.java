package dev.saga.jdbc.running;

import static dev.saga.SagaStatus.COMPLETED;
import static dev.saga.jdbc.running.TestNode.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.saga.Saga;
import dev.saga.SagaStatus;
import dev.saga.internal.engine.shared.EngineSettings;
import dev.saga.internal.participant.Limits;
import dev.saga.internal.participant.SharedState;
import dev.saga.internal.support.Futures;
import dev.saga.jdbc.internal.JdbcSagaStore;
import dev.saga.jdbc.internal.JdbcSettings;
import dev.saga.jdbc.testing.Database;
import dev.saga.jdbc.testing.TestDatabase;
import dev.saga.jdbc.testing.TestStores;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** A process is killed with every permit of a participant, and in the middle of a turn. */
@Tag("processes")
class KilledHolderTest {
    private static final Duration LEASE = Duration.ofSeconds(2);
    private static final int PERMITS = 3;
    private static final String CALLING = "calling";

    private static TestNode<Order> node(JdbcSagaStore store, Saga.Action<Order> call) {
        EngineSettings usual = EngineSettings.DEFAULTS;
        EngineSettings settings = new EngineSettings(
                true,
                usual.concurrency(),
                Map.of(),
                LEASE,
                Duration.ofMillis(100),
                usual.stepTimeout(),
                usual.grace(),
                usual.orphanTimeout(),
                usual.shutdownTimeout(),
                Map.of("partner", Limits.DEFAULTS.withMaxConcurrent(PERMITS)));
        Saga<Order> saga = Saga.named("post", Order.class)
                .exclusiveBy("account", order -> order.id().substring(0, 1))
                .step("post", call)
                .calls("partner")
                .build();
        return new TestNode<>(store, saga, Map.of(), settings, List.of());
    }

    /** The victim. Its calls never return. */
    public static void main(String[] arguments) {
        DataSource database = new DriverManagerDataSource(arguments[0], arguments[1], arguments[2]);
        TestNode<Order> node = node(
                TestStores.open(database, null, new JdbcSettings(true, null, false, false, LEASE)), (order, step) -> {
                    System.out.println(CALLING);
                    new Semaphore(0).acquire();
                });
        Stream.of("a1", "b1", "c1").forEach(id -> node.start(new Order(id, List.of())));
        ProcessHandle.current().parent().orElseThrow().onExit().join();
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MARIADB", "MYSQL"})
    void itsPermitsAndItsTurnsComeBackWithItsLease(TestDatabase kind) throws Exception {
        List<String> seen = new CopyOnWriteArrayList<>();
        try (Database database = kind.create();
                JdbcSagaStore store = TestStores.open(database.pool(4), null, TestStores.DEFAULTS)) {
            Process victim = new ProcessBuilder(
                            Path.of(System.getProperty("java.home"), "bin", "java")
                                    .toString(),
                            "-cp",
                            System.getProperty("java.class.path"),
                            getClass().getName(),
                            database.url(),
                            database.username(),
                            database.password())
                    .redirectErrorStream(true)
                    .start();
            try {
                assertThat(victim.inputReader()
                                .lines()
                                .filter(CALLING::equals)
                                .limit(PERMITS)
                                .count())
                        .isEqualTo(PERMITS);
                try (TestNode<Order> heir = node(store, (order, step) -> seen.add(order.id()))) {
                    List<String> ids = Stream.of("a2", "d1")
                            .map(id -> heir.start(new Order(id, List.of())))
                            .toList();
                    heir.awaitStatus(ids.get(0), SagaStatus.WAITING);
                    until(() -> assertThat(heir.details(ids.get(1)).holds()).isNotEmpty());
                    assertThat(seen).isEmpty();

                    victim.destroyForcibly().waitFor();

                    String state =
                            Futures.join(store.sharing().participants()).get(0).state();
                    assertThat(SharedState.parse(state).shares())
                            .allMatch(share -> share.until() <= store.now() + LEASE.toMillis());
                    ids.forEach(id -> heir.settle(id, COMPLETED));
                    until(() -> assertThat(seen).containsExactlyInAnyOrder("a1", "a2", "b1", "c1", "d1"));
                    assertThat(seen).containsSubsequence("a1", "a2");
                }
            } finally {
                victim.destroyForcibly();
            }
        }
    }
}
