package com.example.shop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.saga.IdempotencyKey;
import dev.saga.SagaExecution;
import dev.saga.SagaManager;
import dev.saga.SagaOperations;
import dev.saga.SagaStatus;
import dev.saga.SignalOutcome;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.autoconfigure.actuate.observability.AutoConfigureObservability;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.web.client.TestRestTemplate;
import org.springframework.http.RequestEntity;
import org.springframework.http.ResponseEntity;

/** Has the annotations of {@link ShopTest}, so that both share one context. */
@SpringBootTest(webEnvironment = SpringBootTest.WebEnvironment.RANDOM_PORT)
@AutoConfigureObservability
class DeliveryTest {
    private static final Duration PATIENCE = Duration.ofSeconds(60);
    private static final String PARTICIPANTS = "/actuator/sagas/participants";

    @Autowired
    TestRestTemplate http;

    @Autowired
    SagaManager sagas;

    @Autowired
    SagaOperations operations;

    @Autowired
    Ledger ledger;

    @AfterEach
    void leaveNoTenantAndNoPause() {
        Tenants.CURRENT.remove();
        operations.resume("carrier", "test", "The test is over");
    }

    @Test
    void aPausedCarrierSeesNothingUntilItIsResumed() {
        decide("pause", "Their vans are in repair");
        String id = start("d-1", "tea");

        await().atMost(PATIENCE).until(() -> carrier().path("heldSagas").asInt() == 1);
        assertThat(ledger.of("d-1")).containsExactly("pack tea");
        assertThat(carrier().path("state").asText()).isEqualTo("PAUSED");
        assertThat(carrier().path("maxConcurrent").asInt()).isEqualTo(2);
        assertThat(carrier().at("/lastDecision/actor").asText()).isEqualTo("operator");
        assertThat(page("/saga-console/participants")).contains("carrier", "Their vans are in repair");
        JsonNode child = json("/actuator/sagas/" + found("parent=" + id).get(0));
        assertThat(child.at("/holds/0/participant").asText()).isEqualTo("carrier");

        decide("resume", "The vans are back");
        assertThat(pay(id, "m-1")).isEqualTo(SignalOutcome.ACCEPTED);
        assertThat(pay(id, "m-1")).isEqualTo(SignalOutcome.DUPLICATE);
        assertThat(pay(id, "m-2")).isEqualTo(SignalOutcome.ACCEPTED);
        sagas.signal(id, "signed", "Ada");

        assertThat(end(id).status()).isEqualTo(SagaStatus.COMPLETED);
        assertThat(sagas.context(DeliverySaga.class, id).paid()).isEqualTo(10);
        assertThat(json("/actuator/sagas/" + id).findValuesAsText("acceptedSignals")).containsExactly("2");
        assertThat(ledger.of("d-1")).containsExactly("pack tea", "book tea for acme");
    }

    @Test
    void aRefusedParcelTurnsItsDeliveryBack(@Autowired ObjectMapper jackson2) {
        String id = start("d-2", "tea", "piano");

        SagaExecution ended = end(id);

        assertThat(ended.status()).isEqualTo(SagaStatus.COMPENSATED);
        assertThat(ended.failure().orElseThrow().code()).contains("too-heavy");
        assertThat(ledger.of("d-2"))
                .containsExactly("pack tea", "pack piano", "book tea for acme", "cancel tea for acme", "apologise");

        assertThat(sagas.findByLabel("delivery", "d-2")).extracting(SagaExecution::sagaId).containsExactly(id);
        assertThat(found("label=delivery=d-2")).containsExactly(id);
        assertThat(found("parent=" + id)).hasSize(2);
        assertThat(found("failureStep=ship&failureKind=REJECTED&failureInCompensation=false")).containsExactly(id);
        assertThat(found("failureStep=ship&failureInCompensation=true")).isEmpty();
        assertThat(page("/saga-console/export.csv?label=delivery=d-2").lines().skip(1))
                .singleElement()
                .asString()
                .contains(id, "\"delivery=d-2\",\"ship\",\"false\",\"REJECTED\"", "No van takes a piano");

        JsonNode details = jackson2.valueToTree(operations.details(id).orElseThrow());
        assertThat(details.at("/execution/labels/delivery").asText()).isEqualTo("d-2");
        assertThat(details.at("/captured/tenant").asText()).isEqualTo("acme");
        assertThat(details.path("steps").findValuesAsText("index")).containsExactly("0", "1", "0", "1");
        JsonNode participants = jackson2.valueToTree(operations.participants());
        assertThat(participants.at("/0/name").asText()).isEqualTo("carrier");
    }

    @Test
    void theGuardRefusesAndCountsACallAfterItsUndo() {
        Parcel parcel = new Parcel("d-3", "tea");
        RequestEntity<Parcel> undo = RequestEntity.post("/carrier/cancellations")
                .header("Undo-Key", "late")
                .header("Tenant", "acme")
                .body(parcel);
        RequestEntity<Parcel> call = RequestEntity.put("/carrier/bookings")
                .header("Idempotency-Key", "late")
                .header("Tenant", "acme")
                .body(parcel);

        ok(http.exchange(undo, String.class));
        ResponseEntity<String> reply = http.exchange(call, String.class);

        assertThat(reply.getStatusCode().value()).isEqualTo(410);
        assertThat(reply.getBody()).contains("urn:saga:problem:key-voided");
        assertThat(ledger.of("d-3")).isEmpty();
        assertThat(page("/actuator/prometheus")).contains("saga_guard_calls_total{outcome=\"voided\"} 1.0");
    }

    private String start(String delivery, String... parcels) {
        Tenants.CURRENT.set("acme");
        return sagas.start(DeliverySaga.class, new Delivery(delivery, List.of(parcels), 0)).sagaId();
    }

    private SignalOutcome pay(String id, String message) {
        return sagas.signal(id, "paid", 5, IdempotencyKey.of(message));
    }

    private SagaExecution end(String id) {
        return sagas.awaitAsync(id, PATIENCE).join();
    }

    private void decide(String action, String reason) {
        Map<String, String> body = Map.of("action", action, "participant", "carrier", "reason", reason);
        assertThat(ok(operator().postForEntity(PARTICIPANTS, body, String.class))).contains("\"applied\":true");
    }

    private JsonNode carrier() {
        return json(PARTICIPANTS).at("/participants/0");
    }

    private List<String> found(String filters) {
        return json("/actuator/sagas?" + filters).required("sagas").findValuesAsText("id");
    }

    private JsonNode json(String path) {
        return ok(http.getForEntity(path, JsonNode.class));
    }

    private String page(String path) {
        return ok(operator().getForEntity(path, String.class));
    }

    private TestRestTemplate operator() {
        return http.withBasicAuth("operator", "secret");
    }

    private static <T> T ok(ResponseEntity<T> reply) {
        assertThat(reply.getStatusCode().value()).as("%s", reply).isEqualTo(200);
        return reply.getBody();
    }
}
