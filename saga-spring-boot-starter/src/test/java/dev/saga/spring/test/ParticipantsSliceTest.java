package dev.saga.spring.test;

import static org.assertj.core.api.Assertions.assertThat;

import dev.saga.Saga;
import dev.saga.SagaDefinition;
import dev.saga.test.SagaRun;
import dev.saga.test.SagaTestKit;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.annotation.Import;

@Import(ParticipantsSliceTest.Notice.class)
@SagaTest(
        value = ParticipantsSliceTest.Notice.class,
        properties = {"saga.participants.mail.max-per-second=0.1", "saga.participants.of-another-saga.max-concurrent=1"
        })
class ParticipantsSliceTest {

    static class Notice implements SagaDefinition<String> {
        @Override
        public Saga<String> define() {
            return Saga.named("notice", String.class)
                    .step("send", (to, step) -> {})
                    .calls("mail")
                    .build();
        }
    }

    @Test
    void theKitHasTheApplicationsLimits(@Autowired SagaTestKit kit) {
        kit.start(Notice.class, "first");
        SagaRun<String> second = kit.start(Notice.class, "second").runToEnd();

        assertThat(Duration.between(
                        second.execution().startedAt(),
                        second.execution().endedAt().orElseThrow()))
                .hasSeconds(10);
    }
}
