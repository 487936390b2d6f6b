package dev.saga.internal.machine;

import dev.saga.SagaDetails.StepKind;

/** What the state says of the effect of a step or an item at its participant. */
enum Effect {
    NONE,
    IN_DOUBT,
    STANDS;

    static Effect of(SagaState state, StepRef at) {
        Shape.Step shape = state.shape.step(at.step());
        StepState step = state.at(at);
        if (!state.shape.isLeaf(at) || (at.isItem() && state.steps[at.step()].undo.phase == Phase.DONE)) {
            return NONE;
        }
        if (shape.isChild()) {
            return ofChild(state, step);
        }
        // A wait reports an effect only if it has something to undo.
        boolean acts = shape.kind() == StepKind.ACTION || shape.kind() == StepKind.FOR_EACH;
        if (step.undo.phase == Phase.DONE || !(acts || (shape.kind() == StepKind.SIGNAL && shape.compensable()))) {
            return NONE;
        }
        if (step.action.phase == Phase.DONE || step.applied > 0) {
            return step.undo.attempts == 0 ? STANDS : IN_DOUBT;
        }
        boolean unanswered = acts && shape.signal() != null && step.action.phase == Phase.WAITING;
        boolean running = step.action.phase == Phase.RUNNING && !step.action.atomic;
        return step.doubt || step.payload != null || unanswered || running ? IN_DOUBT : NONE;
    }

    /** A child's undo also stands for the orders to complete and to abandon. */
    private static Effect ofChild(SagaState state, StepState child) {
        boolean toldToUndo = state.failure != null || child.caught != null || child.action.phase != Phase.DONE;
        if (child.action.attempts == 0 || (child.undo.phase == Phase.DONE && toldToUndo && !child.doubt)) {
            return NONE;
        }
        return toldToUndo ? IN_DOUBT : STANDS;
    }
}
