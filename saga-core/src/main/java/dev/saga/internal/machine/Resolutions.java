package dev.saga.internal.machine;

import dev.saga.SagaDetails.EntryKind;
import dev.saga.SagaFailure;
import dev.saga.internal.definition.OperatorDecision;
import dev.saga.internal.support.Throwables;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The rules for an operator's decision about an incident: retry, succeeded, rejected or abandon. */
final class Resolutions {

    private Resolutions() {}

    static boolean apply(TransitionBuilder next, int number, OperatorDecision decision) {
        OpenIncident incident = next.state.incidents().stream()
                .filter(open -> open.number() == number)
                .findAny()
                .orElse(null);
        if (incident == null) {
            return false;
        }
        StepRef at = incident.at();
        boolean missing = incident.failure().kind() == SagaFailure.Kind.MISSING_DEFINITION;
        EntryKind entry = switch (decision.kind()) {
            case RETRY -> missing ? EntryKind.RESOLVED_RETRY : retry(next, at, incident);
            case SUCCEEDED -> succeeded(next, requireReached(next, at, incident), incident, decision.result());
            case REJECTED -> rejected(next, requireReached(next, at, incident), incident, decision.reason());
            case ABANDON -> {
                Children.abandon(next);
                yield EntryKind.ABANDONED;
            }
        };
        if (missing) {
            next.state.missing = null;
        }
        next.log(
                entry,
                at,
                incident.compensation(),
                decision.reason(),
                decision.actor(),
                resultJson(next, decision.result()));
        return true;
    }

    private static @Nullable String resultJson(TransitionBuilder next, @Nullable Object result) {
        String json = result == null || result == Prospects.ANY_RESULT
                ? null
                : next.definition().jsonOf(result);
        // JSON that was cut off could not be masked by its fields.
        return json == null || json.length() <= HistoryEntry.MAX_RESULT
                ? json
                : "\"(" + json.length() + " characters)\"";
    }

    private static EntryKind retry(TransitionBuilder next, StepRef at, OpenIncident incident) {
        StepState step = next.step(at);
        Progress progress = step.progress(incident.compensation());
        if (incident.failure().kind() == SagaFailure.Kind.CHILD_ABANDONED) {
            throw new IllegalArgumentException(
                    "An abandoned child may have left effects, which another would repeat. Put them right by hand, and use succeeded, rejected or abandon.");
        }
        if (incident.compensation()) {
            progress.enter(Phase.READY);
        } else if (step.caught != null
                || (step.undo.phase == Phase.DONE && !next.shape.step(at.step()).isChild())) {
            // Only its onFailure is asked again, unless the saga has turned back since.
            progress.enter(Phase.FAILED);
        } else {
            // A condition that failed after an attempt is that of repeatUntil, and its round must not run again.
            Phase asking = progress.attempts > 0 ? Phase.ASKING : Phase.PENDING;
            progress.enter(step.conditionFailed ? asking : Phase.READY);
            step.limit = 0;
            if (next.shape.step(at.step()).inFirstOf() && step.payload == null) {
                FirstOf.reopen(next, at.step());
            }
            if (step.undo.phase == Phase.DONE) {
                // Its child has compensated, so a new one takes its place.
                step.round++;
                step.stalled = false;
                progress.attempts = 0;
                step.undo.copyFrom(new Progress());
            }
        }
        progress.failures = 0;
        progress.crashes = 0;
        if (!incident.compensation()) {
            step.conditionFailed = false;
            // A signal that was a rejection is spent, so the fresh attempt may be answered anew.
            step.signalled = step.payload != null && step.accepted == 0;
        }
        return EntryKind.RESOLVED_RETRY;
    }

