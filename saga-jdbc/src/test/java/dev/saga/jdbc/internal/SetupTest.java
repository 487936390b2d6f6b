package dev.saga.jdbc.internal;

import static dev.saga.jdbc.internal.Rows.LEASE;
import static dev.saga.jdbc.internal.Rows.PAST;
import static dev.saga.jdbc.internal.Rows.claim;
import static dev.saga.jdbc.internal.Rows.get;
import static dev.saga.jdbc.internal.Rows.keyed;
import static dev.saga.jdbc.internal.Rows.row;
import static dev.saga.jdbc.internal.Rows.stored;
import static dev.saga.jdbc.internal.Rows.unique;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import dev.saga.internal.store.SagaRow;
import dev.saga.jdbc.internal.sql.Dialect;
import dev.saga.jdbc.internal.sql.StoreClock;
import dev.saga.jdbc.internal.sql.StoreSetupException;
import dev.saga.jdbc.testing.TestStores;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SetupTest {

    @ParameterizedTest
    @CsvSource({
        "Oracle, 23.4",
        "PostgreSQL, 11.22",
        "PostgreSQL, 9.6.24",
        "MySQL, 5.7.44",
        "MySQL, 8.0.16",
        "MySQL, 5.5.5-10.5.27-MariaDB",
        "MariaDB, 10.5.27-MariaDB",
        "H2, 2.1.214 (2022-06-13)"
    })
    void refusesWhatItDoesNotSupport(String product, String version) {
        assertThatThrownBy(() -> dialect(product, version))
                .isInstanceOf(StoreSetupException.class)
                .hasMessageContaining(product + " " + version);
    }

    @ParameterizedTest
    @CsvSource({"MySQL, 8.0.17, mysql", "MySQL, 5.5.5-10.6.0-MariaDB-log, mariadb", "MariaDB, 11.4.2-MariaDB, mariadb"})
    void knowsTheServerWhicheverDriverReachesIt(String product, String version, String vendor) throws SQLException {
        assertThat(dialect(product, version).vendor()).isEqualTo(vendor);
    }

    @ParameterizedTest
    @CsvSource({"'', true", ";WRITE_DELAY=0, false"})
    void warnsOfAnH2FileThatLosesCommits(String option, boolean warns, @TempDir Path folder) {
        try (Logs logs = new Logs();
                HikariDataSource pool = new HikariDataSource()) {
            pool.setJdbcUrl("jdbc:h2:file:" + folder.resolve("sagas") + option);
            TestStores.open(pool, null, TestStores.DEFAULTS).close();

            assertThat(logs.text().contains("WRITE_DELAY=0")).isEqualTo(warns);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                ";MODE=PostgreSQL;DATABASE_TO_LOWER=TRUE",
                ";MODE=MySQL;IGNORECASE=TRUE",
                ";DATABASE_TO_UPPER=FALSE"
            })
    void worksInTheModesThatH2IsCommonlyRunIn(String options) {
        try (Logs logs = new Logs();
                HikariDataSource pool = new HikariDataSource()) {
            pool.setJdbcUrl("jdbc:h2:mem:" + unique() + options);
            try (JdbcSagaStore store = TestStores.open(pool, null, TestStores.DEFAULTS)) {
                stored(store, keyed("abc"));
                stored(store, row("due", "ABC", 0, PAST, "{}"));

                assertThat(get(store.claim(claim("due", 9))))
                        .extracting(SagaRow::key)
                        .containsExactly("ABC");
                assertThat(get(store.insert(keyed("ABC"), LEASE)).orElseThrow().name())
                        .isEqualTo("due");
                assertThat(logs.text()).doesNotContain("WRITE_DELAY");
            }
        }
    }

    private static Dialect dialect(String product, String version) throws SQLException {
        DatabaseMetaData metaData = Tap.proxy(
                DatabaseMetaData.class, (method, args) -> method.getName().endsWith("Name") ? product : version);
        return Dialects.of(
                Tap.proxy(Connection.class, (method, args) -> metaData),
                new StoreClock(System::nanoTime),
                TestStores.DEFAULTS.lease(),
                false);
    }
}
