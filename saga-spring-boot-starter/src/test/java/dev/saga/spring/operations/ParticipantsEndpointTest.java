package dev.saga.spring.operations;

import static org.assertj.core.api.Assertions.assertThat;

import dev.saga.Saga;
import dev.saga.SagaDefinition;
import dev.saga.SagaExecution;
import dev.saga.SagaStatus;
import dev.saga.jdbc.testing.Database;
import dev.saga.jdbc.testing.TestDatabase;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.springframework.boot.WebApplicationType;
import tools.jackson.databind.JsonNode;

/** What the endpoint and the meters show of participants and turns. */
class ParticipantsEndpointTest {

    static class Closing implements SagaDefinition<String> {
        @Override
        public Saga<String> define() {
            return Saga.named("closing", String.class)
                    .exclusiveBy("account", account -> account)
                    .step("close", (account, step) -> {})
                    .calls("gateway")
                    .build();
        }
    }

    private final Database database = TestDatabase.H2.create();
    private final Shop shop = Shop.start(
            database,
            WebApplicationType.SERVLET,
            List.of(Closing.class),
            "management.endpoints.web.exposure.include=sagas,prometheus",
            "management.endpoint.sagas.access=unrestricted",
            "saga.participants.gateway.max-concurrent=5",
            "saga.participants.gateway.max-per-second=2.5");

    @AfterEach
    void close() {
        shop.close();
        database.close();
    }

    @Test
    void anOperatorPausesAParticipantSeesWhatItHoldsAndResumesIt() {
        String pause = "{'action': 'Pause', 'participant': ' Gateway ', 'reason': 'Maintenance'}";
        assertThat(shop.post("/sagas/participants", pause).status()).isEqualTo(200);
        assertThat(shop.post("/sagas/participants", pause).status()).isEqualTo(409);
        SagaExecution first = shop.sagas.start(Closing.class, "secret-account");
        SagaExecution second = shop.reach(shop.sagas.start(Closing.class, "secret-account"), SagaStatus.WAITING);
        Shop.soon().until(() -> gateway().get("heldSagas").asInt() == 1);

        assertThat(Stream.of(
                                "name",
                                "state",
                                "lastDecision/actor",
                                "lastDecision/reason",
                                "callsUnderWay",
                                "maxConcurrent",
                                "maxPerSecond",
                                "maxOutage")
                        .map(field -> gateway().at("/" + field).asString()))
                .containsExactly("gateway", "PAUSED", "olga", "Maintenance", "0", "5", "2.5", "PT1H");
        JsonNode held = shop.get("/sagas/" + first.sagaId()).json();
        assertThat(held.at("/holds/0/participant").asString()).isEqualTo("gateway");
        assertThat(held.at("/holds/0/since")).isEqualTo(gateway().get("heldSince"));
        Shop.Answer waiting = shop.get("/sagas/" + second.sagaId());
        assertThat(waiting.json().at("/turn/waitsFor").asString()).isEqualTo(first.sagaId());
        assertThat(waiting.body()).doesNotContain("secret-account");
        assertThat(shop.get("/prometheus").body())
                .contains(
                        "saga_participant_paused{saga_participant=\"gateway\"} 1.0",
                        "saga_participant_down{saga_participant=\"gateway\"} 0.0",
                        "saga_participant_held{saga_participant=\"gateway\"} 1.0",
                        "saga_overdue_age_seconds{saga_name=\"closing\"} 0.0")
                .containsPattern("saga_participant_held_age_seconds\\{saga_participant=\"gateway\"} \\d+\\.\\d*[1-9]");

        assertThat(shop.post("/sagas/participants", "{'action': 'resume', 'participant': 'gateway'}")
                        .status())
                .isEqualTo(200);
        shop.reach(second, SagaStatus.COMPLETED);
        assertThat(gateway().get("state").asString()).isEqualTo("UP");

        assertThat(shop.post("/sagas/participants", "{'action': 'pause', 'participant': 'gatway'}"))
                .satisfies(answer -> assertThat(answer.status() + answer.body())
                        .startsWith("400")
                        .contains("[gateway]"));
        assertThat(shop.post("/sagas/participants", "{'action': 'retry', 'participant': 'gateway'}")
                        .body())
                .contains("[PAUSE, RESUME]");
        assertThat(shop.post("/sagas/" + first.sagaId(), "{'action': 'cancel', 'participant': 'gateway'}")
                        .status())
                .isEqualTo(400);
    }

    private JsonNode gateway() {
        return shop.get("/sagas/participants").json().at("/participants/0");
    }
}
