package dev.saga.internal.machine;

import dev.saga.SagaStatus;
import dev.saga.internal.definition.OperatorDecision;
import dev.saga.internal.key.ChildKeys;
import dev.saga.internal.machine.Machine.Admission;
import dev.saga.internal.machine.Outlook.Part;
import dev.saga.internal.support.Throwables;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What would become of a saga, with or without an operator's decision. It plays the decision and the next worker's
 * turn on a copy of the state, by the very rules that would apply them. Nothing is stored, and no attempt is made.
 */
public final class Prospects {

    /** Stands for the result that an operator is yet to enter. */
    static final Object ANY_RESULT = new Object();

    private static final FunctionRunner STOP_AT_FUNCTIONS = new FunctionRunner() {
        @Override
        public <T> T run(int step, Supplier<T> function) {
            throw new TransitionAborted(step, null);
        }
    };

    private final SagaState state;
    private final @Nullable BoundDefinition<?> definition;
    private final long now;
    private final FunctionRunner functions;
    private final Gate gate;

    /** Only {@link #resultOf} uses the runner. The predicate says whether a participant is paused or down. */
    public Prospects(
            SagaState state,
            @Nullable BoundDefinition<?> definition,
            long now,
            FunctionRunner functions,
            Predicate<String> isHolding) {
        Map<String, Boolean> known = new HashMap<>();
        this.gate = (participant, attempt, place) ->
                known.computeIfAbsent(participant, isHolding::test) ? Gate.Entry.HELD : Gate.Entry.ATTEMPT;
        this.state = state;
        this.definition = definition;
        this.now = now;
        this.functions = functions;
    }

    public Outlook asItIs() {
        return outlook(state);
    }

    /** Empty if a cancel would be refused. For a saga that has turned back, it would change nothing. */
    public Optional<Outlook> ifCancelled() {
        TransitionBuilder next = new TransitionBuilder(state, null, now);
        return Cancellation.cancel(next, null, "") ? Optional.of(outlook(next.state)) : Optional.empty();
    }

    public boolean takesCancel() {
        return Machine.cancel(state, null, "", now).value();
    }

    /** Whether this very cancel is what turned the saga back. */
    public boolean wasCancelledBy(String actor, String reason) {
        HistoryEntry cancel = state.effectiveCancel();
        return cancel != null && cancel.isCancelBy(actor, reason);
    }

    /** Whether the incident is open and takes this decision, with a result if it has one. */
    public boolean allows(int incident, OperatorDecision.Kind kind) {
        try {
            return resolved(incident, kind).isPresent();
        } catch (IllegalArgumentException refused) {
            return false;
        }
    }

    /**
     * Empty if the incident is over.
     *
     * @throws IllegalArgumentException if the decision would be refused
     */
    public Optional<Outlook> ifResolved(int incident, OperatorDecision.Kind kind) {
        return resolved(incident, kind).map(this::outlook);
    }

    /** What to enter as the result of the incident's step; empty if it takes none. */
    public Optional<String> resultOf(int incident) {
        return takingResult(incident)
                .map(open -> describeResult(
                        new TransitionBuilder(state, definition, now, () -> 0, functions, Gate.OPEN), open.at()));
    }

    /** Whether a result stands for one round or signal of the incident's step, and not for all of it. */
    public boolean takesOneOfMany(int incident) {
        return takingResult(incident)
                .map(open -> state.shape.step(open.at().step()))
                .filter(step -> step.repeats() || step.takesMany())
                .isPresent();
    }

    /** The keys of the open children that have said that they, or children of theirs, are stuck. */
    public List<String> stalledChildren(String sagaId) {
        return state.where(child -> child.stalled).stream()
                .filter(at -> Children.isOpen(state, at))
                .map(at -> ChildKeys.of(sagaId, at.step(), at.item(), state.at(at).round))
                .toList();
    }

    static String describeResult(TransitionBuilder next, StepRef at) {
        try {
            return next.call(
                    at,
                    () -> ResultTypes.describe(
                            next.definition().resultType(at.step(), next.state.context, next.state.itemJson(at))));
        } catch (Throwable unknown) {
            if (Throwables.isJvmError(unknown)) {
                throw unknown;
            }
            return ResultTypes.describe(null);
        }
    }

