package dev.saga.spring.operations;

import static org.assertj.core.api.Assertions.assertThat;

import dev.saga.Incident;
import dev.saga.SagaExecution;
import dev.saga.SagaStatus;
import dev.saga.jdbc.testing.Database;
import dev.saga.jdbc.testing.TestDatabase;
import dev.saga.spring.masking.ContextMasker;
import dev.saga.spring.operations.Participants.Plan;
import dev.saga.spring.operations.Shop.Answer;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.WebApplicationType;
import org.springframework.context.annotation.Bean;
import tools.jackson.databind.JsonNode;

/** The endpoint with its actions granted. {@link MonitoringTest} has it as it is by default. */
class SagasEndpointTest {
    private static Database database;
    private static Shop shop;

    static class Masking {
        @Bean
        ContextMasker cards() {
            return ContextMasker.hiding("card");
        }
    }

    @BeforeAll
    static void start() {
        database = TestDatabase.H2.create();
        shop = Shop.start(
                database,
                WebApplicationType.SERVLET,
                List.of(Masking.class),
                "management.endpoints.web.exposure.include=sagas,health",
                "management.endpoint.health.show-details=always",
                "management.health.saga.enabled=false",
                "management.endpoint.sagas.access=unrestricted",
                "management.endpoint.sagas.show-values=when-authorized",
                "management.endpoint.sagas.roles=OPERATOR");
    }

    @AfterAll
    static void stop() {
        shop.close();
        database.close();
    }

    @Test
    void anAnswerSaysWhatCameOfTheAction() {
        SagaExecution stuck = shop.stuckOrder("truthful");
        String path = "/sagas/" + stuck.sagaId();
        Incident incident = stuck.incidents().get(0);
        String failure = "key=truthful&failureKind=" + incident.failure().kind() + "&failureStep=" + incident.step();
        assertThat(keys(failure + "&failureInCompensation=TRUE")).containsExactly("truthful");
        assertThat(keys(failure + "&failureInCompensation=false")).isEmpty();

        assertThat(shop.post(path, "{'action':'cancel','reason':'Too late'}").body())
                .contains("\"applied\":true", "\"noted\":true", "had turned back already");
        assertThat(shop.post(path, "{'action':'abandon','incident':'" + incident.id() + "'}")
                        .body())
                .contains("\"applied\":true", "May be in effect, and is not undone: charge.");

        assertThat(shop.get(path).body())
                .contains("CANCEL_NOTED", "Too late", "\"stopped\":true", "\"leftovers\":[\"May be in effect");
    }

    @Test
    void filtersWorkAsPeopleTypeThem() {
        SagaExecution done = shop.completedOrder("typed-done");
        SagaExecution stuck = shop.stuckOrder("typed-stuck");
        shop.stuckTransfer("typed-transfer");
        String since = "&from=" + done.startedAt().atOffset(ZoneOffset.ofHours(2));

        assertThat(keys("status=STUCK" + since)).containsExactly("typed-transfer", "typed-stuck");
        assertThat(keys("Status=%20stuck%20&NAME=Order" + since)).containsExactly("typed-stuck");
        assertThat(keys("status=stuck,%20Completed&name=order" + since)).containsExactly("typed-stuck", "typed-done");
        assertThat(keys("status=stuck&status=completed&name=%22order%22&key=" + since))
                .containsExactly("typed-stuck", "typed-done");
        assertThat(keys("before=" + stuck.startedAt() + since)).containsExactly("typed-done");
        assertThat(keys("id=" + stuck.sagaId().toUpperCase(Locale.ROOT))).containsExactly("typed-stuck");
        assertThat(keys("key=%20%22typed-done%22")).containsExactly("typed-done");
        assertThat(keys("key=TYPED-DONE")).isEmpty();
        assertThat(keys("key=%27typed-done%27&before=2999-01-31+14:05")).containsExactly("typed-done");
        assertThat(keys("before=2001-01-01")).isEmpty();
        assertThat(keys("id=no-uuid")).isEmpty();

        String cursor =
                shop.get("/sagas?limit=2" + since).json().get("nextCursor").asString();
        assertThat(keys("limit=2&cursor=" + cursor + since)).containsExactly("typed-done");
    }

