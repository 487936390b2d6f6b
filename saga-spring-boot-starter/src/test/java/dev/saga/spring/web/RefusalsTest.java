package dev.saga.spring.web;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.saga.IdempotencyGuard;
import dev.saga.IdempotencyKey;
import dev.saga.InvalidSagaContextException;
import dev.saga.Saga;
import dev.saga.SagaDefinition;
import dev.saga.SagaManager;
import dev.saga.StepRejectedException;
import dev.saga.jdbc.testing.Database;
import dev.saga.jdbc.testing.TestDatabase;
import dev.saga.spring.fixture.Ledger;
import dev.saga.spring.fixture.WatchedDriver;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import tools.jackson.databind.JsonNode;

/** What a client is told when its signal or its start is refused. */
@ParameterizedClass
@EnumSource(Stack.class)
class RefusalsTest {
    private static final String SECRET = "s3cret";
    private static final Duration DAY = Duration.ofDays(1);

    private static Database database;
    private static ConfigurableApplicationContext application;
    private static Http http;

    @Parameter
    Stack stack;

    @BeforeParameterizedClassInvocation
    static void boot(Stack stack) {
        database = TestDatabase.H2.create();
        application = stack.application(
                        new WatchedDriver(database).pool,
                        new Ledger(),
                        Billing.class,
                        Broken.class,
                        Bills.class,
                        Guarded.class)
                .properties("saga.max-context-size=2KB")
                .run();
        http = new Http(application);
    }

    @AfterParameterizedClassInvocation(injectArguments = false)
    static void shutDown() {
        application.close();
        database.close();
    }

    @Test
    void anUnknownName() {
        HttpResponse<String> response = http.postJson(bill() + "/payed", payment(SECRET));

        isRefusal(response, 422, "unknown-signal");
        assertThat(response.body()).doesNotContain("paid");
    }

    @Test
    void aPayloadThatDoesNotFitLeavesRoomForOneThatDoes() {
        String paid = bill() + "/paid";
        String deep = "[".repeat(250) + "]".repeat(250);
        for (String payload : new String[] {"{\"cents\":\"s3cret\"}", "[\"s3cret\"]", "\"s3cret\"", deep}) {
            isRefusal(http.postJson(paid, payload), 422, "invalid-payload");
        }
        isRefusal(http.postJson(paid + "/as-bill", "{\"order\":\"s3cret\",\"note\":\"\"}"), 422, "invalid-payload");

        assertThat(http.postJson(paid, payment("ok")).body()).isEqualTo("ACCEPTED");
    }

    @Test
    void aPayloadThatIsTooLarge() {
        HttpResponse<String> response = http.postJson(bill() + "/paid", payment(SECRET.repeat(400)));

        isRefusal(response, 413, "payload-too-large");
        assertThat(response.body()).contains("2048 bytes");
    }

    @Test
    void aWaitThatIsBackedUp() {
        String instalment = bill() + "/instalment";

        HttpResponse<String> refused = Stream.generate(() -> http.postJson(instalment, payment(SECRET.repeat(300))))
                .limit(1_001)
                .filter(response -> response.statusCode() != 200)
                .findFirst()
                .orElseThrow();

        isRefusal(refused, 503, "signals-backlogged");
    }

    @Test
    void aWaitThatHasTakenItsLastSignal() {
        String bill = bill();
        SagaManager sagas = application.getBean(SagaManager.class);
        // The smallest payloads, so that a thousand fit.
        IntStream.range(0, 1_000).forEach(i -> sagas.signal(bill.substring("/bills/".length()), "tick", 0));

        isRefusal(http.postJson(bill + "/tick", "0"), 422, "too-many-signals");
    }

    @Test
    void aContextThatIsTooLarge() {
        isRefusal(start("o-1", SECRET.repeat(400)), 413, "context-too-large");
    }

    @Test
    void aLabelThatCannotBeStored() {
        isRefusal(start(SECRET.repeat(43), ""), 422, "invalid-label");
        isRefusal(start(SECRET + "\\u0000", ""), 422, "invalid-label");
        assertThat(start("x".repeat(255), "").statusCode()).isEqualTo(200);
    }

    @Test
    void aRejectionOfAGuardedHandlerAndACallAfterItsUndo() {
        IdempotencyGuard guard = application.getBean(IdempotencyGuard.class);
        guard.undo(IdempotencyKey.of("undone"), () -> {});

        isRefusal(http.post("/guarded/undone"), 410, "key-voided");
        for (int repeat = 0; repeat < 2; repeat++) {
            HttpResponse<String> declined = http.post("/guarded/declined");
            isRefusal(declined, 422, "rejected");
            assertThat(declined.body()).contains("\"code\":\"no-funds\"", "There is too little money.");
        }
        assertThat(Stream.of("/wrapped-rejection", "/unguarded-rejection")
                        .map(path -> http.post(path).statusCode()))
                .containsOnly(500);
    }

