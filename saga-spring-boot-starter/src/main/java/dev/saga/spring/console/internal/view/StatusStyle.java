package dev.saga.spring.console.internal.view;

import static dev.saga.spring.console.internal.view.Html.el;

import dev.saga.SagaDetails.EntryKind;
import dev.saga.SagaDetails.StepStatus;
import dev.saga.SagaParticipant;
import dev.saga.SagaStatus;

/**
 * The label, colour and icon of a status or a timeline entry.
 *
 * @param tone the style sheet's class for its colour
 */
public record StatusStyle(String label, String tone, Icon icon) {

    public static StatusStyle of(SagaStatus status) {
        return switch (status) {
            case STARTED -> new StatusStyle(status.name(), "busy", Icon.DOT);
            case EXECUTING -> new StatusStyle(status.name(), "busy", Icon.PLAY);
            case WAITING -> new StatusStyle(status.name(), "wait", Icon.CLOCK);
            case COMPLETED -> new StatusStyle(status.name(), "good", Icon.CHECK);
            case COMPENSATING -> new StatusStyle(status.name(), "undo", Icon.RETRY);
            case COMPENSATED -> new StatusStyle(status.name(), "undo", Icon.UNDO);
            case STUCK -> new StatusStyle(status.name(), "bad", Icon.ALERT);
            case ABANDONED -> new StatusStyle(status.name(), "idle", Icon.STOP);
        };
    }

    public static StatusStyle of(SagaParticipant.State state) {
        return switch (state) {
            case UP -> new StatusStyle(state.name(), "good", Icon.CHECK);
            case DOWN -> new StatusStyle(state.name(), "bad", Icon.ALERT);
            case PAUSED -> new StatusStyle(state.name(), "wait", Icon.STOP);
        };
    }

    /** A step or an item that was cut short looks neither failed nor alive. */
    public static StatusStyle of(StepStatus status, boolean stopped) {
        if (stopped) {
            return new StatusStyle("Stopped", "idle", Icon.STOP);
        }
        return switch (status) {
            case PENDING -> new StatusStyle("Not reached", "idle", Icon.DOT);
            case SKIPPED -> new StatusStyle("Skipped", "idle", Icon.SKIP);
            case RUNNING -> new StatusStyle("Running", "busy", Icon.PLAY);
            case RETRYING -> new StatusStyle("Retrying", "wait", Icon.RETRY);
            case WAITING -> new StatusStyle("Waiting", "wait", Icon.CLOCK);
            case DONE -> new StatusStyle("Done", "good", Icon.CHECK);
            case FAILED -> new StatusStyle("Failed", "bad", Icon.CROSS);
            case CAUGHT -> new StatusStyle("Failed, and caught", "idle", Icon.SKIP);
            case COMPENSATING -> new StatusStyle("Undoing", "undo", Icon.RETRY);
            case COMPENSATION_SENT -> new StatusStyle("Undo sent", "undo", Icon.SIGNAL);
            case COMPENSATED -> new StatusStyle("Undone", "undo", Icon.UNDO);
            case STUCK -> new StatusStyle("Stuck", "bad", Icon.ALERT);
        };
    }

    /** The label reads on from a step's name, where the entry has one. */
    public static StatusStyle of(EntryKind kind) {
        return switch (kind) {
            case STARTED -> new StatusStyle("started", "busy", Icon.PLAY);
            case SUCCEEDED -> new StatusStyle("succeeded", "good", Icon.CHECK);
            case REJECTED -> new StatusStyle("was rejected", "bad", Icon.CROSS);
            case UNAVAILABLE -> new StatusStyle("found its participant unavailable", "wait", Icon.RETRY);
            case FAILED -> new StatusStyle("failed", "bad", Icon.CROSS);
            case TIMED_OUT -> new StatusStyle("timed out", "bad", Icon.CLOCK);
            case INTERRUPTED -> new StatusStyle("lost its node", "wait", Icon.RETRY);
            case CAUGHT -> new StatusStyle("failed, and the saga went on", "idle", Icon.SKIP);
            case SENT -> new StatusStyle("sent its command", "busy", Icon.SIGNAL);
            case SKIPPED -> new StatusStyle("was skipped", "idle", Icon.SKIP);
            case SIGNALLED -> new StatusStyle("received a signal", "busy", Icon.SIGNAL);
            case CANCELLED -> new StatusStyle("was cancelled", "undo", Icon.STOP);
            case CANCEL_NOTED -> new StatusStyle("had turned back already when it was cancelled", "idle", Icon.PERSON);
            case DEADLINE_PASSED -> new StatusStyle("passed its deadline", "undo", Icon.CLOCK);
            case STUCK -> new StatusStyle("got stuck", "bad", Icon.ALERT);
            case RESUMED -> new StatusStyle("resumed on a node that has its definition", "busy", Icon.PLAY);
            case RESOLVED_RETRY -> new StatusStyle("was retried", "busy", Icon.PERSON);
            case RESOLVED_SUCCEEDED -> new StatusStyle("was marked as done", "busy", Icon.PERSON);
            case RESOLVED_REJECTED -> new StatusStyle("was marked as without effect", "busy", Icon.PERSON);
            case ABANDONED -> new StatusStyle("was abandoned", "idle", Icon.STOP);
            case COMPLETED -> new StatusStyle("completed", "good", Icon.FLAG);
            case COMPENSATED -> new StatusStyle("ended, undone", "undo", Icon.FLAG);
        };
    }

    public Html badge() {
        return el("span.badge." + tone, icon.draw(), label);
    }

    public Html roundIcon() {
        return el("span.disc." + tone, icon.draw());
    }
}
