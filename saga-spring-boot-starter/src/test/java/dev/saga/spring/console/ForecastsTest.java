package dev.saga.spring.console;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.saga.RetryPolicy;
import dev.saga.Saga;
import dev.saga.SagaDefinition;
import dev.saga.SagaManager;
import dev.saga.SagaOperations;
import dev.saga.SagaQuery;
import dev.saga.SagaStatus;
import dev.saga.StepContext;
import dev.saga.StepRejectedException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.JdbcTemplate;

/** Dialogs for the shapes in which the next thing to happen is no attempt of the stuck step. */
class ForecastsTest {
    private static final List<String> CALLS = new CopyOnWriteArrayList<>();

    private static Shop shop;
    private static Caller caller;

    @BeforeAll
    static void start() {
        shop = new Shop(
                List.of(Shop.NoSecurity.class, Notice.class, Receipt.class),
                "saga.console.open-to-anyone=true",
                "saga.worker.poll-interval=50ms");
        caller = new Caller(shop.uri("/saga-console"));
    }

    @AfterAll
    static void stop() {
        shop.close();
    }

    @Test
    void aFallbackIsNotCalledAnotherAttempt() {
        String id = stuckOn("sms");

        Caller.Page dialog = press(id, "Mark as without effect");

        assertThat(dialog.text()).contains("depends on a function of sms").doesNotContain("Runs next");
        caller.confirm(dialog, "Never sent");
        shop.awaitStatus(id, SagaStatus.COMPLETED);
        assertThat(CALLS).containsOnlyOnce("sms " + id);
    }

    @Test
    void aResultOfARoundDoesNotEndItsStep() {
        assertThat(press(stuckOn("poll"), "Mark as done").text())
                .contains("A result stands for one round", "Without a result the step is over.", "Give text.");
    }

    @Test
    void aRetryOfAPausedParticipantsStepIsHeld() {
        String id = stuckOn("poll");
        SagaOperations operations = shop.bean(SagaOperations.class);
        operations.pause("bank", "olga", "Maintenance");
        try {
            Caller.Page dialog = press(id, "Retry");

            assertThat(List.of(dialog.text(), caller.confirm(dialog, "Mended").text()))
                    .allMatch(text -> text.contains("paused or down: poll.") && !text.contains("Runs next"));
            await().until(() -> !shop.details(id).holds().isEmpty());
        } finally {
            operations.resume("bank", "olga", "Done");
        }
    }

    @Test
    void aDecisionAboutAParentsRowIsKeptAndIsNotItsChilds() {
        String id = stuckOn("sms");
        JdbcTemplate jdbc = new JdbcTemplate(shop.bean(DataSource.class));
        String state = jdbc.queryForObject("SELECT state FROM sagas WHERE id = ?", String.class, id);
        jdbc.update("UPDATE sagas SET state = 'damaged' WHERE id = ?", id);
        String damage = shop.incident(id);
        caller.confirm(press(id, "Retry"), "Too early");
        await().until(() -> shop.details(id).execution().incidents().stream()
                .anyMatch(again -> !again.id().equals(damage)));
        jdbc.update("UPDATE sagas SET state = ? WHERE id = ?", state, id);

        caller.confirm(press(id, "Mark as without effect"), "Never sent");

        shop.awaitStatus(id, SagaStatus.COMPLETED);
        String child = shop.bean(SagaOperations.class)
                .search(SagaQuery.all().withParent(id))
                .sagas()
                .get(0)
                .sagaId();
        assertThat(caller.get("/sagas/" + id).text()).contains("Too early", "Never sent");
        assertThat(caller.get("/sagas/" + child).text()).doesNotContain("Too early");
    }

    private static Caller.Page press(String id, String button) {
        return caller.press(caller.get("/sagas/" + id), button);
    }

    private static String stuckOn(String step) {
        String id = shop.bean(SagaManager.class).start(Notice.class, step).sagaId();
        shop.awaitStatus(id, SagaStatus.STUCK);
        return id;
    }

    /** Its context names the step that fails. */
    static class Notice implements SagaDefinition<String> {
        @Override
        public Saga<String> define() {
            return Saga.named("notice", String.class)
                    .step("pay", Notice::call)
                    .pivot()
                    .step("sms", Notice::call)
                    .retry(RetryPolicy.none())
                    .onFailure((failing, failure) -> failing)
                    .step("poll", Notice::call, (failing, answer) -> failing)
                    .retry(RetryPolicy.none())
                    .calls("bank")
                    .repeatUntil(failing -> true, Duration.ofSeconds(1), Duration.ofHours(1))
                    .child("receipt", Receipt.class, failing -> failing)
                    .build();
        }

        private static String call(String failing, StepContext step) {
            CALLS.add(step.name() + " " + step.sagaId());
            if (failing.equals(step.name())) {
                throw step.name().equals("poll")
                        ? new StepRejectedException("Unknown")
                        : new IllegalStateException("No answer");
            }
            return "fine";
        }
    }

    static class Receipt implements SagaDefinition<String> {
        @Override
        public Saga<String> define() {
            return Saga.named("receipt", String.class)
                    .step("print", (text, step) -> {})
                    .build();
        }
    }
}
