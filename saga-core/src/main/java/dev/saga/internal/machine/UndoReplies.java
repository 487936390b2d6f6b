package dev.saga.internal.machine;

import dev.saga.SagaDetails.EntryKind;
import dev.saga.SagaFailure;
import dev.saga.SignalOutcome;
import dev.saga.StepRejectedException;
import dev.saga.StepUnavailableException;
import dev.saga.internal.support.Throwables;

/** The rules for a compensation with {@code compensationConfirmedBy}: it is done only once its reply says so. */
final class UndoReplies {

    private UndoReplies() {}

    /** The compensation has returned, so its command is sent. */
    static void await(TransitionBuilder next, StepRef at) {
        next.step(at).undo.enter(Phase.WAITING, next.after(next.definition().signalTimeout(at.step(), true)));
        next.log(EntryKind.SENT, at, true, null);
    }

    static SignalOutcome accept(TransitionBuilder next, StepRef at, String payload) {
        StepState step = next.step(at);
        if (step.undoSignalled) {
            return SignalOutcome.DUPLICATE;
        }
        // A saga that was started before its step gained the option has not waited for the reply.
        if (next.state.isEnded()
                || next.shape.step(at.step()).undoSignal() == null
                || step.undo.attempts == 0
                || step.undo.phase == Phase.DONE) {
            return SignalOutcome.TOO_LATE;
        }
        step.undoSignalled = true;
        step.undoPayload = payload;
        if (step.undo.phase == Phase.STUCK && takesReply(step)) {
            step.undo.enter(Phase.WAITING, next.now);
        }
        next.log(EntryKind.SIGNALLED, at, true, null);
        return SignalOutcome.ACCEPTED;
    }

    /** Uses the replies that have come, and retries the compensations whose time has passed without one. */
    static void advance(TransitionBuilder next) {
        for (StepRef at : next.state.where(step -> step.undoPayload != null || step.undo.phase == Phase.WAITING)) {
            StepState step = next.step(at);
            if (step.undoPayload != null && takesReply(step)) {
                use(next, at, step.undoPayload);
            } else if (step.undo.phase == Phase.WAITING && step.undo.wakeAt <= next.now) {
                HealthSigns.noteReply(next, at, true, HealthSigns.Sign.FAILED);
                Attempts.failed(
                        next,
                        at,
                        true,
                        Outcomes.timedOut(
                                next.name(at), Waits.silence(next, at, true).message()));
            }
        }
    }

    /** Never while a thread may still be sending the command. */
    private static boolean takesReply(StepState step) {
        OpenIncident incident = step.undo.incident;
        if (incident == null) {
            return step.undo.phase != Phase.RUNNING && step.undo.phase != Phase.DONE;
        }
        return switch (incident.failure().kind()) {
            case EXHAUSTED, REJECTED -> true;
            default -> false;
        };
    }

    private static void use(TransitionBuilder next, StepRef at, String payload) {
        StepState step = next.step(at);
        try {
            next.changeContext(
                    at, next.call(at, () -> next.definition().withUndoReply(at.step(), next.state.context, payload)));
            HealthSigns.noteReply(next, at, true, HealthSigns.Sign.ANSWERED);
            step.undoPayload = null;
            step.undo.enter(Phase.DONE);
            next.log(EntryKind.SUCCEEDED, at, true, null);
        } catch (Throwable thrown) {
            Throwable cause = Throwables.unwrap(thrown);
            if (cause instanceof StepRejectedException) {
                HealthSigns.noteReply(next, at, true, HealthSigns.Sign.ANSWERED);
                forget(step);
                Failure failure = Failure.thrown(SagaFailure.Kind.REJECTED, next.name(at), cause);
                next.log(EntryKind.REJECTED, at, true, failure);
                next.stick(at, true, failure);
            } else if (cause instanceof StepUnavailableException unavailable) {
                HealthSigns.noteReply(next, at, true, HealthSigns.Sign.FAILED);
                forget(step);
                // One that waits for its turn is sent again then.
                if (step.undo.phase != Phase.PENDING) {
                    Attempts.failed(next, at, true, Outcomes.unavailable(next.name(at), unavailable, false));
                }
            } else if (!next.stickUnlessOwnFailure(at, true, thrown)) {
                // Nobody knows what the reply said. It is kept for an operator's retry.
                next.stick(at, true, Failure.thrown(SagaFailure.Kind.ERROR, next.name(at), cause));
            }
        }
    }

    /** The next reply is then no duplicate. */
    static void forget(StepState step) {
        step.undoPayload = null;
        step.undoSignalled = false;
    }
}
