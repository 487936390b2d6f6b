package dev.saga.internal.machine;

import dev.saga.SagaDetails.EntryKind;
import dev.saga.SagaFailure;

/** The rules for {@code repeatUntil}. Each round is a success of the step's action, with a key and retries of its own. */
final class Rounds {
    private Rounds() {}

    /** The condition is asked later, so that it runs outside a transactional step's transaction. */
    static void succeeded(TransitionBuilder next, StepRef at) {
        next.succeed(at);
        next.step(at).action.enter(Phase.ASKING);
        next.step(at).delayed = false;
        next.state.history.dropRoutine(at.step());
    }

    /** The step was held, or has failed in an outage. */
    static void delayed(TransitionBuilder next, StepRef at, boolean undo) {
        if (!undo && next.shape.step(at.step()).repeats()) {
            next.step(at).delayed = true;
        }
    }

    static void advance(TransitionBuilder next, StepRef at) {
        StepState step = next.step(at);
        if (step.action.phase == Phase.ASKING) {
            ask(next, at);
        }
        Phase phase = step.action.phase;
        if (phase != Phase.READY && phase != Phase.WAITING) {
            return;
        }
        if (step.limit == 0) {
            step.limit = next.after(next.definition().repeat(at.step()).atMost());
        }
        // A round that fell due in time still runs, however late a node comes to it.
        boolean roundOwed = step.delayed || (step.action.attempts == 0 && step.action.wakeAt <= step.limit);
        if (step.limit <= next.now && !roundOwed) {
            Failure failure = Failure.of(
                    SagaFailure.Kind.REJECTED, next.name(at), "Timeout", "The condition did not hold in time.");
            step.limit = 0;
            next.log(EntryKind.TIMED_OUT, at, false, failure);
            next.fail(at, failure);
        } else if (phase == Phase.WAITING && step.action.wakeAt <= next.now) {
            step.action.enter(Phase.READY);
        }
    }

    private static void ask(TransitionBuilder next, StepRef at) {
        StepState step = next.step(at);
        try {
            if (next.call(at, () -> next.definition().isRepeatOver(at.step(), next.state.context))) {
                step.limit = 0;
                next.succeed(at);
            } else {
                step.round++;
                step.action.attempts = 0;
                step.action.enter(
                        Phase.WAITING,
                        next.after(next.definition().repeat(at.step()).every()));
            }
        } catch (Throwable thrown) {
            step.conditionFailed = true;
            next.functionThrew(at, thrown);
        }
    }
}
