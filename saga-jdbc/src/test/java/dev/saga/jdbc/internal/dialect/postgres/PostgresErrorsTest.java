package dev.saga.jdbc.internal.dialect.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PostgresErrorsTest {

    @ParameterizedTest
    @ValueSource(strings = {"42P05", "26000", "08P01"})
    void eachSignOfMixedUpPreparedStatementsNamesTheCure(String state) {
        assertThat(new PostgresErrors().translate(new SQLException("refused", state), true))
                .hasMessageContaining("prepareThreshold=0");
    }
}