    @Test
    void aKeyWithSpacesIsNotTakenForItsTidyTwin() {
        shop.completedOrder("twin");
        shop.completedOrder("twin ");

        assertThat(keys("key=twin%20")).containsExactly("twin ");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "status=stuk",
                "status=stuck,",
                "staus=stuck",
                "limit=0",
                "limit=501",
                "limit=many",
                "cursor=x",
                "from=yesterday",
                "before=2030-02-30",
                "key=a%00b",
                "name=a&Name=b"
            })
    void aBadFilterIsRefusedWithItsCause(String filter) {
        Answer answer = shop.get("/sagas?" + filter);

        assertThat(answer.status()).isEqualTo(400);
        assertThat(answer.json().get("error").asString()).isNotBlank();
    }

    @Test
    void onlyTheRoleSeesValuesAndOnlyThroughTheMaskers() {
        String path = "/sagas/" + shop.completedOrder("masked").sagaId();

        JsonNode operator = Shop.send(shop.request(path, "olga")).json().get("context");
        assertThat(operator.get("id").asString()).isEqualTo("masked");
        assertThat(operator.get("card").asString()).isEqualTo(ContextMasker.HIDDEN);
        for (HttpRequest.Builder stranger : List.of(shop.request(path), shop.request(path, "carl"))) {
            assertThat(Shop.send(stranger).json().at("/context/id").asString()).isEqualTo(ContextMasker.HIDDEN);
        }
    }

    @Test
    void aRetryIsAppliedOnceAndNamesTheCaller() {
        SagaExecution stuck = shop.stuckOrder("retried");
        String path = "/sagas/" + stuck.sagaId();
        JsonNode incident = shop.get(path).json().at("/incidents/0");
        assertThat(incident.get("step").asString()).isEqualTo("charge");
        assertThat(incident.at("/failure/type").asString()).isEqualTo("java.lang.IllegalStateException");
        shop.participants.failingRefunds.remove("retried");
        String retry = "{'Action':' Retry','incident':'" + incident.get("id").asString() + "','reason':'mended'}";

        assertThat(shop.post(path, retry).status()).isEqualTo(200);
        assertThat(shop.post(path, retry).status()).isEqualTo(409);

        shop.reach(stuck, SagaStatus.COMPENSATED);
        assertThat(shop.participants.calls("retried")).containsExactly("charge", "refund", "refund");
        assertThat(shop.get(path).json().get("timeline").valueStream().filter(entry -> entry.has("actor")))
                .map(entry -> entry.get("actor").asString() + ": "
                        + entry.get("message").asString())
                .containsExactly("olga: mended");
    }

    @Test
    void everyOtherActionDoesWhatItSays() {
        SagaExecution succeeded = shop.stuckTransfer("succeeded");
        assertThat(act(succeeded, "'action':'succeeded','result':'[1]'")).isEqualTo(400);
        assertThat(act(succeeded, "'action':'succeeded','result':'{broken'")).isEqualTo(400);
        assertThat(act(succeeded, "'action':'succeeded','result':'R-7'")).isEqualTo(200);
        shop.reach(succeeded, SagaStatus.COMPLETED);
        assertThat(shop.participants.calls("succeeded")).containsExactly("debit", "notify R-7");

        SagaExecution rejected = shop.stuckTransfer("rejected");
        assertThat(act(rejected, "'action':'rejected'")).isEqualTo(200);
        shop.reach(rejected, SagaStatus.COMPENSATED);
        assertThat(shop.participants.calls("rejected")).containsExactly("debit", "credit");

        SagaExecution abandoned = shop.stuckTransfer("abandoned");
        assertThat(act(abandoned, "'action':'abandon'")).isEqualTo(200);
        shop.reach(abandoned, SagaStatus.ABANDONED);
        assertThat(shop.participants.calls("abandoned")).containsExactly("debit");

        SagaExecution waiting = shop.reach(shop.order("cancelled", Plan.WAIT), SagaStatus.WAITING);
        String path = "/sagas/" + waiting.sagaId();
        assertThat(shop.post(path, "{'action':'cancel'}").status()).isEqualTo(200);
        shop.reach(waiting, SagaStatus.COMPENSATED);
        assertThat(shop.participants.calls("cancelled")).containsExactly("charge", "refund");
        assertThat(shop.post(path, "{'action':'cancel'}").status()).isEqualTo(409);

        shop.stuckOrder("bulk");
        assertThat(shop.post("/sagas", "{'action':'retry','key':'bulk'}").body())
                .isEqualTo("{\"retried\":1}");
    }

    @Test
    void badActionsChangeNothing() {
        SagaExecution stuck = shop.stuckOrder("untouched");
        String path = "/sagas/" + stuck.sagaId();
        String foreign = shop.stuckOrder("foreign").incidents().get(0).id();

        assertThat(List.of(
                        shop.post(path, "{}"),
                        shop.post(path, "{'action':'retry'}"),
                        shop.post(path, "{'action':'retry','incident':'" + foreign + "'}"),
                        shop.post("/sagas", "{'action':'abandon'}"),
                        shop.post("/sagas", "{'action':'retry','nmae':'transfer'}"),
                        shop.post("/sagas", "{'action':'retry','name':''}"),
                        shop.post("/sagas", "{'action':'retry','key':null}")))
                .extracting(Answer::status)
                .containsOnly(400);
        assertThat(act(stuck, "'action':'rejected'")).isEqualTo(400);
        assertThat(act(stuck, "'action':'retry','result':'x'")).isEqualTo(400);
        assertThat(shop.post("/sagas/" + UUID.randomUUID(), "{'action':'cancel'}")
                        .status())
                .isEqualTo(404);
        assertThat(shop.get("/sagas/no-uuid").status()).isEqualTo(404);
        assertStillOnItsIncident(stuck);
    }

    @ParameterizedTest
    @ValueSource(strings = {"application/x-www-form-urlencoded", "multipart/form-data; boundary=x", "text/plain", ""})
    void whatAnotherSiteCanSendIsRefused(String contentType) {
        SagaExecution stuck = shop.stuckOrder("forged " + contentType + ".");
        String query = "?action=retry";
        String one = "/sagas/" + stuck.sagaId() + query + "&incident="
                + stuck.incidents().get(0).id();

        for (String path : List.of("/sagas" + query, one)) {
            for (String body : List.of("", "{\"action\":\"retry\"}")) {
                HttpRequest.Builder forged = shop.request(path, "olga").POST(BodyPublishers.ofString(body));
                if (!contentType.isEmpty()) {
                    forged.header("Content-Type", contentType);
                }
                assertThat(Shop.send(forged).status()).isIn(400, 415);
            }
        }
        assertStillOnItsIncident(stuck);
    }

    @Test
    void theHealthContributorCanBeSwitchedOff() {
        assertThat(shop.get("/health").json().get("components").propertyNames())
                .contains("db")
                .doesNotContain("saga");
    }

    private static void assertStillOnItsIncident(SagaExecution stuck) {
        assertThat(shop.reread(stuck).incidents())
                .singleElement()
                .satisfies(now ->
                        assertThat(now.id()).isEqualTo(stuck.incidents().get(0).id()));
    }

    private static int act(SagaExecution stuck, String fields) {
        String body = "{'incident':'" + stuck.incidents().get(0).id() + "'," + fields + "}";
        return shop.post("/sagas/" + stuck.sagaId(), body).status();
    }

    private static List<String> keys(String filters) {
        Answer answer = shop.get("/sagas?" + filters);
        assertThat(answer.status()).as(answer.body()).isEqualTo(200);
        return answer.json()
                .get("sagas")
                .valueStream()
                .map(saga -> saga.get("key").asString())
                .toList();
    }
}
