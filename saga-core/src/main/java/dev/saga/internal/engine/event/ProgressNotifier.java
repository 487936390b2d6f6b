package dev.saga.internal.engine.event;

import dev.saga.Incident;
import dev.saga.SagaDetails;
import dev.saga.SagaExecution;
import dev.saga.SagaStatus;
import dev.saga.internal.engine.shared.Views;
import dev.saga.internal.machine.Failure;
import dev.saga.internal.machine.HistoryEntry;
import dev.saga.internal.machine.StateView;
import dev.saga.internal.machine.Transition;
import dev.saga.internal.store.SagaRow;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Tells the log, the observers and the callers of {@code await} about a write that has become durable. */
public record ProgressNotifier(Observers observers, Warnings warnings, Waiters waiters) {

    /** The transition is null if only the row's status changed. */
    public void written(SagaRow row, @Nullable Transition transition) {
        if (transition != null) {
            announceSteps(row, transition);
        }
        // A saga that has ended is written again for each errand that it still owed.
        boolean ended = row.status().isEnded() && (transition == null || transition.ended());
        if (row.status() != SagaStatus.STUCK && !ended) {
            return;
        }
        SagaExecution saga = Views.execution(row, transition == null ? null : transition.state(), false);
        List<Incident> opened = transition == null
                ? saga.incidents()
                : transition.incidents().stream()
                        .map(open -> Views.incident(row.id(), transition.state(), open))
                        .toList();
        for (Incident incident : opened) {
            warnings.stuck(saga, incident);
            observers.each(observer -> observer.stuck(saga, incident));
        }
        if (ended) {
            observers.each(observer -> observer.ended(saga));
        }
        waiters.settled(saga);
    }

    /** Tells only of the steps, for a write that a worker did not make. */
    public void announceSteps(SagaRow row, Transition transition) {
        for (HistoryEntry entry : transition.entries()) {
            if (observers.any() && !entry.ref().isWholeSaga() && isOutcome(entry.kind())) {
                SagaDetails.Entry shown = StateView.entry(transition.state(), entry);
                observers.each(observer -> observer.stepRecorded(row.id(), row.name(), shown));
            }
        }
        for (Failure fault : transition.faults()) {
            warnings.stepFailed(row.id(), row.name(), fault.step().orElse(""), fault.type());
        }
    }

    private static boolean isOutcome(SagaDetails.EntryKind kind) {
        return switch (kind) {
            case SUCCEEDED, REJECTED, UNAVAILABLE, FAILED, TIMED_OUT, INTERRUPTED, SENT, SKIPPED -> true;
            default -> false;
        };
    }
}
