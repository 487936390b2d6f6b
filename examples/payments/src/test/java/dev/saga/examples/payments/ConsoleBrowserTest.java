package dev.saga.examples.payments;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.saga.IdempotencyKey;
import dev.saga.Resolution;
import dev.saga.RetryPolicy;
import dev.saga.Saga;
import dev.saga.SagaDefinition;
import dev.saga.SagaManager;
import dev.saga.SagaOperations;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.openqa.selenium.By;
import org.openqa.selenium.Dimension;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.interactions.Actions;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;

/** An operator at the console, in a real browser. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ConsoleBrowserTest {
    private static final String MARKUP = "<img src=x onerror=\"document.title='run'\"><b>&amp;";
    private static final String KEY = "pay-4711";

    private static ChromeDriver browser;
    private static ConfigurableApplicationContext application;
    private static PaymentsClient payments;
    private static String payment;

    @BeforeAll
    static void start() {
        browser = Chromium.start();
        application = new SpringApplicationBuilder(PaymentsApplication.class, FailingSaga.class)
                .run(
                        "--server.port=0",
                        "--spring.main.banner-mode=off",
                        "--logging.level.root=error",
                        "--spring.datasource.url=jdbc:h2:mem:console;DB_CLOSE_DELAY=-1",
                        "--saga.console.refresh-interval=250ms");
        payments = new PaymentsClient(
                application.getEnvironment().getRequiredProperty("local.server.port", Integer.class));
        // It takes its time to get stuck, so the other tests run meanwhile.
        payment = payments.pay(KEY, "o-4711", "49.90", "refund-fails").sagaId();
    }

    @AfterAll
    static void stop() {
        if (browser != null) {
            browser.quit();
        }
        if (application != null) {
            application.close();
        }
    }

    @Test
    @Order(Integer.MAX_VALUE)
    void findsAStuckPaymentByItsKeyAndRefundsItByKeyboard() {
        open("");
        type("/");
        type(" \"" + KEY + "\" ", Keys.ENTER);

        awaitText("#status", "STUCK");
        assertThat(browser.getCurrentUrl()).endsWith("/saga-console/sagas/" + payment);
        assertThat(text(".incident"))
                .contains("Undoing charge ran out of attempts", "/gateway/refunds was answered with 503");
        assertThat(text("#cause")).contains("charge ran out of attempts");
        assertThat(payments.get(payment).get("refunds").asInt()).isZero();

        for (int tabs = 0; tabs < 20 && !focused().getText().equals("Retry"); tabs++) {
            type(Keys.TAB);
        }
        type(Keys.ENTER);
        awaitText("dialog[open]", "Runs next: undoing charge");
        type("The gateway is back", Keys.ENTER);

        awaitText("#status", "COMPENSATED");
        assertThat(text("[data-step=charge]")).contains("Undone");
        assertThat(text(".timeline")).contains("was retried by anonymous", "The gateway is back");
        assertThat(payments.get(payment).get("charges").asInt()).isOne();
        assertThat(payments.get(payment).get("refunds").asInt()).isOne();
        assertThat(browser.manage().logs().get("browser").getAll()).isEmpty();
    }

    @Test
    void markupShowsAsTextAlsoWhenARefreshBringsIt() {
        open("/sagas?name=failing&status=STUCK");
        startFailing(MARKUP);

        awaitText(".sagas", MARKUP + "\nfailing");
        assertThat(browser.findElements(By.cssSelector("main img"))).isEmpty();
        browser.findElement(By.linkText(MARKUP)).click();

        awaitText("#key", MARKUP);
        assertThat(text(".context")).contains(MARKUP);
        assertThat(text(".incident .message")).isEqualTo("Cannot send " + MARKUP);
        assertThat(browser.findElements(By.cssSelector("main img"))).isEmpty();
        assertThat(browser.manage().logs().get("browser").getAll()).isEmpty();
    }

    @Test
    void aRefreshKeepsTheFocus() {
        startFailing("older");
        open("/sagas?name=failing");
        type("j");

        startFailing("newer");

        awaitText(".sagas", "newer");
        assertThat(focused().getText()).isEqualTo("older");
        type("k");
        assertThat(focused().getText()).isEqualTo("newer");
    }

    @Test
    void anOpenDialogOutlastsRefreshesAndNeverSettlesTheNextIncident() {
        String id = startFailing("two-operators");
        open("/sagas/" + id);
        awaitText("#status", "STUCK");
        browser.findElement(By.cssSelector(".incident button.danger")).click();
        awaitText("dialog[open]", "Abandon?");
        type("Half a sen");

        SagaOperations colleague = application.getBean(SagaOperations.class);
        String incident = colleague
                .details(id)
                .orElseThrow()
                .execution()
                .incidents()
                .get(0)
                .id();
        colleague.resolve(incident, Resolution.retry().by("colleague"));
        awaitText("[data-step=send]", "Stuck\n2 attempts");
        type("tence", Keys.ENTER);

        awaitText("dialog[open]", "That incident is already over");
        assertThat(focused().getDomProperty("value")).isEqualTo("Half a sentence");
        assertThat(colleague.details(id).orElseThrow().execution().incidents()).hasSize(1);
        assertThat(browser.manage().logs().get("browser").getAll())
                .singleElement()
                .asString()
                .contains("409");
        type(Keys.ESCAPE);
        patiently()
                .until(() ->
                        browser.findElements(By.cssSelector("body > dialog")).isEmpty());
    }

    @Test
    void fitsANarrowScreen() {
        String id = startFailing("k".repeat(255));
        Dimension wide = browser.manage().window().getSize();
        browser.manage().window().setSize(new Dimension(360, 800));
        try {
            for (String path : new String[] {"", "/sagas", "/sagas/" + id}) {
                open(path);
                assertThat(browser.executeScript("return document.documentElement.scrollWidth <= innerWidth"))
                        .as(path)
                        .isEqualTo(true);
            }
        } finally {
            browser.manage().window().setSize(wide);
        }
    }

    private static String startFailing(String key) {
        return application
                .getBean(SagaManager.class)
                .start(FailingSaga.class, new Letter(key), IdempotencyKey.of(key))
                .sagaId();
    }

    private static void open(String path) {
        browser.get("http://127.0.0.1:" + payments.port() + "/saga-console" + path);
    }

    private static WebElement focused() {
        return browser.switchTo().activeElement();
    }

    private static void type(CharSequence... keys) {
        new Actions(browser).sendKeys(keys).perform();
    }

    private static String text(String selector) {
        return browser.findElement(By.cssSelector(selector)).getText();
    }

    private static void awaitText(String selector, String text) {
        patiently().untilAsserted(() -> assertThat(text(selector)).contains(text));
    }

    private static ConditionFactory patiently() {
        return await().atMost(PaymentsClient.PATIENCE).ignoreExceptionsInstanceOf(WebDriverException.class);
    }

    record Letter(String text) {}

    /** The example's own errors quote no input, and this one's do. */
    static class FailingSaga implements SagaDefinition<Letter> {
        @Override
        public Saga<Letter> define() {
            return Saga.named("failing", Letter.class)
                    .step("send", (letter, step) -> {
                        throw new IllegalStateException("Cannot send " + letter.text());
                    })
                    .pivot()
                    .retry(RetryPolicy.none())
                    .build();
        }
    }
}
