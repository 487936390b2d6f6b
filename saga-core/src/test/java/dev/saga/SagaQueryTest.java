package dev.saga;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SagaQueryTest {

    /** A mocked {@link SagaOperations} matches its arguments so. */
    @Test
    void queriesAreEqualByValue() {
        assertThat(oneOfEach()).isEqualTo(oneOfEach()).hasSameHashCodeAs(oneOfEach());
        assertThat(oneOfEach()).doesNotHaveDuplicates();
    }

    private static List<SagaQuery> oneOfEach() {
        SagaQuery all = SagaQuery.all();
        String id = "0f8fad5b-d9cb-469f-a165-70867728950e";
        return List.of(
                all,
                all.withStatus(SagaStatus.STUCK),
                all.withName(id),
                all.withKey(IdempotencyKey.of(id)),
                all.withId(id),
                all.withStartedFrom(Instant.EPOCH),
                all.withStartedBefore(Instant.EPOCH),
                all.withCursor(id),
                all.withLimit(1));
    }

    @Test
    void aSecondLabelIsRefusedAndNotDropped() {
        SagaQuery query = SagaQuery.all().withLabel("tenant", "t-1");

        assertThat(query.withLabel(" tenant ", "t-2").labels()).isEqualTo(Map.of("tenant", "t-2"));
        assertThatThrownBy(() -> query.withLabel("order", "o-1"))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("one label");
    }
}
