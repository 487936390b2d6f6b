package dev.saga.internal.machine;

import dev.saga.InvalidSagaContextException;
import dev.saga.SagaDetails;
import dev.saga.SagaFailure;
import dev.saga.internal.definition.SagaModel;
import dev.saga.internal.definition.StepModel;
import dev.saga.internal.json.Contexts;
import dev.saga.internal.support.Throwables;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * This node's definition of a saga, matched by step name to the {@link Shape} that a saga was started with. It finds a
 * step's code by its stored index, and calls the user's conditions and other functions on stored JSON.
 */
public final class BoundDefinition<C> {

    private final SagaModel<C> saga;
    private final Shape shape;
    final Contexts contexts;
    private final boolean hasPropagators;
    private final Function<Class<?>, SagaModel<?>> children;
    private final List<Optional<StepModel<C>>> models = new ArrayList<>();
    final TurnAssignment turns;

    /** The function finds a child's definition by its class. */
    public BoundDefinition(
            SagaModel<C> saga,
            Shape shape,
            Contexts contexts,
            Function<Class<?>, SagaModel<?>> children,
            boolean hasPropagators) {
        this.hasPropagators = hasPropagators;
        this.children = children;
        this.saga = saga;
        this.shape = shape;
        this.contexts = contexts;
        this.turns = new TurnAssignment(saga, contexts, children);
        Map<String, StepModel<C>> byName = new HashMap<>();
        saga.steps().forEach(step -> step.names().forEach(name -> byName.put(name, step)));
        for (int i = 0; i < shape.size(); i++) {
            Shape.Step stored = shape.step(i);
            models.add(Optional.ofNullable(byName.get(stored.name())).filter(model -> serves(model, stored)));
        }
    }

    /** Options that the stored step lacks are ignored. A step that has gained or lost its signal no longer matches. */
    private boolean serves(StepModel<C> model, Shape.Step stored) {
        Class<?> child = model.child();
        return model.kind() == stored.kind()
                && (model.signal() == null) == (stored.signal() == null)
                && (!stored.repeats() || model.repeat() != null)
                && (!stored.takesMany() || model.until() != null)
                && (!stored.catches()
                        || (model.onFailure() != null
                                && (child != null
                                        || !stored.compensable()
                                        || (model.compensation() != null
                                                && (stored.undoSignal() == null
                                                        || model.compensationSignal() != null)))))
                && (child == null || children.apply(child).name().equals(stored.child()));
    }

    public Shape shape() {
        return shape;
    }

    public StepModel<C> model(int index) {
        return models.get(index).orElseThrow();
    }

    /** A fresh copy of the context. */
    public C read(String context) {
        return read(context, saga.contextType());
    }

    private <T> T read(String json, Class<T> type) {
        return read(contexts, json, type);
    }

    static <T> T read(Contexts contexts, String json, Class<T> type) {
        try {
            return contexts.read(json, type);
        } catch (RuntimeException | LinkageError e) {
            throw new UnreadableContext(e);
        }
    }

    /**
     * The change to the saga's context after an action has returned. For a step on its own, the new context is computed
     * here. In a parallel group the result function runs later, on the context as the other steps have left it.
     *
     * @param given the context that the action was given, and {@code context} the object that it may have changed
     */
    public UnaryOperator<String> afterAction(
            int index, String given, C context, @Nullable String item, @Nullable Object result) {
        boolean hasResult = model(index).result() != null;
        if (!shape.sharesContext(index)) {
            String changed = rewrite(given, hasResult ? withResult(index, context, null, result) : context);
            return current -> changed;
        }
        if (!contexts.isUnchanged(given, context, saga.contextType())) {
            throw new IllegalStateException("Step '" + shape.nameOf(index) + "' mutated the context inside a "
                    + (item == null ? "parallel group" : "forEach")
                    + ". Return a result, and store it in a result function.");
        }
        return current -> hasResult ? rewrite(current, withResult(index, read(current), item, result)) : current;
    }

    private C withResult(int index, C context, @Nullable String item, @Nullable Object result) {
        StepModel.Result<C> onResult = Objects.requireNonNull(model(index).result());
        Object value = readItem(index, item);
        return Publishers.requireSubscriber(
                shape.nameOf(index), result, given -> onResult.function().apply(context, value, given));
    }

