package dev.saga.spring.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.saga.SagaStatus;
import java.net.URI;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An open console without Spring Security's filters, below a context path and a servlet path. */
class ConsolePagesTest {
    private static final String CONSOLE = "/shop/app/ops/sagas";
    private static Shop shop;
    private static Caller caller;
    private static String stuck;

    @BeforeAll
    static void start() {
        shop = new Shop(
                List.of(Shop.NoSecurity.class),
                "server.servlet.context-path=/shop",
                "spring.mvc.servlet.path=/app",
                "saga.console.path=ops/sagas/",
                "saga.console.open-to-anyone=true",
                "saga.console.show-values=always");

        stuck = shop.stuckOn("refund", "order-17", "o-17");
        caller = new Caller(shop.uri(CONSOLE)).withTokens();
    }

    @AfterAll
    static void stop() {
        shop.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "/", "/sagas", "/sagas/", "/sagas/ID", "/participants", "/no/such/page"})
    void everyLinkLeadsToAPageOfTheConsole(String path) {
        Caller.Page page = caller.get(path.replace("ID", stuck));
        List<URI> links = page.all("(?:href|src)=\"([^#].*?)\"").stream()
                .distinct()
                .map(page::resolve)
                .toList();

        assertThat(links).hasSizeGreaterThan(4).allSatisfy(link -> {
            assertThat(link.toString()).startsWith(shop.uri(CONSOLE + "/").toString());
            Caller.Page linked = caller.get(link);
            assertThat(linked.status()).isEqualTo(200);
            assertThat(linked.header("Content-Security-Policy"))
                    .contains("default-src 'none'", "frame-ancestors 'none'")
                    .doesNotContain("unsafe");
            assertThat(linked.header("Cache-Control")).isEqualTo("no-store");
        });
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "%s",
                "  %s\t\n",
                "\"%s\"",
                " '%s' ",
                "`%s`",
                "“%s”",
                "\"%s\",",
                "\u00a0%s\u00a0",
                "Idempotency-Key: \"%s\"",
                "-H 'Idempotency-Key: %s'",
                "  --header \"idempotency-key:%s\" \\",
                "\"idempotencyKey\": \"%s\",",
                "{\"key\":\"%s\"}",
                "%s.",
                "(%s)",
                "\"%s\"."
            })
    void findsASagaByWhatPeoplePaste(String shape) {
        for (String text : List.of(
                "order-17",
                stuck,
                stuck.toUpperCase(Locale.ROOT),
                shop.incident(stuck),
                stuck + ".r12",
                shop.uri(CONSOLE + "/sagas/" + stuck) + "?step=x#items",
                "o-17",
                "order=o-17",
                "Order=o-17")) {
            Caller.Page page = caller.get("/sagas?status=COMPLETED&q=" + Caller.encode(shape.replace("%s", text)));
            assertThat(page.resolve(page.header("Location"))).isEqualTo(shop.uri(CONSOLE + "/sagas/" + stuck));
        }
    }

    @Test
    void listsEverySagaThatPastedTextMayMean() {
        shop.waiting("twin");
        shop.waiting("\"twin\"");
        assertThat(caller.get("/sagas?q=%22twin%22").keys()).containsExactly("\"twin\"", "twin");
        for (String nothing : List.of("TWIN", "\"\"", "a\0b", "x".repeat(2_000))) {
            assertThat(caller.get("/sagas?q=" + Caller.encode(nothing)).text())
                    .contains("No saga has that id, key or label", "these labels: order.");
        }
    }

    @Test
    void filtersByStatusNameAndTime() {
        for (String match : List.of(
                "status=stuck",
                "status=+%22Stuck%22&name=+order+",
                "status=STUCK&name=Order",
                "status=STUCK&from=2001-01-31&before=2999-01-31+14:05",
                "status=STUCK&from=2001-01-31T14:05:00+01:00",
                "status=STUCK&from=2001-01-31+14:05:00+UTC")) {
            assertThat(caller.get("/sagas?" + match).keys()).as(match).contains("order-17");
        }
        for (String miss : List.of("status=STARTED", "name=other", "before=2001-01-31T14:05Z", "from=2999-01-31")) {
            assertThat(caller.get("/sagas?" + miss).text()).as(miss).contains("No saga matches");
        }
        for (String bad : List.of(
                "status=nope",
                "from=yesterday",
                "from=123456-01-31T10:00",
                "failureKind=sad",
                "failureInCompensation=maybe",
                "before=2030-02-30",
                "cursor=7")) {
            Caller.Page page = caller.get("/sagas?" + bad);
            assertThat(page.status()).as(bad).isEqualTo(400);
            assertThat(page.html()).as(bad).contains("<form class=\"filters\"");
        }
    }

    @Test
    void pagesThroughALongList() {
        List<String> keys = IntStream.range(0, 51).mapToObj(n -> "paged-" + n).toList();
        keys.forEach(shop::waiting);

        Caller.Page first = caller.get("/sagas?status=WAITING");
        Caller.Page second = caller.get(
                first.resolve(first.all("rel=\"next\" href=\"(.*?)\"").get(0)));

        List<String> seen = new ArrayList<>(first.keys());
        seen.addAll(second.keys());
        assertThat(first.keys()).hasSize(50);
        assertThat(seen).doesNotHaveDuplicates().containsAll(keys).doesNotContain("order-17");
    }

    @Test
    void drawsTheStepsAndSaysWhatWentWrong() {
        Caller.Page page = caller.get("/sagas/" + stuck);
        assertThat(page.all("class=\"state\">(.*?)<"))
                .containsExactly("Stuck undoing", "Done", "Failed", "Not reached", "Not reached");
        assertThat(page.all("<ul class=\"parallel\"(.*?)</ul>"))
                .singleElement()
                .asString()
                .contains("pick", "label")
                .doesNotContain("charge");
        assertThat(page.text())
                .contains(
                        "Undoing charge ran out of attempts", "label was rejected", "Nobody lives there", "no-address");
        assertThat(page.buttons()).containsExactly("Retry", "Mark as done", "Abandon");
        assertThat(caller.get("").text()).containsPattern("sagas? needs? you");
    }

    @Test
    void markupStaysText() {
        String key = "\"><script>alert('&amp;')</script>";
        String id = shop.stuckOn("refund", key);
        for (String path : List.of(
                "", "/sagas", "/sagas/" + id, "/sagas?name=" + Caller.encode(key), "/sagas?q=x" + Caller.encode(key))) {
            assertThat(caller.get(path).html()).contains("&lt;script&gt;").doesNotContain("<script>", "<i>");
        }
        assertThat(caller.get("/sagas/" + id).text()).contains("order of " + key, "<i>down</i>");
    }

    @Test
    void cutsALargeContextAndSaysSo() {
        String[] lines = IntStream.range(0, 5_000)
                .mapToObj(n -> n == 0 ? "x".repeat(100_000) : "line")
                .toArray(String[]::new);
        Caller.Page page = caller.get("/sagas/" + shop.waiting("large", lines));
        assertThat(page.text())
                .contains("The first 500 values", "x… (100,000 characters)")
                .hasSizeLessThan(20_000);
    }

    @Test
    void cancelsAWaitingSaga() {
        String id = shop.waiting("to-cancel");
        Caller.Page page = caller.get("/sagas/" + id);
        assertThat(page.text()).contains("The saga waits for the signal approval, and times out in 3 h");
        assertThat(page.buttons()).containsExactly("Cancel saga");

        assertThat(caller.post("cancel", Map.of("saga", id, "reason", "Asked to"))
                        .status())
                .isEqualTo(200);

        shop.awaitStatus(id, SagaStatus.COMPENSATED);
        assertThat(shop.saga.refunds).containsOnlyOnce(id);
        assertThat(caller.get("/sagas/" + id).text()).contains("was cancelled by anonymous");
        assertThat(caller.post("cancel", Map.of("saga", id, "reason", "Again")).status())
                .isEqualTo(409);
        assertThat(caller.post("cancel", Map.of("saga", "none", "reason", "Oops"))
                        .status())
                .isEqualTo(404);
    }

    @ParameterizedTest
    @ValueSource(strings = {"parcel-9", " \"parcel-9\" "})
    void marksAStepAsDoneWithItsResult(String result) {
        String id = shop.stuckOn("ship", "done " + result);
        assertThat(caller.get("/sagas/" + id).buttons())
                .containsExactly("Retry", "Mark as done", "Mark as without effect", "Abandon");

        caller.post(
                "resolve",
                Map.of("incident", shop.incident(id), "resolution", "succeeded", "result", result, "reason", "Seen"));

        shop.awaitStatus(id, SagaStatus.COMPLETED);
        assertThat(shop.details(id).contextJson()).contains("\"parcel\":\"parcel-9\"");
    }

    @Test
    void rejectsOrAbandonsOnce() {
        String rejected = shop.stuckOn("ship", "to-reject");
        String abandoned = shop.stuckOn("ship", "to-abandon");
        String incident = shop.incident(rejected);

        assertThat(caller.resolve(incident, "rejected").status()).isEqualTo(200);
        assertThat(caller.resolve(incident, "abandon").status()).isEqualTo(409);
        assertThat(caller.resolve(shop.incident(abandoned), "abandon").status()).isEqualTo(200);

        shop.awaitStatus(rejected, SagaStatus.COMPENSATED);
        shop.awaitStatus(abandoned, SagaStatus.ABANDONED);
        assertThat(shop.saga.refunds).containsOnlyOnce(rejected).doesNotContain(abandoned);
    }

    @Test
    void refusesBadActionsAndChangesNothing() {
        String id = shop.stuckOn("ship", "bad-input");
        String incident = shop.incident(id);
        for (Map<String, String> bad : List.of(
                Map.of("reason", " "),
                Map.of("reason", "x".repeat(301)),
                Map.of("resolution", "fix"),
                Map.of("result", "{\"id\":"),
                Map.of("result", "{\"id\":1}"),
                Map.of("result", "null"),
                Map.of("result", " "))) {
            Map<String, String> form =
                    new HashMap<>(Map.of("incident", incident, "resolution", "succeeded", "reason", "Seen"));
            form.putAll(bad);
            assertThat(caller.post("resolve", form).status()).as("%s", bad).isEqualTo(400);
        }
        assertThat(new Caller(shop.uri(CONSOLE)).resolve(incident, "abandon").status())
                .isEqualTo(403);
        assertThat(shop.incident(id)).isEqualTo(incident);
    }

    @Test
    void retriesAllThatMatchAndNoOthers() {
        String untouched = shop.incident(stuck);
        List<String> ids = List.of(shop.stuckOn("refund", "bulk-1"), shop.stuckOn("refund", "bulk-2"));
        shop.saga.mended.addAll(ids);
        Instant from = shop.details(ids.get(0)).execution().startedAt();
        Caller.Page list = caller.get("/sagas?from=" + from);
        assertThat(list.buttons()).containsExactly("Retry all stuck");
        Caller.Page dialog = caller.get("/dialogs/retry-all?from=" + from);
        assertThat(dialog.text())
                .contains("2 incidents will be retried", "2 in order: Undoing charge ran out of attempts");
        assertThat(caller.confirm(dialog, "Back up").html()).isEqualTo("Retried 2 incidents.");
        ids.forEach(id -> shop.awaitStatus(id, SagaStatus.COMPENSATED));
        assertThat(shop.incident(stuck)).isEqualTo(untouched);
    }
}
