package dev.saga.spring.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.saga.SagaStatus;
import dev.saga.internal.store.SagaCensus;
import dev.saga.internal.store.SagaCensus.Tally;
import dev.saga.spring.console.internal.page.Activity;
import dev.saga.spring.console.internal.page.Chart;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What the overview reads of a day's sagas, and how it says what it has not read. */
class ActivityTest {
    private static final long PRESENT = 30_000_000;

    private final NavigableMap<Long, Tally> stored = new TreeMap<>();
    private long now = PRESENT * SagaCensus.MINUTE_MILLIS;
    private long rowsRead;
    private final Activity activity = new Activity(this::tally, () -> now);

    @Test
    void aLargeDayIsCountedInPartsAndThenNotAgain() {
        fill(1_000, SagaStatus.COMPLETED);

        assertThat(day(view())).isEmpty();
        assertThat(view().between(PRESENT - 59, PRESENT + 1).map(Chart::total)).contains(60_000L);
        for (int views = 0; views < 14; views++) {
            view();
            assertThat(rowsRead).isLessThanOrEqualTo(112_000);
        }

        assertThat(day(view())).contains(1_440_000L);
        assertThat(rowsRead).as("only the minutes that may still gain a saga").isLessThanOrEqualTo(6_000);
    }

    @Test
    void everyMinuteWithAnUnfinishedSagaIsCountedAgainInItsTurn() {
        fill(50, SagaStatus.WAITING);
        view();
        now += 1_000;
        fill(50, SagaStatus.COMPLETED);

        assertThat(view().lagSince(0)).isPositive();
        IntStream.range(0, 7).forEach(again -> view());

        assertThat(view().between(PRESENT - Activity.DAY + 1, PRESENT + 1).orElseThrow())
                .hasSize(Activity.DAY)
                .allMatch(tally -> tally.status() == SagaStatus.COMPLETED);
    }

    @Test
    void aMinuteThatIsLargerThanAViewsShareIsCountedWhole() {
        stored.put(PRESENT - 10, new Tally(PRESENT - 10, "sale", SagaStatus.COMPLETED, 250_000));

        view();
        view();

        assertThat(day(view())).contains(250_000L);
    }

    private Activity.View view() {
        now++;
        rowsRead = 0;
        return activity.view();
    }

    private static Optional<Long> day(Activity.View view) {
        return view.between(PRESENT - Activity.DAY + 1, PRESENT + 1).map(Chart::total);
    }

    private void fill(int perMinute, SagaStatus status) {
        for (long minute = PRESENT - 2 * Activity.DAY; minute <= PRESENT; minute++) {
            stored.put(minute, new Tally(minute, "sale", status, perMinute));
        }
    }

    private List<Tally> tally(long from, long before, int limit) {
        List<Tally> found = new ArrayList<>();
        long left = limit;
        for (Tally all :
                stored.subMap(from, true, before, false).descendingMap().values()) {
            if (left > 0) {
                found.add(new Tally(all.minute(), all.name(), all.status(), Math.min(left, all.count())));
                left -= all.count();
            }
        }
        rowsRead += Chart.total(found);
        return found;
    }
}
