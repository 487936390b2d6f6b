package dev.saga.docs;

import static dev.saga.SagaStatus.COMPLETED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.saga.Saga;
import dev.saga.SagaDefinition;
import dev.saga.SagaStatus;
import dev.saga.StepRejectedException;
import dev.saga.test.SagaRun;
import dev.saga.test.SagaTestKit;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The code of {@code docs/participants.md} and {@code docs/turns.md}. */
class ParticipantsDocsTest {

    record Withdrawal(String account, long cents) {}

    private final SagaTestKit kit = new SagaTestKit();
    private final FakeService gateway = new FakeService();
    private final Map<String, Long> balances = new HashMap<>(Map.of("savings", 100L));

    private Saga<String> payment() {
        // spotless:off
        // snippet:calls
        return Saga.named("payment", String.class)
            .step("charge", (order, step) -> gateway.book(order, step.key()))
                .compensate((order, step) -> gateway.cancel(step.actionKey()))
                .calls("gateway")
            .build();
        // end:calls
        // spotless:on
    }

    @Test
    void paymentsRideOutAnOutage() {
        SagaDefinition<String> payment = this::payment;
        // snippet:outage
        kit.deploy(payment).maxOutage("gateway", Duration.ofHours(12));
        kit.takeDown("gateway", Duration.ofHours(6));
        List<SagaRun<String>> payments = IntStream.range(0, 20)
                .mapToObj(i -> kit.start(payment, "o" + i))
                .toList();

        payments.forEach(run -> run.runToEnd().assertStatus(COMPLETED));
        // end:outage
    }

    private Saga<Withdrawal> withdrawal() {
        // spotless:off
        // snippet:exclusive
        return Saga.named("withdrawal", Withdrawal.class)
            .exclusiveBy("account", Withdrawal::account)
            .step("check", (withdrawal, step) -> requireFunds(withdrawal))
            .sleep("cooling-off", Duration.ofSeconds(10))
            .step("debit", (withdrawal, step) -> debit(withdrawal))
                .transactional()
            .build();
        // end:exclusive
        // spotless:on
    }

    @Test
    void twoWithdrawalsCannotBothPassTheCheck() {
        SagaDefinition<Withdrawal> withdrawal = this::withdrawal;
        kit.start(withdrawal, new Withdrawal("savings", 70));

        kit.start(withdrawal, new Withdrawal("savings", 70)).runToEnd().assertStatus(SagaStatus.COMPENSATED);

        assertThat(balances).containsEntry("savings", 30L);
    }

    private void requireFunds(Withdrawal withdrawal) {
        if (balances.get(withdrawal.account()) < withdrawal.cents()) {
            throw new StepRejectedException("Too little money.");
        }
    }

    private void debit(Withdrawal withdrawal) {
        balances.merge(withdrawal.account(), -withdrawal.cents(), Long::sum);
    }
}
