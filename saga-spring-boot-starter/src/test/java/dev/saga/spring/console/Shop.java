package dev.saga.spring.console;

import static org.awaitility.Awaitility.await;

import dev.saga.IdempotencyKey;
import dev.saga.RetryPolicy;
import dev.saga.Saga;
import dev.saga.SagaDefinition;
import dev.saga.SagaDetails;
import dev.saga.SagaManager;
import dev.saga.SagaOperations;
import dev.saga.SagaStatus;
import dev.saga.StepRejectedException;
import dev.saga.jdbc.testing.Database;
import dev.saga.spring.masking.ContextMasker;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.security.autoconfigure.actuate.web.servlet.ManagementWebSecurityAutoConfiguration;
import org.springframework.boot.security.autoconfigure.web.servlet.ServletWebSecurityAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;

/** A real application with the console on, and one saga that can be brought into any state. */
final class Shop implements AutoCloseable {
    private final ConfigurableApplicationContext application;
    final OrderSaga saga;

    Shop(List<Class<?>> configurations, String... properties) {
        application = new SpringApplicationBuilder(Application.class)
                .sources(configurations.toArray(Class<?>[]::new))
                .web(WebApplicationType.SERVLET)
                .properties("server.port=0", "server.address=127.0.0.1")
                .properties("saga.console.enabled=true")
                .properties(properties)
                .run();
        saga = application.getBean(OrderSaga.class);
    }

    URI uri(String path) {
        return URI.create("http://127.0.0.1:" + application.getEnvironment().getProperty("local.server.port") + path);
    }

    /** Starts an order whose step "refund" or "ship" keeps failing, and waits until it is stuck. */
    String stuckOn(String step, String key, String... lines) {
        return start(key, step, SagaStatus.STUCK, lines);
    }

    String waiting(String key, String... lines) {
        return start(key, "", SagaStatus.WAITING, lines);
    }

    <T> T bean(Class<T> type) {
        return application.getBean(type);
    }

    /** The properties of a node on this database. */
    static String[] on(Database database, String... more) {
        return Stream.concat(
                        Stream.of(
                                "spring.datasource.url=" + database.url(),
                                "spring.datasource.username=" + database.username(),
                                "spring.datasource.password=" + database.password(),
                                "spring.datasource.hikari.maximum-pool-size=3"),
                        Stream.of(more))
                .toArray(String[]::new);
    }

    SagaDetails details(String id) {
        return application.getBean(SagaOperations.class).details(id).orElseThrow();
    }

    String incident(String id) {
        return details(id).execution().incidents().get(0).id();
    }

    void awaitStatus(String id, SagaStatus status) {
        await().atMost(Duration.ofSeconds(60))
                .pollInterval(Duration.ofMillis(10))
                .until(() -> details(id).execution().status(), status::equals);
    }

    private String start(String key, String failing, SagaStatus until, String... lines) {
        String id = application
                .getBean(SagaManager.class)
                .start(
                        OrderSaga.class,
                        new Order("order of " + key, "4242-4242", failing, null, List.of(lines)),
                        IdempotencyKey.of(key))
                .sagaId();
        awaitStatus(id, until);
        return id;
    }

    @Override
    public void close() {
        application.close();
    }

    record Order(String note, String cardNumber, String failing, String parcel, List<String> lines) {}

    static class OrderSaga implements SagaDefinition<Order> {
        final Set<String> mended = ConcurrentHashMap.newKeySet();
        final List<String> refunds = new CopyOnWriteArrayList<>();

        @Override
        public Saga<Order> define() {
            return Saga.named("order", Order.class)
                    .label(
                            "order",
                            order -> order.lines().stream()
                                    .filter(line -> line.startsWith("o-"))
                                    .findFirst())
                    .step("charge", (order, step) -> {})
                    .compensate((order, step) -> {
                        failIf(order, "refund", step.sagaId());
                        refunds.add(step.sagaId());
                    })
                    .compensationRetry(RetryPolicy.none())
                    .parallel(group -> group.step("pick", (order, step) -> {}).step("label", (order, step) -> {
                        if (order.failing().equals("refund")) {
                            throw new StepRejectedException("no-address", "Nobody lives there");
                        }
                    }))
                    .awaitSignal("approval", String.class, Duration.ofHours(3), (order, by) -> order)
                    .onlyIf(order -> order.failing().isEmpty())
                    .step(
                            "ship",
                            (order, step) -> failIf(order, "ship", step.sagaId()),
                            (order, parcel) -> order.lines().contains("as card")
                                    ? new Order(order.note(), parcel, order.failing(), null, order.lines())
                                    : new Order(
                                            order.note(), order.cardNumber(), order.failing(), parcel, order.lines()))
                    .pivot()
                    .retry(RetryPolicy.none())
                    .build();
        }

        private String failIf(Order order, String step, String sagaId) {
            if (order.failing().equals(step) && !mended.contains(sagaId)) {
                throw new IllegalStateException("<i>down</i> for " + step);
            }
            return "parcel-1";
        }
    }

    /** Leaves the application with nothing that authenticates. */
    @EnableAutoConfiguration(
            exclude = {ServletWebSecurityAutoConfiguration.class, ManagementWebSecurityAutoConfiguration.class})
    static class NoSecurity {}

    @EnableAutoConfiguration
    @Import(OrderSaga.class)
    static class Application {
        @Bean
        ContextMasker cards() {
            return ContextMasker.hiding("cardNumber");
        }
    }
}
