package dev.saga.examples.payments;

import static dev.saga.SagaStatus.COMPLETED;
import static dev.saga.SagaStatus.STUCK;
import static dev.saga.SagaStatus.WAITING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.saga.IdempotencyKey;
import dev.saga.SagaOperations;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;

/** Finding sagas, reading them, and moving about. */
class ConsoleViewsBrowserTest extends OperatorAtConsole {

    @Test
    void supportFindsAnOrderByItsId() {
        String id = order("v-17", "", COMPLETED);
        for (String typed : List.of("v-17", "order=v-17", "-H 'Idempotency-Key: key-v-17'")) {
            open("/sagas");
            shows(".sagas .labels", "order=");
            type("/", typed, Keys.ENTER);
            shows("#id", id);
        }

        type("/", "c-4711", Keys.ENTER);

        shows("main", "No saga has that id, key or label", "these labels:", "order", "its saga may well exist");
    }

    @Test
    void theOverviewLeadsFromACauseToItsSagas() {
        order("v-1", "undo reserve", STUCK);
        order("v-2", "undo reserve", STUCK);
        open("");

        shows(".by-cause", "2\nUndoing reserve ran out of attempts", "Bring the participant back");
        soon(() -> assertThat(texts(".plot .bad")).hasSizeGreaterThanOrEqualTo(2));
        long stuck = application
                .getBean(SagaOperations.class)
                .exactCounts()
                .total(STUCK)
                .value();
        soon(() -> assertThat(texts(".figure.bad strong")).containsExactly("" + stuck, "" + stuck));
        click("Undoing reserve");

        soon(() -> assertThat(texts(".row-link")).containsExactly("key-v-2", "key-v-1"));
        assertThat(find("[name=failureStep]").getDomProperty("value")).isEqualTo("reserve");
    }

    @Test
    void aThousandItemsAreOneBoxThatOpensToTheFailedOnes() {
        open("/sagas/" + sagas.start(Warehouse.Mailing.class, 1_000).sagaId());

        click("995 of 1,000 done, 5 stuck");

        shows("#items", "1 to 50 of 1,000");
        assertThat(texts(".items code"))
                .hasSize(50)
                .startsWith("post[199]", "post[399]", "post[599]", "post[799]", "post[999]", "post[0]");
        assertThat(texts(".incident")).hasSize(3);
        click("post[999]");
        shows(".incident", "Nobody lives at number 999");
    }

    @Test
    void aParentOfTenThousandLeadsToTheSagaThatIsStuckAndBack() {
        String batch = sagas.start(Warehouse.Batch.class, 10_000).sagaId();
        open("/sagas/" + batch);
        shows("#stuck-children", "seal hangs");
        click("0 of 10,000 done");
        shows("#items", "1 to 50 of 10,000");
        shows(".items li", "pallets[7]", "waits for a stuck child of its own");
        assertThat(browser.getPageSource()).hasSizeLessThan(50_000);

        click("pallets[7]");
        click("Open the child");
        shows(".incident", "seal hangs");
        click("step box of its parent");
        click("step pallets of its parent");

        shows("#id", batch);
    }

    @Test
    void roundsFallbacksAndAFirstOfAreDrawn() {
        open("/sagas/" + sagas.start(Warehouse.Quote.class, 0).sagaId());

        shows(".first-of", "accepted\nWaiting", "expired\nWaiting");
        shows("[data-step=poll]", "Done", "3 rounds");
        shows("[data-step=express]", "Failed, and caught");
    }

    @Test
    void theExportHoldsWhatTheListShows(@TempDir Path downloads) {
        order("v-3", "", COMPLETED);
        browser.executeCdpCommand(
                "Browser.setDownloadBehavior", Map.of("behavior", "allow", "downloadPath", downloads.toString()));
        open("/sagas?label=v-3");

        click("Export CSV");

        Path file = downloads.resolve("sagas.csv");
        soon(() -> assertThat(file).exists());
        soon(() -> assertThat(Files.readAllLines(file))
                .hasSize(2)
                .last()
                .asString()
                .contains("\"key-v-3\",\"COMPLETED\"")
                .doesNotContain("p-1"));
    }

