package dev.saga.internal.definition;

import dev.saga.Saga;
import dev.saga.SagaDefinition;
import dev.saga.SagaDefinitionException;
import dev.saga.SagaDetails.StepKind;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.NonNull;
import org.jspecify.annotations.Nullable;

/** The builder of a saga, or of one of its parallel groups. */
public class SagaDraft<C> implements Saga.Builder<C> {

    /** What all the builders of one saga share. */
    private static final class Parts<C> {
        final String name;
        final Class<C> contextType;
        final List<StepModel<C>> steps = new ArrayList<>();

        @Nullable
        Function<? super C, ?> fingerprint;

        @Nullable
        BiFunction<C, Instant, Instant> deadline;

        final Map<String, Function<? super C, ? extends @Nullable Object>> labels = new LinkedHashMap<>();

        @Nullable
        Exclusivity<C> exclusivity;

        /** What the open group is called; null outside one. */
        @Nullable
        String group;

        int stage;
        boolean compensatesInParallel;

        Parts(String name, Class<C> contextType) {
            this.name = name;
            this.contextType = contextType;
        }
    }

    private static final Object NO_RESULT = new Object();

    private final Parts<C> parts;

    private SagaDraft(Parts<C> parts) {
        this.parts = parts;
    }

    SagaDraft(SagaDraft<C> previous) {
        this(previous.parts);
    }

    public static <C> Saga.Builder<C> named(String name, Class<C> contextType) {
        return new SagaDraft<>(
                new Parts<>(Checks.name(name, "A saga's name"), Checks.given(contextType, "A saga's context class")));
    }

    @Override
    public Saga.Builder<C> fingerprint(Function<? super C, ?> fingerprint) {
        outsideGroup("fingerprint");
        parts.fingerprint = once(parts.fingerprint, fingerprint, ofSaga("The fingerprint"));
        return this;
    }

    @Override
    public Saga.Builder<C> deadline(Duration afterStart) {
        Checks.positive(afterStart, ofSaga("The deadline"));
        return withDeadline((context, start) -> start.plus(afterStart));
    }

    @Override
    public Saga.Builder<C> deadlineAt(Function<? super C, Instant> deadline) {
        Checks.given(deadline, ofSaga("The deadline"));
        return withDeadline((context, start) -> deadline.apply(context));
    }

    private Saga.Builder<C> withDeadline(BiFunction<C, Instant, Instant> deadline) {
        outsideGroup("deadline");
        parts.deadline = once(parts.deadline, deadline, ofSaga("The deadline"));
        return this;
    }

    @Override
    public Saga.StepBuilder<C> step(String name, Saga.Action<C> action) {
        Checks.given(action, ofSaga("An action"));
        StepModel<C> added = add(name, StepKind.ACTION);
        added.action = (context, step) -> {
            action.run(context, step);
            return NO_RESULT;
        };
        return new StepDraft<>(this, added);
    }

    @Override
    public <R extends @Nullable Object> Saga.StepBuilder<C> step(
            String name, Saga.Call<C, R> action, BiFunction<C, R, C> onResult) {
        return addCall(name, null, action, onResult);
    }

    @Override
    public <R extends @Nullable Object> Saga.StepBuilder<C> step(
            String name, Class<@NonNull R> resultType, Saga.Call<C, R> action, BiFunction<C, R, C> onResult) {
        return addCall(name, Checks.given(resultType, ofSaga("A result's class")), action, onResult);
    }

    @SuppressWarnings("unchecked") // Only an operator's result can be of another class, and that is reported to them.
    private <R extends @Nullable Object> Saga.StepBuilder<C> addCall(
            String name, @Nullable Class<?> resultType, Saga.Call<C, R> action, BiFunction<C, R, C> onResult) {
        Checks.given(action, ofSaga("An action"));
        Checks.given(onResult, ofSaga("A result function"));
        StepModel<C> added = add(name, StepKind.ACTION);
        added.action = action::call;
        added.result = new StepModel.Result<>(
                (context, item, result) -> onResult.apply(context, (R) result),
                resultType,
                onResult.getClass().getClassLoader());
        return new StepDraft<>(this, added);
    }

