package dev.saga.jdbc.internal.schema;

import static dev.saga.jdbc.internal.Rows.LEASE;
import static dev.saga.jdbc.internal.Rows.claimed;
import static dev.saga.jdbc.internal.Rows.get;
import static dev.saga.jdbc.internal.Rows.stored;
import static dev.saga.jdbc.internal.Rows.together;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.zaxxer.hikari.HikariDataSource;
import dev.saga.internal.store.LiveNode;
import dev.saga.internal.store.SideRows;
import dev.saga.jdbc.internal.DatabaseFixture;
import dev.saga.jdbc.internal.JdbcSagaStore;
import dev.saga.jdbc.internal.JdbcSettings;
import dev.saga.jdbc.internal.Logs;
import dev.saga.jdbc.internal.StoreParts;
import dev.saga.jdbc.internal.sql.Dialect;
import dev.saga.jdbc.internal.sql.StoreSetupException;
import dev.saga.jdbc.testing.Database;
import dev.saga.jdbc.testing.RestrictedUser;
import dev.saga.jdbc.testing.TestDatabase;
import dev.saga.jdbc.testing.TestStores;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.configuration.FluentConfiguration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.core.io.ClassPathResource;
import org.springframework.core.io.Resource;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;

/** What start-up makes of a schema that has only the first migration. */
@ParameterizedClass
@EnumSource(
        value = TestDatabase.class,
        names = {"PGBOUNCER", "CITUS"},
        mode = EnumSource.Mode.EXCLUDE)
class MigrationsTest extends DatabaseFixture {
    private static final String ALL = "SELECT, INSERT, UPDATE, DELETE";

    private Database empty;
    private HikariDataSource pool;
    private JdbcTemplate jdbc;

    @BeforeEach
    void startEmpty() {
        empty = closing(kind.create());
        pool = empty.pool(3);
        jdbc = new JdbcTemplate(pool);
    }

    @Test
    void nodesThatStartAtOnceMigrateItOnce() {
        flyway().target("1").load().migrate();
        Logs logs = closing(new Logs());

        List<JdbcSagaStore> nodes = together(3, i -> open(empty.pool(1)));

        assertThat(nodes).allMatch(this::keepsRecords);
        assertThat(history()).containsExactlyElementsOf(allVersions());
        assertThat(logs.text()).doesNotContain("ERROR", "V2__nodes.sql");
    }

    @Test
    void aNodeThatDiedBeforeItRecordedTheFirstMigrationBlocksNobody() {
        flyway().baselineVersion("0").load().baseline();
        apply("V1__sagas.sql");

        assertThat(keepsRecords(open(pool))).isTrue();
        assertThat(history()).containsAll(allVersions());
    }

    @Test
    void aMigrationThatStoppedHalfWayIsFinished() {
        flyway().load().migrate();
        jdbc.execute("DROP TABLE saga_definitions");
        // Only a database without transactional DDL can be left with the record of a failure.
        jdbc.update(quoted(
                isPostgres()
                        ? "DELETE FROM `saga_schema_history` WHERE `version` <> '1'"
                        : "UPDATE `saga_schema_history` SET `success` = FALSE WHERE `version` <> '1'"));

        assertThat(keepsRecords(open(pool))).isTrue();
        assertThat(history()).containsExactlyElementsOf(allVersions());
    }

    @Test
    void aLongTransactionOnTheTableDelaysAMigrationAndNotTheNode() throws SQLException {
        assumeTrue(
                kind == TestDatabase.POSTGRESQL || isInnoDb(), "The others add no case, and each takes five seconds.");
        flyway().target("2").load().migrate();
        try (Connection longTransaction = pool.getConnection();
                Statement statement = longTransaction.createStatement()) {
            longTransaction.setAutoCommit(false);
            statement.executeUpdate("UPDATE sagas SET version = 1 WHERE idempotency_key = 'none'");

            assertThat(keepsRecords(open(pool))).isTrue();

            longTransaction.rollback();
        }
        open(pool).requireSideTables("Labels");
        assertThat(history()).containsExactlyElementsOf(allVersions());
    }

    @Test
    void aTableMadeByHandGoesOnWithOneWarningUntilTheScriptIsApplied() {
        apply("V1__sagas.sql");
        Logs logs = closing(new Logs());

        JdbcSagaStore store = open(pool);

        stored(store, claimed());
        assertThat(keepsRecords(store)).isFalse();
        assertThat(warnings(logs)).singleElement().asString().contains("by hand", folder() + "/V2__nodes.sql");

        assertThatThrownBy(() -> store.hasMessage("key", new SideRows.Message("paid", "m-1")))
                .isInstanceOf(StoreSetupException.class)
                .hasMessageContaining(folder() + "/V3__labels_and_messages.sql");
        assertThat(get(store.findByLabel("order", "o-17", 1))).isEmpty();

        assertThatThrownBy(store::requireSharingTables)
                .hasMessageContaining(folder() + "/V5__participants_and_turns.sql");
        assertThat(get(store.sharing().participants())).isEmpty();
        assertThat(get(store.sharing().held())).isEmpty();
        assertThat(get(store.sharing().tidy())).isEmpty();

        apply("V2__nodes.sql");
        apply("V3__labels_and_messages.sql");
        apply("V4__guard.sql");
        apply("V5__participants_and_turns.sql");
        store.requireSharingTables();
        store.requireSideTables("Labels");
        assertThat(keepsRecords(store)).isTrue();
        open(pool);
        assertThat(warnings(logs)).hasSize(1);
    }

