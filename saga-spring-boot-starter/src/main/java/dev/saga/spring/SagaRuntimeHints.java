package dev.saga.spring;

import dev.saga.IdempotencyKey;
import dev.saga.SagaDefinition;
import dev.saga.spring.internal.json.ModuleFilter;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.BindingReflectionHintsRegistrar;
import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.aot.hint.TypeReference;
import org.springframework.beans.factory.aot.BeanFactoryInitializationAotContribution;
import org.springframework.beans.factory.aot.BeanFactoryInitializationAotProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.ResolvableType;

/** Tells Spring's AOT processing what is read by name or by reflection: migrations, assets and context classes. */
final class SagaRuntimeHints implements RuntimeHintsRegistrar, BeanFactoryInitializationAotProcessor {
    private static final List<String> MANAGERS = List.of(
            "org.springframework.jdbc.datasource.DataSourceTransactionManager",
            "org.springframework.orm.jpa.JpaTransactionManager");

    @Override
    public void registerHints(RuntimeHints hints, @Nullable ClassLoader classLoader) {
        hints.resources().registerPattern("dev/saga/jdbc/**").registerPattern("dev/saga/spring/console/*");
        new BindingReflectionHintsRegistrar().registerReflectionHints(hints.reflection(), IdempotencyKey.class);
        for (String manager : MANAGERS) {
            hints.reflection().registerTypeIfPresent(classLoader, manager, MemberCategory.INVOKE_PUBLIC_METHODS);
        }
        for (String proxied : ModuleFilter.PROXIED) {
            hints.proxies().registerJdkProxy(TypeReference.of(proxied));
            hints.reflection().registerTypeIfPresent(classLoader, proxied, MemberCategory.INVOKE_PUBLIC_METHODS);
        }
    }

    @Override
    public BeanFactoryInitializationAotContribution processAheadOfTime(ConfigurableListableBeanFactory beans) {
        Class<?>[] contexts = Arrays.stream(beans.getBeanNamesForType(SagaDefinition.class, true, false))
                .map(name -> contextType(beans, name))
                .filter(Objects::nonNull)
                .toArray(Class<?>[]::new);
        return (generation, code) -> new BindingReflectionHintsRegistrar()
                .registerReflectionHints(generation.getRuntimeHints().reflection(), contexts);
    }

    private static @Nullable Class<?> contextType(ConfigurableListableBeanFactory beans, String name) {
        ResolvableType declared = beans.containsBeanDefinition(name)
                ? beans.getMergedBeanDefinition(name).getResolvableType()
                : ResolvableType.forClass(beans.getType(name));
        return declared.as(SagaDefinition.class).resolveGeneric(0);
    }
}
