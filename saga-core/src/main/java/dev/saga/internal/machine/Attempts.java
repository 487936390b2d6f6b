package dev.saga.internal.machine;

import dev.saga.SagaDetails.EntryKind;
import dev.saga.SagaFailure;
import dev.saga.internal.definition.Backoff;
import dev.saga.internal.definition.StepModel;
import dev.saga.internal.machine.Machine.Admission;
import java.time.Duration;
import java.util.Objects;
import java.util.function.Supplier;

/** The rules for attempts: when one begins, and how its outcome leads to a retry, doubt, a failure or an incident. */
final class Attempts {

    private Attempts() {}

    static void beginIfDue(TransitionBuilder next, StepRef at, boolean compensation, Admission admission) {
        Progress progress = next.step(at).progress(compensation);
        if (next.shape.step(at.step()).isChild()) {
            ErrandAttempts.beginIfDue(next, progress, admission);
            return;
        }
        boolean admitted = admission == Admission.ALL
                || (admission == Admission.NO_SUSPECTS && progress.crashes < Crashes.SUSPECT);
        if (!admitted || progress.phase != Phase.READY || progress.wakeAt > next.now) {
            return;
        }
        Gate.Entry entry = Holds.enter(next, at, compensation);
        if (entry != Gate.Entry.HELD) {
            progress.enter(Phase.RUNNING);
            progress.attempts++;
            progress.trial = entry == Gate.Entry.TRIAL;
            progress.atomic = next.definition().model(at.step()).transactional();
            if (!compensation) {
                Waits.expectReply(next.step(at));
            }
        }
    }

    static void record(TransitionBuilder next, AttemptId attempt, Outcome outcome) {
        if (!next.state.isRunning(attempt)) {
            return;
        }
        if (next.state.isErrand(attempt)) {
            ErrandAttempts.record(next, attempt, outcome);
            return;
        }
        StepRef at = attempt.at();
        boolean undo = attempt.compensation();
        if (outcome instanceof Outcome.Unknown unknown) {
            unknown(next, at, undo, unknown);
            return;
        }
        if (outcome instanceof Outcome.Crashed crashed) {
            crashed(next, at, undo, crashed);
            return;
        }
        next.step(at).progress(undo).crashes = 0;
        if (outcome instanceof Outcome.Succeeded succeeded) {
            succeeded(next, at, undo, succeeded);
        } else if (outcome instanceof Outcome.Rejected rejected) {
            next.log(EntryKind.REJECTED, at, undo, rejected.failure());
            giveUp(next, at, undo, rejected.failure());
        } else if (outcome instanceof Outcome.Failed failed) {
            failed(next, at, undo, failed);
        } else if (outcome instanceof Outcome.ResultNotStored notStored) {
            next.step(at).doubt |= notStored.effectTaken();
            next.functionThrew(at, notStored.cause());
        } else if (outcome instanceof Outcome.Unreadable unreadable) {
            next.stick(at, undo, Failure.unreadable(next.name(at), unreadable.cause()));
        }
    }

    private static void succeeded(TransitionBuilder next, StepRef at, boolean undo, Outcome.Succeeded outcome) {
        try {
            // Only in a group or for an item is the user's result function still to be called.
            Supplier<String> change = () -> outcome.change().apply(next.state.context);
            next.changeContext(at, !undo && next.shape.sharesContext(at.step()) ? next.call(at, change) : change.get());
        } catch (StaleContext stale) {
            next.step(at).undo.enter(Phase.READY);
            return;
        } catch (Throwable thrown) {
            if (!undo) {
                next.step(at).doubt = true;
                next.functionThrew(at, thrown);
                return;
            }
            // A compensation is done even if its changes to the context cannot be kept.
            if (next.stickUnlessOwnFailure(at, true, thrown)) {
                return;
            }
        }
        if (undo && next.shape.step(at.step()).undoSignal() != null) {
            UndoReplies.await(next, at);
            return;
        } else if (undo) {
            next.step(at).undo.enter(Phase.DONE);
        } else if (next.shape.step(at.step()).signal() != null) {
            Waits.awaitConfirmation(next, at);
            return;
        } else if (next.shape.step(at.step()).repeats()) {
            Rounds.succeeded(next, at);
        } else {
            next.succeed(at);
        }
        next.log(EntryKind.SUCCEEDED, at, undo, null);
    }

