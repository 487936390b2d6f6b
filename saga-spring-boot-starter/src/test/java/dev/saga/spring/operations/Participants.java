package dev.saga.spring.operations;

import dev.saga.RetryPolicy;
import dev.saga.Saga;
import dev.saga.SagaDefinition;
import dev.saga.StepRejectedException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.slf4j.MDC;

/** What the test sagas call, with its own record of the calls. */
final class Participants {
    static final String CARD = "4111-secret";

    final Set<String> failingRefunds = ConcurrentHashMap.newKeySet();
    final Map<String, Map<String, String>> mdcByCall = new ConcurrentHashMap<>();
    private final Map<String, List<String>> calls = new ConcurrentHashMap<>();

    List<String> calls(String order) {
        return calls.computeIfAbsent(order, id -> new CopyOnWriteArrayList<>());
    }

    private void call(Order order, String what) {
        calls(order.id()).add(what);
        Map<String, String> mdc = MDC.getCopyOfContextMap();
        mdcByCall.put(order.id() + " " + what, mdc == null ? Map.of() : mdc);
    }

    enum Plan {
        SHIP,
        REJECT,
        WAIT
    }

    record Order(String id, String card, Plan plan) {}

    record OrderSaga(Participants participants) implements SagaDefinition<Order> {
        @Override
        public Saga<Order> define() {
            return Saga.named("order", Order.class)
                    .fingerprint(Order::id)
                    .step("charge", (order, step) -> participants.call(order, "charge"))
                    .compensate((order, step) -> {
                        participants.call(order, "refund");
                        if (participants.failingRefunds.contains(order.id())) {
                            throw new IllegalStateException("No refund to " + order.card());
                        }
                    })
                    .compensationRetry(RetryPolicy.none())
                    .calls("gateway")
                    .awaitSignal("approval", String.class, Duration.ofDays(1), (order, answer) -> order)
                    .onlyIf(order -> order.plan() == Plan.WAIT)
                    .step("ship", (order, step) -> {
                        if (order.plan() == Plan.REJECT) {
                            throw new StepRejectedException("no-stock", "Sold out");
                        }
                        participants.call(order, "ship");
                    })
                    .build();
        }
    }

    /** Always gets stuck at its pivot. */
    record TransferSaga(Participants participants) implements SagaDefinition<Order> {
        @Override
        public Saga<Order> define() {
            return Saga.named("transfer", Order.class)
                    .step("debit", (order, step) -> participants.call(order, "debit"))
                    .compensate((order, step) -> participants.call(order, "credit"))
                    .step("send", (order, step) -> send(), TransferSaga::withReceipt)
                    .pivot()
                    .retry(RetryPolicy.none())
                    .step("notify", (order, step) -> participants.call(order, "notify " + order.card()))
                    .build();
        }

        private static String send() {
            throw new IllegalStateException("The bank did not answer");
        }

        private static Order withReceipt(Order order, String receipt) {
            return new Order(order.id(), receipt, order.plan());
        }
    }
}
