package dev.saga.spring.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.CookieManager;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.springframework.web.util.HtmlUtils;

/** Someone at the console, over HTTP and with cookies of their own. */
final class Caller {
    static final String TOKEN = "X-Saga-Console-Token";

    final Map<String, String> headers = new HashMap<>();
    final Map<String, String> parameters = new HashMap<>();
    private final URI console;
    private final HttpClient http;

    Caller(URI console) {
        this(console, HttpClient.newBuilder());
    }

    Caller(URI console, HttpClient.Builder client) {
        this.console = console;
        this.http = client.version(HttpClient.Version.HTTP_1_1)
                .cookieHandler(new CookieManager())
                .build();
    }

    Caller as(String user) {
        headers.put("Authorization", "Basic " + Base64.getEncoder().encodeToString((user + ":pw").getBytes(UTF_8)));
        return this;
    }

    /** Takes the tokens from a dialog, as the console's script does. A saga must be stuck. */
    Caller withTokens() {
        Page page = get("/dialogs/retry-all");
        headers.put(TOKEN, page.all("data-token=\"(.*?)\"").get(0));
        page.all("name=\"_csrf\" value=\"(.*?)\"").forEach(token -> parameters.put("_csrf", token));
        return this;
    }

    Page get(String path) {
        return get(URI.create(console + path));
    }

    Page get(URI uri) {
        return send(HttpRequest.newBuilder(uri));
    }

    Page post(String action, Map<String, String> fields) {
        Map<String, String> form = new HashMap<>(parameters);
        form.putAll(fields);
        String body = form.entrySet().stream()
                .map(field -> field.getKey() + "=" + encode(field.getValue()))
                .collect(Collectors.joining("&"));
        return send(HttpRequest.newBuilder(URI.create(console + "/actions/" + action))
                .header("Content-Type", "application/x-www-form-urlencoded")
                .POST(HttpRequest.BodyPublishers.ofString(body)));
    }

    /** Presses the page's button, and returns its dialog. */
    Page press(Page page, String button) {
        return get(page.resolve(page.all("data-confirm=\"([^\"]*)\"[^>]*>" + button + "</button>")
                .get(0)));
    }

    /** Sends a dialog's form, as the console's script does. */
    Page confirm(Page dialog, String reason) {
        List<String> names = dialog.all("type=\"hidden\" name=\"(.*?)\"");
        List<String> values = dialog.all("type=\"hidden\" name=\".*?\" value=\"(.*?)\"");
        Map<String, String> fields = new HashMap<>(Map.of("reason", reason));
        IntStream.range(0, names.size()).forEach(i -> fields.put(names.get(i), values.get(i)));
        headers.put(TOKEN, dialog.all("data-token=\"(.*?)\"").get(0));
        return post(dialog.all("action=\"../actions/(.*?)\"").get(0), fields);
    }

    Page resolve(String incident, String resolution) {
        return post("resolve", Map.of("incident", incident, "resolution", resolution, "reason", "Checked by phone"));
    }

    static String encode(String text) {
        return URLEncoder.encode(text, UTF_8);
    }

    private Page send(HttpRequest.Builder request) {
        headers.forEach(request::header);
        try {
            return new Page(http.send(request.build(), HttpResponse.BodyHandlers.ofString()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }

    record Page(HttpResponse<String> response) {
        int status() {
            return response.statusCode();
        }

        String html() {
            return response.body();
        }

        String text() {
            return HtmlUtils.htmlUnescape(html().replaceAll("<[^>]*>", ""));
        }

        String header(String name) {
            return response.headers().firstValue(name).orElse("");
        }

        URI resolve(String link) {
            return response.uri().resolve(link);
        }

        /** The first group of each match. */
        List<String> all(String regex) {
            return Pattern.compile(regex)
                    .matcher(html())
                    .results()
                    .map(match -> HtmlUtils.htmlUnescape(match.group(1)))
                    .toList();
        }

        List<String> keys() {
            return all("class=\"row-link\"[^>]*>(.*?)</a>");
        }

        List<String> buttons() {
            return all("data-confirm[^>]*>(.*?)</button>");
        }
    }
}
