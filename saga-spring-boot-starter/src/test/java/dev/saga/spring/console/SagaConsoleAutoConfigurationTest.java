package dev.saga.spring.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.saga.SagaOperations;
import dev.saga.SagaStoreException;
import dev.saga.spring.SagaAutoConfiguration;
import java.lang.reflect.Proxy;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.context.runner.ReactiveWebApplicationContextRunner;
import org.springframework.boot.test.context.runner.WebApplicationContextRunner;
import org.springframework.test.web.servlet.request.MockMvcRequestBuilders;
import org.springframework.test.web.servlet.setup.MockMvcBuilders;

class SagaConsoleAutoConfigurationTest {
    private static final String MAPPING = "sagaConsoleHandlerMapping";
    private static final String ON = "saga.console.enabled=true";
    private static final AutoConfigurations CONSOLE = AutoConfigurations.of(SagaConsoleAutoConfiguration.class);

    private final WebApplicationContextRunner mvc = new WebApplicationContextRunner()
            .withConfiguration(CONSOLE)
            .withConfiguration(AutoConfigurations.of(DataSourceAutoConfiguration.class, SagaAutoConfiguration.class))
            .withBean(SagaOperations.class, SagaConsoleAutoConfigurationTest::withoutDatabase);

    @Test
    void isOffUnlessAskedFor() {
        mvc.run(context -> assertThat(context).doesNotHaveBean(MAPPING));
        mvc.withPropertyValues(ON, "saga.enabled=false")
                .run(context -> assertThat(context).doesNotHaveBean(MAPPING));
        mvc.withPropertyValues(ON).run(context -> assertThat(context).hasBean(MAPPING));
    }

    @Test
    void isHarmlessWithoutSpringMvc() {
        new ApplicationContextRunner()
                .withClassLoader(new FilteredClassLoader("jakarta.servlet", "org.springframework.web"))
                .withConfiguration(CONSOLE)
                .withPropertyValues(ON)
                .run(context -> assertThat(context).hasNotFailed().doesNotHaveBean(MAPPING));
        new ReactiveWebApplicationContextRunner()
                .withConfiguration(CONSOLE)
                .withPropertyValues(ON)
                .run(context -> assertThat(context).hasNotFailed().doesNotHaveBean(MAPPING));
    }

    @ParameterizedTest
    @ValueSource(strings = {"role= ", "path=/", "path=/a/**", "refresh-interval=3ms"})
    void refusesBadProperties(String property) {
        mvc.withPropertyValues(ON, "saga.console." + property)
                .run(context -> assertThat(context)
                        .getFailure()
                        .rootCause()
                        .hasMessageStartingWith(
                                "saga.console." + property.substring(0, property.indexOf('=')) + " must"));
    }

    @Test
    void saysSoWhenTheDatabaseIsAway() {
        mvc.withPropertyValues(ON, "saga.console.open-to-anyone=true").run(context -> {
            var response = MockMvcBuilders.webAppContextSetup(context)
                    .build()
                    .perform(MockMvcRequestBuilders.get("/saga-console").secure(true))
                    .andReturn()
                    .getResponse();
            assertThat(response.getStatus()).isEqualTo(503);
            assertThat(response.getContentAsString())
                    .contains("The database does not answer")
                    .doesNotContain("jdbc:");
            assertThat(response.getHeader("Set-Cookie")).startsWith("__Host-").contains("Secure", "HttpOnly");
        });
    }

    private static SagaOperations withoutDatabase() {
        return (SagaOperations) Proxy.newProxyInstance(
                SagaOperations.class.getClassLoader(),
                new Class<?>[] {SagaOperations.class},
                (proxy, method, arguments) -> {
                    if (method.getDeclaringClass() == Object.class) {
                        return method.invoke(CONSOLE, arguments);
                    }
                    throw new SagaStoreException("No answer from jdbc:h2:mem:", new IllegalStateException());
                });
    }
}
