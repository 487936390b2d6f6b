package dev.saga.internal.machine;

import dev.saga.SagaDetails.StepKind;
import dev.saga.internal.definition.Backoff;
import dev.saga.internal.machine.Machine.Admission;
import java.time.Duration;
import java.util.Objects;

/** When an {@link Errand} begins, what it is to do, and what its outcome does to the saga that made it. */
public final class ErrandAttempts {

    private static final Duration FIRST_PAUSE = Duration.ofMillis(100);

    private static final Backoff PAUSES = new Backoff(Integer.MAX_VALUE, FIRST_PAUSE, Duration.ofSeconds(30), true);

    private static final int MAX_FAILED_STARTS = 8;

    private ErrandAttempts() {}

    /** What this running errand of the saga with this id is to do. */
    public static Errand errand(String sagaId, SagaState state, AttemptId attempt) {
        if (attempt.at().isWholeSaga() && state.parent == null) {
            return new Errand.WakeNext(Objects.requireNonNull(state.turn).queue());
        }
        if (attempt.at().isWholeSaga()) {
            // A saga that has moved on since the errand began may have nothing new to say. A stale report is harmless.
            ChildReport.Kind kind = Objects.requireNonNullElse(
                    Children.currentReport(state), state.finished ? ChildReport.Kind.FINISHED : ChildReport.Kind.STUCK);
            String context = kind.isEnding() || kind == ChildReport.Kind.FINISHED ? state.context : null;
            return new Errand.Report(
                    Objects.requireNonNull(state.parent), new ChildReport(kind, context, state.failure));
        }
        StepRef at = attempt.at();
        Shape.Step shape = state.shape.step(at.step());
        ParentLink link = new ParentLink(
                sagaId,
                at,
                shape.name(),
                attempt.round(),
                state.parent == null ? 1 : state.parent.depth() + 1,
                shape.kind() == StepKind.CHILD);
        String name = Objects.requireNonNull(shape.child());
        String context = Objects.requireNonNull(state.itemJson(at));
        if (attempt.compensation()) {
            return new Errand.Tell(link, name, context, Children.order(state, at));
        }
        boolean pastPivot = state.shape.isPastPivot(at.step());
        return new Errand.Start(
                link,
                name,
                context,
                state.captured,
                state.turn,
                state.childTurnNames,
                pastPivot,
                pastPivot || shape.pivot());
    }

    /** Begins the errand of the saga as a whole, and the orders to release or abandon. {@link Backward} orders the undoing. */
    static void beginErrands(TransitionBuilder next, Admission admission) {
        SagaState state = next.state;
        for (int i = 0; i < state.steps.length; i++) {
            if (next.shape.step(i).isChild() && (state.isEnded() || cannotTurnBack(state))) {
                Items.readyUndo(
                        next,
                        i,
                        at -> Children.isOpen(state, at)
                                && (state.isEnded() || state.at(at).isFinished()));
                state.where(i, i + 1, item -> item.undo.phase == Phase.READY)
                        .forEach(at -> beginIfDue(next, next.step(at).undo, admission));
            }
        }
        if (state.reporting.phase != Phase.RUNNING) {
            boolean owed = Children.owesReport(state) || Turns.owesWakeUp(state);
            if (!owed || state.reporting.phase == Phase.PENDING) {
                state.reporting.enter(owed ? Phase.READY : Phase.PENDING);
            }
            beginIfDue(next, state.reporting, admission);
        }
    }

    static void beginIfDue(TransitionBuilder next, Progress errand, Admission admission) {
        if (admission != Admission.NONE && errand.phase == Phase.READY && errand.wakeAt <= next.now) {
            errand.enter(Phase.RUNNING);
            errand.attempts++;
        }
    }

    /**
     * A failed errand is repeated for as long as it takes. Only a start gets stuck, if its failures are no outage:
     * there is then no other saga that could show the trouble.
     */
    static void record(TransitionBuilder next, AttemptId attempt, Outcome outcome) {
        StepRef at = attempt.at();
        boolean ofWholeSaga = at.isWholeSaga();
        Progress errand = ofWholeSaga ? next.state.reporting : next.step(at).progress(attempt.compensation());
        if (outcome instanceof Outcome.Answered && ofWholeSaga && next.state.parent == null) {
            Turns.wokeNext(next.state);
            errand.enter(Phase.PENDING);
        } else if (outcome instanceof Outcome.Answered answered && ofWholeSaga) {
            next.state.reported = Objects.requireNonNull(answered.report()).kind();
            errand.enter(Phase.PENDING);
        } else if (outcome instanceof Outcome.Answered answered) {
            errand.enter(next.state.isEnded() ? Phase.DONE : Phase.CHILD);
            // An abandoned child and an undone one both end with their undo done. Only the doubt tells them apart.
            next.step(at).doubt = next.state.isEnded()
                    && (answered.report() == null || answered.report().kind() != ChildReport.Kind.COMPENSATED);
            if (answered.report() != null) {
                ChildReports.receive(next, at, attempt.round(), answered.report());
            }
        } else if (outcome instanceof Outcome.Refused refused) {
            next.stick(at, attempt.compensation(), refused.failure());
        } else if (outcome instanceof Outcome.Failed failed) {
            next.log(failed.how(), at, attempt.compensation(), failed.failure());
            boolean isStart = !ofWholeSaga && !attempt.compensation();
            if (isStart && !failed.notCounted() && ++errand.failures >= MAX_FAILED_STARTS) {
                next.stick(at, false, failed.failure());
            } else {
                errand.enter(Phase.READY, next.after(PAUSES.delayAfter(errand.attempts, next.random)));
            }
        } else {
            errand.enter(Phase.READY);
        }
    }

    private static boolean cannotTurnBack(SagaState state) {
        int pivot = state.shape.pivot();
        return state.failure == null
                && ((pivot >= 0 && state.steps[pivot].isFinished())
                        || (state.finished && (state.parent == null || state.released)));
    }
}