    private Optional<OpenIncident> takingResult(int incident) {
        return state.incidents().stream()
                .filter(open -> open.number() == incident
                        && !open.compensation()
                        && definition != null
                        && definition.takesResult(open.at().step())
                        && state.shape.isLeaf(open.at()))
                .findAny();
    }

    private Optional<SagaState> resolved(int incident, OperatorDecision.Kind kind) {
        boolean withResult = kind == OperatorDecision.Kind.SUCCEEDED
                && takingResult(incident).isPresent();
        TransitionBuilder next = new TransitionBuilder(state, definition, now);
        return Resolutions.apply(next, incident, OperatorDecision.of(kind, withResult ? ANY_RESULT : null))
                ? Optional.of(next.state)
                : Optional.empty();
    }

    private Outlook outlook(SagaState decided) {
        List<AttemptId> running = decided.running();
        SagaState after = decided;
        List<Part> begins = List.of();
        Parts held = new Parts(decided.shape);
        Optional<String> asks = Optional.empty();
        try {
            // A node that lacks the definition cannot tell what one that has it would do.
            if (definition != null) {
                after = Machine.advance(
                                decided, definition, Map.of(), Admission.ALL, now, () -> 0, STOP_AT_FUNCTIONS, gate)
                        .state();
                begins = attempts(
                        after,
                        after.running().stream()
                                .filter(attempt -> !decided.isRunning(attempt))
                                .toList());
                after.holds.forEach(hold -> held.add(StepRef.of(hold.step()), hold.compensation(), false));
            }
        } catch (TransitionAborted function) {
            asks = Optional.of(decided.shape.nameOf(function.step()));
        }
        Parts stuck = new Parts(after.shape);
        after.incidents().forEach(open -> stuck.add(open.at(), open.compensation(), false));
        Parts undoes = new Parts(after.shape);
        Parts stands = new Parts(after.shape);
        if (after.failure != null || after.ending == SagaStatus.ABANDONED) {
            sortEffects(after, undoes, stands);
        }
        return new Outlook(
                after.status(),
                after.failure != null,
                begins,
                held.list(),
                asks,
                !after.isEnded() && (definition == null || after.missing != null),
                attempts(decided, running),
                stuck.list(),
                undoes.list(),
                stands.list());
    }

    private static List<Part> attempts(SagaState state, List<AttemptId> attempts) {
        Parts parts = new Parts(state.shape);
        attempts.stream()
                // Other errands are the library's own business.
                .filter(attempt -> !attempt.at().isWholeSaga()
                        && !state.isEnded()
                        && !(state.isErrand(attempt) && attempt.compensation() && state.failure == null))
                .forEach(attempt -> parts.add(attempt.at(), attempt.compensation(), false));
        return parts.list();
    }

    private static void sortEffects(SagaState state, Parts undoes, Parts stands) {
        int forward = state.shape.forwardSize();
        for (int i = 0; i < state.steps.length; i++) {
            int index = i < forward ? forward - 1 - i : i;
            for (StepRef at : state.where(index, index + 1, any -> true)) {
                Effect effect = Effect.of(state, at);
                boolean mayBeOwed =
                        effect != Effect.NONE && state.shape.step(index).compensable();
                if (!state.isEnded() && (mayBeOwed || Backward.isOwed(state, at))) {
                    undoes.add(at, true, effect == Effect.IN_DOUBT);
                } else if (effect != Effect.NONE) {
                    stands.add(at, false, effect == Effect.IN_DOUBT);
                }
            }
        }
    }

    /** Gathers the items of a step that are alike into one part. */
    private static final class Parts {
        private final Map<Part, List<Integer>> items = new LinkedHashMap<>();
        private final Shape shape;

        Parts(Shape shape) {
            this.shape = shape;
        }

        void add(StepRef at, boolean compensation, boolean inDoubt) {
            Part step = new Part(shape.nameOf(at.step()), compensation, inDoubt, List.of());
            shape.itemOf(at).ifPresent(items.computeIfAbsent(step, first -> new ArrayList<>())::add);
        }

        List<Part> list() {
            return items.entrySet().stream()
                    .map(each -> new Part(
                            each.getKey().step(),
                            each.getKey().compensation(),
                            each.getKey().inDoubt(),
                            List.copyOf(each.getValue())))
                    .toList();
        }
    }
}
