package dev.saga.internal.engine.worker;

import dev.saga.internal.machine.Transition;
import dev.saga.internal.store.SagaRow;
import dev.saga.internal.store.Schedule;
import dev.saga.internal.store.Update;
import org.jspecify.annotations.Nullable;

/**
 * One write of a saga's progress by its worker.
 *
 * @param transition null if the row cannot be read
 * @param leaseEnd until when the claim holds, if this write renews it
 */
public record Checkpoint(Update update, @Nullable Transition transition, long now, long leaseEnd) {

    boolean changesNothingIn(SagaRow row) {
        return update.schedule() instanceof Schedule.Keep
                && update.context() == null
                && update.state().equals(row.state());
    }

    /** Whether this write was committed, although its answer was lost. */
    public boolean isStoredIn(SagaRow row) {
        return row.version() == update.version() + 1
                && row.claim() == update.claimAfter()
                && row.state().equals(update.state())
                // An ending leaves no time in the state, so only this tells it from that of a node which took over.
                && row.endedAt() == (update.schedule() instanceof Schedule.End end ? end.at() : 0);
    }
}
