package dev.saga.spring.console;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.saga.IdempotencyKey;
import dev.saga.Saga;
import dev.saga.SagaDefinition;
import dev.saga.SagaManager;
import dev.saga.SagaOperations;
import dev.saga.StepRejectedException;
import dev.saga.jdbc.testing.Database;
import dev.saga.jdbc.testing.TestDatabase;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.jdbc.core.JdbcTemplate;

/** The list, its pages, the figures and the export, on more sagas than one page or one capped count holds. */
class ConsoleOnEveryDatabaseTest {

    @ParameterizedTest
    @EnumSource(names = {"H2", "POSTGRESQL", "MARIADB", "MYSQL"})
    void listsAndFiguresAgreeWithWhatWasStarted(TestDatabase kind) {
        try (Database database = kind.create();
                Shop shop = new Shop(
                        List.of(Shop.NoSecurity.class, Payment.class),
                        Shop.on(database, "saga.console.open-to-anyone=true"))) {
            SagaManager sagas = shop.bean(SagaManager.class);
            IntStream.range(0, 1_499)
                    .parallel()
                    .mapToObj(n -> sagas.start(Payment.class, n, IdempotencyKey.of("pay-" + n))
                            .sagaId())
                    .toList()
                    .forEach(id -> sagas.await(id, Duration.ofMinutes(1)));
            shop.stuckOn("refund", "refund-1", "o-1");
            shop.stuckOn("refund", "refund-2", "o-1");
            String unshipped = shop.stuckOn("ship", "ship-1", "o-2");
            shop.waiting("waiting-1");
            Caller caller = new Caller(shop.uri("/saga-console"));

            Caller.Page overview = caller.get("");
            assertThat(overview.all("<strong>(.*?)</strong>"))
                    .containsExactly("1,503", "810", "689", "0", "1", "3", "1,503", "810", "689", "0", "1", "3");
            assertThat(overview.text())
                    .contains(
                            "3 sagas need you1 under way",
                            "2Undoing charge ran out of attempts",
                            "payment001,499810689",
                            "order31400");

            assertThat(allPages(caller, "status=COMPENSATED")).hasSize(689).doesNotHaveDuplicates();
            assertThat(allPages(caller, "failureStep=Pay&failureKind=rejected&name=payment"))
                    .hasSize(689)
                    .doesNotHaveDuplicates();
            assertThat(allPages(caller, "failureStep=charge&failureInCompensation=true"))
                    .containsExactly("refund-2", "refund-1");
            assertThat(allPages(caller, "failureStep=charge&failureInCompensation=false"))
                    .isEmpty();
            assertThat(allPages(caller, "label=o-1")).containsExactly("refund-2", "refund-1");
            assertThat(caller.get("/sagas?q=o-1").header("Location")).endsWith("sagas?label=order%3Do-1");
            assertThat(caller.get("/export.csv?status=COMPLETED").html().lines())
                    .hasSize(1 + 810)
                    .doesNotHaveDuplicates();

            Map<String, String> cancel = Map.of("saga", shop.stuckOn("refund", "refund-3"), "reason", "Once more");
            assertThat(caller.withTokens().post("cancel", cancel).text())
                    .contains("changes nothing", "until an operator decides about undoing charge");

            shop.bean(SagaOperations.class).pause("bank", "olga", "Maintenance");
            sagas.start(Payment.class, 0, IdempotencyKey.of("held-1"));
            await().untilAsserted(
                            () -> assertThat(caller.get("/participants").keys()).containsExactly("held-1"));

            new JdbcTemplate(shop.bean(DataSource.class))
                    .update("UPDATE sagas SET state = 'damaged' WHERE idempotency_key = 'ship-1'");
            Caller.Page damaged = caller.get("/sagas/" + unshipped);
            assertThat(damaged.buttons()).containsExactly("Retry", "Abandon");
            assertThat(caller.withTokens()
                            .post("cancel", Map.of("saga", unshipped, "reason", "Try"))
                            .status())
                    .isEqualTo(409);
            assertThat(caller.confirm(caller.press(damaged, "Abandon"), "Zoë's order is lost")
                            .status())
                    .isEqualTo(200);
            assertThat(caller.get("/sagas/" + unshipped).text())
                    .contains("ABANDONED", "was abandoned by anonymous", "Zoë's order is lost", "nobody can tell");
        }
    }

    private static List<String> allPages(Caller caller, String filters) {
        List<String> keys = new ArrayList<>();
        for (Caller.Page page = caller.get("/sagas?" + filters);
                ;
                page = caller.get(page.resolve(next(page).get(0)))) {
            assertThat(page.status()).isEqualTo(200);
            keys.addAll(page.keys());
            if (next(page).isEmpty()) {
                return keys;
            }
        }
    }

    private static List<String> next(Caller.Page page) {
        return page.all("rel=\"next\" href=\"(.*?)\"");
    }

    static class Payment implements SagaDefinition<Integer> {
        @Override
        public Saga<Integer> define() {
            return Saga.named("payment", Integer.class)
                    .step("pay", (number, step) -> {
                        if (number >= 810) {
                            throw new StepRejectedException("Declined");
                        }
                    })
                    .calls("bank")
                    .build();
        }
    }
}
