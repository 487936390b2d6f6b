package dev.saga.examples.marketplace;

import dev.saga.Saga;
import dev.saga.SagaDefinition;
import org.springframework.stereotype.Component;

/** Pays one seller. It has a pivot, so a parent may start it only as or after its own pivot. */
@Component
class PayoutSaga implements SagaDefinition<Payout> {
    private final Participants fakes;

    PayoutSaga(Participants fakes) {
        this.fakes = fakes;
    }

    // spotless:off
    @Override
    public Saga<Payout> define() {
        return Saga.named("payout", Payout.class)
            .step("withdraw", (payout, step) -> fakes.withdrawFromEscrow(payout, step.key()))
                .compensate((payout, step) -> fakes.returnToEscrow(step.actionKey()))
            .step("transfer", (payout, step) -> fakes.transfer(payout, step.key()))
                .calls("bank")
                .pivot()
            .build();
    }
    // spotless:on
}
