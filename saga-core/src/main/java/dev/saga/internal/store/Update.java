package dev.saga.internal.store;

import dev.saga.SagaStatus;
import org.jspecify.annotations.Nullable;

/**
 * A change to one saga, which applies only while the row has this claim and this version. It adds one to the version.
 *
 * @param context null if it has not changed
 * @param trace null if it has not changed; only {@link SagaStore#modify} writes it
 */
public record Update(
        String id,
        long claim,
        long version,
        SagaStatus status,
        String state,
        @Nullable String context,
        Schedule schedule,
        SideRows side,
        @Nullable String trace) {

    public Update(
            String id,
            long claim,
            long version,
            SagaStatus status,
            String state,
            @Nullable String context,
            Schedule schedule,
            SideRows side) {
        this(id, claim, version, status, state, context, schedule, side, null);
    }

    /** One that changes no side table. */
    public Update(
            String id,
            long claim,
            long version,
            SagaStatus status,
            String state,
            @Nullable String context,
            Schedule schedule) {
        this(id, claim, version, status, state, context, schedule, SideRows.NONE);
    }

    /** The row's claim once this is applied. */
    public long claimAfter() {
        if (schedule instanceof Schedule.Take take) {
            return take.token();
        }
        return schedule instanceof Schedule.Keep || schedule instanceof Schedule.Renew ? claim : SagaRow.UNCLAIMED;
    }

    public Update with(SideRows other) {
        return new Update(id, claim, version, status, state, context, schedule, other, trace);
    }

    public Update withTrace(String other) {
        return new Update(id, claim, version, status, state, context, schedule, side, other);
    }

    /** Leaves out the state and the context, so that they reach no log. */
    @Override
    public String toString() {
        return "Update[" + id + ", " + status + ", from version " + version + ", " + schedule + "]";
    }
}
