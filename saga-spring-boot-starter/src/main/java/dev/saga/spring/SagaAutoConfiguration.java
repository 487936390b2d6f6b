package dev.saga.spring;

import dev.saga.ContextSerializer;
import dev.saga.SagaManager;
import dev.saga.SagaOperations;
import dev.saga.SagaPropagator;
import dev.saga.internal.engine.DefaultSagaManager;
import dev.saga.internal.engine.DefaultSagaOperations;
import dev.saga.internal.engine.Engine;
import dev.saga.internal.engine.event.EngineObserver;
import dev.saga.internal.engine.platform.Platform;
import dev.saga.internal.engine.platform.ThreadPlatform;
import dev.saga.internal.engine.shared.Definitions;
import dev.saga.internal.engine.shared.EngineSettings;
import dev.saga.internal.engine.shared.Propagators;
import dev.saga.internal.json.Contexts;
import dev.saga.internal.store.SagaCatalog;
import dev.saga.internal.store.SagaCensus;
import dev.saga.internal.store.SagaStore;
import dev.saga.jdbc.internal.JdbcSagaStore;
import dev.saga.jdbc.internal.JdbcSettings;
import dev.saga.spring.internal.ParticipantLimits;
import dev.saga.spring.internal.SagaProperties;
import dev.saga.spring.internal.json.SerializerConfiguration;
import java.util.function.BooleanSupplier;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.sql.init.dependency.DatabaseInitializationDependencyConfigurer;
import org.springframework.boot.sql.init.dependency.DependsOnDatabaseInitialization;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationListener;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.ImportRuntimeHints;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.core.env.Environment;
import org.springframework.util.function.SingletonSupplier;

/**
 * Makes a {@link SagaManager} that runs every {@link dev.saga.SagaDefinition} bean on the application's database,
 * unless {@code saga.enabled} is false. The manager, the operations and the context serializer give way to the
 * application's own beans.
 */
@AutoConfiguration
@ConditionalOnBooleanProperty(name = "saga.enabled", matchIfMissing = true)
@Import({
    DatabaseInitializationDependencyConfigurer.class,
    SerializerConfiguration.class,
    SharedSchemaConfiguration.class
})
@ImportRuntimeHints(SagaRuntimeHints.class)
public final class SagaAutoConfiguration {
    private static final String STORE = "sagaStore";

    SagaAutoConfiguration() {}

    /** After the application's migrations, which would refuse a schema that already has our table. */
    @Bean(STORE)
    @ConditionalOnMissingBean(SagaStore.class)
    @DependsOnDatabaseInitialization
    JdbcSagaStore sagaStore(ConfigurableListableBeanFactory beans, SagaProperties properties) {
        SagaDatabase database = new SagaDatabase(beans);
        // So that the store is closed before the pool.
        beans.registerDependentBean(database.dataSourceName(), STORE);
        SagaProperties.Jdbc jdbc = properties.jdbc();

        return JdbcSagaStore.open(
                database.dataSource(),
                () -> TransactionManagerPostProcessor.track(database.transactionManager()),
                new JdbcSettings(
                        jdbc.initializeSchema(),
                        jdbc.schema(),
                        jdbc.allowIndependentCommit(),
                        jdbc.distributed(),
                        properties.worker().lease()));
    }

    @Bean
    @ConditionalOnBean(JdbcSagaStore.class)
    @ConditionalOnMissingBean(name = "sagaStoreLifecycle")
    SagaStoreLifecycle sagaStoreLifecycle(JdbcSagaStore store) {
        return new SagaStoreLifecycle(store);
    }

    @Bean
    @ConditionalOnMissingBean(name = "sagaTransactionManagerPostProcessor")
    static TransactionManagerPostProcessor sagaTransactionManagerPostProcessor() {
        return new TransactionManagerPostProcessor();
    }

    @Bean
    SagaBeans sagaBeans(ConfigurableListableBeanFactory beans) {
        return new SagaBeans(beans);
    }

    @Bean
    @ConditionalOnMissingBean
    Definitions sagaDefinitions(SagaBeans sagas, ObjectProvider<SagaPropagator> propagators) {
        return new Definitions(
                sagas,
                new Propagators(
                        SingletonSupplier.of(() -> propagators.orderedStream().toList())));
    }

