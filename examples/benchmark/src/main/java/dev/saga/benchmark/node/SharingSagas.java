package dev.saga.benchmark.node;

import dev.saga.Saga;
import dev.saga.SagaDefinition;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.context.annotation.Import;
import org.springframework.core.env.Environment;

/** The sagas with participants and turns. A node has them only on request, since a release's jars lack them. */
@ConditionalOnProperty(SharingSagas.CALL_MILLIS)
@Import({
    SharingSagas.OneCall.class,
    SharingSagas.QuickCall.class,
    SharingSagas.ThreeCalls.class,
    SharingSagas.Exclusive.class,
    SharingSagas.FirstInLine.class
})
public final class SharingSagas {

    /** The property that gives a node these sagas, and says how long a call to the partner takes. */
    public static final String CALL_MILLIS = "benchmark.call-millis";

    /** The file for the partner's record: a line for each call, with its beginning and end in epoch microseconds. */
    public static final String RECORD = "benchmark.record";

    public static final String PARTNER = "partner";

    /** The participant of {@link Work#QUICK_CALL}. */
    public static final String SPARRING_PARTNER = "sparring";

    private static final String ACCOUNT = "the one account";

    private SharingSagas() {}

    static Order ofTheOneAccount() {
        return new Order(Order.freshKey(), ACCOUNT, 4990, "EUR", "");
    }

    /** It is its own participant, which keeps a record of its calls. */
    static final class OneCall implements SagaDefinition<Order>, DisposableBean {
        private final Queue<String> record = new ConcurrentLinkedQueue<>();
        private final Environment properties;

        OneCall(Environment properties) {
            this.properties = properties;
        }

        @Override
        public Saga<Order> define() {
            long millis = properties.getRequiredProperty(CALL_MILLIS, Long.class);
            return Saga.named("one-call", Order.class)
                    .step("call", (order, step) -> {
                        long began = micros();
                        Thread.sleep(millis);
                        record.add(began + " " + micros());
                    })
                    .calls(PARTNER)
                    .build();
        }

        @Override
        public void destroy() throws IOException {
            String file = properties.getProperty(RECORD);
            if (file != null) {
                Files.write(Path.of(file), record);
            }
        }

        private static long micros() {
            return ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
        }
    }

    static final class QuickCall implements SagaDefinition<Order> {
        @Override
        public Saga<Order> define() {
            return Saga.named("quick-call", Order.class)
                    .step("call", (order, step) -> {})
                    .calls(SPARRING_PARTNER)
                    .build();
        }
    }

    static final class ThreeCalls implements SagaDefinition<Order> {
        @Override
        public Saga<Order> define() {
            Saga.Builder<Order> saga = Saga.named("three-calls", Order.class);
            for (int i = 1; i <= 3; i++) {
                saga = saga.step("step-" + i, (order, step) -> {}).calls("unlimited");
            }
            return saga.build();
        }
    }

    static final class Exclusive implements SagaDefinition<Order> {
        @Override
        public Saga<Order> define() {
            return Definitions.steps("exclusive", 3, (order, step) -> {})
                    .exclusiveBy("customer", Order::customerId)
                    .build();
        }
    }

    /** Keeps its turn for as long as the partner is paused. */
    static final class FirstInLine implements SagaDefinition<Order> {
        @Override
        public Saga<Order> define() {
            return Saga.named("first-in-line", Order.class)
                    .exclusiveBy("customer", Order::customerId)
                    .step("call", (order, step) -> {})
                    .calls(PARTNER)
                    .build();
        }
    }
}
