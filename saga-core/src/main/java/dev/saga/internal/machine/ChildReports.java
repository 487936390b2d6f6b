package dev.saga.internal.machine;

import dev.saga.SagaDetails.EntryKind;
import dev.saga.SagaFailure;
import java.util.Objects;

/** What a parent does with its children's reports. It stores each one, and its worker applies them. */
final class ChildReports {

    private ChildReports() {}

    /** Stores a child's report for the parent's worker. One that is repeated, or that comes too late, is ignored. */
    static void receive(TransitionBuilder next, StepRef at, int round, ChildReport report) {
        StepState child = next.state.at(at);
        ChildReport.Kind kind = report.kind();
        if (next.state.isEnded()
                || child.round != round
                || !Children.isOpen(child)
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
        for (StepRef at : next.state.where(
                child -> child.report != null && Children.isOpen(child) && child.action.phase != Phase.STUCK)) {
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
        if (report.kind() == ChildReport.Kind.COMPLETED && Children.order(next.state, at) == Errand.Order.UNDO) {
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
        if (child.undo.isUnderWay() && Children.order(next.state, at) == Errand.Order.RELEASE) {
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

    private static boolean isDecided(StepState child) {
        return child.isFinished() || child.action.phase == Phase.FAILED;
    }
}
