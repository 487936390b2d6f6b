package dev.saga.internal.machine;

import dev.saga.SagaDetails;
import dev.saga.SagaFailure;
import org.jspecify.annotations.Nullable;

/**
 * The rules for cancels and deadlines. Both turn a saga back, unless its pivot has begun or it has run its last step.
 */
final class Cancellation {

    private Cancellation() {}

    static boolean cancel(TransitionBuilder next, @Nullable String actor, String reason) {
        if (next.state.isEnded() || next.state.finished || pivotHasBegun(next.state)) {
            return false;
        }
        if (next.state.failure == null) {
            next.turnBack(Failure.of(SagaFailure.Kind.CANCELLED, null, "Cancel", reason));
            next.log(SagaDetails.EntryKind.CANCELLED, StepRef.WHOLE_SAGA, false, reason, actor);
        } else if (actor != null && !isRepeat(next.state, actor, reason)) {
            next.log(SagaDetails.EntryKind.CANCELLED, StepRef.WHOLE_SAGA, false, reason, actor);
        }
        return true;
    }

    static void checkDeadline(TransitionBuilder next) {
        if (deadlineHolds(next.state) && next.state.deadline <= next.now) {
            next.turnBack(Failure.of(SagaFailure.Kind.DEADLINE, null, "Deadline", "The saga's deadline passed."));
            next.log(SagaDetails.EntryKind.DEADLINE_PASSED, StepRef.WHOLE_SAGA, false, null);
        }
    }

    static boolean deadlineHolds(SagaState state) {
        return state.deadline != 0
                && !state.isEnded()
                && !state.finished
                && state.failure == null
                && !pivotHasBegun(state);
    }

    private static boolean pivotHasBegun(SagaState state) {
        if (state.shape.pivot() < 0) {
            return false;
        }
        StepState pivot = state.steps[state.shape.pivot()];
        return pivot.action.attempts > 0 || (state.failure == null && pivot.isFinished());
    }

    /** A request that is sent again is no further decision. */
    private static boolean isRepeat(SagaState state, String actor, String reason) {
        return state.history.entries.stream().anyMatch(entry -> entry.isCancelBy(actor, reason));
    }
}
