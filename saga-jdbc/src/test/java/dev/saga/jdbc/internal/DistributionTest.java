package dev.saga.jdbc.internal;

import static dev.saga.jdbc.internal.Rows.LEASE;
import static dev.saga.jdbc.internal.Rows.claimed;
import static dev.saga.jdbc.internal.Rows.get;
import static dev.saga.jdbc.internal.Rows.keyed;
import static dev.saga.jdbc.internal.Rows.step;
import static dev.saga.jdbc.internal.Rows.stored;
import static dev.saga.jdbc.internal.Rows.together;
import static dev.saga.jdbc.internal.Rows.unique;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import dev.saga.internal.store.SagaRow;
import dev.saga.internal.store.SideRows;
import dev.saga.jdbc.internal.sql.StoreSetupException;
import dev.saga.jdbc.testing.CitusWorkers;
import dev.saga.jdbc.testing.Database;
import dev.saga.jdbc.testing.RestrictedUser;
import dev.saga.jdbc.testing.TestDatabase;
import dev.saga.jdbc.testing.TestStores;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.JdbcTemplate;

/** What start-up does where the server, the tables and {@code saga.jdbc.distributed} agree, and where they do not. */
class DistributionTest {

    private static final JdbcSettings DISTRIBUTED = TestDatabase.CITUS.settings();

    @AutoClose
    private Database database;

    private HikariDataSource pool;
    private JdbcTemplate jdbc;

    @ParameterizedTest
    @EnumSource(names = {"H2", "POSTGRESQL"})
    void thePropertyWithoutCitusIsRefusedBeforeAnyTableIsMade(TestDatabase kind) {
        connect(kind);

        assertRefused(DISTRIBUTED, "saga.jdbc.distributed is true, but this database", "CREATE EXTENSION citus");

        assertThatThrownBy(() -> jdbc.queryForList("SELECT id FROM sagas")).isInstanceOf(DataAccessException.class);
    }

    @Test
    void aWorkerIsRefused() {
        connect(TestDatabase.CITUS);
        TestStores.open(pool, null, DISTRIBUTED).close();
        pool = database.pool(1);
        pool.setJdbcUrl(new CitusWorkers(database).shardOf("sagas", "any").url());

        assertRefused(DISTRIBUTED, "is a worker", "coordinator");
    }

    @Test
    void aDistributedTableWithoutThePropertyIsRefused() {
        connect(TestDatabase.CITUS);
        TestStores.open(pool, null, DISTRIBUTED).close();

        assertRefused(TestStores.DEFAULTS, "has distributed the table", "saga.jdbc.distributed=true");
    }

    @Test
    void withoutThePropertyCitusIsAPlainServerAndItsSagasAreNotMovedUnasked() {
        connect(TestDatabase.CITUS);
        try (JdbcSagaStore plain = TestStores.open(pool, null, TestStores.DEFAULTS)) {
            SagaRow row = stored(plain, claimed());

            assertRefused(DISTRIBUTED, "is not distributed, and has sagas", "V1__distribute.sql", "Moving in");

            assertThat(get(plain.checkpoint(step(row)))).isTrue();
            assertThat(new CitusWorkers(database).shardsOf("sagas")).isEmpty();
        }
    }