    static void failed(TransitionBuilder next, StepRef at, boolean undo, Outcome.Failed outcome) {
        StepState step = next.step(at);
        Progress progress = step.progress(undo);
        step.doubt |= outcome.inDoubt() && !undo && !progress.atomic;
        next.log(outcome.how(), at, undo, outcome.failure());
        // A late reply is about an attempt that has been counted already.
        boolean isOpen = progress.phase == Phase.RUNNING || progress.phase == Phase.WAITING;
        boolean ofOutage = Holds.isOfOutage(next, at, undo);
        if (ofOutage) {
            Rounds.delayed(next, at, undo);
        }
        boolean counts = !outcome.notCounted() && !ofOutage;
        if (isOpen && counts) {
            progress.failures++;
        }
        Backoff policy = policy(next, at, undo);
        // A reply that came while the command seemed to fail is its outcome, even on the last attempt.
        boolean answered = undo ? step.undoPayload != null : step.doubt && step.payload != null;
        if (counts && !answered && progress.failures >= policy.attempts()) {
            giveUp(next, at, undo, outcome.failure());
            return;
        }
        Duration backoff = policy.delayAfter(progress.failures, next.random);
        long wakeAt = next.after(backoff.compareTo(outcome.retryAfter()) > 0 ? backoff : outcome.retryAfter());
        progress.enter(Phase.READY, isOpen ? wakeAt : Math.max(wakeAt, progress.wakeAt));
    }

    private static void unknown(TransitionBuilder next, StepRef at, boolean undo, Outcome.Unknown outcome) {
        StepState step = next.step(at);
        Progress progress = step.progress(undo);
        step.doubt |= outcome != Outcome.Unknown.WITHDRAWN && !undo && !progress.atomic;
        String name = next.name(at);
        if (outcome == Outcome.Unknown.HUNG) {
            String message = "The attempt still ran after its timeout and the grace, so its effect may yet land.";
            next.stick(at, undo, Failure.of(SagaFailure.Kind.HUNG, name, "Timeout", message));
            return;
        }
        next.log(EntryKind.INTERRUPTED, at, undo, null);
        if (outcome == Outcome.Unknown.CRASHED && ++progress.crashes >= Crashes.LIMIT) {
            String message = "The node died during " + Crashes.LIMIT + " attempts in a row.";
            next.stick(at, undo, Failure.of(SagaFailure.Kind.CRASHED, name, "Crash", message));
        } else {
            progress.enter(Phase.READY);
        }
    }

    private static void crashed(TransitionBuilder next, StepRef at, boolean undo, Outcome.Crashed outcome) {
        StepState step = next.step(at);
        Progress progress = step.progress(undo);
        step.doubt |= outcome.called() && !undo && !progress.atomic;
        Failure failure = Failure.thrown(SagaFailure.Kind.CRASHED, next.name(at), outcome.cause());
        next.log(EntryKind.INTERRUPTED, at, undo, failure);
        if (++progress.crashes >= Crashes.LIMIT) {
            next.stick(at, undo, failure);
        } else {
            progress.enter(Phase.READY, next.after(Crashes.pauseAfter(progress.crashes)));
        }
    }

    private static void giveUp(TransitionBuilder next, StepRef at, boolean undo, Failure failure) {
        if (undo) {
            next.stick(at, true, failure);
        } else {
            next.fail(at, failure);
        }
    }

    private static Backoff policy(TransitionBuilder next, StepRef at, boolean undo) {
        StepModel<?> model = next.definition().model(at.step());
        Backoff declared = undo ? model.compensationRetry() : model.retry();
        boolean cannotTurnBack = undo || at.step() == next.shape.pivot() || next.shape.isPastPivot(at.step());
        return Objects.requireNonNullElse(declared, cannotTurnBack ? Backoff.ABOUT_AN_HOUR : Backoff.BEFORE_PIVOT);
    }
}
