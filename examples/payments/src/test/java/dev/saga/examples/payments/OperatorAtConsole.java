package dev.saga.examples.payments;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.saga.IdempotencyKey;
import dev.saga.SagaManager;
import dev.saga.SagaStatus;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.interactions.Actions;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;

/** A real browser, in Berlin, at the console of an application with the {@link Warehouse}'s sagas. */
@Tag("processes")
abstract class OperatorAtConsole {
    static ChromeDriver browser;
    static ConfigurableApplicationContext application;
    static SagaManager sagas;

    @BeforeAll
    static void start() {
        browser = Chromium.start();
        browser.executeCdpCommand("Emulation.setTimezoneOverride", Map.of("timezoneId", "Europe/Berlin"));
        Warehouse.closing = new CompletableFuture<>();
        application = new SpringApplicationBuilder(PaymentsApplication.class, Warehouse.class)
                .run(
                        "--server.port=0",
                        "--spring.main.banner-mode=off",
                        "--logging.level.root=off",
                        "--spring.datasource.url=jdbc:h2:mem:" + UUID.randomUUID(),
                        "--saga.worker.grace=500ms",
                        "--saga.worker.shutdown-timeout=100ms",
                        "--saga.worker.poll-interval=100ms",
                        "--saga.console.refresh-interval=400ms");
        sagas = application.getBean(SagaManager.class);
    }

    @AfterEach
    void leave() {
        Warehouse.thawed.complete(null);
        browser.executeScript("sessionStorage.clear()");
    }

    @AfterAll
    static void stop() {
        Warehouse.closing.complete(null);
        if (browser != null) {
            browser.quit();
        }
        if (application != null) {
            application.close();
        }
    }

    /** Starts an order under the key "key-" and its id, and waits for the status. */
    static String order(String id, String trouble, SagaStatus status) {
        String sagaId = sagas.start(
                        Warehouse.OrderSaga.class,
                        new Warehouse.Order(id, trouble, null),
                        IdempotencyKey.of("key-" + id))
                .sagaId();
        awaitStatus(sagaId, status);
        return sagaId;
    }

    static void awaitStatus(String sagaId, SagaStatus status) {
        soon(() -> assertThat(sagas.find(sagaId).orElseThrow().status()).isEqualTo(status));
    }

    static String address(String path) {
        return "http://127.0.0.1:" + application.getEnvironment().getProperty("local.server.port") + "/saga-console"
                + path;
    }

    static void open(String path) {
        browser.get(address(path));
        shows("#as-of", "Europe/Berlin");
    }

    static WebElement find(String selector) {
        return browser.findElement(By.cssSelector(selector));
    }

    static List<String> texts(String selector) {
        return browser.findElements(By.cssSelector(selector)).stream()
                .map(WebElement::getText)
                .toList();
    }

    /** Clicks the first link or button whose text begins so. */
    static void click(String text) {
        soon(() -> browser.findElement(By.xpath("(//a | //button)[starts-with(normalize-space(), '" + text + "')]"))
                .click());
    }

    static void type(CharSequence... keys) {
        new Actions(browser).sendKeys(keys).perform();
    }

    /** Opens the button's dialog, and expects these words in it. */
    static void press(String button, String... promise) {
        soon(() -> find("button[data-key='" + button + "']").click());
        shows("dialog[open]", button);
        assertThat(find("dialog[open]").getText()).contains(promise);
    }

    /** Confirms the open dialog, and expects these words in the answer. */
    static void confirm(String reason, String... answer) {
        find("dialog[open] [name=reason]").sendKeys(reason, Keys.ENTER);
        soon(() -> assertThat(texts("dialog[open]")).isEmpty());
        shows("#toast", answer);
    }

    static void shows(String selector, String... words) {
        soon(() -> assertThat(find(selector).getText()).contains(words));
    }

    static void soon(ThrowingRunnable assertion) {
        await().atMost(Duration.ofSeconds(20))
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(50))
                .ignoreExceptionsInstanceOf(WebDriverException.class)
                .untilAsserted(assertion);
    }
}
