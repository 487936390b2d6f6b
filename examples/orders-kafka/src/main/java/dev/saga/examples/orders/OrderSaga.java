package dev.saga.examples.orders;

import static dev.saga.examples.orders.Command.PAYMENT;
import static dev.saga.examples.orders.Command.SHIPPING;
import static dev.saga.examples.orders.Command.STOCK;
import static dev.saga.examples.orders.Reply.UNDONE;

import dev.saga.Saga;
import dev.saga.SagaDefinition;
import dev.saga.StepContext;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import org.springframework.stereotype.Component;

/** Reserves and charges at once, gives the customer time to cancel, then ships. It holds no thread while it waits. */
@Component
class OrderSaga implements SagaDefinition<Order> {
    /** Short, so that you can watch a command being sent three times and then undone. */
    private static final Duration REPLY_TIMEOUT = Duration.ofSeconds(3);

    private final CommandSender commands;

    OrderSaga(CommandSender commands) {
        this.commands = commands;
    }

    // spotless:off
    // snippet:saga
    @Override
    public Saga<Order> define() {
        return Saga.named("order", Order.class)
                .fingerprint(order -> List.of(order.item(), order.card(), order.express()))
                .parallel(group -> group.step("reserve", (order, step) -> send(STOCK, order.item(), step))
                        .calls(STOCK).confirmedBy(STOCK, Reply.class, REPLY_TIMEOUT, Order::confirm)
                        .compensate((order, step) -> undo(STOCK, order.item(), step))
                        .compensationConfirmedBy(STOCK + UNDONE, Reply.class, REPLY_TIMEOUT, Order::confirmUndo)
                        .transactional()
                        .step("charge", (order, step) -> send(PAYMENT, order.card(), step))
                        .calls(PAYMENT).confirmedBy(PAYMENT, Reply.class, REPLY_TIMEOUT, Order::confirm)
                        .compensate((order, step) -> undo(PAYMENT, order.card(), step))
                        .compensationConfirmedBy(PAYMENT + UNDONE, Reply.class, REPLY_TIMEOUT, Order::confirmUndo)
                        .transactional())
                .sleep("cooling-off", Duration.ofSeconds(30))
                .onlyIf(order -> !order.express())
                .step("ship", (order, step) -> send(SHIPPING, order.item(), step))
                .calls(SHIPPING).confirmedBy(SHIPPING, Reply.class, REPLY_TIMEOUT, Order::confirm)
                .transactional()
                .pivot()
                .build();
    }

    private void send(String topic, String subject, StepContext step) {
        commands.send(topic, new Command(newId(), step.sagaId(), step.key().value(), false, subject));
    }

    private void undo(String topic, String subject, StepContext step) {
        commands.send(topic, new Command(newId(), step.sagaId(), step.actionKey().value(), true, subject));
    }

    /** Not the step's key: the answer to an operator's retry must not pass for a duplicate of the earlier refusal. */
    private static String newId() {
        return UUID.randomUUID().toString();
    }
    // end:saga
    // spotless:on
}
