package dev.saga.chaos.node;

import dev.saga.SagaManager;
import dev.saga.internal.engine.Engine;
import java.util.Map;
import javax.sql.DataSource;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Import;

/** A node as users run it: auto-configured by the starter, and stopped by Spring Boot's shutdown hook. */
@SpringBootConfiguration(proxyBeanMethods = false)
@EnableAutoConfiguration
@Import({
    Steps.class,
    PurchaseSaga.class,
    ApprovalSaga.class,
    CheckoutSaga.class,
    InvoiceSaga.class,
    TripSaga.class,
    TicketSaga.class
})
class BootApplication {

    static Application run(NodeSpec spec, Steps.Line line) {
        SpringApplication application = new SpringApplication(BootApplication.class);
        application.setWebApplicationType(WebApplicationType.NONE);
        application.setDefaultProperties(Map.of(
                "spring.main.banner-mode",
                "off",
                "spring.datasource.url",
                spec.url(),
                "spring.datasource.username",
                spec.user(),
                "spring.datasource.password",
                spec.password(),
                "spring.datasource.hikari.minimum-idle",
                1,
                "saga.jdbc.distributed",
                spec.distributed(),
                "saga.worker.enabled",
                spec.workers(),
                "saga.worker.lease",
                spec.lease().toString(),
                "saga.worker.poll-interval",
                NodeSpec.POLL.toString(),
                "saga.worker.shutdown-timeout",
                NodeSpec.SHUTDOWN_TIMEOUT.toString()));
        application.addInitializers(context -> {
            context.getBeanFactory().registerSingleton("spec", spec);
            context.getBeanFactory().registerSingleton("line", line);
        });
        ConfigurableApplicationContext context = application.run();
        return new Application(
                context.getBean(SagaManager.class),
                context.getBean(Engine.class),
                context.getBean(DataSource.class),
                context::close);
    }
}
