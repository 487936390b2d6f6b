package dev.saga.internal.definition;

import dev.saga.RetryPolicy;
import dev.saga.Saga;
import dev.saga.SagaDefinitionException;
import dev.saga.SagaFailure;
import dev.saga.StepContext;
import java.time.Duration;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Sets the options of a step that runs once for each item of a list: a {@code forEach}, or children. */
final class ListDraft<C, I> extends SagaDraft<C> implements Saga.ForEachBuilder<C, I>, Saga.ChildrenBuilder<C, I> {
    private final StepModel<C> step;
    private final StepDraft<C> options;

    ListDraft(SagaDraft<C> previous, StepModel<C> step) {
        super(previous);
        this.step = step;
        this.options = new StepDraft<>(previous, step);
    }

    StepDraft<C> asStep() {
        return options;
    }

    <R extends @Nullable Object> ListDraft<C, I> doing(Saga.ItemCall<C, I, R> action) {
        step.action = (context, attempt) -> action.call(context, itemOf(attempt), attempt);
        return this;
    }

    @SuppressWarnings("unchecked") // Only an operator's result can be of another class, and that is reported to them.
    <R extends @Nullable Object> ListDraft<C, I> storing(Saga.ItemFunction<C, I, R> onResult) {
        step.result = new StepModel.Result<>(
                (context, item, result) -> onResult.apply(context, cast(item), (R) result),
                null,
                onResult.getClass().getClassLoader());
        return this;
    }

    ListDraft<C, I> storingChild(BiFunction<C, I, C> onResult) {
        Checks.given(onResult, options.ofStep("The result function"));
        return this.<I>storing((context, first, last) -> onResult.apply(context, last));
    }

    @Override
    public ListDraft<C, I> compensate(Saga.ItemAction<C, I> compensation) {
        Checks.given(compensation, options.ofStep("The compensation"));
        options.compensate((context, attempt) -> compensation.run(context, itemOf(attempt), attempt));
        return this;
    }

    @Override
    public ListDraft<C, I> concurrency(int items) {
        String what = options.ofStep("The concurrency");
        if (items < 1) {
            throw new SagaDefinitionException(what + " is " + items + ".", "Use 1 or more.");
        }
        step.concurrency = once(step.concurrency, items, what);
        return this;
    }

    @Override
    public ListDraft<C, I> onFailure(Saga.ItemFunction<C, I, SagaFailure> onFailure) {
        String what = options.ofStep("onFailure");
        Checks.given(onFailure, what);
        step.onFailure =
                once(step.onFailure, (context, item, failure) -> onFailure.apply(context, cast(item), failure), what);
        return this;
    }

    @Override
    public ListDraft<C, I> retry(RetryPolicy policy) {
        options.retry(policy);
        return this;
    }

    @Override
    public ListDraft<C, I> compensationRetry(RetryPolicy policy) {
        options.compensationRetry(policy);
        return this;
    }

    @Override
    public ListDraft<C, I> timeout(Duration timeout) {
        options.timeout(timeout);
        return this;
    }

    @Override
    public ListDraft<C, I> rejectOn(Class<?>... exceptionTypes) {
        options.rejectOn(exceptionTypes);
        return this;
    }

    @Override
    public ListDraft<C, I> transactional() {
        options.transactional();
        return this;
    }

    @Override
    public ListDraft<C, I> calls(String participant) {
        options.calls(participant);
        return this;
    }

    @Override
    public ListDraft<C, I> onlyIf(Predicate<? super C> condition) {
        options.onlyIf(condition);
        return this;
    }

    @Override
    public ListDraft<C, I> formerly(String oldName) {
        options.formerly(oldName);
        return this;
    }

    @Override
    public ListDraft<C, I> retired() {
        options.retired();
        return this;
    }

    private I itemOf(StepContext attempt) {
        return cast(((ItemHolder) attempt).itemValue());
    }

    @SuppressWarnings("unchecked") // The machine reads each item as the class that this step declares.
    private I cast(@Nullable Object item) {
        return (I) Objects.requireNonNull(item);
    }
}