    @Test
    void withoutLeaveToChangeTheSchemaTheScriptIsNamed() {
        connect(TestDatabase.CITUS);
        JdbcSettings byHand = new JdbcSettings(false, null, false, true, DISTRIBUTED.lease());
        TestStores.open(pool, null, TestStores.DEFAULTS).close();
        assertRefused(byHand, "initialize-schema is false", "V1__distribute.sql");

        TestStores.openExisting(pool, TestDatabase.CITUS).close();

        try (RestrictedUser user = new RestrictedUser(TestDatabase.CITUS, database)) {
            user.grant("SELECT, INSERT, UPDATE, DELETE", "sagas");
            try (HikariDataSource restricted = user.pool(2)) {
                assertThatThrownBy(() -> TestStores.open(restricted, null, byHand))
                        .hasMessageContainingAll("Grant", "saga_two_phase");
            }
            user.grantOnAllTables("SELECT, INSERT, UPDATE, DELETE");
            try (HikariDataSource restricted = user.pool(2);
                    JdbcSagaStore store = TestStores.open(restricted, null, byHand)) {
                store.requireSharingTables();
                SagaRow row = keyed(unique());
                SideRows joins = SideRows.NONE.withQueues(
                        row.key(), List.of(), new SideRows.TurnChange(SideRows.Move.JOIN, unique()));
                DatabaseFixture.transactions(restricted)
                        .executeWithoutResult(status -> get(store.insert(row, joins, LEASE)));
                assertThat(get(store.checkpoint(step(row)))).isTrue();
            }
        }
    }

    @Test
    void aTableThatWasDistributedByOtherMeansIsRefused() {
        connect(TestDatabase.CITUS);
        TestStores.open(pool, null, TestStores.DEFAULTS).close();
        jdbc.execute("ALTER TABLE sagas DROP CONSTRAINT sagas_pkey");
        jdbc.execute("SELECT create_distributed_table('sagas', 'idempotency_key')");

        assertRefused(DISTRIBUTED, "without this library's script");
    }

    @Test
    void tablesThatCitusManagesOnTheCoordinatorAreNotTakenForDistributed() {
        connect(TestDatabase.CITUS);
        pool.setConnectionInitSql("SET citus.use_citus_managed_tables = on");

        TestStores.open(pool, null, TestStores.DEFAULTS).close();

        assertRefused(DISTRIBUTED, "could not be distributed", "citus.use_citus_managed_tables");
    }

    @Test
    void sideTablesAreColocatedOnTwelveShardsForFourWorkersUnlessTheirNumberIsSet() {
        connect(TestDatabase.CITUS);
        TestStores.open(pool, null, DISTRIBUTED).close();
        int workers = jdbc.queryForObject("SELECT COUNT(*) FROM citus_get_active_worker_nodes()", Integer.class);

        assertThat(new CitusWorkers(database).shardsOf("sagas")).hasSize(12 * ((workers + 3) / 4));
        assertThat(jdbc.queryForList("""
                SELECT logicalrelid::text FROM pg_dist_partition
                WHERE colocationid = (SELECT colocationid FROM pg_dist_partition WHERE logicalrelid = 'sagas'::regclass)""", String.class))
                .contains("saga_labels", "saga_messages", "saga_holds", "saga_turns");

        database.close();
        connect(TestDatabase.CITUS);
        pool.setConnectionInitSql("SET citus.shard_count = 5");
        TestStores.open(pool, null, DISTRIBUTED).close();

        assertThat(new CitusWorkers(database).shardsOf("sagas")).hasSize(5);
    }

    @Test
    void applicationsInDifferentSchemasStartTogether() {
        connect(TestDatabase.CITUS);
        try (Database other = TestDatabase.CITUS.create()) {
            List<Database> both = List.of(database, other);
            both.forEach(each ->
                    TestStores.open(each.pool(1), null, TestStores.DEFAULTS).close());

            together(4, i -> TestStores.open(both.get(i % 2).pool(1), null, DISTRIBUTED))
                    .forEach(JdbcSagaStore::close);

            assertThat(both)
                    .noneMatch(each -> new CitusWorkers(each).shardsOf("sagas").isEmpty());
        }
    }

    private void connect(TestDatabase kind) {
        database = kind.create();
        pool = database.pool(2);
        jdbc = new JdbcTemplate(pool);
    }

    private void assertRefused(JdbcSettings settings, String... words) {
        assertThatThrownBy(() -> TestStores.open(pool, null, settings))
                .isInstanceOf(StoreSetupException.class)
                .hasMessageContainingAll(words);
    }
}
