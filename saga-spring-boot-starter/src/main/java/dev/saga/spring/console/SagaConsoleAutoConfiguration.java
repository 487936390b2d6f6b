package dev.saga.spring.console;

import dev.saga.SagaOperations;
import dev.saga.internal.engine.Engine;
import dev.saga.internal.engine.shared.Definitions;
import dev.saga.internal.store.SagaCensus;
import dev.saga.spring.internal.operator.MaskedContexts;
import dev.saga.spring.internal.operator.OperatorCommands;
import dev.saga.spring.masking.ContextMasker;
import java.security.Principal;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.web.servlet.handler.SimpleUrlHandlerMapping;

/** Serves the console in a Spring MVC application that sets {@code saga.console.enabled=true}. */
@AutoConfiguration
@ConditionalOnBooleanProperty("saga.console.enabled")
@ConditionalOnBooleanProperty(name = "saga.enabled", matchIfMissing = true)
@EnableConfigurationProperties(SagaConsoleProperties.class)
public final class SagaConsoleAutoConfiguration {

    private static final Log LOG = LogFactory.getLog(SagaConsoleAutoConfiguration.class);
    private static final String MAPPING = "sagaConsoleHandlerMapping";

    SagaConsoleAutoConfiguration(BeanFactory beans) {
        if (!beans.containsBean(MAPPING)) {
            LOG.info("saga.console.enabled is true, but this is not a Spring MVC application, so there is no console.");
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "org.springframework.web.servlet.DispatcherServlet")
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
    static class Mvc {

        /** Ahead of the application's controllers, one of which may match every path. */
        private static final int ORDER = -100;

        @Bean
        @ConditionalOnMissingBean
        SagaConsoleAccess sagaConsoleAccess(SagaConsoleProperties properties) {
            return request -> Optional.ofNullable(request.getUserPrincipal())
                    .filter(caller -> request.isUserInRole(properties.role()))
                    .map(Principal::getName);
        }

        // A mapping of its own keeps the application's CORS rules, advice and converters away from the console.
        @Bean(MAPPING)
        @ConditionalOnMissingBean(name = MAPPING)
        SimpleUrlHandlerMapping sagaConsoleHandlerMapping(
                SagaConsoleProperties properties,
                SagaOperations operations,
                Engine engine,
                SagaCensus census,
                Definitions definitions,
                SagaConsoleAccess access,
                ObjectProvider<ContextMasker> maskers) {
            if (properties.openToAnyone()) {
                LOG.warn("saga.console.open-to-anyone is true: whoever can reach " + properties.path()
                        + " can see and change every saga.");
            }
            var contexts = new MaskedContexts(
                    properties.showValues(), maskers.orderedStream().toList());
            var routes = new Routes(new OperatorCommands(operations, engine), census, definitions, contexts);
            var handler = new ConsoleHandler(properties, access, routes);
            return new SimpleUrlHandlerMapping(Map.of(properties.path() + "/**", handler), ORDER);
        }
    }
}
