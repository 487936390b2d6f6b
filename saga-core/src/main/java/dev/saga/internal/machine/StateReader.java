package dev.saga.internal.machine;

import dev.saga.SagaFailure;
import dev.saga.SagaStatus;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * Reads what {@link StateWriter} wrote. From format 2 on, a field or a constant that it does not know is a {@link
 * LaterReleaseException}. Anything else that does not fit is another {@link RuntimeException}.
 */
public final class StateReader {

    private static final Set<String> OF_SAGA = Set.of(
            "v",
            "captured",
            "labels",
            "p",
            "deadline",
            "incidents",
            "failure",
            "group",
            "missing",
            "dropped",
            "h",
            "parent",
            "released",
            "finished",
            "reporting",
            "reported",
            "ending",
            "ended",
            "holds",
            "turn",
            "childTurns");
    private static final Set<String> OF_STEP = Set.of(
            "do",
            "undo",
            "doubt",
            "unasked",
            "signalled",
            "payload",
            "queued",
            "accepted",
            "applied",
            "undoSignalled",
            "undoPayload",
            "round",
            "until",
            "delayed",
            "caught",
            "stalled",
            "stopped",
            "report",
            "items");
    private static final Set<String> OF_PROGRESS =
            Set.of("at", "failures", "crashes", "atomic", "trial", "wake", "incident", "failure");
    private static final Set<String> OF_FAILURE = Set.of("kind", "step", "code", "type", "message");
    private static final Set<String> OF_ENTRY = Set.of("item", "attempt", "undo", "message", "actor", "result");
    private static final Set<String> OF_GROUP = Set.of("stage", "context");
    private static final Set<String> OF_MISSING = Set.of("step", "undo", "since", "incident", "failure");
    private static final Set<String> OF_PARENT = Set.of("id", "step", "item", "name", "round", "depth", "single");
    private static final Set<String> OF_HOLD = Set.of("by", "step", "undo", "failed", "since");
    private static final Set<String> OF_TURN = Set.of("name", "queue", "standing", "awaited");
    private static final Set<String> OF_REPORT = Set.of("kind", "context", "failure");

    /** The columns of a row that make up its state. A search leaves the context empty. */
    public record Columns(String state, String context, SagaStatus status, long startedAt, long endedAt) {}

    private final SagaState state;
    private final int format;

    private StateReader(SagaState state, int format) {
        this.state = state;
        this.format = format;
    }

    /** The format that the text says it has; 0 if it is too damaged to tell. */
    public static int formatOf(String state) {
        try {
            return JsonMapper.shared().readTree(state).path("v").asInt(0);
        } catch (JacksonException damaged) {
            return 0;
        }
    }

    public static SagaState read(Shape shape, Columns columns) {
        return read(shape, columns, null);
    }

    /** The same, with the lists of an earlier state of the saga if their column has not changed since. */
    public static SagaState read(Shape shape, Columns columns, @Nullable SagaState earlier) {
        JsonNode json = JsonMapper.shared().readTree(columns.state());
        int format = json.required("v").intValue();
        if (format < shape.format()
                || format > StateWriter.FORMAT
                || !json.required("p").isArray()) {
            throw new IllegalArgumentException("Unknown format");
        }
        SagaState state = new SagaState(shape, columns.context(), columns.startedAt());
        state.ending = columns.status().isEnded() ? columns.status() : null;
        state.endedAt = columns.endedAt();
        StateReader reader = new StateReader(state, format);
        reader.saga(json);
        reader.lists(earlier);
        return state;
    }

