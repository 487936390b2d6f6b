package dev.saga.spring.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.saga.SagaStatus;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.annotation.Bean;
import org.springframework.core.annotation.Order;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.annotation.web.configuration.EnableWebSecurity;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.authority.AuthorityUtils;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.core.userdetails.UserDetailsService;
import org.springframework.security.web.SecurityFilterChain;

/** The application's own rules let everyone through, so each refusal here is the console's. */
class ConsoleSecurityTest {
    private static final String WITHOUT_SPRINGS_CSRF = "X-Test-Without-Csrf";
    private static Shop shop;
    private static String stuck;

    @BeforeAll
    static void start() {
        shop = new Shop(
                List.of(Security.class),
                "saga.console.show-values=when-authorized",
                "saga.console.show-values-role=AUDITOR");
        stuck = shop.stuckOn("refund", "stays-stuck");
    }

    @AfterAll
    static void stop() {
        shop.close();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "/",
                "/sagas",
                "/sagas/ID",
                "/sagas?q=stays-stuck",
                "/assets/console.js",
                "/assets/icon.svg",
                "/participants",
                "/export.csv",
                "/dialogs/retry-all"
            })
    void servesOperatorsOnly(String template) {
        String path = template.replace("ID", stuck);

        Caller.Page anonymous = caller(shop).get(path);
        assertThat(anonymous.status()).isEqualTo(401);
        assertThat(anonymous.header("WWW-Authenticate")).startsWith("Basic");
        Caller.Page customer = caller(shop).as("customer").get(path);
        assertThat(customer.status()).isEqualTo(403);
        assertThat(customer.html()).contains("saga.console.role").doesNotContain("stays-stuck");
        assertThat(caller(shop).as("operator").get(path).status()).isIn(200, 303);
    }

    @Test
    void refusesActionsOfOthersEvenWithGoodTokens() {
        Caller caller = operator(false).withTokens();
        assertThat(caller.as("customer")
                        .resolve(shop.incident(stuck), "abandon")
                        .status())
                .isEqualTo(403);
        caller.headers.remove("Authorization");
        assertThat(caller.resolve(shop.incident(stuck), "abandon").status()).isEqualTo(401);
        assertThat(shop.details(stuck).execution().status()).isEqualTo(SagaStatus.STUCK);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void refusesForgedPosts(boolean springsCsrf) {
        Caller noTokens = operator(springsCsrf);
        Caller cookieOnly = operator(springsCsrf).withTokens();
        cookieOnly.headers.remove(Caller.TOKEN);
        Caller anothersToken = operator(springsCsrf).withTokens();
        anothersToken.headers.put(
                Caller.TOKEN, operator(springsCsrf).withTokens().headers.get(Caller.TOKEN));
        Caller siblingHost = operator(springsCsrf).withTokens();
        siblingHost.headers.put("Sec-Fetch-Site", "same-site");

        for (Caller forged : List.of(noTokens, cookieOnly, anothersToken, siblingHost)) {
            assertThat(forged.resolve(shop.incident(stuck), "abandon").status()).isEqualTo(403);
        }
        assertThat(operator(springsCsrf)
                        .withTokens()
                        .get("/actions/resolve?resolution=abandon&reason=x&incident=" + shop.incident(stuck))
                        .status())
                .isEqualTo(404);
        assertThat(shop.details(stuck).execution().status()).isEqualTo(SagaStatus.STUCK);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void recordsAnOperatorsActionUnderTheirName(boolean springsCsrf) {
        String id = shop.stuckOn("refund", "mended-" + springsCsrf);
        shop.saga.mended.add(id);
        Caller operator = operator(springsCsrf).withTokens();
        assertThat(operator.parameters.containsKey("_csrf")).isEqualTo(springsCsrf);

        Caller.Page answer = operator.post(
                "resolve",
                Map.of(
                        "incident",
                        shop.incident(id),
                        "resolution",
                        "retry",
                        "reason",
                        "Gateway is back ✓",
                        "actor",
                        "someone-else"));

        assertThat(answer.status()).isEqualTo(200);
        shop.awaitStatus(id, SagaStatus.COMPENSATED);
        assertThat(shop.saga.refunds).containsOnlyOnce(id);
        assertThat(operator.get("/sagas/" + id).text()).contains("was retried by operator", "Gateway is back ✓");
    }

    @Test
    void aDialogThatNamedOneOperatorDoesNotActForAnother() {
        Caller browser = operator(false);
        Caller.Page dialog = browser.press(browser.get("/sagas/" + stuck), "Abandon");

        assertThat(browser.as("auditor").confirm(dialog, "Stale").text()).contains("now signed in as auditor");
        assertThat(shop.details(stuck).execution().status()).isEqualTo(SagaStatus.STUCK);
    }

    @Test
    void anOperatorsResultIsMaskedAsTheContextIs() {
        String id = shop.stuckOn("ship", "with-result");

        operator(false)
                .withTokens()
                .post(
                        "resolve",
                        Map.of(
                                "incident",
                                shop.incident(id),
                                "resolution",
                                "succeeded",
                                "result",
                                "parcel-9",
                                "reason",
                                "Seen"));
        String secret = shop.stuckOn("ship", "with-secret-result", "as card");
        operator(false)
                .withTokens()
                .post(
                        "resolve",
                        Map.of(
                                "incident",
                                shop.incident(secret),
                                "resolution",
                                "succeeded",
                                "result",
                                "4111-1111",
                                "reason",
                                "Seen"));

        assertThat(operator(false).get("/sagas/" + id).text())
                .contains("Result: ******")
                .doesNotContain("parcel-9");
        assertThat(operator(false).as("auditor").get("/sagas/" + id).text()).contains("Result: parcel-9");
        assertThat(operator(false).as("auditor").get("/sagas/" + secret).text())
                .contains("Result: ******")
                .doesNotContain("4111-1111");
    }

    @Test
    void otherSitesMayLinkButNotRead() {
        Caller operator = operator(true);
        operator.headers.putAll(Map.of("Sec-Fetch-Site", "cross-site", "Sec-Fetch-Mode", "cors"));
        assertThat(operator.get("").status()).isEqualTo(403);
        operator.headers.put("Sec-Fetch-Mode", "navigate");
        assertThat(operator.get("").status()).isEqualTo(200);
    }

    @Test
    void showsMaskedValuesToTheAuthorizedOnly() {
        assertThat(operator(true).get("/sagas/" + stuck).text()).contains("note******", "Values are hidden");
        assertThat(caller(shop).as("auditor").get("/sagas/" + stuck).text())
                .contains("order of stays-stuck", "cardNumber******")
                .doesNotContain("4242-4242");
    }

    @Test
    void assetsAreNotAmongTheStaticFiles() {
        for (String path : List.of("/console.js", "/assets/console.js", "/dev/saga/spring/console/console.js")) {
            assertThat(caller(shop).get(shop.uri(path)).status()).isEqualTo(404);
        }
    }

    @Test
    void withoutAnyAuthenticationNobodyGetsIn() {
        try (Shop bare = new Shop(List.of(Shop.NoSecurity.class))) {
            for (String path : List.of("", "/assets/console.css")) {
                Caller.Page page = caller(bare).as("operator").get(path);
                assertThat(page.status()).isEqualTo(403);
                assertThat(page.html()).contains("saga.console.open-to-anyone");
            }
        }
    }

    @Test
    void theDocumentedLoginAndAccessBeansWork() {
        try (Shop own = new Shop(List.of(Security.class, Login.class, ByScope.class))) {
            assertThat(caller(own).get("").status()).isEqualTo(401);
            assertThat(caller(own).as("operator").get("").status()).isEqualTo(403);
            String id = own.waiting("values-stay-hidden");
            assertThat(caller(own).as("auditor").get("/sagas/" + id).text())
                    .contains("You act as auditor", "note******");
        }
    }

    private static Caller caller(Shop at) {
        return new Caller(at.uri("/saga-console"));
    }

    private static Caller operator(boolean springsCsrf) {
        Caller operator = caller(shop).as("operator");
        if (!springsCsrf) {
            operator.headers.put(WITHOUT_SPRINGS_CSRF, "true");
        }
        return operator;
    }

    @EnableWebSecurity
    static class Security {
        @Bean
        @Order(2)
        SecurityFilterChain withoutCsrf(HttpSecurity http) throws Exception {
            return permitAll(http.securityMatcher(request -> request.getHeader(WITHOUT_SPRINGS_CSRF) != null)
                    .csrf(csrf -> csrf.disable()));
        }

        @Bean
        @Order(3)
        SecurityFilterChain permitAll(HttpSecurity http) throws Exception {
            return http.authorizeHttpRequests(requests -> requests.anyRequest().permitAll())
                    .httpBasic(Customizer.withDefaults())
                    .build();
        }

        @Bean
        UserDetailsService users() {
            // A fresh user each time, since Spring Security would replace a stored plain password with a slow hash.
            Map<String, String> authorities = Map.of(
                    "customer", "ROLE_CUSTOMER",
                    "operator", "ROLE_SAGA_OPERATOR",
                    "auditor", "ROLE_SAGA_OPERATOR,ROLE_AUDITOR,SCOPE_sagas");
            return name -> new User(
                    name, "{noop}pw", AuthorityUtils.commaSeparatedStringToAuthorityList(authorities.get(name)));
        }
    }

    static class Login {
        // snippet:login
        @Bean
        @Order(1)
        SecurityFilterChain sagaConsoleLogin(HttpSecurity http) throws Exception {
            return http.securityMatcher("/saga-console/**")
                    .authorizeHttpRequests(requests -> requests.anyRequest().authenticated())
                    .httpBasic(Customizer.withDefaults())
                    .build();
        }
        // end:login
    }

    static class ByScope {
        // snippet:access
        @Bean
        SagaConsoleAccess operatorsByScope() {
            return request -> request.getUserPrincipal() instanceof Authentication caller
                            && AuthorityUtils.authorityListToSet(caller.getAuthorities())
                                    .contains("SCOPE_sagas")
                    ? Optional.of(caller.getName())
                    : Optional.empty();
        }
        // end:access
    }
}
