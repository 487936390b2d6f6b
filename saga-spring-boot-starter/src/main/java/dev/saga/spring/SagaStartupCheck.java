package dev.saga.spring;

import dev.saga.internal.engine.shared.Definitions;
import dev.saga.jdbc.internal.JdbcSagaStore;
import dev.saga.spring.internal.ParticipantLimits;
import dev.saga.spring.internal.SagaProperties;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.env.Environment;

/** Reports mistakes in the definitions and the settings at start-up, before a saga meets them. */
final class SagaStartupCheck implements SmartInitializingSingleton {
    private final ConfigurableListableBeanFactory beans;
    private final Definitions definitions;
    private final SagaBeans sagas;
    private final SagaProperties properties;
    private final Environment environment;

    SagaStartupCheck(
            ConfigurableListableBeanFactory beans,
            Definitions definitions,
            SagaBeans sagas,
            SagaProperties properties,
            Environment environment) {
        this.beans = beans;
        this.definitions = definitions;
        this.sagas = sagas;
        this.properties = properties;
        this.environment = environment;
    }

    @Override
    public void afterSingletonsInstantiated() {
        definitions.check();
        definitions.propagators().check();

        if (sagas.hasTransactionalStep() && beans.getBeanNamesForType(JdbcSagaStore.class).length > 0) {
            new SagaDatabase(beans).transactionManager();
        }
        if (!definitions.labelNames().isEmpty()) {
            beans.getBeanProvider(JdbcSagaStore.class).ifAvailable(store -> store.requireSideTables("Labels"));
        }
        ParticipantLimits.check(
                properties.participants(), definitions.participants().keySet(), environment);
        if (!definitions.participants().isEmpty() || hasExclusiveSaga()) {
            beans.getBeanProvider(JdbcSagaStore.class).ifAvailable(JdbcSagaStore::requireSharingTables);
        }
    }

    private boolean hasExclusiveSaga() {
        return definitions.names().stream()
                .anyMatch(name -> definitions.named(name).saga().exclusivity() != null);
    }
}