    private static EntryKind succeeded(
            TransitionBuilder next, StepRef at, OpenIncident incident, @Nullable Object result) {
        if (!incident.compensation() && at.step() == next.shape.pivot() && next.state.failure != null) {
            throw new IllegalArgumentException("The saga turned back before its pivot began, so the pivot cannot have"
                    + " succeeded. Use rejected, or abandon if it was done by hand.");
        }
        Shape.Step shape = next.shape.step(at.step());
        StepState stuck = next.step(at);
        boolean lacksChild = stuck.report == null && incident.failure().kind() != SagaFailure.Kind.CHILD_ABANDONED;
        // A compensation that has begun cannot run again: its participant would take the same key for a repeat.
        boolean undoBegun = stuck.undo.phase == Phase.DONE || (!shape.isChild() && stuck.undo.attempts > 0);
        boolean nothingToUndo = undoBegun || (at.isItem() ? shape.isChild() && lacksChild : shape.hasList());
        if (!incident.compensation()
                && nothingToUndo
                && shape.compensable()
                && !shape.pivot()
                && !next.shape.isPastPivot(at.step())) {
            throw new IllegalArgumentException(
                    "Step '" + incident.step()
                            + "' could not be undone if it were done by hand, and the saga may still turn back. Use retry, rejected or abandon.");
        }
        if (!incident.compensation() && result == null && !stuck.queued.isEmpty() && next.state.failure == null) {
            throw new IllegalArgumentException(
                    "Step '" + incident.step()
                            + "' has accepted further signals, which would go unused. Use retry, or pass a result in place of the signal that failed.");
        }
        if (result != null) {
            applyResult(next, at, incident, result);
        }
        if (incident.compensation()) {
            next.step(at).undo.enter(Phase.DONE);
            stuck.undoPayload = null;
        } else {
            StepState step = next.step(at);
            if (shape.inFirstOf()) {
                FirstOf.skipAllBut(next, at.step());
            }
            Fallbacks.stopUndoing(next, at);
            step.caught = null;
            if (shape.repeats() && result != null) {
                // A result is one round's, and the condition decides whether it was the last.
                Rounds.succeeded(next, at);
                step.conditionFailed = false;
            } else if (shape.takesMany() && result != null) {
                // It stands for one signal. Those behind it are applied next, and then the condition decides.
                step.applied++;
                step.doubt = false;
                step.conditionFailed = false;
                step.action.enter(Phase.READY);
            } else {
                step.limit = 0;
                next.succeed(at);
            }
        }
        if (incident.compensation()) {
            stuck.queued = List.of();
        }
        if (result != null || incident.compensation()) {
            stuck.dropPayload();
        }
        return EntryKind.RESOLVED_SUCCEEDED;
    }

    private static void applyResult(TransitionBuilder next, StepRef at, OpenIncident incident, Object result) {
        BoundDefinition<?> definition = next.definition;
        if (incident.compensation() || definition == null || !definition.takesResult(at.step())) {
            throw new IllegalArgumentException("This node has no function that takes a result for "
                    + (incident.compensation() ? "the compensation of '" : "step '") + incident.step()
                    + "'. Leave the result out.");
        }
        if (result == Prospects.ANY_RESULT) {
            return;
        }
        try {
            next.changeContext(
                    at,
                    next.call(
                            at,
                            () -> definition.withOperatorsResult(
                                    at.step(), next.state.context, next.state.itemJson(at), result)));
        } catch (TransitionAborted tooLate) {
            throw new IllegalArgumentException("The function of step '" + incident.step() + "' did not take the result"
                    + " within the step's timeout and the grace. Mend it, or leave the result out.");
        } catch (Throwable e) {
            if (Throwables.isJvmError(e)) {
                throw e;
            }
            throw new IllegalArgumentException(
                    "Step '" + incident.step() + "' cannot take this result. Give " + Prospects.describeResult(next, at)
                            + ".",
                    e);
        }
    }

    private static EntryKind rejected(
            TransitionBuilder next, StepRef at, OpenIncident incident, @Nullable String reason) {
        boolean isCaught = next.shape.step(at.step()).catches() && next.shape.isLeaf(at);
        if (incident.compensation() || (next.shape.isPastPivot(at.step()) && !isCaught)) {
            throw new IllegalArgumentException(
                    "Only an action up to the pivot can be resolved as rejected, and this is "
                            + (incident.compensation() ? "a compensation" : "past the pivot")
                            + ". Use retry, succeeded or abandon.");
        }
        StepState step = next.step(at);
        Fallbacks.stopUndoing(next, at);
        step.doubt = false;
        step.action.enter(Phase.FAILED);
        String message = Objects.requireNonNullElse(reason, "An operator recorded that the step had no effect.");
        Failure failure = Failure.of(SagaFailure.Kind.REJECTED, incident.step(), "Resolution", message);
        if (incident.failure().kind() == SagaFailure.Kind.CHILD_ABANDONED) {
            step.undo.enter(Phase.DONE);
        }
        if (isCaught) {
            next.fail(at, failure);
        } else {
            next.turnBack(failure);
        }
        return EntryKind.RESOLVED_REJECTED;
    }

    /** A node can lack a step long before the saga gets there, and nobody can vouch for that step yet. */
    private static StepRef requireReached(TransitionBuilder next, StepRef at, OpenIncident incident) {
        SagaState state = next.state;
        boolean reached = incident.compensation()
                ? state.failure != null
                : at.step() < next.shape.endOfStage(Math.min(state.firstUnfinished(), at.step()));
        if (!at.isItem() && !incident.compensation() && state.at(at).items != null) {
            throw new IllegalArgumentException(
                    "Items of step '" + incident.step()
                            + "' have begun, so it cannot be settled as a whole. Deploy that step again, marked retired(); or cancel or abandon the saga.");
        }
        if (!reached && incident.failure().kind() == SagaFailure.Kind.MISSING_DEFINITION) {
            throw new IllegalArgumentException("The saga has not come to what it lacks of step '" + incident.step()
                    + "'. Deploy that step again, marked retired(); or cancel or abandon the saga.");
        }
        return at;
    }
}