    @Override
    public <I> Saga.ForEachBuilder<C, I> forEach(
            String name,
            Class<I> itemType,
            Function<? super C, ? extends List<? extends I>> items,
            Saga.ItemAction<C, I> action) {
        Checks.given(action, ofSaga("An action"));
        return this.<I>addList(name, StepKind.FOR_EACH, itemType, items).<Object>doing((context, item, step) -> {
            action.run(context, item, step);
            return NO_RESULT;
        });
    }

    @Override
    public <I, R extends @Nullable Object> Saga.ForEachBuilder<C, I> forEach(
            String name,
            Class<I> itemType,
            Function<? super C, ? extends List<? extends I>> items,
            Saga.ItemCall<C, I, R> action,
            Saga.ItemFunction<C, I, R> onResult) {
        return this.<I>addList(name, StepKind.FOR_EACH, itemType, items)
                .doing(Checks.given(action, ofSaga("An action")))
                .storing(Checks.given(onResult, ofSaga("A result function")));
    }

    @Override
    public <K> Saga.ChildBuilder<C> child(
            String name, Class<? extends SagaDefinition<K>> saga, Function<? super C, ? extends K> context) {
        return addChild(name, saga, context).asStep();
    }

    @Override
    public <K> Saga.ChildBuilder<C> child(
            String name,
            Class<? extends SagaDefinition<K>> saga,
            Function<? super C, ? extends K> context,
            BiFunction<C, K, C> onResult) {
        return addChild(name, saga, context).storingChild(onResult).asStep();
    }

    private <K> ListDraft<C, K> addChild(
            String name, Class<? extends SagaDefinition<K>> saga, Function<? super C, ? extends K> context) {
        Checks.given(context, ofSaga("The function for a child's context"));
        return addList(name, StepKind.CHILD, saga, own -> Collections.singletonList(context.apply(own)));
    }

    @Override
    public <K> Saga.ChildrenBuilder<C, K> children(
            String name,
            Class<? extends SagaDefinition<K>> saga,
            Function<? super C, ? extends List<? extends K>> contexts) {
        return this.<K>addList(name, StepKind.CHILDREN, saga, contexts);
    }

    @Override
    public <K> Saga.ChildrenBuilder<C, K> children(
            String name,
            Class<? extends SagaDefinition<K>> saga,
            Function<? super C, ? extends List<? extends K>> contexts,
            BiFunction<C, K, C> onResult) {
        return this.<K>addList(name, StepKind.CHILDREN, saga, contexts).storingChild(onResult);
    }

    private <I> ListDraft<C, I> addList(
            String name, StepKind kind, Class<?> type, Function<? super C, ? extends List<?>> items) {
        StepModel<C> step = add(name, kind);
        step.list = new StepModel.ItemList<>(
                Checks.given(items, ofSaga("The function for a list")),
                Checks.given(type, ofSaga("The class of an item or a child")));
        return new ListDraft<>(this, step);
    }

    @Override
    public Saga.OnCompensatedBuilder<C> onCompensated(String name, Saga.Action<C> action) {
        outsideGroup("onCompensated");
        return new StepDraft<>(this, add(name, StepKind.ON_COMPENSATED)).compensate(action);
    }

    @Override
    public Saga.Builder<C> compensateInParallel() {
        outsideGroup("compensateInParallel");
        parts.compensatesInParallel = true;
        return this;
    }

    @Override
    public Saga.TimerBuilder<C> sleep(String name, Duration duration) {
        Checks.notNegative(duration, ofSaga("A timer's duration"));
        return addTimer(name, (context, now) -> now.plus(duration));
    }

    @Override
    public Saga.TimerBuilder<C> sleepUntil(String name, Function<? super C, Instant> until) {
        Checks.given(until, ofSaga("A timer's function"));
        return addTimer(name, (context, now) -> until.apply(context));
    }

    private Saga.TimerBuilder<C> addTimer(String name, BiFunction<C, Instant, Instant> until) {
        StepModel<C> step = add(name, StepKind.TIMER);
        step.sleepsUntil = until;
        return new StepDraft<>(this, step);
    }

    @Override
    public <P> Saga.SignalBuilder<C> awaitSignal(
            String name, Class<P> payload, Duration timeout, BiFunction<C, P, C> onSignal) {
        StepDraft<C> wait = new StepDraft<>(this, add(name, StepKind.SIGNAL));
        return wait.confirmedBy(name, payload, timeout, onSignal);
    }

