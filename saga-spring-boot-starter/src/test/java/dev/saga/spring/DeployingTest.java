package dev.saga.spring;

import static dev.saga.SagaStatus.COMPLETED;
import static dev.saga.SagaStatus.STARTED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.saga.SagaExecution;
import dev.saga.SagaManager;
import dev.saga.SagaStatus;
import dev.saga.jdbc.internal.sql.StoreSetupException;
import dev.saga.jdbc.testing.Database;
import dev.saga.jdbc.testing.TestDatabase;
import dev.saga.spring.fixture.Ledger;
import dev.saga.spring.fixture.Node;
import dev.saga.spring.fixture.Order;
import dev.saga.spring.fixture.OrderSaga;
import dev.saga.spring.fixture.Together;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.flywaydb.core.Flyway;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.boot.ApplicationRunner;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.boot.flyway.autoconfigure.FlywayAutoConfiguration;
import org.springframework.boot.liquibase.autoconfigure.LiquibaseAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;

@ParameterizedClass
@EnumSource(TestDatabase.class)
class DeployingTest {
    private final Ledger ledger = new Ledger();

    @Parameter
    TestDatabase kind;

    @AutoClose
    Database database;

    private JdbcTemplate jdbc;

    @BeforeEach
    void createDatabase() {
        database = kind.create();
        jdbc = new JdbcTemplate(database.pool(1));
    }

    @Test
    void besideTheApplicationsFlyway() {
        bootTwice(
                FlywayAutoConfiguration.class,
                node -> {
                    assertThat(node.getBean(Flyway.class).info().all())
                            .extracting(info -> info.getScript())
                            .containsExactly("V1__customers.sql");
                    assertThat(jdbc.queryForList("SELECT id FROM customers")).isEmpty();
                },
                "spring.flyway.locations=classpath:own-migrations");
    }

    @Test
    void besideTheApplicationsLiquibase() {
        bootTwice(
                LiquibaseAutoConfiguration.class,
                node -> {
                    assertThat(jdbc.queryForList("SELECT id FROM DATABASECHANGELOG", String.class))
                            .containsExactly("1");
                    assertThat(jdbc.queryForList("SELECT id FROM customers")).isEmpty();
                },
                "spring.liquibase.change-log=classpath:own-changelog.sql",
                "spring.liquibase.analytics-enabled=false",
                "spring.liquibase.show-summary=off");
    }

    @Test
    void besideTablesThatNoToolManages() {
        jdbc.execute("CREATE TABLE customers (id INT PRIMARY KEY)");
        jdbc.update("INSERT INTO customers VALUES (7)");

        try (Node node = new Node(database.pool(4), ledger)) {
            assertThat(Node.run(node, Order.of(1))).isEqualTo(COMPLETED);
        }

        assertThat(jdbc.queryForList("SELECT id FROM customers", Integer.class)).containsExactly(7);
    }

    @Test
    void eightNodesBootAtOnceWhileAnotherSchemaHasATableOfThatName() {
        String other = "other_" + UUID.randomUUID().toString().replace("-", "");
        jdbc.execute("CREATE SCHEMA " + other);
        jdbc.execute("CREATE TABLE " + other + ".sagas (title VARCHAR(20))");
        List<Node> nodes = new CopyOnWriteArrayList<>();
        try {
            Together.call(8, i -> nodes.add(new Node(database.pool(3), ledger)));

            Order order = Order.of(1);
            List<SagaExecution> answers =
                    nodes.stream().map(node -> node.begin(order)).toList();
            assertThat(answers)
                    .extracting(SagaExecution::sagaId)
                    .containsOnly(answers.get(0).sagaId());
            assertThat(nodes.get(0).endOf(answers.get(0))).isEqualTo(COMPLETED);
            assertThat(ledger.of(order.id())).isEqualTo(OrderSaga.ALL_STEPS);
            assertThat(jdbc.queryForList("SELECT title FROM " + other + ".sagas"))
                    .isEmpty();
        } finally {
            nodes.forEach(Node::close);
            jdbc.execute("DROP TABLE " + other + ".sagas");
            jdbc.execute("DROP SCHEMA " + other);
        }
    }

    @Test
    void theApplicationsOwnTableOfThatNameIsLeftAlone() {
        jdbc.execute("CREATE TABLE sagas (title VARCHAR(20))");
        jdbc.update("INSERT INTO sagas VALUES ('Edda')");

        Node.runner().withBean(DataSource.class, () -> database.pool(4)).run(context -> {
            FailureAnalysis analysis = new SagaFailureAnalyzer().analyze(context.getStartupFailure());
            assertThat(analysis.getCause()).isInstanceOf(StoreSetupException.class);
            assertThat(analysis.getAction()).contains("saga.jdbc.schema");
        });

        assertThat(jdbc.queryForList("SELECT * FROM sagas", String.class)).containsExactly("Edda");
    }

    @Test
    void dueSagasWaitUntilTheApplicationIsReady() {
        Order order = Order.of(1);
        SagaExecution due;
        try (Node starter = new Node(database.pool(4), ledger, "saga.worker.enabled=false")) {
            due = starter.begin(order);
        }
        AtomicReference<SagaStatus> inRunner = new AtomicReference<>();

        try (ConfigurableApplicationContext application = Node.application(
                        database.pool(4),
                        ledger,
                        context -> context.registerBean(
                                ApplicationRunner.class,
                                // Many polls long.
                                () -> arguments -> inRunner.set(context.getBean(SagaManager.class)
                                        .await(due.sagaId(), Duration.ofMillis(300))
                                        .status())))
                .run()) {
            assertThat(inRunner).hasValue(STARTED);
            assertThat(application
                            .getBean(SagaManager.class)
                            .await(due.sagaId(), Node.PATIENCE)
                            .status())
                    .isEqualTo(COMPLETED);
        }
        assertThat(ledger.of(order.id())).isEqualTo(OrderSaga.ALL_STEPS);
    }

    /** The tool's beans come last, as nothing but a declared dependency may put it first. */
    private void bootTwice(Class<?> tool, Consumer<ApplicationContext> check, String... properties) {
        for (int boot = 0; boot < 2; boot++) {
            new ApplicationContextRunner()
                    .withUserConfiguration(SagaAutoConfiguration.class)
                    .withConfiguration(AutoConfigurations.of(tool))
                    .withPropertyValues(properties)
                    .withPropertyValues(Node.propertiesFor(database.pool(1)))
                    .withBean(DataSource.class, () -> database.pool(4))
                    .withBean(OrderSaga.class, ledger)
                    .run(context -> {
                        assertThat(Node.run(context, Order.of(1))).isEqualTo(COMPLETED);
                        check.accept(context);
                    });
        }
    }
}
