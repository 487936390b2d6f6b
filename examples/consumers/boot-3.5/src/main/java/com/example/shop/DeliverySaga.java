package com.example.shop;

import dev.saga.Saga;
import dev.saga.SagaDefinition;
import java.time.Duration;
import org.springframework.stereotype.Component;

@Component
class DeliverySaga implements SagaDefinition<Delivery> {
    private final Ledger ledger;

    DeliverySaga(Ledger ledger) {
        this.ledger = ledger;
    }

    @Override
    public Saga<Delivery> define() {
        return Saga.named("delivery", Delivery.class)
            .label("delivery", Delivery::id)
            .exclusiveBy("delivery", Delivery::id)
            .onCompensated("apologise", (delivery, step) -> ledger.write(delivery.id(), "apologise"))
                .transactional()
            .forEach("pack", String.class, Delivery::parcels,
                    (delivery, content, step) -> ledger.write(delivery.id(), "pack " + content))
                .transactional()
            .children("ship", ParcelSaga.class, Delivery::toShip)
                .concurrency(1)
            .awaitSignal("paid", Integer.class, Duration.ofDays(1), Delivery::pay)
                .until(delivery -> delivery.paid() >= 10)
            .firstOf(group -> group
                .awaitSignal("signed", String.class, Duration.ofDays(2), (delivery, name) -> delivery)
                .sleep("left-at-the-door", Duration.ofDays(1)))
            .build();
    }
}