    @Override
    public Saga.Builder<C> parallel(Consumer<Saga.Builder<C>> group) {
        addGroup("parallel", group);
        return new SagaDraft<>(parts);
    }

    @Override
    public Saga.Builder<C> firstOf(Consumer<Saga.Builder<C>> group) {
        addGroup("firstOf", group).forEach(member -> member.firstOf = true);
        return new SagaDraft<>(parts);
    }

    private List<StepModel<C>> addGroup(String call, Consumer<Saga.Builder<C>> group) {
        outsideGroup(call);
        int before = parts.steps.size();
        String what = ofSaga("A " + call + " group");
        parts.group = call;
        Checks.given(group, what).accept(new SagaDraft<>(parts));
        parts.group = null;
        parts.stage++;
        if (parts.steps.size() == before) {
            throw new SagaDefinitionException(what + " is empty.", "Add steps to it, or remove it.");
        }
        return parts.steps.subList(before, parts.steps.size());
    }

    @Override
    public Saga.Builder<C> label(String name, Function<? super C, ? extends @Nullable Object> value) {
        outsideGroup("label");
        String what = ofSaga("The label '" + Checks.name(name, ofSaga("A label's name")) + "'");
        if (name.contains("=")) {
            throw new SagaDefinitionException(
                    what + " has '=' in its name.", "Rename it: searches are written as name=value.");
        }
        parts.labels.put(name, once(parts.labels.get(name), value, what));
        if (parts.labels.size() > Labels.MAX_PER_SAGA) {
            throw new SagaDefinitionException(
                    "Saga '" + parts.name + "' has more than " + Labels.MAX_PER_SAGA + " labels.",
                    "Keep those that people search by.");
        }
        return this;
    }

    @Override
    public Saga.Builder<C> exclusiveBy(String name, Function<? super C, ? extends @Nullable Object> value) {
        outsideGroup("exclusiveBy");
        String what = ofSaga("exclusiveBy");
        Exclusivity<C> declared =
                new Exclusivity<>(Checks.name(name, ofSaga("The name in exclusiveBy")), Checks.given(value, what));
        parts.exclusivity = once(parts.exclusivity, declared, what);
        return this;
    }

    @Override
    public Saga<C> build() {
        outsideGroup("build");
        SagaRules.check(parts.name, parts.steps);
        if (parts.compensatesInParallel) {
            SagaRules.requireGroup(parts.name, parts.steps);
        }
        List<StepModel<C>> steps = parts.steps.stream()
                .sorted(Comparator.comparing(step -> step.kind == StepKind.ON_COMPENSATED))
                .map(StepModel::copy)
                .toList();
        return new SagaModel<>(
                parts.name,
                parts.contextType,
                steps,
                parts.fingerprint,
                parts.deadline,
                parts.compensatesInParallel,
                new Labels<>(parts.labels),
                parts.exclusivity);
    }

    private StepModel<C> add(String name, StepKind kind) {
        if (parts.steps.size() == SagaRules.MAX_STEPS) {
            throw new SagaDefinitionException(
                    "Saga '" + parts.name + "' has more than " + SagaRules.MAX_STEPS + " steps.",
                    "Use forEach or children for steps that repeat, or split it into child sagas.");
        }
        int stage = parts.group != null ? parts.stage : parts.stage++;
        StepModel<C> step = new StepModel<>(Checks.name(name, ofSaga("A step's name")), kind, stage);
        parts.steps.add(step);
        return step;
    }

    final void outsideGroup(String call) {
        if (parts.group != null) {
            throw new SagaDefinitionException(
                    "Saga '" + parts.name + "' calls " + call + "() inside a " + parts.group + " group.",
                    "Move it out of the group, which holds only steps.");
        }
    }

    final String ofSaga(String what) {
        return what + " in saga '" + parts.name + "'";
    }

    static <T> T once(@Nullable T present, T value, String what) {
        if (present != null) {
            throw new SagaDefinitionException(
                    what + " is given twice.", "Keep one: the second would replace the first.");
        }
        return Checks.given(value, what);
    }
}
