package dev.saga.spring.monitoring;

import dev.saga.internal.engine.Engine;
import dev.saga.internal.engine.shared.Definitions;
import dev.saga.internal.store.SagaCatalog;
import dev.saga.spring.SagaAutoConfiguration;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.observation.ObservationRegistry;
import org.slf4j.MDC;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/**
 * Fills the MDC where there is SLF4J, observes starts and attempts where there is an {@code ObservationRegistry}, and
 * keeps counters and gauges where there is a {@code MeterRegistry}.
 */
@AutoConfiguration(
        after = SagaAutoConfiguration.class,
        afterName = {
            "org.springframework.boot.micrometer.metrics.autoconfigure.CompositeMeterRegistryAutoConfiguration",
            "org.springframework.boot.micrometer.observation.autoconfigure.ObservationAutoConfiguration",
            "org.springframework.boot.actuate.autoconfigure.metrics.CompositeMeterRegistryAutoConfiguration",
            "org.springframework.boot.actuate.autoconfigure.observation.ObservationAutoConfiguration"
        })
@ConditionalOnBean({Engine.class, SagaCatalog.class})
public final class SagaMonitoringAutoConfiguration {

    SagaMonitoringAutoConfiguration() {}

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(MDC.class)
    static class Logging {

        @Bean
        SagaMdc sagaMdc() {
            return new SagaMdc();
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(ObservationRegistry.class)
    @ConditionalOnBean(ObservationRegistry.class)
    static class Observations {

        @Bean
        SagaObservations sagaObservations(ObservationRegistry registry) {
            return new SagaObservations(registry);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(MeterRegistry.class)
    @ConditionalOnBean(MeterRegistry.class)
    static class Metrics {

        @Bean
        SagaCounters sagaCounters(MeterRegistry registry) {
            return new SagaCounters(registry);
        }

        /** Waits for all singletons, because the definitions may themselves depend on the engine. */
        @Bean
        SmartInitializingSingleton sagaMeterRegistrar(
                MeterRegistry registry,
                SagaCounters counters,
                Definitions definitions,
                Engine engine,
                SagaCatalog catalog) {
            return () -> {
                definitions.names().forEach(counters::announce);
                new SagaGauges(registry, engine, catalog).register(definitions.names());
                definitions.participants().keySet().forEach(new ParticipantGauges(registry, engine)::register);
            };
        }
    }
}