    private void saga(JsonNode json) {
        ItemStates steps = steps(known(json, OF_SAGA).required("p"), -1, state.steps.length);
        for (int i = 0; i < steps.size(); i++) {
            state.steps[i].copyFrom(steps.get(i));
        }
        state.deadline = json.path("deadline").asLong(0);
        state.incidentCount = json.path("incidents").asInt(0);
        state.failure = failure(json.path("failure"));
        if (json.has("group")) {
            JsonNode group = known(json.required("group"), OF_GROUP);
            state.groupContext = new SagaState.GroupContext(
                    group.path("stage").asInt(0), group.required("context").stringValue());
        }
        if (json.has("missing")) {
            JsonNode missing = known(json.required("missing"), OF_MISSING);
            int step = Objects.checkIndex(missing.path("step").asInt(0), state.steps.length);
            boolean undo = missing.has("undo");
            state.missing = new SagaState.Missing(
                    step, undo, missing.path("since").asLong(0), incident(missing, StepRef.of(step), undo));
        }
        state.history.dropped = json.path("dropped").asInt(0);
        for (JsonNode entry : json.path("h")) {
            state.history.entries.add(entry(entry));
        }
        if (json.has("holds")) {
            state.holds = json.required("holds").valueStream().map(this::hold).toList();
        }
        if (format > 1) {
            family(json);
            state.turn = json.has("turn") ? turn(json.required("turn")) : null;
            state.childTurnNames = json.path("childTurns")
                    .valueStream()
                    .map(JsonNode::stringValue)
                    .toList();
            state.captured = texts(json.path("captured"));
            state.labels = texts(json.path("labels"));
        }
    }

    private Hold hold(JsonNode json) {
        return new Hold(
                known(json, OF_HOLD).required("by").stringValue(),
                Objects.checkIndex(json.path("step").asInt(0), state.steps.length),
                json.has("undo"),
                json.has("failed"),
                json.required("since").longValue());
    }

    private Turn turn(JsonNode json) {
        return new Turn(
                known(json, OF_TURN).required("name").stringValue(),
                UUID.fromString(json.required("queue").stringValue()).toString(),
                constant(Turn.Standing.class, json.required("standing")),
                json.has("awaited"));
    }

    private void family(JsonNode json) {
        if (json.has("parent")) {
            JsonNode parent = known(json.required("parent"), OF_PARENT);
            state.parent = new ParentLink(
                    parent.required("id").stringValue(),
                    new StepRef(
                            parent.path("step").asInt(0), parent.path("item").asInt(0)),
                    parent.required("name").stringValue(),
                    parent.path("round").asInt(0),
                    parent.path("depth").asInt(0),
                    parent.has("single"));
        }
        state.released = json.has("released");
        state.finished = json.has("finished");
        progress(json.path("reporting"), state.reporting, StepRef.WHOLE_SAGA, false);
        state.reported = json.has("reported") ? constant(ChildReport.Kind.class, json.required("reported")) : null;
        if (json.has("ending")) {
            state.ending = constant(SagaStatus.class, json.required("ending"));
            state.endedAt = json.required("ended").longValue();
        }
    }

    private void lists(@Nullable SagaState earlier) {
        if (format == 1 || state.context.isEmpty() || Arrays.stream(state.steps).allMatch(step -> step.items == null)) {
            return;
        }
        StoredContext stored = earlier != null && state.context.equals(earlier.contextColumn)
                ? new StoredContext(earlier.context, earlier.lists)
                : StoredContext.parse(state.context);
        for (int i = 0; i < state.steps.length; i++) {
            if (stored.lists().getOrDefault(i, List.of()).size() != state.steps[i].itemCount()) {
                throw new IllegalArgumentException("The column 'context' lacks items of step " + i);
            }
        }
        state.contextColumn = state.context;
        state.context = stored.context();
        state.lists = stored.lists();
    }

    /** The items of the step with this index, or for -1 the steps. */
    private ItemStates steps(JsonNode array, int owner, int limit) {
        ItemStates steps = new ItemStates();
        for (JsonNode json : array) {
            StepState step = new StepState();
            int count = 1;
            if (json.isObject()) {
                step(json, step, owner < 0 ? StepRef.of(steps.size()) : new StepRef(owner, steps.size()));
            } else {
                String[] run = json.stringValue().split("\\*", 2);
                String[] directions = run[0].split("/", 2);
                for (int i = 0; i < directions.length; i++) {
                    brief(directions[i], step.progress(i == 1));
                }
                count = run.length == 2 ? Integer.parseInt(run[1]) : 1;
            }
            if (count < 0 || count > limit - steps.size()) {
                throw new IllegalArgumentException("Too many steps or items");
            }
            steps.append(step, count);
        }
        return steps;
    }

