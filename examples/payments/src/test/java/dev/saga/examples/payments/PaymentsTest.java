package dev.saga.examples.payments;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.saga.examples.payments.PaymentsClient.Answer;
import dev.saga.jdbc.testing.TestDatabase;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;

/** Every request and card of the README, judged by the participants' ledger. */
class PaymentsTest {
    static final List<String> ALL_DONE = List.of("charge", "receipt", "reservation", "shipment");

    private static RunningExample h2;
    private static RunningExample postgresql;
    private static RunningExample citus;

    @Retention(RetentionPolicy.RUNTIME)
    @ParameterizedTest
    @MethodSource("databases")
    @Execution(CONCURRENT)
    @interface OnEachDatabase {}

    static Stream<Named<PaymentsClient>> databases() {
        return Stream.concat(
                Stream.of(Named.of("H2", h2.client()), Named.of("PostgreSQL", postgresql.client())),
                Stream.ofNullable(citus).map(example -> Named.of("Citus", example.client())));
    }

    @BeforeAll
    static void start() {
        h2 = new RunningExample(TestDatabase.H2);
        postgresql = new RunningExample(TestDatabase.POSTGRESQL);
        citus = System.getProperty("saga.test.citus.url") == null ? null : new RunningExample(TestDatabase.CITUS);
    }

    @AfterAll
    static void stop() {
        Stream.of(h2, postgresql, citus).filter(example -> example != null).forEach(RunningExample::close);
    }

    /** It also puts a skipped test in the report where the others have not run on Citus. */
    @Test
    void onCitusItsSagasAreDistributed() {
        assumeTrue(citus != null, "No Citus cluster: set -Dsaga.test.citus.url");

        assertThat(citus.jdbc()
                        .queryForList(
                                "SELECT citus_table_type FROM public.citus_tables WHERE table_name = 'sagas'::regclass",
                                String.class))
                .containsExactly("distributed");
    }

    @OnEachDatabase
    void aRepeatedRequestIsOnePayment(PaymentsClient shop) {
        Answer first = shop.pay("req-123", "o-1", "49.90", "ok");
        String id = first.sagaId();
        assertThat(first.location()).isEqualTo("/payments/" + id);
        assertThat(first.body()).isEqualTo("{\"sagaId\":\"" + id + "\",\"status\":\"STARTED\",\"idempotent\":false}");

        assertThat(shop.awaitStatus(id, "COMPLETED"))
                .hasToString("{\"sagaId\":\"" + id + "\",\"status\":\"COMPLETED\",\"charges\":1,\"refunds\":0}");
        assertThat(shop.pay("\"req-123\"", "o-1", "49.9", " OK ").body())
                .isEqualTo("{\"sagaId\":\"" + id + "\",\"status\":\"COMPLETED\",\"idempotent\":true}");
        assertThat(shop.pay("req-123", "o-1", "50.00", "ok").status()).isEqualTo(422);
        assertThat(shop.ledger("o-1", id)).isEqualTo(ALL_DONE);
    }

    @OnEachDatabase
    void aSlowChargeCompletes(PaymentsClient shop) {
        String id = shop.pay("slow", "o-slow", "10", "slow").sagaId();

        shop.awaitStatus(id, "COMPLETED");
        assertThat(shop.ledger("o-slow", id)).isEqualTo(ALL_DONE);
    }

    @OnEachDatabase
    void aDeclinedCardReleasesTheStock(PaymentsClient shop) {
        String id = shop.pay("declined", "o-declined", "10", "declined").sagaId();

        assertCounts(shop.awaitStatus(id, "COMPENSATED"), 0, 0);
        assertThat(shop.ledger("o-declined", id)).containsExactly("reservation undone");
        assertThat(shop.fetch("/actuator/sagas/" + id).body()).contains("card-declined");
    }

    @OnEachDatabase
    void aChargeWhoseRepliesAreLostIsRefunded(PaymentsClient shop) {
        String id = shop.pay("lost", "o-lost", "10", "lost-reply").sagaId();

        assertCounts(shop.awaitStatus(id, "COMPENSATED"), 1, 1);
        assertThat(shop.ledger("o-lost", id)).containsExactly("charge undone", "reservation undone");
    }

    @OnEachDatabase
    void aFailingRefundIsStuckUntilAnOperatorRetries(PaymentsClient shop) {
        String id = shop.pay("stuck", "o-stuck", "10", "refund-fails").sagaId();
        assertCounts(shop.awaitStatus(id, "STUCK"), 1, 0);
        assertThat(shop.ledger("o-stuck", id)).containsExactly("charge", "reservation");
        assertThat(shop.fetch("/actuator/sagas?status=STUCK").body()).contains(id);
        assertThat(shop.fetch("/actuator/sagas?label=order=o-stuck").body()).contains(id);

        String incident =
                shop.fetch("/actuator/sagas/" + id).json().at("/incidents/0/id").asString();
        Answer retry =
                shop.post("/actuator/sagas/" + id, null, "{\"action\":\"retry\",\"incident\":\"" + incident + "\"}");

        assertThat(retry.status()).as(retry.body()).isEqualTo(200);
        assertCounts(shop.awaitStatus(id, "COMPENSATED"), 1, 1);
        assertThat(shop.ledger("o-stuck", id)).containsExactly("charge undone", "reservation undone");
    }

