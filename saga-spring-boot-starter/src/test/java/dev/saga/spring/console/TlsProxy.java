package dev.saga.spring.console;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.regex.Pattern;
import javax.net.ssl.SSLContext;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.SslBundleKey;
import org.springframework.boot.ssl.SslStoreBundle;

/** Ends HTTPS on loopback, and passes requests on over HTTP without the prefix that it serves them under. */
final class TlsProxy implements AutoCloseable {

    private static final String PREFIX = "/internal";
    private static final String PASSWORD = "throwaway";
    private static final Pattern PER_HOP =
            Pattern.compile("(?i)host|connection|content-length|transfer-encoding|upgrade|expect");

    final SSLContext tls;

    private final HttpsServer server =
            HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final URI target;

    TlsProxy(URI target, Path folder) throws Exception {
        this.target = target;
        Path file = folder.resolve("proxy.p12");
        String keytool =
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
        new ProcessBuilder(
                        keytool,
                        "-genkeypair",
                        "-keyalg",
                        "EC",
                        "-dname",
                        "CN=proxy",
                        "-ext",
                        "san=ip:127.0.0.1",
                        "-keystore",
                        file.toString(),
                        "-storepass",
                        PASSWORD)
                .start()
                .waitFor();
        KeyStore keys = KeyStore.getInstance(file.toFile(), PASSWORD.toCharArray());
        tls = SslBundle.of(SslStoreBundle.of(keys, PASSWORD, keys), SslBundleKey.of(PASSWORD))
                .createSslContext();
        server.setHttpsConfigurator(new HttpsConfigurator(tls));
        server.createContext(PREFIX, this::forward);
        server.start();
    }

    URI uri(String path) {
        return URI.create("https://127.0.0.1:" + server.getAddress().getPort() + PREFIX + path);
    }

    private void forward(HttpExchange exchange) throws IOException {
        HttpRequest.Builder request = HttpRequest.newBuilder(
                        target.resolve(exchange.getRequestURI().toString().substring(PREFIX.length())))
                .method(
                        exchange.getRequestMethod(),
                        HttpRequest.BodyPublishers.ofByteArray(
                                exchange.getRequestBody().readAllBytes()))
                .header("X-Forwarded-Proto", "https")
                .header("X-Forwarded-Host", uri("").getAuthority())
                .header("X-Forwarded-Prefix", PREFIX);
        exchange.getRequestHeaders()
                .forEach((name, values) -> values.stream()
                        .filter(value -> !PER_HOP.matcher(name).matches())
                        .forEach(value -> request.header(name, value)));
        HttpResponse<byte[]> answer = http.sendAsync(request.build(), HttpResponse.BodyHandlers.ofByteArray())
                .join();
        answer.headers()
                .map()
                .forEach((name, values) -> values.stream()
                        .filter(value -> !PER_HOP.matcher(name).matches())
                        .forEach(value -> exchange.getResponseHeaders().add(name, value)));
        exchange.sendResponseHeaders(answer.statusCode(), 0);
        exchange.getResponseBody().write(answer.body());
        exchange.close();
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