    /** A fresh copy of an item, or of a child's context. */
    public @Nullable Object readItem(int index, @Nullable String item) {
        return item == null ? null : read(item, itemType(index));
    }

    Class<?> itemType(int index) {
        Class<?> child = model(index).child();
        return child != null
                ? children.apply(child).contextType()
                : Objects.requireNonNull(model(index).list()).type();
    }

    /** The turn of a saga that starts with this context; null if it takes none. */
    public @Nullable Turn turn(String context, Errand.@Nullable Start asChild) {
        return turns.turn(context, asChild);
    }

    String withChild(int index, String context, String childContext) {
        StepModel.Result<C> onResult = model(index).result();
        if (onResult == null) {
            return context;
        }
        Object child = read(childContext, itemType(index));
        return rewrite(context, onResult.function().apply(read(context), child, child));
    }

    String afterFailure(int index, String context, @Nullable String item, SagaFailure failure) {
        return rewrite(
                context,
                Objects.requireNonNull(model(index).onFailure()).apply(read(context), readItem(index, item), failure));
    }

    StepModel.Repeat<C> repeat(int index) {
        return Objects.requireNonNull(model(index).repeat());
    }

    boolean isRepeatOver(int index, String context) {
        return repeat(index).until().test(read(context));
    }

    /** What a returned compensation does to the context. It is done even if its changes cannot be kept. */
    public UnaryOperator<String> afterCompensation(String given, C context) {
        try {
            String changed = rewrite(given, context);
            return changed.equals(given)
                    ? UnaryOperator.identity()
                    : current -> {
                        if (!current.equals(given)) {
                            throw new StaleContext();
                        }
                        return changed;
                    };
        } catch (InvalidSagaContextException unstorable) {
            if (Throwables.isCrash(unstorable)) {
                throw unstorable;
            }
            return UnaryOperator.identity();
        }
    }

    /** The class of the step's signal, if this node knows it. */
    public @Nullable Class<?> payloadType(int index, boolean compensation) {
        StepModel.Signal<C, ?> signal = hasStep(index) ? declaredSignal(index, compensation) : null;
        return signal == null ? null : signal.payload();
    }

    /** Without a propagator, this node would run the steps with no tenant, or with the default one. */
    boolean lacksPropagatorFor(SagaState state) {
        return !hasPropagators && !state.captured.isEmpty();
    }

    boolean hasStep(int index) {
        return models.get(index).isPresent();
    }

    boolean hasCompensation(int index) {
        return hasStep(index)
                && model(index).compensation() != null
                && (shape.step(index).undoSignal() == null || model(index).compensationSignal() != null);
    }

    boolean beginsWithPlainActions() {
        for (int i = 0; i < shape.endOfStage(0); i++) {
            if (model(i).kind() != SagaDetails.StepKind.ACTION || model(i).condition() != null) {
                return false;
            }
        }
        return true;
    }

    boolean takesSignal(int index, boolean compensation, String name) {
        StepModel.Signal<C, ?> signal = hasStep(index) ? declaredSignal(index, compensation) : null;
        return signal != null
                && (signal.name().equals(name)
                        || (!compensation
                                && model(index).kind() == SagaDetails.StepKind.SIGNAL
                                && model(index).names().contains(name)));
    }

    boolean hasAllSignals(int index, String context) {
        return Objects.requireNonNull(model(index).until()).test(read(context));
    }

    long timeoutAt(int index, String context) {
        Function<? super C, ? extends @Nullable Instant> function = model(index).timeoutAt();
        Instant at = function == null ? null : function.apply(read(context));
        return at == null ? Machine.NEVER : dueTime(at);
    }

    /** The labels of a saga that starts with this context. */
    public Map<String, String> labels(String context) {
        return shape.hasLabels() ? saga.labels().of(read(context), Optional::empty) : Map.of();
    }

