package dev.saga.examples.payments;

import dev.saga.RetryPolicy;
import dev.saga.Saga;
import dev.saga.SagaDefinition;
import dev.saga.StepContext;
import dev.saga.StepRejectedException;
import jakarta.servlet.Filter;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;

/** Sagas of every shape, which a test can bring into any state, and a switch that freezes the web server. */
@Import({
    Warehouse.OrderSaga.class,
    Warehouse.Mailing.class,
    Warehouse.Batch.class,
    Warehouse.Box.class,
    Warehouse.Pallet.class,
    Warehouse.Quote.class
})
class Warehouse {

    /** What the participants have seen, as "undo reserve o-1". */
    static final List<String> CALLS = new CopyOnWriteArrayList<>();

    static final Set<String> MENDED = ConcurrentHashMap.newKeySet();

    /** Hung steps wait for this, and ignore interrupts. */
    static volatile CompletableFuture<Void> closing = new CompletableFuture<>();

    static volatile CompletableFuture<Void> thawed = CompletableFuture.completedFuture(null);

    /** The trouble begins with the call that fails, and may name one that hangs. */
    record Order(String id, String trouble, Parcel parcel) {}

    record Parcel(String number, int grams) {}

    @Bean
    Filter freezer() {
        return (request, response, chain) -> {
            thawed.join();
            chain.doFilter(request, response);
        };
    }

    private static void call(Order order, StepContext step) {
        String call = (step.cause().isPresent() ? "undo " : "") + step.name();
        CALLS.add(call + " " + order.id());
        if (call.equals("pack") && order.trouble().equals("undo reserve")) {
            throw new StepRejectedException("Out of boxes");
        }
        if (order.trouble().contains("hang " + call)) {
            closing.join();
        }
        if (order.trouble().startsWith(call) && !MENDED.contains(order.id())) {
            throw new IllegalStateException("The service for " + step.name() + " is down");
        }
    }

    static class OrderSaga implements SagaDefinition<Order> {
        @Override
        public Saga<Order> define() {
            return Saga.named("order", Order.class)
                    .label("order", Order::id)
                    .step("reserve", Warehouse::call)
                    .compensate(Warehouse::call)
                    .compensationRetry(RetryPolicy.none())
                    .sleep("cool-off", Duration.ofHours(1))
                    .onlyIf(order -> order.trouble().equals("timer"))
                    .step("pack", Warehouse::call)
                    .compensate(Warehouse::call)
                    .step("weigh", Warehouse::call)
                    .timeout(Duration.ofMillis(200))
                    .onlyIf(order -> order.trouble().equals("hang weigh"))
                    .step(
                            "ship",
                            (order, step) -> {
                                call(order, step);
                                return new Parcel("p-1", 1);
                            },
                            (order, parcel) -> new Order(order.id(), order.trouble(), parcel))
                    .pivot()
                    .retry(RetryPolicy.none())
                    .parallel(group -> group.step("mail", Warehouse::call)
                            .retry(RetryPolicy.none())
                            .step("invoice", Warehouse::call))
                    .build();
        }
    }

    static class Mailing implements SagaDefinition<Integer> {
        @Override
        public Saga<Integer> define() {
            return Saga.named("mailing", Integer.class)
                    .step("print", (count, step) -> {})
                    .pivot()
                    .forEach(
                            "post",
                            Integer.class,
                            count -> IntStream.range(0, count).boxed().toList(),
                            (count, letter, step) -> {
                                if (letter % 200 == 199) {
                                    throw new StepRejectedException("Nobody lives at number " + letter);
                                }
                            })
                    .concurrency(50)
                    .build();
        }
    }

    static class Batch implements SagaDefinition<Integer> {
        @Override
        public Saga<Integer> define() {
            return Saga.named("batch", Integer.class)
                    .children(
                            "pallets",
                            Pallet.class,
                            count -> IntStream.range(0, count).boxed().toList())
                    .concurrency(10)
                    .build();
        }
    }

    static class Pallet implements SagaDefinition<Integer> {
        @Override
        public Saga<Integer> define() {
            return Saga.named("pallet", Integer.class)
                    .child("box", Box.class, number -> number)
                    .build();
        }
    }

    /** The eighth gets stuck, and the others wait. */
    static class Box implements SagaDefinition<Integer> {
        @Override
        public Saga<Integer> define() {
            return Saga.named("box", Integer.class)
                    .step("seal", (number, step) -> {
                        if (number == 7) {
                            closing.join();
                        }
                    })
                    .timeout(Duration.ofSeconds(1))
                    .sleep("dry", Duration.ofHours(1))
                    .build();
        }
    }

    static class Quote implements SagaDefinition<Integer> {
        @Override
        public Saga<Integer> define() {
            return Saga.named("quote", Integer.class)
                    .step("express", (rounds, step) -> {
                        throw new StepRejectedException("No express today");
                    })
                    .onFailure((rounds, failure) -> rounds)
                    .step("poll", (rounds, step) -> rounds + 1, (rounds, next) -> next)
                    .calls("carrier")
                    .repeatUntil(rounds -> rounds == 3, Duration.ofMillis(1), Duration.ofHours(1))
                    .firstOf(group -> group.awaitSignal(
                                    "accepted", String.class, Duration.ofHours(2), (rounds, by) -> rounds)
                            .sleep("expired", Duration.ofHours(1)))
                    .build();
        }
    }
}
