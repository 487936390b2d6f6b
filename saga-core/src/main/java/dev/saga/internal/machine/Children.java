package dev.saga.internal.machine;

import dev.saga.SagaDetails.EntryKind;
import dev.saga.SagaFailure;
import dev.saga.SagaStatus;
import dev.saga.internal.definition.Backoff;
import dev.saga.internal.machine.Machine.Admission;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The rules between a parent and its children. No transaction spans two sagas, so they talk by {@link Errand}s. The
 * parent starts a child, and the child reports when it is stuck, has turned back, has run its last step or has ended. A
 * child is open from its start until the parent knows that it has ended, and the parent gives each open child one last
 * order. A saga that has ended still makes the errands that it owes.
 */
public final class Children {
    private static final Duration FIRST_PAUSE = Duration.ofMillis(100);
    private static final Backoff PAUSES = new Backoff(Integer.MAX_VALUE, FIRST_PAUSE, Duration.ofSeconds(30), true);

    private static final int MAX_FAILED_STARTS = 8;

    private Children() {}

    /** What this running errand of the saga with this id is to do. */
    public static Errand errand(String sagaId, SagaState state, AttemptId attempt) {
        if (attempt.step() < 0 && state.parent == null) {
            return new Errand.WakeNext(Objects.requireNonNull(state.turn).queue());
        }
        if (attempt.step() < 0) {
            // A saga that has moved on since the errand began may have nothing new to say. A stale report is harmless.
            ChildReport.Kind kind = Objects.requireNonNullElse(
                    standing(state), state.finished ? ChildReport.Kind.FINISHED : ChildReport.Kind.STUCK);
            String context = kind.isEnding() || kind == ChildReport.Kind.FINISHED ? state.context : null;
            return new Errand.Report(
                    Objects.requireNonNull(state.parent), new ChildReport(kind, context, state.failure));
        }
        StepRef at = attempt.at();
        Shape.Step shape = state.shape.step(at.step());
        ParentLink link = new ParentLink(
                sagaId, at, shape.name(), attempt.round(), state.parent == null ? 1 : state.parent.depth() + 1);
        String name = Objects.requireNonNull(shape.child());
        String context = Objects.requireNonNull(state.itemJson(at));
        if (attempt.compensation()) {
            return new Errand.Tell(link, name, context, order(state, at));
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
        ChildReport.Kind standing = state.parent == null ? null : standing(state);
        return standing != null && standing != state.reported;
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

    /** Begins the errand of the saga as a whole, and the orders to release or abandon. {@link Backward} orders the undoing. */
    static void beginErrands(TransitionBuilder next, Admission admission) {
        SagaState state = next.state;
        for (int i = 0; i < state.steps.length; i++) {
            if (next.shape.step(i).isChild() && (state.isEnded() || cannotTurnBack(state))) {
                Items.readyUndo(
                        next,
                        i,
                        at -> isOpen(state, at)
                                && (state.isEnded() || state.at(at).isFinished()));
                state.where(i, i + 1, item -> item.undo.phase == Phase.READY)
                        .forEach(at -> beginIfDue(next, next.step(at).undo, admission));
            }
        }
        if (state.reporting.phase != Phase.RUNNING) {
            boolean owed = owesReport(state) || Turns.owesWakeUp(state);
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
        boolean ofWholeSaga = at.step() < 0;
        Progress errand = ofWholeSaga ? next.state.reporting : next.step(at).progress(attempt.compensation());
        if (outcome instanceof Outcome.Answered && ofWholeSaga && next.state.parent == null) {
            Turns.wokeNext(next.state);
            errand.enter(Phase.PENDING);
        } else if (outcome instanceof Outcome.Answered answered && ofWholeSaga) {
            next.state.reported = Objects.requireNonNull(answered.report()).kind();
            errand.enter(Phase.PENDING);
        } else if (outcome instanceof Outcome.Answered answered) {
            errand.enter(next.state.isEnded() ? Phase.DONE : Phase.CHILD);
            // An abandoned child is closed like one that was undone, and only this tells them apart.
            next.step(at).doubt = next.state.isEnded()
                    && (answered.report() == null || answered.report().kind() != ChildReport.Kind.COMPENSATED);
            if (answered.report() != null) {
                receive(next, at, attempt.round(), answered.report());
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

    /** Stores a child's report for the parent's worker. One that is repeated, or that comes too late, is ignored. */
    static void receive(TransitionBuilder next, StepRef at, int round, ChildReport report) {
        StepState child = next.state.at(at);
        ChildReport.Kind kind = report.kind();
        if (next.state.isEnded()
                || child.round != round
                || !isOpen(child)
                || (child.report != null && child.report.kind().isEnding())) {
            return;
        }
        if (!child.stalled
                && (kind == ChildReport.Kind.STUCK_COMPENSATING
                        || (kind == ChildReport.Kind.STUCK && !child.isFinished()))) {
            next.step(at).stalled = true;
            next.markChanged();
        }
        boolean awaited = child.report == null && !isDecided(child);
        boolean isNews = switch (kind) {
            case STUCK -> false;
            case COMPENSATING, STUCK_COMPENSATING -> awaited && turnsParentBack(next.shape, at.step());
            case FINISHED -> awaited;
            case COMPLETED, COMPENSATED, ABANDONED -> true;
        };
        if (isNews) {
            next.step(at).report = isDecided(child) ? new ChildReport(kind, null, null) : report;
            next.markChanged();
        }
    }

    /** Applies the stored reports. That of a stuck child waits for the operator. */
    static void useReports(TransitionBuilder next) {
        for (StepRef at :
                next.state.where(child -> child.report != null && isOpen(child) && child.action.phase != Phase.STUCK)) {
            StepState child = next.step(at);
            ChildReport report = Objects.requireNonNull(child.report);
            boolean awaited = !isDecided(child) && next.state.failure == null;
            child.stalled &= !report.kind().isEnding() && report.kind() != ChildReport.Kind.FINISHED;
            switch (report.kind()) {
                case STUCK, COMPENSATING, STUCK_COMPENSATING -> turnedBack(next, at, report, awaited);
                case FINISHED, COMPLETED -> finished(next, at, report, awaited);
                case COMPENSATED -> compensated(next, at, report, awaited);
                case ABANDONED -> abandoned(next, at, awaited);
            }
        }
    }

    /** Applies a parent's order to its child, and returns the outcome of the parent's errand. */
    static Outcome obey(TransitionBuilder next, Errand.Order order) {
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

    private static void finished(TransitionBuilder next, StepRef at, ChildReport report, boolean awaited) {
        StepState child = next.step(at);
        if (awaited) {
            try {
                next.changeContext(
                        at,
                        next.call(
                                at,
                                () -> next.definition()
                                        .withChild(
                                                at.step(),
                                                next.state.context,
                                                Objects.requireNonNull(report.context()))));
                next.succeed(at);
                next.log(EntryKind.SUCCEEDED, at, false, null);
            } catch (Throwable thrown) {
                next.functionThrew(at, thrown);
            }
        }
        if (child.action.phase == Phase.STUCK) {
            return;
        }
        child.report = null;
        if (child.undo.phase == Phase.STUCK) {
            return;
        }
        if (report.kind() == ChildReport.Kind.COMPLETED && order(next.state, at) == Errand.Order.UNDO) {
            next.stick(
                    at,
                    true,
                    Failure.of(
                            SagaFailure.Kind.REJECTED,
                            next.name(at),
                            "Completed",
                            "The child has completed, so it cannot be undone."));
        } else if (report.kind() == ChildReport.Kind.COMPLETED) {
            child.undo.enter(Phase.DONE);
        }
    }

    /** The parent need not wait for the child's ending to stop its siblings, and to undo them. */
    private static void turnedBack(TransitionBuilder next, StepRef at, ChildReport report, boolean awaited) {
        next.step(at).report = null;
        if (awaited) {
            reject(next, at, report);
        }
    }

    private static boolean turnsParentBack(Shape shape, int step) {
        return !shape.step(step).catches() && !shape.step(step).pivot() && !shape.isPastPivot(step);
    }

    private static void reject(TransitionBuilder next, StepRef at, ChildReport report) {
        Failure own = Objects.requireNonNull(report.failure());
        Failure failure =
                new Failure(SagaFailure.Kind.REJECTED, next.name(at), own.errorCode(), own.type(), own.message());
        next.log(EntryKind.REJECTED, at, false, failure);
        next.fail(at, failure);
    }

    private static void compensated(TransitionBuilder next, StepRef at, ChildReport report, boolean awaited) {
        StepState child = next.step(at);
        child.undo.enter(Phase.DONE);
        if (awaited) {
            reject(next, at, report);
        } else {
            child.action.enter(isDecided(child) ? child.action.phase : Phase.FAILED);
            next.log(EntryKind.SUCCEEDED, at, true, null);
        }
        // An onFailure is still to get the child's context.
        child.report = awaited && child.caught != null ? report : null;
    }

    private static void abandoned(TransitionBuilder next, StepRef at, boolean awaited) {
        StepState child = next.step(at);
        child.report = null;
        if (child.undo.isUnderWay() && order(next.state, at) == Errand.Order.RELEASE) {
            // An operator has marked the step as done, or the saga is about to complete in any case.
            child.undo.enter(Phase.DONE);
        } else if (child.undo.phase != Phase.STUCK) {
            child.action.enter(awaited || isDecided(child) ? child.action.phase : Phase.FAILED);
            next.stick(
                    at,
                    !awaited,
                    Failure.of(
                            SagaFailure.Kind.CHILD_ABANDONED,
                            next.name(at),
                            "Abandoned",
                            "An operator abandoned the child, so some of its effects may stand."));
        }
    }

    private static Errand.Order order(SagaState state, StepRef at) {
        if (state.isEnded()) {
            return Errand.Order.ABANDON;
        }
        return state.failure != null || state.at(at).caught != null ? Errand.Order.UNDO : Errand.Order.RELEASE;
    }

    private static boolean cannotTurnBack(SagaState state) {
        int pivot = state.shape.pivot();
        return state.failure == null
                && ((pivot >= 0 && state.steps[pivot].isFinished())
                        || (state.finished && (state.parent == null || state.released)));
    }

    /** What a child has to report now; null if nothing. */
    private static ChildReport.@Nullable Kind standing(SagaState state) {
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

    private static boolean isOpen(StepState child) {
        return child.action.attempts > 0 && child.undo.phase != Phase.DONE;
    }

    private static boolean isDecided(StepState child) {
        return child.isFinished() || child.action.phase == Phase.FAILED;
    }
}
