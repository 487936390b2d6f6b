package dev.saga.spring.actuator;

import dev.saga.SagaOperations;
import dev.saga.internal.engine.Engine;
import dev.saga.internal.engine.shared.Definitions;
import dev.saga.spring.SagaAutoConfiguration;
import dev.saga.spring.internal.operator.Filters;
import dev.saga.spring.internal.operator.MaskedContexts;
import dev.saga.spring.internal.operator.OperatorCommands;
import dev.saga.spring.masking.ContextMasker;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingClass;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;

/**
 * Adds the {@code sagas} endpoint and the {@code saga} health contributor where there is Actuator. A bean named {@code
 * sagasEndpoint} or {@code sagaHealthIndicator} takes the place of ours.
 */
@AutoConfiguration(after = SagaAutoConfiguration.class)
@ConditionalOnBean({Engine.class, SagaOperations.class})
public final class SagaActuatorAutoConfiguration {
    private static final String BOOT_4_HEALTH = "org.springframework.boot.health.contributor.HealthIndicator";

    SagaActuatorAutoConfiguration() {}

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
    @ConditionalOnMissingBean(name = "sagasEndpoint")
    @EnableConfigurationProperties(SagasEndpointProperties.class)
    static class WebEndpoint {

        @Bean
        @ConditionalOnAvailableEndpoint
        SagasEndpoint sagasEndpoint(
                SagaOperations operations,
                Engine engine,
                Definitions definitions,
                SagasEndpointProperties properties,
                ObjectProvider<ContextMasker> maskers) {
            return new SagasEndpoint(
                    new OperatorCommands(operations, engine),
                    new Filters(operations, definitions, definitions::names),
                    new MaskedContexts(
                            properties.showValues(), maskers.orderedStream().toList()),
                    properties.roles());
        }

        @Bean
        StrictParameters sagasEndpointParameterNames() {
            return new StrictParameters();
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = BOOT_4_HEALTH)
    @Conditional(OnHealthEnabled.class)
    static class Boot4Health {

        @Bean
        @ConditionalOnMissingBean(name = {"sagaHealthIndicator", "sagaHealthContributor"})
        HealthIndicator sagaHealthIndicator(Engine engine) {
            return () -> {
                HealthReport report = HealthReport.of(engine.health());
                return Health.status(report.status())
                        .withDetails(report.details())
                        .build();
            };
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = ReflectiveHealthIndicator.BOOT_3_PACKAGE + ".HealthIndicator")
    @ConditionalOnMissingClass(BOOT_4_HEALTH)
    @Conditional(OnHealthEnabled.class)
    static class Boot3Health {

        /** Spring makes a factory bean early to learn its type, so the engine is looked up late. */
        @Bean
        @ConditionalOnMissingBean(name = {"sagaHealthIndicator", "sagaHealthContributor"})
        static ReflectiveHealthIndicator sagaHealthIndicator(ObjectProvider<Engine> engine) {
            return new ReflectiveHealthIndicator(
                    ReflectiveHealthIndicator.BOOT_3_PACKAGE,
                    () -> HealthReport.of(engine.getObject().health()));
        }
    }
}
