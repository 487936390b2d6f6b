package dev.saga.internal.store;

import dev.saga.SagaStatus;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One row of the table {@code sagas}. To the store, the shape, trace, context and state are just text.
 *
 * @param shape the steps that the saga was started with; never changes
 * @param trace the trace of the request that started it, and operators' decisions about a row that could not be read
 * @param state the progress of each step, and the history
 * @param version 0 at insert, and one more with each {@link Update}; claims and renewals leave it alone
 * @param claim the token of the claim that holds the saga, or {@link #UNCLAIMED}
 * @param dueAt when any node may next take the saga: the lease's end while it is claimed, 0 (SQL null) once it has
 *     ended
 * @param endedAt 0 (SQL null) until it has ended
 */
public record SagaRow(
        String id,
        String name,
        String key,
        @Nullable String fingerprint,
        SagaStatus status,
        String shape,
        @Nullable String trace,
        String context,
        String state,
        long version,
        long claim,
        long dueAt,
        long startedAt,
        long endedAt) {

    public static final long UNCLAIMED = 0;

    /** The row once the update is applied, but for a new lease, which only the store's clock can tell. */
    public SagaRow after(Update update) {
        SagaRow next = new SagaRow(
                id,
                name,
                key,
                fingerprint,
                update.status(),
                shape,
                update.trace() == null ? trace : update.trace(),
                Objects.requireNonNullElse(update.context(), context),
                update.state(),
                version + 1,
                update.claimAfter(),
                dueAt,
                startedAt,
                endedAt);
        if (update.schedule() instanceof Schedule.Release release) {
            return next.claimedBy(UNCLAIMED, release.dueAt());
        }
        return update.schedule() instanceof Schedule.End end ? next.scheduled(UNCLAIMED, 0, end.at()) : next;
    }

    SagaRow claimedBy(long token, long until) {
        return scheduled(token, until, endedAt);
    }

    private SagaRow scheduled(long token, long due, long end) {
        return new SagaRow(
                id, name, key, fingerprint, status, shape, trace, context, state, version, token, due, startedAt, end);
    }

    /** Leaves out the key and the context, so that they reach no log. */
    @Override
    public String toString() {
        return "SagaRow[" + id + ", " + status + ", version " + version + "]";
    }
}
