package dev.saga.spring;

import dev.saga.Saga;
import dev.saga.internal.definition.SagaModel;
import dev.saga.jdbc.internal.JdbcSagaStore;
import dev.saga.jdbc.internal.schema.DefinitionRecords;
import dev.saga.spring.internal.json.ContextFields;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;

/** Records the application's definitions before its workers start, so that others in the same schema know of them. */
@Configuration(proxyBeanMethods = false)
class SharedSchemaConfiguration {
    private static final int LONGEST_NAME = 255;

    @Bean
    @ConditionalOnMissingBean(name = "sagaSharedSchemaCheck")
    SmartInitializingSingleton sagaSharedSchemaCheck(
            ApplicationContext context, ObjectProvider<JdbcSagaStore> stores, SagaBeans sagas) {
        return () -> stores.ifAvailable(store -> store.definitions()
                .register(new DefinitionRecords.Application(applicationName(context), fieldsByName(sagas))));
    }

    private static Map<String, Set<String>> fieldsByName(SagaBeans sagas) {
        ContextFields fields = new ContextFields();
        Map<String, Set<String>> byName = new HashMap<>();
        for (Saga<?> saga : sagas.all().values()) {
            SagaModel<?> model = SagaModel.of(saga);
            byName.put(model.name(), fields.of(model.contextType()));
        }
        return byName;
    }

    private static String applicationName(ApplicationContext context) {
        String given = context.getEnvironment().getProperty("spring.application.name", "");
        String name = StringUtils.hasText(given) ? given.strip() : mainClassName(context);
        return name.substring(0, Math.min(name.length(), LONGEST_NAME));
    }

    private static String mainClassName(ApplicationContext context) {
        return Stream.of(BeanFactoryUtils.beanNamesForAnnotationIncludingAncestors(
                        context, SpringBootConfiguration.class))
                .map(context::getType)
                .filter(Objects::nonNull)
                .map(type -> ClassUtils.getUserClass(type).getName())
                .findFirst()
                .orElse("application");
    }
}
