package dev.saga.examples.marketplace;

import dev.saga.RetryPolicy;
import dev.saga.Saga;
import dev.saga.SagaDefinition;
import dev.saga.examples.marketplace.Cart.Line;
import java.time.Duration;
import org.springframework.stereotype.Component;

/** Takes a cart from reservation to payout. Its pauses are short so that you can watch; ask a real carrier hourly. */
@Component
class CheckoutSaga implements SagaDefinition<Checkout> {
    private final Participants fakes;

    CheckoutSaga(Participants fakes) {
        this.fakes = fakes;
    }

    // spotless:off
    @Override
    public Saga<Checkout> define() {
        return Saga.named("checkout", Checkout.class)
            .fingerprint(Checkout::cart)
            // Runs last whenever the saga turns back, whichever step was the cause.
            .onCompensated("reject-order", (ctx, step) -> fakes.rejectOrder(ctx.orderId(), step.key()))
            // Each line has its own key, attempts and undo.
            .forEach("reserve", Line.class, Checkout::lines,
                    (ctx, line, step) -> fakes.reserve(ctx.orderId(), line, step.key()))
                .compensate((ctx, line, step) -> fakes.release(step.actionKey()))
                .concurrency(4)
                .calls("sellers")
            // A charge that may have gone through is refunded before the backup is tried.
            .step("charge", (ctx, step) -> fakes.chargePrimary(ctx.cart(), step.key()))
                .compensate((ctx, step) -> fakes.refund(step.actionKey()))
                .calls("primary-cards")
                .retry(RetryPolicy.exponential(3, Duration.ofMillis(100)))
                .onFailure((ctx, failure) -> ctx.withPrimaryFailed())
            .step("charge-backup", (ctx, step) -> fakes.chargeBackup(ctx.cart(), step.key()))
                .compensate((ctx, step) -> fakes.refund(step.actionKey()))
                .calls("backup-cards")
                .onlyIf(Checkout::primaryFailed)
            .step("ship", (ctx, step) -> fakes.ship(ctx.orderId(), step.key()))
                .calls("carrier")
                .pivot()
            // Between rounds the saga holds no thread.
            .step("track", (ctx, step) -> fakes.isDelivered(ctx.orderId()), Checkout::withDelivered)
                .calls("carrier")
                .repeatUntil(Checkout::delivered, Duration.ofMillis(500), Duration.ofDays(30))
            // One seller's bank must not keep the order open, so a failed payout is only noted.
            .children("payouts", PayoutSaga.class, Checkout::payouts)
                .concurrency(10)
                .onFailure((ctx, payout, failure) -> ctx.withUnpaid(payout.seller()))
            .build();
    }
    // spotless:on
}
