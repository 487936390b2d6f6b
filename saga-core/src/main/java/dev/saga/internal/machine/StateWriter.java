package dev.saga.internal.machine;

import dev.saga.SagaDetails.EntryKind;
import java.io.StringWriter;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.databind.json.JsonMapper;

/**
 * Writes the column {@code state}. It is rewritten at every step, so it is terse and leaves out every default; {@code
 * docs/storage.md} describes it.
 */
public final class StateWriter {
    /** The latest format. A saga is stored in the first one that can hold it. */
    public static final int FORMAT = 2;

    /** A kind is stored as its position here, so add new ones at the end. */
    static final List<EntryKind> ENTRY_KINDS = List.of(
            EntryKind.SUCCEEDED,
            EntryKind.REJECTED,
            EntryKind.UNAVAILABLE,
            EntryKind.FAILED,
            EntryKind.TIMED_OUT,
            EntryKind.INTERRUPTED,
            EntryKind.SENT,
            EntryKind.SKIPPED,
            EntryKind.SIGNALLED,
            EntryKind.CANCELLED,
            EntryKind.DEADLINE_PASSED,
            EntryKind.STUCK,
            EntryKind.RESUMED,
            EntryKind.RESOLVED_RETRY,
            EntryKind.RESOLVED_SUCCEEDED,
            EntryKind.RESOLVED_REJECTED,
            EntryKind.ABANDONED,
            EntryKind.CAUGHT);

    private final JsonGenerator json;

    private StateWriter(JsonGenerator json) {
        this.json = json;
    }

    public static String write(SagaState state) {
        StringWriter text = new StringWriter(96);
        try (JsonGenerator json = JsonMapper.shared().createGenerator(text)) {
            new StateWriter(json).state(state);
        }
        return text.toString();
    }

    private void state(SagaState state) {
        json.writeStartObject();
        int format = state.parent == null && state.captured.isEmpty() ? state.shape.format() : 2;
        json.writeNumberProperty("v", format);
        // Before what changes at each step, so that PostgreSQL's WAL can leave them out.
        texts("captured", state.captured);
        texts("labels", state.labels);
        turn(state.turn);
        textArray("childTurns", state.childTurnNames);
        int count = state.steps.length;
        while (count > 0
                && isPlain(state.steps[count - 1], format)
                && isUntouched(state.steps[count - 1].action)
                && isUntouched(state.steps[count - 1].undo)) {
            count--;
        }
        json.writeArrayPropertyStart("p");
        for (int from = 0, to; from < count; from = to) {
            StepState first = state.steps[from];
            to = from + 1;
            while (to < count && isPlain(first, format) && first.isLike(state.steps[to])) {
                to++;
            }
            run(first, to - from, format);
        }
        json.writeEndArray();
        number("deadline", state.deadline);
        number("incidents", state.incidentCount);
        failure("failure", state.failure);
        if (state.groupContext != null) {
            json.writeObjectPropertyStart("group");
            number("stage", state.groupContext.stage());
            text("context", state.groupContext.context());
            json.writeEndObject();
        }
        if (state.missing != null) {
            json.writeObjectPropertyStart("missing");
            number("step", state.missing.step());
            flag("undo", state.missing.compensation());
            number("since", state.missing.since());
            incident(state.missing.incident());
            json.writeEndObject();
        }
        if (format > 1) {
            family(state);
        }
        holds(state.holds);
        number("dropped", state.history.dropped);
        if (!state.history.entries.isEmpty()) {
            json.writeArrayPropertyStart("h");
            state.history.entries.forEach(entry -> entry(entry, state.startedAt));
            json.writeEndArray();
        }
        json.writeEndObject();
    }

    private void family(SagaState state) {
        ParentLink parent = state.parent;
        if (parent != null) {
            json.writeObjectPropertyStart("parent");
            text("id", parent.sagaId());
            number("step", parent.at().step());
            number("item", parent.at().item());
            text("name", parent.stepName());
            number("round", parent.round());
            number("depth", parent.depth());
            flag("single", parent.single());
            json.writeEndObject();
        }
        flag("released", state.released);
        flag("finished", state.finished);
        progress("reporting", state.reporting);
        text("reported", state.reported == null ? null : state.reported.name());
        // The row's own columns say so only once the last errand is done.
        text("ending", state.ending == null ? null : state.ending.name());
        number("ended", state.endedAt);
    }

    private void turn(@Nullable Turn turn) {
        if (turn != null) {
            json.writeObjectPropertyStart("turn");
            text("name", turn.name());
            text("queue", turn.queue());
            text("standing", turn.standing().name());
            flag("awaited", turn.awaited());
            json.writeEndObject();
        }
    }