    /** Those that this node does not declare stay as they are, since another release of the application may. */
    Map<String, String> relabel(Map<String, String> before, String earlier, String context) {
        Map<String, String> labels = new TreeMap<>(before);
        labels.keySet().removeAll(saga.labels().names());
        labels.putAll(saga.labels().of(read(context), () -> Optional.of(read(earlier))));
        return labels;
    }

    boolean isWanted(int index, String context) {
        Predicate<? super C> condition = model(index).condition();
        return condition == null || condition.test(read(context));
    }

    long timerEnd(int index, String context, long now) {
        Instant end =
                Objects.requireNonNull(model(index).sleepsUntil()).apply(read(context), Instant.ofEpochMilli(now));
        return dueTime(Objects.requireNonNull(end, "The timer's function returned null."));
    }

    /** The deadline of a saga that starts now, or 0 if it has none. */
    public long deadline(Object context, long now) {
        BiFunction<C, Instant, Instant> deadline = saga.deadline();
        Instant at =
                deadline == null ? null : deadline.apply(saga.contextType().cast(context), Instant.ofEpochMilli(now));
        return at == null ? 0 : dueTime(at);
    }

    private static long dueTime(Instant instant) {
        if (instant.getEpochSecond() >= Machine.NEVER / 1000) {
            return Machine.NEVER;
        }
        return instant.getEpochSecond() <= 0 ? 1 : instant.plusNanos(999_999).toEpochMilli();
    }

    Duration signalTimeout(int index, boolean compensation) {
        return Objects.requireNonNull(declaredSignal(index, compensation)).timeout();
    }

    String withSignal(int index, String context, String payload) {
        return withSignal(Objects.requireNonNull(model(index).signal()), context, payload);
    }

    String withUndoReply(int index, String context, String payload) {
        return withSignal(Objects.requireNonNull(model(index).compensationSignal()), context, payload);
    }

    private <P> String withSignal(StepModel.Signal<C, P> signal, String context, String payload) {
        return rewrite(context, signal.onSignal().apply(read(context), read(payload, signal.payload())));
    }

    String afterTimeout(int index, String context) {
        return rewrite(context, Objects.requireNonNull(model(index).onTimeout()).apply(read(context)));
    }

    boolean takesResult(int index) {
        return hasStep(index) && (model(index).signal() != null || model(index).result() != null);
    }

    /** The class of the result that an operator may give; null if it cannot be told. It may call the step's function. */
    @Nullable
    Class<?> resultType(int index, String context, @Nullable String item) {
        if (model(index).signal() != null) {
            return payloadType(index, false);
        }
        StepModel.Result<C> onResult = Objects.requireNonNull(model(index).result());
        Class<?> type = model(index).child() != null ? itemType(index) : onResult.type();
        return type != null
                ? type
                : OperatorResults.typeTakenBy(
                        value -> onResult.function().apply(read(context), readItem(index, item), value),
                        onResult.loader());
    }

    /** Null if the result cannot be written as JSON. */
    @Nullable
    String jsonOf(Object result) {
        try {
            return contexts.writePayload(result, null);
        } catch (InvalidSagaContextException unwritable) {
            Throwables.rethrowCrash(unwritable);
            return null;
        }
    }

    String withOperatorsResult(int index, String context, @Nullable String item, Object result) {
        if (model(index).signal() != null) {
            return withSignal(index, context, contexts.writePayload(result, payloadType(index, false)));
        }
        StepModel.Result<C> onResult = Objects.requireNonNull(model(index).result());
        Class<?> type = model(index).child() != null ? itemType(index) : onResult.type();
        return rewrite(
                context,
                OperatorResults.apply(
                        value -> onResult.function().apply(read(context), readItem(index, item), value),
                        type,
                        onResult.loader(),
                        result,
                        contexts));
    }

    private StepModel.@Nullable Signal<C, ?> declaredSignal(int index, boolean compensation) {
        return compensation ? model(index).compensationSignal() : model(index).signal();
    }

    private String rewrite(String stored, C changed) {
        String json = contexts.rewrite(stored, changed, saga.contextType());
        if (shape.hasLabels() && !json.equals(stored)) {
            // Checked here too, so that a transactional step with a bad label rolls back.
            var unused = saga.labels().of(changed, () -> Optional.of(read(stored)));
        }
        return json;
    }
}
