package dev.saga.spring.internal.json;

import dev.saga.ContextSerializer;
import dev.saga.internal.json.Contexts;
import dev.saga.internal.json.ForwardingSerializer;
import dev.saga.spring.internal.SagaProperties;
import java.util.function.Supplier;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.util.ClassUtils;
import org.springframework.util.function.SingletonSupplier;
import tools.jackson.databind.json.JsonMapper;

/** Stores contexts with the generation of Jackson that the application's modules and annotations are written for. */
@Configuration(proxyBeanMethods = false)
@EnableConfigurationProperties(SagaProperties.class)
public class SerializerConfiguration {

    /** A post-processor, so that it runs before any bean that uses Jackson is made. */
    @Bean
    static BeanFactoryPostProcessor sagaJacksonVersionCheck() {
        return beans -> JacksonVersions.check();
    }

    @Bean
    @ConditionalOnMissingBean(ContextSerializer.class)
    LazySerializer sagaContextSerializer(ApplicationContext context, SagaProperties properties) {
        return new LazySerializer(
                () -> usesJackson2(context) ? Jackson2Serializer.of(context) : Jackson3Modules.serializer(context),
                properties.allowLossyContexts());
    }

    public static Contexts contexts(ContextSerializer serializer, SagaProperties properties) {
        return new Contexts(serializer, properties.maxContextSize().toBytes());
    }

    /** On Boot 3 a worker without a web stack has no mapper bean, yet must store as the web nodes do. */
    private static boolean usesJackson2(ApplicationContext context) {
        ClassLoader loader = context.getClassLoader();
        if (context.getBeanNamesForType(JsonMapper.class).length > 0
                || !ClassUtils.isPresent("com.fasterxml.jackson.datatype.jsr310.JavaTimeModule", loader)
                || !ClassUtils.isPresent("com.fasterxml.jackson.module.paramnames.ParameterNamesModule", loader)) {
            return false;
        }
        Class<?> mapper = ClassUtils.resolveClassName("com.fasterxml.jackson.databind.ObjectMapper", loader);
        return context.getBeanNamesForType(mapper).length > 0
                || ClassUtils.isPresent(
                        "org.springframework.boot.autoconfigure.jackson.JacksonAutoConfiguration", loader);
    }

    /** Asks for the application's modules late, as they may depend on beans that inject the SagaManager. */
    static final class LazySerializer extends ForwardingSerializer implements SmartInitializingSingleton {
        private final boolean allowsLoss;

        LazySerializer(Supplier<ContextSerializer> serializer, boolean allowsLoss) {
            super(SingletonSupplier.of(serializer)::obtain);
            this.allowsLoss = allowsLoss;
        }

        @Override
        public void afterSingletonsInstantiated() {
            target();
        }

        @Override
        public boolean allowsLossOf(String field) {
            return allowsLoss;
        }
    }
}
