package dev.saga.spring.operations;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.saga.IdempotencyKey;
import dev.saga.Saga;
import dev.saga.SagaArchive;
import dev.saga.SagaDefinition;
import dev.saga.SagaDetails;
import dev.saga.SagaExecution;
import dev.saga.SagaStatus;
import dev.saga.StepRejectedException;
import dev.saga.jdbc.testing.Database;
import dev.saga.jdbc.testing.TestDatabase;
import dev.saga.spring.operations.Participants.Plan;
import dev.saga.spring.operations.Shop.Answer;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.WebApplicationType;
import tools.jackson.databind.JsonNode;

/** What the endpoint and an archive get of labels, and of steps that take messages. */
class LabelsEndpointTest {
    private static final Duration DAY = Duration.ofDays(1);

    private static Database database;
    private static Shop shop;

    record Bill(String order) {}

    static class Billing implements SagaDefinition<Bill> {
        @Override
        public Saga<Bill> define() {
            return Saga.named("billing", Bill.class)
                    .label("order", Bill::order)
                    .step("hold", (bill, step) -> {})
                    .compensate((bill, step) -> {})
                    .compensationConfirmedBy("released", String.class, DAY, (bill, reply) -> bill)
                    .awaitSignal("instalment", String.class, DAY, (bill, payment) -> bill)
                    .until(bill -> false)
                    .firstOf(group -> group.awaitSignal("card", String.class, DAY, (bill, payment) -> bill)
                            .sleep("reminder", DAY))
                    .build();
        }
    }

    static class Shipping implements SagaDefinition<Bill> {
        @Override
        public Saga<Bill> define() {
            return Saga.named("shipping", Bill.class)
                    .label("order", Bill::order)
                    .step("pack", (bill, step) -> {})
                    .pivot()
                    .step("send", (bill, step) -> {
                        if (bill.order().startsWith("stuck")) {
                            throw new StepRejectedException("No such address.");
                        }
                    })
                    .build();
        }
    }

    static class Archive implements SagaArchive {
        final Map<String, Map<String, String>> labels = new ConcurrentHashMap<>();

        @Override
        public void archive(List<SagaDetails> sagas) {
            sagas.stream().map(SagaDetails::execution).forEach(saga -> labels.put(saga.sagaId(), saga.labels()));
        }
    }

    @BeforeAll
    static void start() {
        database = TestDatabase.H2.create();
        shop = Shop.start(
                database,
                WebApplicationType.SERVLET,
                List.of(Billing.class, Shipping.class, Archive.class),
                "management.endpoints.web.exposure.include=sagas",
                "management.endpoint.sagas.access=unrestricted",
                "saga.retention=1ms");
    }

    @AfterAll
    static void stop() {
        shop.close();
        database.close();
    }

    @Test
    void labelsAreShownUnmaskedAndStepsShowTheirMessages() {
        String id = bill("shown").sagaId();
        shop.sagas.signal(id, "instalment", "first");
        shop.sagas.signal(id, "instalment", "second");

        JsonNode saga = shop.get("/sagas/" + id).json();

        assertThat(saga.at("/labels/order").asString()).isEqualTo("shown");
        assertThat(saga.path("context").toString()).doesNotContain("shown");
        assertThat(shop.get("/sagas?id=" + id).json().at("/sagas/0/labels")).isEqualTo(saga.get("labels"));
        assertThat(saga.findValuesAsString("compensationSignal")).containsExactly("released");
        assertThat(saga.findValuesAsString("acceptedSignals")).containsExactly("2");
        assertThat(saga.get("steps").values())
                .map(step -> step.path("firstOf").asBoolean(false))
                .containsExactly(false, false, true, true);

        String plain = shop.order("plain", Plan.WAIT).sagaId();
        assertThat(shop.get("/sagas/" + plain).body()).doesNotContain("labels", "firstOf", "acceptedSignals");
    }

    @Test
    void theFilterWorksAsPeopleTypeIt() {
        bill("o-17");
        bill("o-170");

        assertThat(keys("label=order=o-17")).containsExactly("o-17");
        assertThat(keys("LABEL=Order=o-17&name=billing")).containsExactly("o-17");
        assertThat(keys("label=order=o-17&status=stuck")).isEmpty();
        for (String typed : List.of(" order = o-17 ", "\"order=o-17\"", "order='o-17'", "\"order\"=\"o-17\"")) {
            assertThat(labelled(typed)).as(typed).containsExactly("o-17");
        }
    }

    @Test
    void aValueIsComparedExactly() {
        List<String> values = List.of("twin", "twin ", "Twin", "'twin'", "a=b,c", "ü+%");
        values.forEach(LabelsEndpointTest::bill);

        values.forEach(value -> assertThat(labelled("order=" + value)).containsExactly(value));
        for (String typed :
                List.of("order=TWIN", "order=twi%", "other=twin", "order=a\0", "order=" + "x".repeat(300))) {
            assertThat(labelled(typed)).as(typed).isEmpty();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"o-17", "=o-17", "order=", "=", "order:o-17"})
    void aLabelWithoutANameOrAValueIsRefused(String label) {
        for (Answer answer : List.of(
                shop.get("/sagas?label=" + label), shop.post("/sagas", "{'action':'retry','label':'" + label + "'}"))) {
            assertThat(answer.status()).isEqualTo(400);
            assertThat(answer.json().get("error").asString()).contains("label=order=o-17");
        }
    }

    @Test
    void twoLabelsAreRefused() {
        assertThat(shop.get("/sagas?label=order=a&label=order=b").status()).isEqualTo(400);
    }

    @Test
    void aBulkRetryTakesOnlyTheLabelledSagas() {
        for (String order : List.of("stuck-1", "stuck-2")) {
            shop.reach(shop.sagas.start(Shipping.class, new Bill(order)), SagaStatus.STUCK);
        }

        assertThat(shop.post("/sagas", "{'action':'retry','label':''}").status())
                .isEqualTo(400);
        Answer answer = shop.post("/sagas", "{'action':'retry','label':'order=stuck-1'}");

        assertThat(answer.json().get("retried").asInt()).isEqualTo(1);
    }

    @Test
    void labelsReachAnArchive() {
        String id = shop.sagas.start(Shipping.class, new Bill("archived")).sagaId();

        Shop.soon().until(() -> shop.sagas.find(id).isEmpty());

        assertThat(shop.context.getBean(Archive.class).labels).containsEntry(id, Map.of("order", "archived"));
        assertThat(labelled("order=archived")).isEmpty();
    }

    /** Its key is its label's value. */
    private static SagaExecution bill(String order) {
        return shop.sagas.start(Billing.class, new Bill(order), IdempotencyKey.of(order));
    }

    private static List<String> labelled(String typed) {
        return keys("label=" + URLEncoder.encode(typed, UTF_8));
    }

    private static List<String> keys(String query) {
        Answer answer = shop.get("/sagas?" + query);
        assertThat(answer.status()).as(answer.body()).isEqualTo(200);
        return answer.json().get("sagas").findValuesAsString("key");
    }
}
