package dev.saga.spring.operations;

import static org.assertj.core.api.Assertions.assertThat;

import dev.saga.IdempotencyKey;
import dev.saga.Saga;
import dev.saga.SagaDefinition;
import dev.saga.SagaExecution;
import dev.saga.SagaStatus;
import dev.saga.StepRejectedException;
import dev.saga.jdbc.testing.Database;
import dev.saga.jdbc.testing.TestDatabase;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.springframework.boot.WebApplicationType;
import tools.jackson.databind.JsonNode;

/** What the endpoint shows of items, rounds, parents and children. */
class ShapesEndpointTest {

    record Batch(List<String> accounts, int polls) {}

    static class Payout implements SagaDefinition<String> {
        @Override
        public Saga<String> define() {
            return Saga.named("payout", String.class)
                    .step("pay", (account, step) -> {})
                    .build();
        }
    }

    static class Payroll implements SagaDefinition<Batch> {
        @Override
        public Saga<Batch> define() {
            return Saga.named("payroll", Batch.class)
                    .step("open", (batch, step) -> {})
                    .pivot()
                    .step("poll", (batch, step) -> step.round(), (batch, round) -> new Batch(batch.accounts(), round))
                    .repeatUntil(batch -> batch.polls() == 3, Duration.ofMillis(1), Duration.ofHours(1))
                    .children("payouts", Payout.class, Batch::accounts)
                    .forEach("notify", String.class, Batch::accounts, (batch, account, step) -> {
                        if (account.equals("closed")) {
                            throw new StepRejectedException("No such mailbox.");
                        }
                    })
                    .build();
        }
    }

    @Test
    void showsThemAndFindsChildrenByTheirParent() {
        try (Database database = TestDatabase.H2.create();
                Shop shop = Shop.start(
                        database,
                        WebApplicationType.SERVLET,
                        List.of(Payout.class, Payroll.class),
                        "management.endpoints.web.exposure.include=sagas",
                        "management.endpoint.sagas.access=unrestricted")) {
            Batch batch = new Batch(List.of("open", "closed"), 0);
            SagaExecution started = shop.sagas.start(Payroll.class, batch, IdempotencyKey.of("march"));
            String id = shop.reach(started, SagaStatus.STUCK).sagaId();

            String body = shop.get("/sagas/" + id).body();
            JsonNode parent = shop.get("/sagas/" + id).json();
            assertThat(parent.at("/steps/1/rounds").asInt()).isEqualTo(3);
            assertThat(parent.at("/steps/2/childSaga").asString()).isEqualTo("payout");
            assertThat(parent.at("/steps/3/items").findValuesAsString("status")).containsExactly("DONE", "STUCK");
            assertThat(parent.at("/incidents/0/item").asInt()).isEqualTo(1);
            assertThat(body)
                    .as("items are data, and stay hidden with the context")
                    .doesNotContain("closed");

            JsonNode children = shop.get("/sagas?Parent=%20" + id.toUpperCase(Locale.ROOT))
                    .json()
                    .get("sagas");
            assertThat(children.findValuesAsString("parent")).containsExactly(id, id);
            JsonNode child =
                    shop.get("/sagas/" + children.at("/0/id").asString()).json();
            assertThat(child.get("parentStep").asString()).isEqualTo("payouts");
            assertThat(child.get("parentItem").asInt()).isBetween(0, 1);
            assertThat(shop.get("/sagas?parent=no-uuid").json().get("sagas")).isEmpty();
        }
    }
}