    /** Also in format 1. A node of the first release erases them, and then simply runs the steps. */
    private void holds(List<Hold> holds) {
        if (!holds.isEmpty()) {
            json.writeArrayPropertyStart("holds");
            for (Hold hold : holds) {
                json.writeStartObject();
                text("by", hold.participant());
                number("step", hold.step());
                flag("undo", hold.compensation());
                flag("failed", hold.failed());
                number("since", hold.since());
                json.writeEndObject();
            }
            json.writeEndArray();
        }
    }

    /** Like neighbours are written as one run, so that a write costs the same however many there are. */
    private void run(StepState step, int count, int format) {
        if (isPlain(step, format)) {
            json.writeString(brief(step.action)
                    + (isUntouched(step.undo) ? "" : "/" + brief(step.undo))
                    + (count == 1 ? "" : "*" + count));
        } else {
            step(step, format);
        }
    }

    private void step(StepState step, int format) {
        json.writeStartObject();
        progress("do", step.action);
        progress("undo", step.undo);
        flag("doubt", step.doubt);
        flag("unasked", step.conditionFailed);
        flag("signalled", step.signalled);
        flag("stopped", step.stopped);
        text("payload", step.payload);
        textArray("queued", step.queued);
        number("accepted", step.accepted);
        number("applied", step.applied);
        flag("undoSignalled", step.undoSignalled);
        text("undoPayload", step.undoPayload);
        number("round", step.round);
        number("until", step.limit);
        flag("delayed", step.delayed);
        failure("caught", step.caught);
        flag("stalled", step.stalled);
        if (step.report != null) {
            json.writeObjectPropertyStart("report");
            text("kind", step.report.kind().name());
            text("context", step.report.context());
            failure("failure", step.report.failure());
            json.writeEndObject();
        }
        if (step.items != null) {
            json.writeArrayPropertyStart("items");
            step.items.copy().runs().forEach(run -> run(run.state(), run.to() - run.from(), format));
            json.writeEndArray();
        }
        json.writeEndObject();
    }

    private void progress(String name, Progress progress) {
        if (progress.isPlain()) {
            text(name, isUntouched(progress) ? null : brief(progress));
            return;
        }
        json.writeObjectPropertyStart(name);
        text("at", brief(progress));
        number("failures", progress.failures);
        number("crashes", progress.crashes);
        flag("atomic", progress.atomic);
        flag("trial", progress.trial);
        number("wake", progress.wakeAt);
        incident(progress.incident);
        json.writeEndObject();
    }

    private void incident(@Nullable OpenIncident incident) {
        if (incident != null) {
            number("incident", incident.number());
            failure("failure", incident.failure());
        }
    }

    private void failure(String name, @Nullable Failure failure) {
        if (failure != null) {
            json.writeObjectPropertyStart(name);
            text("kind", failure.kind().name());
            text("step", failure.stepName());
            text("code", failure.errorCode());
            text("type", failure.type());
            text("message", failure.message());
            json.writeEndObject();
        }
    }

    private void entry(HistoryEntry entry, long startedAt) {
        json.writeStartArray();
        json.writeNumber(entry.at() - startedAt);
        json.writeNumber(ENTRY_KINDS.indexOf(entry.kind()));
        json.writeNumber(entry.step());
        if (!entry.isPlain() || entry.ref().isItem()) {
            json.writeStartObject();
            if (entry.ref().isItem()) {
                json.writeNumberProperty("item", entry.ref().item());
            }
            number("attempt", entry.attempt());
            flag("undo", entry.compensation());
            text("message", entry.message());
            text("actor", entry.actor());
            text("result", entry.result());
            json.writeEndObject();
        }
        json.writeEndArray();
    }

    private static boolean isPlain(StepState step, int format) {
        return step.isPlain() && (format > 1 || isUntouched(step.undo));
    }

    private static boolean isUntouched(Progress progress) {
        return progress.phase == Phase.PENDING && progress.attempts == 0;
    }

    private static String brief(Progress progress) {
        return progress.phase.code + Integer.toString(progress.attempts);
    }

    private void texts(String name, Map<String, String> texts) {
        if (!texts.isEmpty()) {
            json.writeObjectPropertyStart(name);
            texts.forEach(json::writeStringProperty);
            json.writeEndObject();
        }
    }

    private void textArray(String name, List<String> texts) {
        if (!texts.isEmpty()) {
            json.writeArrayPropertyStart(name);
            texts.forEach(json::writeString);
            json.writeEndArray();
        }
    }

    private void number(String name, long value) {
        if (value != 0) {
            json.writeNumberProperty(name, value);
        }
    }

    private void flag(String name, boolean value) {
        if (value) {
            json.writeBooleanProperty(name, true);
        }
    }

    private void text(String name, @Nullable String value) {
        if (value != null) {
            json.writeStringProperty(name, value);
        }
    }
}
