package dev.saga.internal.machine;

import dev.saga.SagaDetails.EntryKind;
import dev.saga.SagaDetails.StepKind;
import dev.saga.SagaFailure;
import dev.saga.StepRejectedException;
import dev.saga.StepUnavailableException;
import dev.saga.internal.support.Throwables;

/**
 * The rules for steps that wait: timers, signals, and commands. A command is an action with {@code confirmedBy}, and
 * its signal is called the reply.
 */
final class Waits {

    private Waits() {}

    /** A command is about to be sent, and may be answered although an earlier one was answered "unavailable". */
    static void expectReply(StepState step) {
        step.signalled = step.payload != null;
    }

    static void awaitConfirmation(TransitionBuilder next, StepRef at) {
        next.step(at).action.enter(Phase.WAITING, next.after(next.definition().signalTimeout(at.step(), false)));
        next.log(EntryKind.SENT, at, false, null);
    }

    /** Begins the step's wait, if it has one, and ends it if its signal or its time has come. The signal wins. */
    static void advance(TransitionBuilder next, StepRef at) {
        beginAndUseSignal(next, at);
        if (isDue(next, at)) {
            timeOut(next, at);
        }
    }

    static void beginAndUseSignal(TransitionBuilder next, StepRef at) {
        StepState step = next.step(at);
        StepKind kind = next.shape.step(at.step()).kind();
        String context = next.state.contextFor(at.step(), false);
        try {
            if (step.action.phase == Phase.READY && kind == StepKind.TIMER) {
                step.action.enter(
                        Phase.WAITING, next.call(at, () -> next.definition().timerEnd(at.step(), context, next.now)));
            } else if (step.action.phase == Phase.READY && kind == StepKind.SIGNAL) {
                long own = next.after(next.definition().signalTimeout(at.step(), false));
                step.action.enter(Phase.WAITING, step.payload != null ? own : timeoutOf(next, at, context, own));
            }
        } catch (Throwable thrown) {
            next.functionThrew(at, thrown);
        }
        if (step.payload != null && takesSignal(step)) {
            use(next, at, step.payload);
        }
    }

    /** The wait's own timeout, or the time that its {@code timeoutAt} gives if that is sooner. */
    static long timeoutOf(TransitionBuilder next, StepRef at, String context, long own) {
        return next.shape.step(at.step()).hasTimeoutAt()
                ? Math.min(own, next.call(at, () -> next.definition().timeoutAt(at.step(), context)))
                : own;
    }

    static boolean isDue(TransitionBuilder next, StepRef at) {
        Progress action = next.step(at).action;
        return action.phase == Phase.WAITING && action.wakeAt <= next.now;
    }

    /** A command takes its reply only once it may have been sent, and never while a thread may still be sending it. */
    static boolean takesSignal(StepState step) {
        OpenIncident incident = step.action.incident;
        if (incident == null) {
            return step.action.phase == Phase.WAITING || (step.action.phase == Phase.READY && step.doubt);
        }
        return switch (incident.failure().kind()) {
            case EXHAUSTED, REJECTED, CRASHED -> !step.conditionFailed;
            default -> false;
        };
    }

    static void use(TransitionBuilder next, StepRef at, String payload) {
        StepState step = next.step(at);
        try {
            apply(next, at, payload);
        } catch (Throwable thrown) {
            Throwable cause = Throwables.unwrap(thrown);
            if (cause instanceof StepRejectedException rejection) {
                next.fail(at, reject(next, at, rejection));
            } else if (cause instanceof StepUnavailableException unavailable && isCommand(next, at)) {
                HealthSigns.noteReply(next, at, false, HealthSigns.Sign.FAILED);
                Attempts.failed(next, at, false, useUnavailableReply(next, at, unavailable));
            } else if (next.stickUnlessOwnFailure(at, false, thrown)) {
                // So that an operator's retry uses the reply, and does not send the command again.
                step.doubt |= isCommand(next, at);
            } else {
                // What the signal reports has happened, whatever became of it here.
                step.doubt = true;
                next.functionThrew(at, thrown);
            }
        }
    }

    private static void apply(TransitionBuilder next, StepRef at, String payload) {
        next.changeContext(
                at, next.call(at, () -> next.definition().withSignal(at.step(), next.state.context, payload)));
        HealthSigns.noteReply(next, at, false, HealthSigns.Sign.ANSWERED);
        StepState step = next.step(at);
        step.dropPayload();
        if (next.shape.step(at.step()).takesMany()) {
            step.applied++;
            // Whatever doubt there was concerned this signal.
            step.doubt = false;
        } else {
            next.succeed(at);
        }
        next.log(EntryKind.SUCCEEDED, at, false, null);
    }

    /** The signal says that nothing happened. It is removed, so that a later one is not taken for its duplicate. */
    private static Failure reject(TransitionBuilder next, StepRef at, StepRejectedException rejection) {
        StepState step = next.step(at);
        HealthSigns.noteReply(next, at, false, HealthSigns.Sign.ANSWERED);
        step.dropPayload();
        step.signalled = false;
        step.doubt &= !answersOnlyCommand(next, at);
        Failure failure = Failure.thrown(SagaFailure.Kind.REJECTED, next.name(at), rejection);
        next.log(EntryKind.REJECTED, at, false, failure);
        return failure;
    }

