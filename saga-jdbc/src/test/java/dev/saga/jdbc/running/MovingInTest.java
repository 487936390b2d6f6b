package dev.saga.jdbc.running;

import static org.assertj.core.api.Assertions.assertThat;

import dev.saga.SagaStatus;
import dev.saga.jdbc.testing.CitusWorkers;
import dev.saga.jdbc.testing.Database;
import dev.saga.jdbc.testing.TestDatabase;
import dev.saga.jdbc.testing.TestStores;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.jdbc.core.JdbcTemplate;
import tools.jackson.databind.json.JsonMapper;

/**
 * Runs the manual's commands for moving to Citus, with {@code pg_dump} and {@code psql}. The tests of stored sagas go
 * on from there: they finish sagas that the same script has moved.
 */
class MovingInTest {

    @Test
    void everyRowOfAPlainDatabaseArrivesAsItWas(@TempDir Path folder) throws Exception {
        try (Database cluster = TestDatabase.CITUS.create();
                Database old = cluster.plainSibling()) {
            JdbcTemplate coordinator = new JdbcTemplate(cluster.pool(1));
            String schema = coordinator.queryForObject("SELECT current_schema()", String.class);
            JdbcTemplate before = new JdbcTemplate(old.pool(2));
            fill(before);
            coordinator.execute("DROP SCHEMA " + schema);
            Files.writeString(folder.resolve("V1__distribute.sql"), TestStores.distributingScript());

            ProcessBuilder shell = new ProcessBuilder("bash", "-e", "-o", "pipefail", "-c", manualsCommands())
                    .directory(folder.toFile());
            shell.environment()
                    .putAll(Map.of("OLD_DATABASE", uriOf(old), "COORDINATOR", uriOf(cluster), "SCHEMA", schema));
            Process process = shell.redirectErrorStream(true).start();
            String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
            assertThat(process.waitFor()).as(output).isZero();

            TestStores.open(cluster.pool(2), null, TestDatabase.CITUS.settings())
                    .close();
            assertThat(new CitusWorkers(cluster).shardsOf("sagas")).hasSizeGreaterThan(1);
            assertThat(before.queryForList("SELECT DISTINCT status FROM sagas", SagaStatus.class))
                    .containsExactlyInAnyOrder(SagaStatus.values());
            for (String table : List.of(
                    "sagas",
                    "saga_labels",
                    "saga_messages",
                    "saga_holds",
                    "saga_turns",
                    "saga_participants",
                    "saga_guard_keys")) {
                String all = "SELECT * FROM " + table;
                assertThat(coordinator.queryForList(all))
                        .as(table)
                        .isNotEmpty()
                        .containsExactlyInAnyOrderElementsOf(before.queryForList(all));
            }
            assertThat(coordinator.queryForList("SELECT saga_id FROM saga_turn_holders"))
                    .isNotEmpty()
                    .isEqualTo(before.queryForList("SELECT saga_id FROM saga_turns WHERE held_queue IS NOT NULL"));
        }
    }

    private void fill(JdbcTemplate jdbc) {
        DataSource pool = jdbc.getDataSource();
        TestStores.open(pool, null, TestStores.DEFAULTS).close();
        JsonMapper json = JsonMapper.shared();
        for (StoredSagasTest.Stored saga : json.readValue(
                getClass().getResourceAsStream("/stored/format-1/sagas.json"), StoredSagasTest.Stored[].class)) {
            StoredSagasTest.insert(jdbc, TestDatabase.POSTGRESQL, saga.row());
        }
        json.readValue(
                        getClass().getResourceAsStream("/stored/format-2/sharing.json"),
                        StoredSharingTest.Recorded.class)
                .tables()
                .forEach((table, rows) ->
                        rows.forEach(row -> StoredSagasTest.insert(jdbc, TestDatabase.POSTGRESQL, table, row)));
        jdbc.update("INSERT INTO saga_labels SELECT idempotency_key, 'order', status, id FROM sagas");
        jdbc.update("INSERT INTO saga_messages SELECT idempotency_key, 'paid', id FROM sagas");
        jdbc.update("INSERT INTO saga_guard_keys VALUES ('charge', now(), NULL, 'DONE', '1')");
    }

    private static String manualsCommands() throws Exception {
        String page = Files.readString(Path.of("../docs/scale.md"));
        int from = page.indexOf("```sh", page.indexOf("### Moving in")) + "```sh".length();
        return page.substring(from, page.indexOf("```", from));
    }

    private static String uriOf(Database database) {
        return database.url().replaceFirst("^jdbc:", "").replaceFirst("\\?.*", "") + "?user=" + database.username()
                + "&password=" + database.password();
    }
}
