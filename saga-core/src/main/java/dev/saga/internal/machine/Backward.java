package dev.saga.internal.machine;

import dev.saga.SagaDetails.StepKind;
import dev.saga.SagaStatus;
import dev.saga.internal.machine.Machine.Admission;
import java.util.function.IntPredicate;

/**
 * Undoes a saga that has turned back, one step at a time in reverse declared order, and then runs its {@code
 * onCompensated}. The items of a step are undone independently, and so is a group under {@code compensateInParallel}.
 */
final class Backward {
    private Backward() {}

    static void advance(TransitionBuilder next, Admission admission) {
        SagaState state = next.state;
        if (state.failure == null) {
            return;
        }
        state.where(step -> step.caught != null || isPausing(step.action.phase)).forEach(at -> stop(next, at));
        stopChildren(next, admission);
        // An operator may have settled a whole list while one of its items waited for another attempt.
        state.where(step -> step.undo.phase == Phase.READY).stream()
                .filter(at -> at.isItem() && !isOwed(state, at))
                .forEach(at -> next.step(at).undo.enter(Phase.PENDING));

        if (mayStillTakeEffect(state)) {
            holdBack(next, index -> true);
            return;
        }
        state.groupContext = null;
        state.where(step -> step.payload != null).forEach(at -> Waits.useForCompensation(next, at));
        if (state.any(step -> step.payload != null && step.undo.phase == Phase.STUCK)) {
            holdBack(next, index -> true);
            return;
        }
        int last = lastNotUndone(state);
        if (last < 0) {
            next.end(SagaStatus.COMPENSATED);
            return;
        }
        int first = next.shape.step(last).isUndoneIndependently() ? next.shape.startOfStage(last) : last;
        holdBack(next, index -> index < first || index > last);
        for (int i = last; i >= first; i--) {
            undo(next, i, admission);
        }
    }

    /**
     * A fallback's compensation ran out of turn, so a retry or a reply may make it ready before its turn has come. Left
     * so, it would keep the saga due although no worker could begin it.
     */
    private static void holdBack(TransitionBuilder next, IntPredicate outOfTurn) {
        for (StepRef at : next.state.where(step -> step.undo.phase == Phase.READY)) {
            if (outOfTurn.test(at.step()) && !next.shape.step(at.step()).isChild()) {
                next.step(at).undo.enter(Phase.PENDING);
            }
        }
    }

    static boolean isOwed(SagaState state, StepRef at) {
        StepState step = state.at(at);
        Shape.Step shape = state.shape.step(at.step());
        if (step.undo.phase == Phase.DONE
                || state.steps[at.step()].undo.phase == Phase.DONE
                || !state.shape.isLeaf(at)) {
            return false;
        }
        boolean mayHaveEffect =
                step.action.phase == Phase.DONE || step.doubt || step.payload != null || step.applied > 0;
        return shape.kind() == StepKind.ON_COMPENSATED
                || Children.isOpen(state, at)
                || (mayHaveEffect && shape.compensable());
    }

    /** Whether the step, or one of its items, is owed a compensation or may yet be. */
    static boolean isPending(SagaState state, int index) {
        StepState step = state.steps[index];
        return step.any(each -> each.action.phase == Phase.STUCK)
                || isOwed(state, StepRef.of(index))
                || step.itemRuns().stream().anyMatch(run -> isOwed(state, new StepRef(index, run.from())));
    }

    /** An effect that may yet land must not be overtaken by a compensation. A stuck item holds back only earlier steps. */
    private static boolean mayStillTakeEffect(SagaState state) {
        return state.any(step -> step.action.phase == Phase.RUNNING || step.caught != null)
                || state.where(step -> step.action.phase == Phase.STUCK).stream()
                        .anyMatch(at ->
                                !at.isItem() && !state.shape.step(at.step()).isUndoneIndependently());
    }

    /** The step to undo now, or -1 if none is left. */
    private static int lastNotUndone(SagaState state) {
        for (int i = state.shape.forwardSize() - 1; i >= 0; i--) {
            if (isPending(state, i)) {
                return i;
            }
        }
        for (int i = state.shape.forwardSize(); i < state.steps.length; i++) {
            if (isPending(state, i)) {
                return i;
            }
        }
        return -1;
    }

    private static void undo(TransitionBuilder next, int index, Admission admission) {
        Items.readyUndo(next, index, at -> isOwed(next.state, at) && next.state.at(at).action.phase != Phase.STUCK);
        next.state
                .where(index, index + 1, step -> step.undo.phase == Phase.READY)
                .forEach(at -> Attempts.beginIfDue(next, at, true, admission));
    }

    /**
     * A running child begins further steps until it is told to undo, so it is told at once and not in reverse order.
     */
    private static void stopChildren(TransitionBuilder next, Admission admission) {
        for (StepRef at : next.state.where(step -> step.action.phase == Phase.FAILED
                && (step.undo.phase == Phase.PENDING || step.undo.phase == Phase.READY))) {
            if (Children.isOpen(next.state, at)) {
                Progress order = next.step(at).undo;
                order.enter(Phase.READY, order.wakeAt);
                ErrandAttempts.beginIfDue(next, order, admission);
            }
        }
    }

    private static boolean isPausing(Phase phase) {
        return switch (phase) {
            case READY, WAITING, OPEN, CHILD, ASKING -> true;
            default -> false;
        };
    }

    /** Ends a wait, a pause between attempts, or the catching of a failure. */
    private static void stop(TransitionBuilder next, StepRef at) {
        StepState step = next.step(at);
        Phase phase = step.action.phase;
        if (step.caught != null && step.undo.phase != Phase.RUNNING) {
            // Its compensation now waits for its turn, as any other does.
            step.caught = null;
            if (step.undo.phase == Phase.READY || step.undo.phase == Phase.WAITING) {
                step.undo.enter(Phase.PENDING);
            }
        }
        if (isPausing(phase)) {
            Shape.Step shape = next.shape.step(at.step());
            // A command that is still unanswered may have taken effect.
            step.doubt |= shape.kind() == StepKind.ACTION
                    && shape.signal() != null
                    && phase == Phase.WAITING
                    && step.payload == null;
            step.action.enter(at.isItem() && step.action.attempts == 0 ? Phase.PENDING : Phase.FAILED);
            step.stopped = step.action.phase == Phase.FAILED;
            step.limit = 0;
        }
    }
}
