package dev.saga.spring;

import dev.saga.ContextSerializer;
import dev.saga.IdempotencyGuard;
import dev.saga.internal.guard.DefaultIdempotencyGuard;
import dev.saga.jdbc.internal.JdbcSagaStore;
import dev.saga.spring.internal.SagaProperties;
import dev.saga.spring.internal.json.SerializerConfiguration;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.Locale;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Makes an {@link IdempotencyGuard} on the sagas' database, unless the application has its own. */
@AutoConfiguration(after = SagaAutoConfiguration.class)
@ConditionalOnBean(JdbcSagaStore.class)
@ConditionalOnMissingBean(IdempotencyGuard.class)
public final class SagaGuardAutoConfiguration {

    private static final String GUARD = "sagaIdempotencyGuard";

    SagaGuardAutoConfiguration() {}

    @Bean(GUARD)
    DefaultIdempotencyGuard sagaIdempotencyGuard(
            JdbcSagaStore store, ContextSerializer serializer, SagaProperties properties) {
        return new DefaultIdempotencyGuard(store.guard(), SerializerConfiguration.contexts(serializer, properties));
    }

    /** An application that injects no guard starts without its tables. */
    @Bean
    SmartInitializingSingleton sagaGuardStartupCheck(ConfigurableListableBeanFactory beans, JdbcSagaStore store) {
        return () -> {
            if (beans.getDependentBeans(GUARD).length > 0) {
                store.guard().requireTables();
            }
        };
    }

    @Bean
    GuardPurger sagaGuardPurger(JdbcSagaStore store, SagaProperties properties) {
        return new GuardPurger(store, properties.guard().retention());
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(MeterBinder.class)
    static class Metrics {

        /** Takes a provider, so that the meters do not count as a user of the guard. */
        @Bean
        MeterBinder sagaGuardMetrics(ObjectProvider<DefaultIdempotencyGuard> guards, GuardPurger purger) {
            return registry -> {
                guards.ifAvailable(guard -> countCalls(guard, registry));
                FunctionCounter.builder("saga.guard.purged", purger, GuardPurger::purged)
                        .description("Keys of the guard that this node deleted")
                        .register(registry);
            };
        }

        private static void countCalls(DefaultIdempotencyGuard guard, MeterRegistry registry) {
            for (DefaultIdempotencyGuard.Answer answer : DefaultIdempotencyGuard.Answer.values()) {
                FunctionCounter.builder("saga.guard.calls", guard, counted -> (double) counted.count(answer))
                        .tag("outcome", answer.name().toLowerCase(Locale.ROOT))
                        .description("Calls of the idempotency guard")
                        .register(registry);
            }
        }
    }
}