    @OnEachDatabase
    void sixtyFourRequestsAtOnceAreOnePayment(PaymentsClient shop) throws Exception {
        CyclicBarrier together = new CyclicBarrier(64);
        Callable<Answer> request = () -> {
            together.await();
            return shop.pay("crowd", "o-crowd", "10", "ok");
        };
        List<Answer> answers = new ArrayList<>();
        ExecutorService clients = Executors.newFixedThreadPool(64);
        try {
            for (var answer : clients.invokeAll(Collections.nCopies(64, request))) {
                answers.add(answer.get());
            }
        } finally {
            clients.shutdown();
        }

        String id = answers.get(0).sagaId();
        assertThat(answers).extracting(Answer::sagaId).containsOnly(id);
        assertThat(answers).filteredOn(answer -> !answer.idempotent()).hasSize(1);
        shop.awaitStatus(id, "COMPLETED");
        assertThat(shop.ledger("o-crowd", id)).isEqualTo(ALL_DONE);
    }

    @OnEachDatabase
    void theGatewayRefusesAChargeThatArrivesAfterItsRefund(PaymentsClient shop) {
        assertThat(refund(shop, "late").status()).isEqualTo(200);

        Answer charge = charge(shop, "late", "10");

        assertThat(shop.ledger("o-late", "s-late")).isEmpty();
        assertThat(charge.status()).isEqualTo(410);
    }

    @OnEachDatabase
    void aCopyOfAChargeThatArrivesAfterTheRefundChargesNothing(PaymentsClient shop) {
        assertThat(charge(shop, "copy", "10").status()).isEqualTo(200);
        assertThat(refund(shop, "copy").status()).isEqualTo(200);

        Answer copy = charge(shop, "copy", "10");

        assertThat(shop.ledger("o-copy", "s-copy")).containsExactly("charge undone");
        assertThat(copy.status()).isEqualTo(410);
    }

    @OnEachDatabase
    void theGatewayAnswersARepeatWithTheFirstCharge(PaymentsClient shop) {
        Answer first = charge(shop, "twice", "10");

        assertThat(charge(shop, "twice", "10")).isEqualTo(first);
        assertThat(charge(shop, "twice", "20").status()).isEqualTo(422);
        assertThat(shop.ledger("o-twice", "s-twice")).containsExactly("charge");
    }

    @OnEachDatabase
    void theGatewayBooksWhoAskedForEachPayment(PaymentsClient shop) {
        String named =
                shop.with("Caller", "alice").pay("named", "o-named", "10", "ok").sagaId();
        shop.awaitStatus(named, "COMPLETED");
        String unnamed = shop.pay("unnamed", "o-unnamed", "10", "ok").sagaId();
        shop.awaitStatus(unnamed, "COMPLETED");

        assertThat(shop.chargedBy(named)).containsExactly("alice");
        assertThat(shop.chargedBy(unnamed)).containsExactly("anonymous");
    }

    @Test
    @Execution(CONCURRENT)
    void eachRequestWithoutAKeyIsANewPayment() {
        PaymentsClient shop = h2.client();

        assertThat(shop.pay(null, "o-no-key", "10", "ok").sagaId())
                .isNotEqualTo(shop.pay(null, "o-no-key", "10", "ok").sagaId());
    }

    @Test
    @Execution(CONCURRENT)
    void badInputIsRefusedAndLeavesItsKeyUnused() {
        PaymentsClient shop = h2.client();

        assertRefused(shop.pay("bad", " ", "10", "ok"), "orderId");
        assertRefused(shop.pay("bad", "o".repeat(101), "10", "ok"), "orderId");
        assertRefused(shop.pay("bad", "o\0", "10", "ok"), "orderId");
        for (String amount : List.of("0", "-1", "0.001", "1e999", "null", "\"ten\"")) {
            assertRefused(shop.pay("bad", "o-bad", amount, "ok"), "amount");
        }
        assertRefused(shop.pay("bad", "o-bad", "10", "visa"), "lost-reply");
        assertRefused(shop.post("/payments", "bad", "{}"), "card");
        assertRefused(shop.post("/payments", "bad", "{"), "JSON");
        assertRefused(shop.pay("\"unclosed", "o-bad", "10", "ok"), "Idempotency-Key");
        assertRefused(shop.pay("k".repeat(256), "o-bad", "10", "ok"), "255");
        assertRefused(shop.with("Caller", "c".repeat(101)).pay("bad", "o-bad", "10", "ok"), "Caller");
        assertThat(shop.fetch("/payments/unknown").status()).isEqualTo(404);

        assertThat(shop.pay("bad", "o-bad", "10", "ok").idempotent()).isFalse();
    }

    @Test
    @Execution(CONCURRENT)
    void theConsoleAndTheMetricsAreOn() {
        PaymentsClient shop = h2.client();
        String id = shop.pay("watched", "o-watched", "10", "ok").sagaId();
        shop.awaitStatus(id, "COMPLETED");

        assertThat(shop.fetch("/saga-console/sagas/" + id).status()).isEqualTo(200);
        assertThat(shop.fetch("/actuator/prometheus").body()).containsPattern("(?m)^saga_.*payment-processing");
    }

    private static Answer charge(PaymentsClient shop, String key, String amount) {
        String body = "{\"reference\":\"s-%s\",\"amount\":%s,\"card\":\"ok\"}".formatted(key, amount);
        return shop.post("/gateway/charges", key, body);
    }

    private static Answer refund(PaymentsClient shop, String chargeKey) {
        return shop.with("Undo-Key", chargeKey).post("/gateway/refunds", "undo-" + chargeKey, "");
    }

    private static void assertCounts(JsonNode payment, int charges, int refunds) {
        assertThat(payment.get("charges").asInt()).as("charges").isEqualTo(charges);
        assertThat(payment.get("refunds").asInt()).as("refunds").isEqualTo(refunds);
    }

    private static void assertRefused(Answer answer, String hint) {
        assertThat(answer.status()).as(answer.body()).isEqualTo(400);
        assertThat(answer.json().get("detail").asString()).contains(hint);
    }
}
