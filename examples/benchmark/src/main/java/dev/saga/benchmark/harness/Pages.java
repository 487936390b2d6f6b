package dev.saga.benchmark.harness;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;

/** The pages that a node with metrics serves on loopback. */
public final class Pages {

    private final HttpClient http = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .followRedirects(HttpClient.Redirect.NORMAL)
            .build();
    private final int port;

    public Pages(Node node) throws IOException {
        port = node.vitals().httpPort();
    }

    /** Returns the milliseconds that a page took, and fails unless it came with status 200 and holds the text. */
    public double fetch(String path, String expectedText) throws IOException, InterruptedException {
        long began = System.nanoTime();
        HttpResponse<String> response = get(path);
        double millis = (System.nanoTime() - began) / 1e6;
        if (response.statusCode() != 200 || !response.body().contains(expectedText)) {
            throw new IllegalStateException(
                    path + " should show '" + expectedText.strip() + "'; its status was " + response.statusCode());
        }
        return millis;
    }

    /** Scrapes Prometheus metrics, and fails unless the library's are among them. */
    public double scrape() throws IOException, InterruptedException {
        return fetch("/actuator/prometheus", "\nsaga_");
    }

    public String read(String path) throws IOException, InterruptedException {
        return get(path).body();
    }

    private HttpResponse<String> get(String path) throws IOException, InterruptedException {
        HttpRequest request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
                .timeout(Duration.ofMinutes(1))
                .build();
        return http.send(request, HttpResponse.BodyHandlers.ofString());
    }
}