    @Test
    void anApplicationThatMigratesByItselfIsLeftToIt() {
        flyway().target("1").load().migrate();
        Logs logs = closing(new Logs());

        JdbcSagaStore store = closing(
                TestStores.open(pool, null, new JdbcSettings(false, null, false, false, TestStores.DEFAULTS.lease())));

        assertThat(history()).containsExactly("1");
        assertThat(warnings(logs)).singleElement().asString().contains("initialize-schema", "V2__nodes.sql");
        flyway().load().migrate();
        assertThat(keepsRecords(store)).isTrue();
    }

    @Test
    void aUserWhoMayNotCreateTablesGoesOnWithOneWarningAndLeavesTheHistoryClean() {
        flyway().target("1").load().migrate();
        RestrictedUser user = closing(new RestrictedUser(kind, empty));
        user.grantOnAllTables(ALL);
        Logs logs = closing(new Logs());

        JdbcSagaStore store = open(user.pool(1));

        stored(store, claimed());
        assertThat(keepsRecords(store)).isFalse();
        assertThat(warnings(logs)).singleElement().asString().contains("could not be created", "V2__nodes.sql");
        assertThat(history()).containsExactly("1");
    }

    @Test
    void aUserWhoMayNotWriteToTheNewTablesGoesOnWithOneWarning() {
        flyway().load().migrate();
        RestrictedUser user = closing(new RestrictedUser(kind, empty));
        user.grantOnAllTables("SELECT");
        user.grant(ALL, "sagas");
        Logs logs = closing(new Logs());

        JdbcSagaStore store = open(user.pool(1));

        stored(store, claimed());
        assertThat(keepsRecords(store)).isFalse();
        assertThat(warnings(logs)).singleElement().asString().contains("Grant it SELECT");
        assertThatThrownBy(() -> store.requireSideTables("Labels")).hasMessageContaining("grant this user");
        assertThatThrownBy(store::requireSharingTables).hasMessageContaining("grant this user");
    }

    @Test
    void theApplicationsOwnTableOfANewNameIsLeftAlone() {
        flyway().target("1").load().migrate();
        jdbc.execute("CREATE TABLE saga_nodes (node INT)");
        jdbc.update("INSERT INTO saga_nodes VALUES (1)");
        Logs logs = closing(new Logs());

        assertThat(keepsRecords(open(pool))).isFalse();

        assertThat(logs.text()).containsOnlyOnce("other tables have their names");
        assertThat(jdbc.queryForList("SELECT * FROM saga_nodes", Integer.class)).containsExactly(1);
    }

    @Test
    void everyScriptIsListedAndEachAfterTheFirstCanRunTwice() throws IOException {
        Dialect dialect = StoreParts.of(open(pool)).dialect();
        Resource[] scripts = new PathMatchingResourcePatternResolver().getResources(folder() + "/*");

        assertThat(scripts)
                .extracting(script -> folder() + "/" + script.getFilename())
                .containsExactlyInAnyOrderElementsOf(Stream.of(Migration.values())
                        .map(migration -> migration.script(dialect))
                        .toList());
        Stream.of(scripts)
                .map(Resource::getFilename)
                .filter(script -> !script.startsWith("V1_"))
                .forEach(this::apply);
    }

    private boolean keepsRecords(JdbcSagaStore store) {
        LiveNode first = new LiveNode(1, Map.of("order", Set.of()));
        LiveNode second = new LiveNode(2, Map.of());
        assertThat(get(store.announce(first, LEASE))).contains(first);
        return get(store.announce(second, LEASE)).contains(first);
    }

    private FluentConfiguration flyway() {
        return Flyway.configure()
                .dataSource(pool)
                .locations("classpath:" + folder())
                .table("saga_schema_history");
    }

    private void apply(String script) {
        new ResourceDatabasePopulator(new ClassPathResource(folder() + "/" + script)).execute(pool);
    }

    private String folder() {
        return "dev/saga/jdbc/migration/" + kind.name().toLowerCase(Locale.ROOT);
    }

    /** A failed migration shows as its version and a question mark. */
    private List<String> history() {
        return jdbc.query(
                quoted("SELECT `version`, `success` FROM `saga_schema_history` WHERE `version` IS NOT NULL"
                        + " ORDER BY `installed_rank`"),
                (row, number) -> row.getString(1) + (row.getBoolean(2) ? "" : "?"));
    }

    private String quoted(String sql) {
        return isInnoDb() ? sql : sql.replace('`', '"');
    }

    private static List<String> allVersions() {
        return Stream.of(Migration.values()).map(Migration::version).toList();
    }

    private static List<String> warnings(Logs logs) {
        return logs.text()
                .lines()
                .filter(line -> line.startsWith("WARN") || line.startsWith("ERROR"))
                .toList();
    }
}
