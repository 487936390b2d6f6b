package dev.saga.internal.machine;

import dev.saga.SagaDetails.StepKind;
import dev.saga.internal.definition.SagaModel;
import dev.saga.internal.definition.StepModel;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * The steps that a saga was started with, which it runs whatever is deployed later.
 *
 * <p>Stored as a JSON array with one text for each step, {@code flags:name}. A step that a signal confirms is a pair of
 * that text and the signal's name. The flags: {@code t} a timer, {@code w} a wait for the signal of its name, {@code g}
 * in one group with the step before, {@code p} the pivot, {@code c} has a compensation. Format 2 adds {@code e} a
 * forEach, {@code k} a child and {@code m} children, each paired with the child's name; {@code o} runs after all
 * compensations, {@code f} has onFailure, {@code r} repeats, {@code i} is undone independently of its group, {@code n}
 * takes many signals, {@code a} has timeoutAt, {@code x} is in a firstOf, and on the first step {@code l}: the saga has
 * labels, {@code s}: it calls participants, {@code u}: it has exclusiveBy. A signal that confirms a compensation is a
 * third member of its step's array.
 */
public final class Shape {

    private static final Map<StepKind, String> KINDS = new EnumMap<>(Map.of(
            StepKind.TIMER,
            "t",
            StepKind.SIGNAL,
            "w",
            StepKind.FOR_EACH,
            "e",
            StepKind.CHILD,
            "k",
            StepKind.CHILDREN,
            "m",
            StepKind.ON_COMPENSATED,
            "o"));
    private static final Pattern OF_FORMAT_1 = Pattern.compile("[twgpc]*");
    private static final Pattern UNKNOWN_FLAG = Pattern.compile("[^twgpcekmofrinaxlsu]");

    /** The partner is the name of the step's signal or child. The last is the signal that confirms its compensation. */
    record Step(
            String name,
            String flags,
            StepKind kind,
            int stage,
            @Nullable String partner,
            @Nullable String undoSignal) {

        boolean pivot() {
            return flags.contains("p");
        }

        boolean compensable() {
            return flags.contains("c");
        }

        boolean catches() {
            return flags.contains("f");
        }

        boolean repeats() {
            return flags.contains("r");
        }

        boolean isUndoneIndependently() {
            return flags.contains("i");
        }

        boolean takesMany() {
            return flags.contains("n");
        }

        boolean hasTimeoutAt() {
            return flags.contains("a");
        }

        boolean inFirstOf() {
            return flags.contains("x");
        }

        boolean isChild() {
            return kind == StepKind.CHILD || kind == StepKind.CHILDREN;
        }

        boolean hasList() {
            return kind == StepKind.FOR_EACH || isChild();
        }

        @Nullable
        String signal() {
            return kind == StepKind.SIGNAL ? name : isChild() ? null : partner;
        }

        @Nullable
        String child() {
            return isChild() ? partner : null;
        }
    }

    private final List<Step> steps;
    private final int pivot;
    private final int forwardSize;
    private final int format;
    private final String text;

    private Shape(List<Step> steps, String text) {
        this.steps = List.copyOf(steps);
        this.pivot = steps.stream().map(Step::pivot).toList().indexOf(true);
        this.forwardSize = (int) steps.stream()
                .filter(step -> step.kind() != StepKind.ON_COMPENSATED)
                .count();
        this.format = steps.stream()
                        .allMatch(step -> OF_FORMAT_1.matcher(step.flags()).matches() && step.undoSignal() == null)
                ? 1
                : 2;
        this.text = text;
    }

