package dev.saga.internal.machine;

import dev.saga.SagaDetails.EntryKind;
import dev.saga.SagaFailure;

/** The rules for {@code onFailure}: which failures it catches, and that the step is undone before the saga goes on. */
final class Fallbacks {
    private Fallbacks() {}

    /** An effect that may stand must have a compensation. A round needs none, since it has no effect to undo. */
    static boolean catches(SagaState state, StepRef at, Failure failure) {
        Shape.Step shape = state.shape.step(at.step());
        StepState step = state.at(at);
        return shape.catches()
                && state.shape.isLeaf(at)
                && state.failure == null
                && (failure.kind() == SagaFailure.Kind.REJECTED || failure.kind() == SagaFailure.Kind.EXHAUSTED)
                && step.payload == null
                && (!step.doubt || shape.compensable() || shape.repeats());
    }

    /** An operator has settled a step that was being undone for its {@code onFailure}, so no more is sent or awaited. */
    static void stopUndoing(TransitionBuilder next, StepRef at) {
        StepState step = next.step(at);
        if (step.caught != null && !next.shape.step(at.step()).isChild()) {
            step.undo.enter(step.undo.attempts > 0 ? Phase.DONE : Phase.PENDING);
            step.undoPayload = null;
        }
    }

    static void advance(TransitionBuilder next, StepRef at) {
        StepState step = next.step(at);
        Failure failure = step.caught;
        if (failure == null || next.state.failure != null || step.action.phase == Phase.STUCK) {
            return;
        }
        if (Backward.isOwed(next.state, at)) {
            if (step.undo.phase == Phase.PENDING) {
                step.undo.enter(Phase.READY);
            }
            return;
        }
        String item =
                step.report != null && step.report.context() != null ? step.report.context() : next.state.itemJson(at);
        try {
            next.changeContext(
                    at,
                    next.call(at, () -> next.definition().afterFailure(at.step(), next.state.context, item, failure)));
        } catch (Throwable thrown) {
            next.functionThrew(at, thrown);
            return;
        }
        step.action.enter(Phase.CAUGHT);
        step.caught = null;
        step.report = null;
        step.doubt = false;
        step.limit = 0;
        next.log(EntryKind.CAUGHT, at, false, null);
    }
}