    @Test
    void timesAreInTheViewersZone() {
        Instant started = sagas.find(order("v-4", "", COMPLETED)).orElseThrow().startedAt();
        String nextMinute = started.atZone(ZoneId.of("Europe/Berlin"))
                .toLocalDateTime()
                .truncatedTo(ChronoUnit.MINUTES)
                .plusMinutes(1)
                .toString();
        open("/sagas?label=v-4");
        shows(".filters", "Started from (Europe/Berlin)");

        applyTime("before", nextMinute);
        shows(".sagas", "key-v-4");
        applyTime("from", nextMinute);
        shows(".empty", "No saga matches");
        assertThat(find("[name=from]").getDomProperty("value")).isEqualTo(nextMinute);
        click("Last 15 minutes");

        shows(".sagas", "key-v-4");
    }

    @Test
    void backBringsTheFieldsOfItsRowsAndThePlaceAmongThem() {
        IntStream.range(0, 25).forEach(n -> order("w-" + n, "timer", WAITING));
        open("/sagas?name=order&status=WAITING");
        List<String> keys = texts(".row-link");
        find("[name=label]").sendKeys("order=w-3", Keys.ENTER);
        soon(() -> assertThat(texts(".row-link")).containsExactly("key-w-3"));

        browser.navigate().back();
        soon(() -> assertThat(texts(".row-link")).hasSize(25));
        soon(() -> assertThat(find("[name=label]").getDomProperty("value")).isEmpty());
        find("h1").click();
        type("j".repeat(20), Keys.ENTER);
        shows("#key", keys.get(19));
        browser.navigate().back();
        shows(".row-link:focus", keys.get(19));
        type("j");

        shows(".row-link:focus", keys.get(20));
    }

    @Test
    void aLastPageThatHasEmptiedSaysSo() {
        open("/sagas?cursor=00000000-0000-0000-0000-000000000000");

        shows(".empty", "No older sagas");
    }

    @Test
    void keysThatDifferOnlyAtTheEndAreToldApart() {
        String stem = "k".repeat(200);
        Stream.of("1", "2", "2 ")
                .forEach(end -> sagas.start(
                        Warehouse.OrderSaga.class,
                        new Warehouse.Order("v-5", "", null),
                        IdempotencyKey.of(stem + end)));

        open("/sagas?label=v-5");

        assertThat(texts(".row-link")).containsExactlyInAnyOrder(stem + "1", stem + "2", "“" + stem + "2 ”");
        assertThat(find(".row-link").getRect().getHeight())
                .as("it wraps, and is not cut off")
                .isGreaterThan(60);
        find(".sagas [data-copy]").click();
        shows("#toast", "key");
    }

    @Test
    void aPausedPageStaysPausedAndSaysHowOldItIs() {
        order("v-6", "", COMPLETED);
        open("/sagas?label=v-6");

        click("Live");
        click("key-v-6");

        shows("#key", "key-v-6");
        shows("#live", "Paused");
        shows("#trouble", "Paused. This page is as of " + find("#as-of").getText());
    }

    @Test
    void aServerThatFreezesIsNoticedBeforeItsRequestTimesOut() {
        open("/sagas");

        Warehouse.thawed = new CompletableFuture<>();
        shows("#trouble", "slow to answer. This page is as of");
        Warehouse.thawed.complete(null);

        soon(() -> assertThat(find("#trouble").getText()).isEmpty());
    }

    private static void applyTime(String field, String time) {
        browser.executeScript("arguments[0].value = arguments[1]", find("[name=" + field + "]"), time);
        click("Apply");
        soon(() -> assertThat(browser.getCurrentUrl()).contains(field + "=" + time.replace(":", "%3A")));
    }
}
