package dev.saga.examples.payments;

import dev.saga.RetryPolicy;
import dev.saga.Saga;
import dev.saga.SagaDefinition;
import dev.saga.examples.payments.GatewayClient.Charge;
import dev.saga.examples.payments.fakes.Shop;
import java.time.Duration;
import java.util.List;
import org.springframework.context.annotation.Lazy;
import org.springframework.stereotype.Component;

/**
 * Reserves, charges, ships and sends a receipt. Every call carries its step's key, so repeating it is harmless. The
 * retries are few and quick so that you can watch them; in production, leave a refund its default of about an hour.
 */
@Component
class PaymentProcessingSaga implements SagaDefinition<PaymentContext> {
    private final Shop shop;
    private final GatewayClient gateway;

    PaymentProcessingSaga(Shop shop, @Lazy GatewayClient gateway) {
        this.shop = shop;
        this.gateway = gateway;
    }

    // spotless:off
    // snippet:saga
    @Override
    public Saga<PaymentContext> define() {
        return Saga.named("payment-processing", PaymentContext.class)
            .fingerprint(ctx -> List.of(ctx.orderId(), ctx.amount()))
            .label("order", PaymentContext::orderId)
            .step("reserve", (ctx, step) -> shop.reserve(ctx.orderId(), step.key()))
                .compensate((ctx, step) -> shop.release(step.actionKey()))
            .step("charge", (ctx, step) -> gateway.charge(new Charge(step.sagaId(), ctx.amount(), ctx.card())).id(),
                    PaymentContext::withChargeId)
                .compensate((ctx, step) -> gateway.refund())
                .calls("gateway")
                .retry(RetryPolicy.exponential(3, Duration.ofMillis(200)))
                .compensationRetry(RetryPolicy.exponential(3, Duration.ofMillis(200)))
                .timeout(Duration.ofSeconds(4))
            .step("ship", (ctx, step) -> shop.ship(ctx.orderId(), step.key()))
                .pivot()
            .step("send-receipt", (ctx, step) -> shop.sendReceipt(ctx.orderId(), ctx.chargeId(), step.key()))
            .build();
    }
    // end:saga
    // spotless:on
}
