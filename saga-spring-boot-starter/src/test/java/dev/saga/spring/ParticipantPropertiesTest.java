package dev.saga.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.saga.Saga;
import dev.saga.SagaDefinition;
import dev.saga.SagaOperations;
import dev.saga.SagaParticipant;
import dev.saga.jdbc.testing.Database;
import dev.saga.jdbc.testing.TestDatabase;
import dev.saga.spring.fixture.Node;
import java.time.Duration;
import java.util.Map;
import java.util.OptionalInt;
import javax.sql.DataSource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;

class ParticipantPropertiesTest {

    static class Charge implements SagaDefinition<String> {
        @Override
        public Saga<String> define() {
            return Saga.named("charge", String.class)
                    .step("charge", (order, step) -> {})
                    .calls("Card.Gateway")
                    .build();
        }
    }

    @AutoClose
    private final Database database = TestDatabase.H2.create();

    private final ApplicationContextRunner runner =
            Node.runner().withBean(DataSource.class, () -> database.pool(2)).withBean(Charge.class);

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            gateway.max-concurrent=5          | The steps call [Card.Gateway]
            card-gateway.max-concurent=5      | A participant has max-concurrent, max-per-second and max-outage
            card.gateway.max-concurrent=5     | saga.participants[a.b]
            card-gateway.max-concurrent=0     | to stop all calls, pause the participant
            card-gateway.max-per-second=0     | from 0.00001 to 1000000
            card-gateway.max-per-second=NaN   | from 0.00001 to 1000000
            card-gateway.max-outage=-1s       | from 0, which holds no saga
            """)
    void aLimitThatCannotApplyStopsStartUpWithTheCure(String property, String cure) {
        runner.withPropertyValues("saga.participants." + property)
                .run(context -> assertThat(NestedExceptionUtils.getMostSpecificCause(context.getStartupFailure()))
                        .hasMessageContaining(cure));
    }

    @ParameterizedTest
    @ValueSource(strings = {"CARDGATEWAY_MAXCONCURENT", "CARD_GATEWAY_MAX_CONCURRENT"})
    void soDoesAnEnvironmentVariableThatNothingReads(String variable) {
        withSeven(variable)
                .run(context ->
                        assertThat(context.getStartupFailure()).hasMessageContaining("without its punctuation"));
    }

    @ParameterizedTest
    @CsvSource({"CARDGATEWAY_MAXCONCURRENT, .card-gateway", "CARDGATEWAY_MAX_CONCURRENT, [card.gateway]"})
    void anEnvironmentVariableAddsToWhatAFileSays(String variable, String key) {
        withSeven(variable)
                .withPropertyValues("saga.participants" + key + ".max-outage=90")
                .run(context -> assertThat(context.getBean(SagaOperations.class).participants())
                        .singleElement()
                        .extracting(SagaParticipant::name, SagaParticipant::maxConcurrent, SagaParticipant::maxOutage)
                        .containsExactly("Card.Gateway", OptionalInt.of(7), Duration.ofSeconds(90)));
    }

    @Test
    void aTableMadeByHandStopsStartUpWithTheScriptToApply() {
        new ResourceDatabasePopulator(new ClassPathResource("dev/saga/jdbc/migration/h2/V1__sagas.sql"))
                .execute(database.pool(1));

        runner.run(context ->
                assertThat(context.getStartupFailure()).hasMessageContaining("V5__participants_and_turns.sql"));
    }

    private ApplicationContextRunner withSeven(String variable) {
        return runner.withInitializer(context -> context.getEnvironment()
                .getPropertySources()
                .addFirst(new SystemEnvironmentPropertySource(
                        StandardEnvironment.SYSTEM_ENVIRONMENT_PROPERTY_SOURCE_NAME,
                        Map.of("SAGA_PARTICIPANTS_" + variable, "7"))));
    }
}
