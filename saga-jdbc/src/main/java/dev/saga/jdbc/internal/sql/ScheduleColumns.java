package dev.saga.jdbc.internal.sql;

import dev.saga.internal.store.Schedule;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Schedule} as values for a statement, with 0 for SQL null.
 *
 * @param lease set if a lease begins or is renewed
 * @param releases whether the claim is given up, and the other three are written
 */
public record ScheduleColumns(@Nullable Duration lease, boolean releases, long dueAt, long endedAt, long declinedBy) {
    private static final ScheduleColumns KEEP = new ScheduleColumns(null, false, 0, 0, 0);

    public static ScheduleColumns of(Schedule schedule) {
        if (schedule instanceof Schedule.Renew renew) {
            return new ScheduleColumns(renew.lease(), false, 0, 0, 0);
        }
        if (schedule instanceof Schedule.Take take) {
            return new ScheduleColumns(take.lease(), false, 0, 0, 0);
        }
        if (schedule instanceof Schedule.Release release) {
            return new ScheduleColumns(null, true, release.dueAt(), 0, release.declinedBy());
        }
        if (schedule instanceof Schedule.End end) {
            return new ScheduleColumns(null, true, 0, end.at(), 0);
        }
        return KEEP;
    }

    public @Nullable Long declinedByOrNull() {
        return declinedBy == 0 ? null : declinedBy;
    }
}
