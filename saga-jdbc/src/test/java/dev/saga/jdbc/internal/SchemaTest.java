package dev.saga.jdbc.internal;

import static dev.saga.jdbc.internal.Rows.LEASE;
import static dev.saga.jdbc.internal.Rows.claimed;
import static dev.saga.jdbc.internal.Rows.get;
import static dev.saga.jdbc.internal.Rows.reread;
import static dev.saga.jdbc.internal.Rows.stored;
import static dev.saga.jdbc.internal.Rows.together;
import static dev.saga.jdbc.internal.Rows.unique;
import static dev.saga.jdbc.internal.Rows.update;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import dev.saga.SagaStatus;
import dev.saga.internal.store.SagaRow;
import dev.saga.internal.store.Schedule;
import dev.saga.jdbc.internal.sql.StoreSetupException;
import dev.saga.jdbc.testing.Database;
import dev.saga.jdbc.testing.TestDatabase;
import dev.saga.jdbc.testing.TestStores;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;

@ParameterizedClass
@EnumSource(value = TestDatabase.class, names = "CITUS", mode = EnumSource.Mode.EXCLUDE)
class SchemaTest extends DatabaseFixture {
    private Database empty;
    private HikariDataSource pool;
    private JdbcTemplate jdbc;

    @BeforeEach
    void startEmpty() {
        empty = closing(kind.create());
        pool = empty.pool(1);
        jdbc = new JdbcTemplate(pool);
    }

    @Test
    void eightNodesMigrateAtOnceBesideTheApplicationsTables() {
        jdbc.execute("CREATE TABLE flyway_schema_history (own INT)");

        List<JdbcSagaStore> nodes = together(8, i -> open(empty.pool(1)));

        SagaRow row = stored(nodes.get(0), claimed());
        assertThat(reread(nodes.get(7), row)).isEqualTo(row);
        assertThat(jdbc.queryForList("SELECT * FROM flyway_schema_history")).isEmpty();
        String history = kind == TestDatabase.H2
                ? "\"saga_schema_history\" WHERE \"version\""
                : "saga_schema_history WHERE version";
        assertThat(jdbc.queryForList("SELECT * FROM " + history + " = '1'")).hasSize(1);
    }

    @Test
    void aForeignTableIsLeftAloneAndAnotherSchemaIsTheWayOut() {
        jdbc.execute("CREATE TABLE sagas (id INT, title VARCHAR(20))");
        jdbc.update("INSERT INTO sagas VALUES (1, 'Njal')");

        assertThatThrownBy(() -> open(pool))
                .isInstanceOfSatisfying(
                        StoreSetupException.class, e -> assertThat(e.action()).contains("saga.jdbc.schema"));

        String schema = "saga_" + unique().replace("-", "");
        closing(() -> jdbc.execute("DROP SCHEMA " + schema + (isInnoDb() ? "" : " CASCADE")));
        JdbcSagaStore store = closing(TestStores.open(
                pool, null, new JdbcSettings(true, " " + schema + " ", false, false, TestStores.DEFAULTS.lease())));
        transactions(pool).executeWithoutResult(status -> get(store.insert(claimed(), LEASE)));
        stored(store, claimed());

        assertThat(jdbc.queryForObject("SELECT COUNT(*) FROM " + schema + ".sagas", Integer.class))
                .isEqualTo(2);
        // Behind PgBouncer each of these may meet another server connection, which must not have been changed.
        for (int i = 0; i < 10; i++) {
            assertThat(jdbc.queryForList("SELECT title FROM sagas", String.class))
                    .containsExactly("Njal");
        }
    }

    @Test
    void aDbaMayApplyTheSqlByHand() {
        JdbcSettings byHand = new JdbcSettings(false, null, false, false, TestStores.DEFAULTS.lease());
        String folder = "dev/saga/jdbc/migration/"
                + (isPostgres() ? "postgresql" : kind.name().toLowerCase(Locale.ROOT));
        // Another schema's table does not count.
        open(pool(1));
        assertThatThrownBy(() -> TestStores.open(pool, null, byHand))
                .isInstanceOfSatisfying(
                        StoreSetupException.class,
                        e -> assertThat(e.action()).contains(folder, "saga.jdbc.initialize-schema"));

        new ResourceDatabasePopulator(new ClassPathResource(folder + "/V1__sagas.sql")).execute(pool);

        SagaRow row = stored(closing(TestStores.open(pool, null, byHand)), claimed());
        assertThat(reread(open(pool), row)).isEqualTo(row);
    }

    @Test
    void aDroppedTableIsReportedAndNotQuietlyMadeAnew() {
        open(pool).close();
        jdbc.execute("DROP TABLE saga_labels, saga_messages, saga_holds, saga_turns");
        jdbc.execute("DROP TABLE sagas");

        assertThatThrownBy(() -> open(pool))
                .isInstanceOf(StoreSetupException.class)
                .hasMessageContaining("saga_schema_history");
    }

    @Test
    void attentionMarksTheStatusesThatOperatorsLookFor() {
        JdbcSagaStore store = open(pool);
        SagaRow row = stored(store, claimed());
        List<String> marks = new ArrayList<>();

        for (SagaStatus status : List.of(
                SagaStatus.STUCK,
                SagaStatus.EXECUTING,
                SagaStatus.COMPENSATED,
                SagaStatus.ABANDONED,
                SagaStatus.COMPLETED)) {
            get(store.checkpoint(update(reread(store, row), status, new Schedule.Keep())));
            marks.add(jdbc.queryForObject("SELECT attention FROM sagas", String.class));
        }

        assertThat(marks).containsExactly("STUCK", null, "COMPENSATED", "ABANDONED", null);
    }
}