    /** After a second command the reply may be the first one's, delivered again, and so it proves nothing. */
    private static Outcome.Failed useUnavailableReply(
            TransitionBuilder next, StepRef at, StepUnavailableException unavailable) {
        StepState step = next.step(at);
        step.payload = null;
        step.doubt = commandsSent(next, at) > 1;
        step.signalled = !step.doubt;
        return Outcomes.unavailable(next.name(at), unavailable, step.doubt);
    }

    private static boolean answersOnlyCommand(TransitionBuilder next, StepRef at) {
        return isCommand(next, at) && commandsSent(next, at) == 1;
    }

    private static int commandsSent(TransitionBuilder next, StepRef at) {
        return next.step(at).action.attempts - next.state.history.unsentAttempts(at.step());
    }

    private static boolean isCommand(TransitionBuilder next, StepRef at) {
        return next.shape.step(at.step()).kind() == StepKind.ACTION;
    }

    /** Ends a timer, or a wait whose signal has not come. */
    static void timeOut(TransitionBuilder next, StepRef at) {
        StepKind kind = next.shape.step(at.step()).kind();
        if (kind == StepKind.TIMER) {
            next.succeed(at);
            next.log(EntryKind.SUCCEEDED, at, false, null);
            return;
        }
        Failure failure = silence(next, at, false);
        if (kind == StepKind.ACTION) {
            HealthSigns.noteReply(next, at, false, HealthSigns.Sign.FAILED);
            Attempts.failed(next, at, false, Outcomes.timedOut(next.name(at), failure.message()));
            return;
        }
        next.log(EntryKind.TIMED_OUT, at, false, failure);
        if (next.definition().model(at.step()).onTimeout() == null
                || next.shape.step(at.step()).inFirstOf()) {
            next.fail(at, failure);
            return;
        }
        try {
            next.changeContext(at, next.call(at, () -> next.definition().afterTimeout(at.step(), next.state.context)));
            end(next, at);
        } catch (Throwable thrown) {
            next.functionThrew(at, thrown);
        }
    }

    /** Ends a wait without a further signal. If none came, there is nothing for a compensation to undo. */
    static void end(TransitionBuilder next, StepRef at) {
        StepState step = next.step(at);
        step.action.enter(step.applied > 0 ? Phase.DONE : Phase.SKIPPED);
        step.limit = 0;
    }

    static Failure silence(TransitionBuilder next, StepRef at, boolean undo) {
        Shape.Step shape = next.shape.step(at.step());
        String message = "The signal '" + (undo ? shape.undoSignal() : shape.signal()) + "' did not come in time.";
        return Failure.of(SagaFailure.Kind.REJECTED, shape.name(), "Timeout", message);
    }

    /** Puts the accepted signals that the saga never reached into the context, so that their compensation sees them. */
    static void useForCompensation(TransitionBuilder next, StepRef at) {
        StepState step = next.step(at);
        Shape.Step shape = next.shape.step(at.step());
        if (step.action.phase == Phase.STUCK || !(shape.compensable() || shape.takesMany())) {
            return;
        }
        for (String payload = step.payload; payload != null && step.undo.phase != Phase.STUCK; payload = step.payload) {
            useForCompensation(next, at, payload);
        }
    }

    private static void useForCompensation(TransitionBuilder next, StepRef at, String payload) {
        StepState step = next.step(at);
        // An operator's retry may have readied a compensation that the signal will show to be needless.
        step.undo.enter(Phase.PENDING);
        // An operator may have seen the step done since, and then it is still owed its compensation.
        Phase unconfirmed = step.action.phase == Phase.DONE ? Phase.DONE : Phase.FAILED;
        try {
            apply(next, at, payload);
        } catch (Throwable thrown) {
            Throwable cause = Throwables.unwrap(thrown);
            if (cause instanceof StepRejectedException rejection) {
                reject(next, at, rejection);
                step.action.enter(unconfirmed);
            } else if (cause instanceof StepUnavailableException unavailable && isCommand(next, at)) {
                Outcome.Failed failed = useUnavailableReply(next, at, unavailable);
                next.log(failed.how(), at, false, failed.failure());
                step.signalled = false;
                step.action.enter(unconfirmed);
            } else if (!next.stickUnlessOwnFailure(at, true, thrown)) {
                notApplied(next, at, Failure.thrown(SagaFailure.Kind.ERROR, next.name(at), cause));
            }
        }
    }

    /**
     * The compensation of a single signal runs in doubt. That of many undoes what the context holds, and would leave this
     * one standing, so the signal is kept for an operator.
     */
    private static void notApplied(TransitionBuilder next, StepRef at, Failure failure) {
        StepState step = next.step(at);
        Shape.Step shape = next.shape.step(at.step());
        if (shape.takesMany() && shape.compensable()) {
            next.stick(at, true, failure);
            return;
        }
        step.dropPayload();
        step.action.enter(Phase.FAILED);
        step.doubt = true;
        next.log(EntryKind.FAILED, at, false, failure);
    }
}
