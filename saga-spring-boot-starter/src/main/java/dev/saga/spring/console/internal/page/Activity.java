package dev.saga.spring.console.internal.page;

import dev.saga.internal.store.SagaCensus;
import dev.saga.internal.store.SagaCensus.Tally;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The sagas of the last day by the minute of their start, counted exactly. A minute whose sagas have all ended is not
 * counted again, and a view reads only so many rows, so it costs the same however large the table is. Thread-safe.
 */
public final class Activity {

    public static final int DAY = 24 * 60;

    private static final int ROWS_FOR_NEW_MINUTES = 100_000;
    private static final int ROWS_FOR_A_RECOUNT = 10_000;

    /** However many look, counting takes no more than a fiftieth of the time. */
    private static final int REST_FACTOR = 50;

    /** A saga is stored when its caller's transaction commits, which may be a while after its start. */
    private static final int MINUTES_TO_COMMIT = 5;

    /** {@link SagaCensus#tally}. */
    public interface Source {
        List<Tally> tally(long fromMinute, long beforeMinute, int limit);
    }

    /** One minute's figures, and when they were taken. */
    record Minute(List<Tally> tallies, long countedAt, boolean settled) {}

    /** The minutes that have been counted, up to the present one. */
    public record View(NavigableMap<Long, Minute> minutes, long present, long seenAt) {

        /** Empty while one of the minutes has not been counted. */
        public Optional<List<Tally>> between(long from, long before) {
            long end = Math.min(before, present + 1);
            Map<Long, Minute> counted = minutes.subMap(from, end);
            return counted.size() < end - from
                    ? Optional.empty()
                    : Optional.of(counted.values().stream()
                            .flatMap(minute -> minute.tallies().stream())
                            .toList());
        }

        /** The age of the oldest count that may have changed since. */
        public Duration lagSince(long from) {

            return Duration.ofMillis(minutes.tailMap(from).values().stream()
                    .filter(minute -> !minute.settled())
                    .mapToLong(minute -> seenAt - minute.countedAt())
                    .max()
                    .orElse(0));
        }
    }

    private final Source source;
    private final LongSupplier clock;
    private final ReentrantLock counting = new ReentrantLock();
    private final NavigableMap<Long, Minute> minutes = new TreeMap<>();
    private @Nullable View latest;
    private long restsUntil;

    /** The clock is the database's. */
    public Activity(Source source, LongSupplier clock) {
        this.source = source;
        this.clock = clock;
    }

    public View view() {
        counting.lock();
        try {
            long now = clock.getAsLong();
            if (latest == null || now >= restsUntil) {
                latest = countAt(now);
                restsUntil = now + REST_FACTOR * (clock.getAsLong() - now);
            }
            return new View(latest.minutes(), latest.present(), now);
        } finally {
            counting.unlock();
        }
    }

    private View countAt(long now) {
        long present = now / SagaCensus.MINUTE_MILLIS;
        long first = present - DAY + 1;
        minutes.keySet().removeIf(minute -> minute < first || minute > present);
        count(present - 1, present, Integer.MAX_VALUE, now);
        long[] uncounted = LongStream.range(first, present)
                .filter(minute -> !minutes.containsKey(minute))
                .toArray();
        if (uncounted.length > 0) {
            count(uncounted[0], uncounted[uncounted.length - 1], ROWS_FOR_NEW_MINUTES, now);
        }
        recount(now);
        return new View(new TreeMap<>(minutes), present, now);
    }

    /** Goes back from the newest of the minutes that have waited longest, so that each has its turn. */
    private void recount(long now) {
        List<Map.Entry<Long, Minute>> open = minutes.descendingMap().entrySet().stream()
                .filter(minute ->
                        !minute.getValue().settled() && minute.getValue().countedAt() < now)
                .toList();
        open.stream()
                .reduce((newer, older) ->
                        older.getValue().countedAt() < newer.getValue().countedAt() ? older : newer)
                .ifPresent(next -> count(open.get(open.size() - 1).getKey(), next.getKey(), ROWS_FOR_A_RECOUNT, now));
    }

    /** Counts from the newest minute back, as far as the rows reach. The newest is counted whole in any case. */
    private void count(long oldest, long newest, int rows, long now) {
        NavigableMap<Long, List<Tally>> found = source.tally(oldest, newest + 1, rows).stream()
                .collect(Collectors.groupingBy(Tally::minute, TreeMap::new, Collectors.toList()));
        boolean cut = found.values().stream()
                        .flatMap(List::stream)
                        .mapToLong(Tally::count)
                        .sum()
                >= rows;
        long from = cut ? found.firstKey() + 1 : oldest;
        if (from > newest) {
            count(newest, newest, Integer.MAX_VALUE, now);
        }
        for (long minute = Math.max(from, oldest); minute <= newest; minute++) {
            List<Tally> tallies = found.getOrDefault(minute, List.of());
            boolean closed = now / SagaCensus.MINUTE_MILLIS > minute + MINUTES_TO_COMMIT;
            minutes.put(
                    minute,
                    new Minute(
                            tallies,
                            now,
                            closed
                                    && tallies.stream()
                                            .allMatch(tally -> tally.status().isEnded())));
        }
    }
}
