package dev.saga.spring.console;

import static org.assertj.core.api.Assertions.assertThat;

import com.nimbusds.jose.JOSEException;
import dev.saga.SagaStatus;
import dev.saga.jdbc.testing.Database;
import dev.saga.jdbc.testing.TestDatabase;
import java.io.IOException;
import java.net.http.HttpClient;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.annotation.Bean;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.annotation.web.configuration.EnableWebSecurity;
import org.springframework.security.core.Authentication;
import org.springframework.security.oauth2.client.registration.ClientRegistrationRepository;
import org.springframework.security.oauth2.client.registration.InMemoryClientRegistrationRepository;
import org.springframework.security.oauth2.core.oidc.user.OidcUser;
import org.springframework.security.web.SecurityFilterChain;

/** The console as it is run: behind a company's login, behind a proxy, and on several nodes. */
class ConsoleDeploymentsTest {

    @Test
    void anOperatorSignsInWithOidcAndADialogNeverActsUnderAnotherName() {
        try (Shop shop = new Shop(List.of(Oidc.class))) {
            String id = shop.stuckOn("refund", "by-oidc");
            shop.saga.mended.add(id);
            IdentityProvider provider = shop.bean(IdentityProvider.class);
            Caller browser = following(shop);

            provider.user = "customer";
            assertThat(following(shop).get("/sagas/" + id).status()).isEqualTo(403);

            provider.user = "olga";
            Caller.Page page = browser.get("/sagas/" + id);
            assertThat(page.text()).contains("by-oidc", "You act as olga");
            Caller.Page olgasDialog = browser.press(page, "Retry");
            assertThat(olgasDialog.text()).contains("under the name olga");

            provider.user = "piet";
            browser.get(shop.uri("/oauth2/authorization/company"));
            assertThat(browser.confirm(olgasDialog, "Stale").status()).isIn(403, 409);
            Caller.Page pietsDialog = browser.press(page, "Retry");
            assertThat(pietsDialog.text()).contains("under the name piet");
            assertThat(browser.confirm(pietsDialog, "Back up").status()).isEqualTo(200);

            shop.awaitStatus(id, SagaStatus.COMPENSATED);
            assertThat(shop.details(id).timeline())
                    .flatMap(entry -> entry.actor().stream().toList())
                    .containsExactly("piet");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"none", "native", "framework"})
    void itWorksBehindAProxyThatEndsHttps(String forwardedHeaders, @TempDir Path folder) throws Exception {
        try (Shop shop = new Shop(
                        List.of(ConsoleSecurityTest.Security.class),
                        "server.forward-headers-strategy=" + forwardedHeaders);
                TlsProxy proxy = new TlsProxy(shop.uri("/"), folder)) {
            String id = shop.stuckOn("refund", "by-proxy");
            shop.saga.mended.add(id);
            Caller operator = new Caller(
                            proxy.uri("/saga-console"), HttpClient.newBuilder().sslContext(proxy.tls))
                    .as("operator");

            Caller.Page found = operator.get("/sagas?q=by-proxy");
            assertThat(found.response().headers().allValues("Set-Cookie"))
                    .anyMatch(cookie -> cookie.startsWith(
                            forwardedHeaders.equals("none") ? "saga-console=" : "__Host-saga-console="));
            Caller.Page page = operator.get(found.resolve(found.header("Location")));
            assertThat(page.all("(?:href|src)=\"([^#].*?)\""))
                    .isNotEmpty()
                    .allMatch(link -> page.resolve(link)
                            .toString()
                            .startsWith(proxy.uri("/saga-console/").toString()));
            assertThat(operator.confirm(operator.press(page, "Retry"), "Back up")
                            .status())
                    .isEqualTo(200);

            shop.awaitStatus(id, SagaStatus.COMPENSATED);
            assertThat(shop.saga.refunds).containsExactly(id);
        }
    }

    @Test
    void ofTwoOperatorsOnTwoNodesOneDecidesAndTheOtherIsToldSo() {
        List<Class<?>> secured = List.of(ConsoleSecurityTest.Security.class);
        try (Database database = TestDatabase.POSTGRESQL.create();
                Shop left = new Shop(secured, Shop.on(database));
                Shop right = new Shop(secured, Shop.on(database))) {
            Caller olga = new Caller(left.uri("/saga-console")).as("operator");
            Caller piet = new Caller(right.uri("/saga-console")).as("auditor");
            for (int round = 0; round < 10; round++) {
                String id = left.stuckOn("ship", "contested-" + round);
                Caller.Page abandon = olga.press(olga.get("/sagas/" + id), "Abandon");
                Caller.Page reject = piet.press(piet.get("/sagas/" + id), "Mark as without effect");

                CompletableFuture<Caller.Page> first =
                        CompletableFuture.supplyAsync(() -> olga.confirm(abandon, "Mine"));
                Caller.Page second = piet.confirm(reject, "Mine");

                boolean abandoned = first.join().status() == 200;
                assertThat(List.of(first.join().status(), second.status())).containsExactlyInAnyOrder(200, 409);
                assertThat((abandoned ? second : first.join()).text()).contains("already over");
                right.awaitStatus(id, abandoned ? SagaStatus.ABANDONED : SagaStatus.COMPENSATED);
                assertThat(right.details(id).timeline())
                        .flatMap(entry -> entry.actor().stream().toList())
                        .containsExactly(abandoned ? "operator" : "auditor");
                assertThat(Stream.concat(left.saga.refunds.stream(), right.saga.refunds.stream())
                                .filter(id::equals))
                        .hasSize(abandoned ? 0 : 1);
            }
        }
    }

    private static Caller following(Shop shop) {
        Caller caller = new Caller(
                shop.uri("/saga-console"), HttpClient.newBuilder().followRedirects(HttpClient.Redirect.NORMAL));
        caller.headers.put("Accept", "text/html");
        return caller;
    }

    @EnableWebSecurity
    static class Oidc {
        @Bean
        IdentityProvider provider() throws IOException, JOSEException {
            return new IdentityProvider();
        }

        @Bean
        ClientRegistrationRepository registrations(IdentityProvider provider) {
            return new InMemoryClientRegistrationRepository(provider.registration());
        }

        @Bean
        SecurityFilterChain login(HttpSecurity http) throws Exception {
            return http.authorizeHttpRequests(requests -> requests.anyRequest().authenticated())
                    .oauth2Login(Customizer.withDefaults())
                    .build();
        }

        @Bean
        SagaConsoleAccess operatorsByGroup() {
            return request -> request.getUserPrincipal() instanceof Authentication caller
                            && caller.getPrincipal() instanceof OidcUser user
                            && user.getClaimAsStringList("groups").contains("saga-operators")
                    ? Optional.of(user.getName())
                    : Optional.empty();
        }
    }
}
