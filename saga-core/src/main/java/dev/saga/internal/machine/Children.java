package dev.saga.internal.machine;

import dev.saga.SagaDetails.EntryKind;
import dev.saga.SagaFailure;
import dev.saga.SagaStatus;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The rules between a parent and its children. No transaction spans two sagas, so they talk by {@link Errand}s. The
 * parent starts a child, and the child reports when it is stuck, has turned back, has run its last step or has ended. A
 * child is open from its start until the parent knows that it has ended, and the parent gives each open child one last
 * order. A saga that has ended still makes the errands that it owes.
 */
final class Children {

    private Children() {}

    static boolean isOpen(SagaState state, StepRef at) {
        return at.isItem() && state.shape.step(at.step()).isChild() && isOpen(state.at(at));
    }

    static boolean anyOpen(SagaState state) {
        for (int i = 0; i < state.steps.length; i++) {
            if (state.shape.step(i).isChild() && state.steps[i].anyItem(Children::isOpen)) {
                return true;
            }
        }
        return false;
    }

    static boolean owesReport(SagaState state) {
        ChildReport.Kind currentReport = state.parent == null ? null : currentReport(state);
        return currentReport != null && currentReport != state.reported;
    }

    /** The saga has run its last step. It completes once its parent cannot turn back and its children have ended. */
    static void finish(TransitionBuilder next) {
        SagaState state = next.state;
        state.groupContext = null;
        if ((state.parent == null || state.released) && !anyOpen(state)) {
            next.end(SagaStatus.COMPLETED);
        } else {
            state.finished = true;
        }
    }

    /** Ends the saga. Its open children then get the order to do the same, in place of any other. */
    static void abandon(TransitionBuilder next) {
        next.end(SagaStatus.ABANDONED);
        for (StepRef at : next.state.where(step -> step.undo.phase != Phase.PENDING)) {
            if (isOpen(next.state, at)) {
                next.step(at).undo.enter(Phase.PENDING);
            }
        }
    }

    /** Applies a parent's order to its child, and returns the outcome of the parent's errand. */
    static Outcome applyOrder(TransitionBuilder next, Errand.Order order) {
        SagaState state = next.state;
        if (order == Errand.Order.ABANDON) {
            abandon(next);
            next.log(EntryKind.ABANDONED, StepRef.WHOLE_SAGA, false, "Its parent was abandoned.", null);
        } else if (order == Errand.Order.RELEASE && !state.released) {
            state.released = true;
            next.markChanged();
            if (state.finished) {
                finish(next);
            }
        } else if (order == Errand.Order.UNDO && state.failure == null) {
            state.finished = false;
            if (!Cancellation.cancel(next, null, "Its parent turned back.")) {
                // It can only go forward, and gets no further order.
                state.released = true;
                next.markChanged();
                return new Outcome.Refused(Failure.of(
                        SagaFailure.Kind.REJECTED,
                        Objects.requireNonNull(state.parent).stepName(),
                        "Pivot",
                        "The child's pivot has begun, so it cannot be undone."));
            }
            state.reported = ChildReport.Kind.COMPENSATING;
        }
        if (state.ending == null) {
            return new Outcome.Answered(null);
        }
        // The parent repeats its errand until it has this answer, so the child need not report it too.
        ChildReport report = ChildReport.of(state.ending);
        state.reported = report.kind();
        state.reporting.enter(Phase.PENDING);
        return new Outcome.Answered(report);
    }

    static Errand.Order order(SagaState state, StepRef at) {
        if (state.isEnded()) {
            return Errand.Order.ABANDON;
        }
        return state.failure != null || state.at(at).caught != null ? Errand.Order.UNDO : Errand.Order.RELEASE;
    }

    /** What a child has to report now; null if nothing. */
    static ChildReport.@Nullable Kind currentReport(SagaState state) {
        if (state.ending != null) {
            return ChildReport.of(state.ending).kind();
        }
        if (state.finished) {
            return state.released ? null : ChildReport.Kind.FINISHED;
        }
        boolean stuck = !state.incidents().isEmpty() || state.any(child -> child.stalled && isOpen(child));
        if (state.failure != null) {
            return stuck ? ChildReport.Kind.STUCK_COMPENSATING : ChildReport.Kind.COMPENSATING;
        }
        return stuck ? ChildReport.Kind.STUCK : null;
    }

    static boolean isOpen(StepState child) {
        return child.action.attempts > 0 && child.undo.phase != Phase.DONE;
    }
}