    @Test
    void theProgrammersMistakesStay500() {
        assertThat(Stream.of(
                        http.post("/broken"),
                        http.post("/illegal-argument"),
                        http.post("/illegal-state"),
                        http.postJson("/bills", "{\"note\":\"The label's function throws.\"}"),
                        http.postJson(bill() + "/shapeless", "{}"),
                        http.post(bill() + "/shapeless/as-declared")))
                .map(HttpResponse::statusCode)
                .containsOnly(500);
    }

    /** Its name is stored in failures, and tags metrics. */
    @Test
    void theExceptionKeepsItsPublicClass() {
        SagaManager sagas = application.getBean(SagaManager.class);

        assertThatThrownBy(() -> sagas.start(Billing.class, new Bill("o-1", SECRET.repeat(400))))
                .isExactlyInstanceOf(InvalidSagaContextException.class);
    }

    private static String bill() {
        return "/bills/" + start("o-1", "").body();
    }

    private static HttpResponse<String> start(String order, String note) {
        return http.postJson("/bills", "{\"order\":\"" + order + "\",\"note\":\"" + note + "\"}");
    }

    private static String payment(String reference) {
        return "{\"cents\":1,\"reference\":\"" + reference + "\"}";
    }

    private static void isRefusal(HttpResponse<String> response, int status, String type) {
        WebTest.isProblem(response, status, type);
        assertThat(response.body()).doesNotContain(SECRET, "dev.saga");
    }

    record Bill(String order, String note) {}

    record Payment(int cents, String reference) {}

    /** No JSON can be read as an interface. */
    interface Shapeless {}

    record Blob(int size) implements Shapeless {}

    static class Billing implements SagaDefinition<Bill> {
        @Override
        public Saga<Bill> define() {
            return Saga.named("billing", Bill.class)
                    .label("order", bill -> bill.order().strip())
                    .awaitSignal("shapeless", Shapeless.class, DAY, (bill, payload) -> bill)
                    .awaitSignal("paid", Payment.class, DAY, (bill, payment) -> bill)
                    .awaitSignal("instalment", Payment.class, DAY, (bill, payment) -> bill)
                    .until(bill -> false)
                    .awaitSignal("tick", Integer.class, DAY, (bill, tick) -> bill)
                    .until(bill -> false)
                    .build();
        }
    }

    static class Broken implements SagaDefinition<Shapeless> {
        @Override
        public Saga<Shapeless> define() {
            return Saga.named("broken", Shapeless.class).sleep("wait", DAY).build();
        }
    }

    @RestController
    @SuppressWarnings("DoNotCallSuggester") // Spring calls the handlers that only throw.
    record Bills(SagaManager sagas) {
        @PostMapping("/bills")
        Mono<String> start(@RequestBody Bill bill) {
            return blocking(() -> sagas.start(Billing.class, bill).sagaId());
        }

        @PostMapping("/bills/{id}/{name}")
        Mono<String> signal(@PathVariable String id, @PathVariable String name, @RequestBody JsonNode payload) {
            return blocking(() -> sagas.signal(id, name, payload).name());
        }

        @PostMapping("/bills/{id}/paid/as-bill")
        String signalBill(@PathVariable String id, @RequestBody Bill payload) {
            return sagas.signal(id, "paid", payload).name();
        }

        @PostMapping("/bills/{id}/shapeless/as-declared")
        String signalBlob(@PathVariable String id) {
            return sagas.signal(id, "shapeless", new Blob(1)).name();
        }

        @PostMapping("/broken")
        String broken() {
            return sagas.start(Broken.class, new Blob(1)).sagaId();
        }

        @PostMapping("/illegal-argument")
        void illegalArgument() {
            throw new IllegalArgumentException("This saga awaits no signal named 'x'.");
        }

        @PostMapping("/illegal-state")
        void illegalState() {
            throw new IllegalStateException("The wait has taken 1,000 signals.");
        }

        private static Mono<String> blocking(Callable<String> call) {
            return Mono.fromCallable(call).subscribeOn(Schedulers.boundedElastic());
        }
    }

    @RestController
    @SuppressWarnings("DoNotCallSuggester") // Spring calls the handlers that only throw.
    record Guarded(IdempotencyGuard guard) {
        @PostMapping("/guarded/{key}")
        String charge(@PathVariable("key") String key) {
            return guard.once(IdempotencyKey.of(key), String.class, () -> {
                throw new StepRejectedException("no-funds", "There is too little money.");
            });
        }

        @PostMapping("/unguarded-rejection")
        String unguarded() {
            throw new StepRejectedException("No.");
        }

        @PostMapping("/wrapped-rejection")
        String wrapped() {
            throw new IllegalStateException("Half done.", new StepRejectedException("No."));
        }
    }
}