    private void step(JsonNode json, StepState step, StepRef at) {
        progress(known(json, OF_STEP).path("do"), step.action, at, false);
        progress(json.path("undo"), step.undo, at, true);
        step.doubt = json.has("doubt");
        step.conditionFailed = json.has("unasked");
        step.signalled = json.has("signalled");
        step.stopped = json.has("stopped");
        step.payload = text(json, "payload");
        if (format == 1) {
            return;
        }
        step.queued =
                json.path("queued").valueStream().map(JsonNode::stringValue).toList();
        step.accepted = json.path("accepted").asInt(0);
        step.applied = json.path("applied").asInt(0);
        step.undoSignalled = json.has("undoSignalled");
        step.undoPayload = text(json, "undoPayload");
        step.round = json.path("round").asInt(0);
        step.limit = json.path("until").asLong(0);
        step.delayed = json.has("delayed");
        step.caught = failure(json.path("caught"));
        step.stalled = json.has("stalled");
        if (json.has("report")) {
            JsonNode report = known(json.required("report"), OF_REPORT);
            step.report = new ChildReport(
                    constant(ChildReport.Kind.class, report.required("kind")),
                    text(report, "context"),
                    failure(report.path("failure")));
        }
        if (json.has("items")) {
            step.items = steps(json.required("items"), at.step(), ItemLists.MAX_CHILDREN);
        }
    }

    private void progress(JsonNode json, Progress progress, StepRef at, boolean undo) {
        if (json.isMissingNode()) {
            return;
        }
        brief((json.isObject() ? known(json, OF_PROGRESS).required("at") : json).stringValue(), progress);
        progress.failures = json.path("failures").asInt(0);
        progress.crashes = json.path("crashes").asInt(0);
        progress.atomic = json.has("atomic");
        progress.trial = json.has("trial");
        progress.wakeAt = json.path("wake").asLong(0);
        progress.incident = incident(json, at, undo);
    }

    private static void brief(String text, Progress progress) {
        progress.phase = Phase.of(text.charAt(0));
        progress.attempts = Integer.parseInt(text.substring(1));
    }

    private @Nullable OpenIncident incident(JsonNode json, StepRef at, boolean undo) {
        return json.has("incident")
                ? new OpenIncident(
                        json.required("incident").intValue(),
                        at,
                        state.shape.nameOf(at.step()),
                        undo,
                        Objects.requireNonNull(failure(json.required("failure"))))
                : null;
    }

    private @Nullable Failure failure(JsonNode json) {
        return json.isMissingNode()
                ? null
                : new Failure(
                        constant(SagaFailure.Kind.class, known(json, OF_FAILURE).required("kind")),
                        text(json, "step"),
                        text(json, "code"),
                        json.required("type").stringValue(),
                        json.required("message").stringValue());
    }

    private HistoryEntry entry(JsonNode json) {
        JsonNode more = known(json.path(3), OF_ENTRY);
        int kind = json.required(1).intValue();
        int step = json.required(2).intValue();
        if (kind >= StateWriter.ENTRY_KINDS.size()) {
            throw new LaterReleaseException("Unknown entry " + kind);
        }
        if (step >= state.steps.length) {
            throw new IllegalArgumentException("Unknown step");
        }
        return new HistoryEntry(
                state.startedAt + json.required(0).longValue(),
                StateWriter.ENTRY_KINDS.get(kind),
                new StepRef(step, more.path("item").asInt(-1)),
                more.has("undo"),
                more.isMissingNode() ? 1 : more.path("attempt").asInt(0),
                text(more, "message"),
                text(more, "actor"),
                text(more, "result"));
    }

    /** Format 1 ignores unknown fields, as its first release does. */
    private JsonNode known(JsonNode json, Set<String> fields) {
        for (String field : format > 1 ? json.propertyNames() : Set.<String>of()) {
            if (!fields.contains(field)) {
                throw new LaterReleaseException("Unknown field " + field);
            }
        }
        return json;
    }

    private static <E extends Enum<E>> E constant(Class<E> type, JsonNode json) {
        String name = json.stringValue();
        return Arrays.stream(type.getEnumConstants())
                .filter(constant -> constant.name().equals(name))
                .findAny()
                .orElseThrow(() -> new LaterReleaseException("Unknown constant " + name));
    }

    private static Map<String, String> texts(JsonNode json) {
        Map<String, String> texts = new TreeMap<>();
        json.forEachEntry((name, value) -> texts.put(name, value.stringValue()));
        return texts;
    }

    private static @Nullable String text(JsonNode json, String name) {
        return json.has(name) ? json.required(name).stringValue() : null;
    }
}