    @Bean
    @ConditionalOnMissingBean(Platform.class)
    ThreadPlatform sagaPlatform(ApplicationContext context) {
        boolean propagates =
                BeanFactoryUtils.beanNamesForTypeIncludingAncestors(context, SagaPropagator.class, true, false).length
                        > 0;
        return SagaThreads.platform(context.getEnvironment(), context.getClassLoader(), propagates);
    }

    @Bean
    @ConditionalOnMissingBean
    Engine sagaEngine(
            SagaStore store,
            Definitions definitions,
            ContextSerializer serializer,
            SagaProperties properties,
            Platform platform,
            ObjectProvider<EngineObserver> observers) {
        SagaProperties.Worker worker = properties.worker();
        EngineSettings settings = new EngineSettings(
                worker.enabled(),
                worker.concurrency(),
                new SagaLimits(worker.limits(), definitions::names),
                worker.lease(),
                worker.pollInterval(),
                worker.stepTimeout(),
                worker.grace(),
                worker.orphanTimeout(),
                worker.shutdownTimeout(),
                new ParticipantLimits(
                        properties.participants(),
                        () -> definitions.participants().keySet()));
        Contexts contexts = SerializerConfiguration.contexts(serializer, properties);
        return new Engine(
                store,
                definitions,
                contexts,
                settings,
                platform,
                observers.orderedStream().toList());
    }

    @Bean
    @ConditionalOnMissingBean
    SagaManager sagaManager(Engine engine) {
        return new DefaultSagaManager(engine);
    }

    @Bean
    @ConditionalOnBean(JdbcSagaStore.class)
    @ConditionalOnMissingBean
    SagaCatalog sagaCatalog(JdbcSagaStore store) {
        return store.catalog(SagaCatalog.COUNT_CAP);
    }

    @Bean
    @ConditionalOnBean(JdbcSagaStore.class)
    @ConditionalOnMissingBean
    SagaCensus sagaCensus(JdbcSagaStore store) {
        return store.census();
    }

    @Bean
    @ConditionalOnBean(SagaCatalog.class)
    @ConditionalOnMissingBean
    SagaOperations sagaOperations(Engine engine, SagaCatalog catalog) {
        return new DefaultSagaOperations(engine, catalog);
    }

    @Bean
    @ConditionalOnMissingBean(name = "sagaWorkers")
    SagaWorkers sagaWorkers(
            Engine engine,
            Definitions definitions,
            ObjectProvider<JdbcSagaStore> store,
            ApplicationContext context,
            SagaProperties properties,
            Environment environment) {
        boolean keepAlive =
                properties.worker().enabled() && environment.getProperty("spring.main.keep-alive", Boolean.class, true);
        // Sagas whose last definition was removed must still become stuck, or be purged.
        BooleanSupplier hasWork = () -> properties.worker().enabled()
                && (!definitions.names().isEmpty()
                        || properties.retention() != null
                        || store.stream().anyMatch(JdbcSagaStore::mayHaveOwnSagas));
        return new SagaWorkers(engine, context, keepAlive, hasWork);
    }

    /** Before the web server's graceful shutdown, which would wait for the requests that these calls keep open. */
    @Bean
    @ConditionalOnMissingBean(name = "sagaAsyncWaitsEnder")
    ApplicationListener<ContextClosedEvent> sagaAsyncWaitsEnder(Engine engine, ApplicationContext context) {
        return event -> {
            if (context.equals(event.getApplicationContext())) {
                engine.endAsyncWaits();
            }
        };
    }

    /** Lazy initialization does not apply to a SmartInitializingSingleton. */
    @Bean
    @ConditionalOnMissingBean(name = "sagaStartupCheck")
    SmartInitializingSingleton sagaStartupCheck(
            ConfigurableListableBeanFactory beans,
            Definitions definitions,
            SagaBeans sagas,
            SagaProperties properties,
            Environment environment) {
        return new SagaStartupCheck(beans, definitions, sagas, properties, environment);
    }
}