    /** The shape of the sagas that this definition starts. The function gives a child's name by its class. */
    public static Shape of(SagaModel<?> saga, Function<Class<?>, String> childNames) {
        List<? extends StepModel<?>> live =
                saga.steps().stream().filter(step -> !step.retired()).toList();
        List<Object> stored = new ArrayList<>();
        for (int i = 0; i < live.size(); i++) {
            StepModel<?> step = live.get(i);
            Class<?> child = step.child();
            StepModel.Signal<?, ?> signal = step.signal();
            boolean joinsGroup = i > 0 && live.get(i - 1).stage() == step.stage();
            boolean inGroup =
                    joinsGroup || (i + 1 < live.size() && live.get(i + 1).stage() == step.stage());
            String text = KINDS.getOrDefault(step.kind(), "")
                    + (joinsGroup ? "g" : "")
                    + (step.pivot() ? "p" : "")
                    + (step.compensation() != null || child != null ? "c" : "")
                    + (step.onFailure() != null ? "f" : "")
                    + (step.repeat() != null ? "r" : "")
                    + (inGroup && saga.compensatesInParallel() ? "i" : "") + (step.until() != null ? "n" : "")
                    + (step.timeoutAt() != null ? "a" : "") + (step.firstOf() ? "x" : "")
                    + (i == 0 && !saga.labels().names().isEmpty() ? "l" : "")
                    + (i == 0 && !saga.participants().isEmpty() ? "s" : "")
                    + (i == 0 && saga.exclusivity() != null ? "u" : "")
                    + ":" + step.name();
            String partner = child != null
                    ? childNames.apply(child)
                    : signal != null && step.kind() == StepKind.ACTION ? signal.name() : null;
            StepModel.Signal<?, ?> undoSignal = step.compensationSignal();
            stored.add(
                    undoSignal != null
                            ? Arrays.asList(text, partner, undoSignal.name())
                            : partner == null ? text : List.of(text, partner));
        }
        return parse(JsonMapper.shared().writeValueAsString(stored));
    }

    public static Shape parse(String text) {
        List<Step> steps = new ArrayList<>();
        int stage = -1;
        for (JsonNode node : JsonMapper.shared().readTree(text)) {
            String[] parts =
                    (node.isArray() ? node.required(0) : node).stringValue().split(":", 2);
            String name = parts[1];
            String flags = parts[0];
            if (UNKNOWN_FLAG.matcher(flags).find() || node.size() > 3) {
                throw new LaterReleaseException("Unknown flags " + flags);
            }
            StepKind kind = KINDS.entrySet().stream()
                    .filter(known -> flags.contains(known.getValue()))
                    .map(Map.Entry::getKey)
                    .findFirst()
                    .orElse(StepKind.ACTION);
            stage += flags.contains("g") ? 0 : 1;
            steps.add(new Step(
                    name,
                    flags,
                    kind,
                    stage,
                    node.isArray() ? node.required(1).stringValue() : null,
                    node.size() == 3 ? node.required(2).stringValue() : null));
        }
        if (steps.isEmpty()) {
            throw new IllegalArgumentException("A saga has no steps");
        }
        return new Shape(steps, text);
    }

    public String text() {
        return text;
    }

    public String nameOf(int index) {
        return steps.get(index).name();
    }

    public boolean isParallel(int index) {
        return endOfStage(index) > index + 1
                || (index > 0 && step(index - 1).stage() == step(index).stage());
    }

    /** Whether its attempts may run beside others, and so see the context as it was when its stage began. */
    boolean sharesContext(int index) {
        return isParallel(index) || step(index).kind() == StepKind.FOR_EACH;
    }

    /** The item's index, if the step has a list that its user knows of. */
    public OptionalInt itemOf(StepRef at) {
        return at.isItem() && step(at.step()).kind() != StepKind.CHILD
                ? OptionalInt.of(at.item())
                : OptionalInt.empty();
    }

    /** Whether the saga was started with labels. One that was not never gains any. */
    public boolean hasLabels() {
        return step(0).flags().contains("l");
    }

    /** The first stored format that knows all its flags. */
    public int format() {
        return format;
    }

    /** How many steps come before those that run after all compensations. */
    int forwardSize() {
        return forwardSize;
    }

    int size() {
        return steps.size();
    }

    Step step(int index) {
        return steps.get(index);
    }

    /** The pivot's index, or -1. */
    int pivot() {
        return pivot;
    }

    /** Whether it is an item, or a step without a list. A step with a list leaves the work to its items. */
    boolean isLeaf(StepRef at) {
        return step(at.step()).hasList() == at.isItem();
    }

    boolean isPastPivot(int index) {
        return pivot >= 0 && index > pivot;
    }

    /** The index of the first step that shares this one's stage. */
    int startOfStage(int index) {
        int first = index;
        while (first > 0 && step(first - 1).stage() == step(index).stage()) {
            first--;
        }
        return first;
    }

    /** The index after the last step that shares this one's stage. */
    int endOfStage(int index) {
        int end = index + 1;
        while (end < steps.size() && step(end).stage() == step(index).stage()) {
            end++;
        }
        return end;
    }
}
