package dev.saga.benchmark.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class CallRecordTest {
    private final CallRecord record =
            new CallRecord(List.of("900000 1100000", "0 1000000", "1000000 2000000", "1899999 1900000"));

    @Test
    void aCallThatBeginsAsAnotherEndsDoesNotOverlapIt() {
        assertThat(record.mostAtOnce()).isEqualTo(2);
    }

    @Test
    void aSecondMayBeginAnywhere() {
        assertThat(record.mostInASecond()).isEqualTo(3);
    }

    @Test
    void meansCountOnlyWhatFallsIntoTheirSpan() {
        assertThat(record.meanAtOnce(500_000, 1_500_000)).isEqualTo(1.2);
        assertThat(record.perSecond(500_000, 1_000_000)).isEqualTo(2);
    }
}
