package dev.saga.spring.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.RSAKey;
import com.nimbusds.jose.jwk.gen.RSAKeyGenerator;
import com.nimbusds.jose.jwk.source.ImmutableJWKSet;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.springframework.security.oauth2.client.registration.ClientRegistration;
import org.springframework.security.oauth2.core.AuthorizationGrantType;
import org.springframework.security.oauth2.jwt.JwtClaimsSet;
import org.springframework.security.oauth2.jwt.JwtEncoderParameters;
import org.springframework.security.oauth2.jwt.NimbusJwtEncoder;
import org.springframework.web.util.UriComponentsBuilder;
import tools.jackson.databind.json.JsonMapper;

/** A stand-in for an OpenID provider on loopback. It signs in whoever the test has named, one at a time. */
final class IdentityProvider implements AutoCloseable {

    private final RSAKey key = new RSAKeyGenerator(2048).keyID("only").generate();
    private final HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);

    volatile String user = "";
    private volatile String nonce = "";

    IdentityProvider() throws IOException, JOSEException {
        server.createContext("/authorize", exchange -> {
            Map<String, String> asked = UriComponentsBuilder.fromUri(exchange.getRequestURI())
                    .build()
                    .getQueryParams()
                    .toSingleValueMap();
            nonce = asked.get("nonce");
            exchange.getResponseHeaders()
                    .add(
                            "Location",
                            URLDecoder.decode(asked.get("redirect_uri"), UTF_8) + "?code=granted&state="
                                    + asked.get("state"));
            exchange.sendResponseHeaders(302, -1);
            exchange.close();
        });
        server.createContext(
                "/token",
                exchange -> answer(
                        exchange, Map.of("access_token", "unused", "token_type", "Bearer", "id_token", idToken())));
        server.createContext("/keys", exchange -> answer(exchange, new JWKSet(key).toJSONObject()));
        server.start();
    }

    ClientRegistration registration() {
        return ClientRegistration.withRegistrationId("company")
                .clientId("shop")
                .clientSecret("secret")
                .authorizationGrantType(AuthorizationGrantType.AUTHORIZATION_CODE)
                .redirectUri("{baseUrl}/login/oauth2/code/{registrationId}")
                .scope("openid")
                .issuerUri(address())
                .authorizationUri(address() + "/authorize")
                .tokenUri(address() + "/token")
                .jwkSetUri(address() + "/keys")
                .build();
    }

    private String address() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    private String idToken() {
        JwtClaimsSet claims = JwtClaimsSet.builder()
                .issuer(address())
                .subject(user)
                .audience(List.of("shop"))
                .issuedAt(Instant.now())
                .expiresAt(Instant.now().plusSeconds(600))
                .claim("nonce", nonce)
                .claim("groups", List.of(user.equals("customer") ? "customers" : "saga-operators"))
                .build();
        return new NimbusJwtEncoder(new ImmutableJWKSet<>(new JWKSet(key)))
                .encode(JwtEncoderParameters.from(claims))
                .getTokenValue();
    }

    private static void answer(HttpExchange exchange, Map<String, ?> json) throws IOException {
        byte[] body = JsonMapper.shared().writeValueAsBytes(json);
        exchange.getResponseHeaders().add("Content-Type", "application/json");
        exchange.sendResponseHeaders(200, body.length);
        exchange.getResponseBody().write(body);
        exchange.close();
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
