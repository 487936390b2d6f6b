package dev.saga;

import dev.saga.internal.definition.SagaDraft;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.NonNull;
import org.jspecify.annotations.Nullable;

/**
 * A named list of steps, and how to undo them. Immutable and thread-safe; its builders are neither.
 *
 * <p>Every builder method throws {@link SagaDefinitionException} for a bad argument. A name of a saga, step or signal
 * has 1 to 100 characters, no control character and no space at either end. A saga has 1 to 1,000 steps. Only the
 * library implements this interface and its builders.
 *
 * @param <C> the context
 */
public interface Saga<C> {

    /** Begins a saga. The name is what is stored, so keep it; the classes may be renamed freely. */
    static <C> Builder<C> named(String name, Class<C> contextType) {
        return SagaDraft.named(name, contextType);
    }

    /** The name under which its executions are stored. */
    String name();

    /** The class of its context. */
    Class<C> contextType();

    /**
     * Work without a result: an action or a compensation. It runs at least once, so it must be safe to repeat with the
     * same {@link StepContext#key()}.
     *
     * @param <C> the context
     */
    @FunctionalInterface
    interface Action<C> {
        /**
         * Does the work. Throw {@link StepRejectedException} or {@link StepUnavailableException} only if it certainly
         * had no effect; anything else leaves the attempt in doubt. The work must be finished when this returns: a
         * future or publisher that a lambda's last call returns is dropped unseen, so join it or block on it.
         */
        void run(C context, StepContext step) throws Exception;
    }

    /**
     * An action with a result.
     *
     * @param <C> the context
     * @param <R> the result
     */
    @FunctionalInterface
    interface Call<C, R extends @Nullable Object> {
        /**
         * Does the work, under the rules of {@link Action#run}. A returned future is awaited within the step's timeout,
         * and its failure counts as the step's. A publisher that nobody subscribes to fails the step, so block on it.
         */
        R call(C context, StepContext step) throws Exception;
    }

    /**
     * Work for one item of a list: an action or a compensation, under the rules of {@link Action}.
     *
     * @param <C> the context
     * @param <I> the item
     */
    @FunctionalInterface
    interface ItemAction<C, I> {

        /** Does the work for this item. Each item has its own {@link StepContext#key()}. */
        void run(C context, I item, StepContext step) throws Exception;
    }

    /**
     * An action for one item, with a result.
     *
     * @param <C> the context
     * @param <I> the item
     * @param <R> the result
     */
    @FunctionalInterface
    interface ItemCall<C, I, R extends @Nullable Object> {

        /** Does the work for this item, under the rules of {@link Call#call}. */
        R call(C context, I item, StepContext step) throws Exception;
    }

    /**
     * Puts an item's result or failure into the context.
     *
     * @param <C> the context
     * @param <I> the item
     * @param <T> the result or the failure
     */
    @FunctionalInterface
    interface ItemFunction<C, I, T extends @Nullable Object> {

        /** Returns the new context. */
        C apply(C context, I item, T value);
    }

    /**
     * Adds steps in the order in which they run. Functions other than actions and compensations must be quick and free
     * of side effects, because they may be called more than once. One that outlasts its step's timeout and the grace
     * leaves the saga stuck.
     *
     * @param <C> the context
     */
    interface Builder<C> {

        /**
         * Says what makes two starts the same request: a used key with another fingerprint is an {@link
         * IdempotencyConflictException}. By default contexts are not compared.
         */
        Builder<C> fingerprint(Function<? super C, ?> fingerprint);

        /** Cancels the saga if it has not ended this long after its start, unless its pivot has begun. */
        Builder<C> deadline(Duration afterStart);

        /** Like {@link #deadline}, at an instant that is taken from the context once, at start. */
        Builder<C> deadlineAt(Function<? super C, Instant> deadline);

        /** Adds an action without a result. */
        StepBuilder<C> step(String name, Action<C> action);

        /**
         * Adds an action, and a function that puts its result into the context. If that function throws, the step has
         * failed with its effect taken, and is not retried.
         */
        <R extends @Nullable Object> StepBuilder<C> step(String name, Call<C, R> action, BiFunction<C, R, C> onResult);

        /**
         * Like {@link #step(String, Call, BiFunction)}, and declares the result's class. What an operator gives to
         * {@link Resolution#succeeded(Object)} is read into that class.
         */
        <R extends @Nullable Object> StepBuilder<C> step(
                String name, Class<@NonNull R> resultType, Call<C, R> action, BiFunction<C, R, C> onResult);

        /** Adds a durable timer, which holds no thread. */
        TimerBuilder<C> sleep(String name, Duration duration);

        /** Adds a durable timer that ends at an instant taken from the context when the timer begins. */
        TimerBuilder<C> sleepUntil(String name, Function<? super C, Instant> until);

        /**
         * Waits for {@link SagaManager#signal} with this name, which may also come early. {@code onSignal} may throw
         * {@link StepRejectedException}. A timeout is a rejection, unless {@link SignalBuilder#onTimeout} is given.
         */
        <P> SignalBuilder<C> awaitSignal(String name, Class<P> payload, Duration timeout, BiFunction<C, P, C> onSignal);

        /**
         * Adds steps that run at the same time. Each sees the context as it was when the group began, and must not
         * mutate it: only result functions change it. A group holds no pivot and no other group.
         */
        Builder<C> parallel(Consumer<Builder<C>> group);

        /**
         * Adds one action for each item of a list, which is taken once and stored. It may have up to 1,000 items. They
         * see the context as the steps of a {@link #parallel} group do, and must not mutate it.
         */
        <I> ForEachBuilder<C, I> forEach(
                String name,
                Class<I> itemType,
                Function<? super C, ? extends List<? extends I>> items,
                ItemAction<C, I> action);

        /** Like {@link #forEach(String, Class, Function, ItemAction)}, and puts each item's result into the context. */
        <I, R extends @Nullable Object> ForEachBuilder<C, I> forEach(
                String name,
                Class<I> itemType,
                Function<? super C, ? extends List<? extends I>> items,
                ItemCall<C, I, R> action,
                ItemFunction<C, I, R> onResult);

        /**
         * Adds another saga as one step. If this saga turns back, the child is undone, even if it has run all its steps.
         * A child that compensates by itself rejects the step. A child with a pivot must be this saga's pivot or follow it.
         */
        <K> ChildBuilder<C> child(
                String name, Class<? extends SagaDefinition<K>> saga, Function<? super C, ? extends K> context);

        /** Like {@link #child(String, Class, Function)}, and puts the child's last context into this saga's. */
        <K> ChildBuilder<C> child(
                String name,
                Class<? extends SagaDefinition<K>> saga,
                Function<? super C, ? extends K> context,
                BiFunction<C, K, C> onResult);

        /** Adds one {@linkplain #child(String, Class, Function) child} for each context of a list of up to 10,000. */
        <K> ChildrenBuilder<C, K> children(
                String name,
                Class<? extends SagaDefinition<K>> saga,
                Function<? super C, ? extends List<? extends K>> contexts);

        /** Like {@link #children(String, Class, Function)}, and puts each child's last context into this saga's. */
        <K> ChildrenBuilder<C, K> children(
                String name,
                Class<? extends SagaDefinition<K>> saga,
                Function<? super C, ? extends List<? extends K>> contexts,
                BiFunction<C, K, C> onResult);

        /**
         * Adds what must follow any turning back, even one before the first step. It runs after every compensation, and
         * under a compensation's rules. Several run in the order in which they were added.
         */
        OnCompensatedBuilder<C> onCompensated(String name, Action<C> action);

        /** Undoes the steps of each {@link #parallel} group at the same time, so that a stuck one holds back no other. */
        Builder<C> compensateInParallel();

        /**
         * Adds waits and timers, of which one wins: the first signal to be accepted, early or not, or else the first
         * timer. The others are skipped, and their signals are {@link SignalOutcome#TOO_LATE}. A wait that times out drops
         * out. If all do, or the winner rejects its signal, the group is rejected. Its members take no {@code onlyIf},
         * {@code until} or {@code onTimeout}.
         */
        Builder<C> firstOf(Consumer<Builder<C>> group);

        /**
         * Adds a business value by which {@link SagaManager#findByLabel} finds the saga; a saga has up to 8. The value is
         * text, a number, an enum or a UUID of up to 255 characters, or null for none. It is taken at start and whenever
         * the context changes. Operators see it unmasked.
         */
        Builder<C> label(String name, Function<? super C, ? extends @Nullable Object> value);

        /**
         * Of the sagas that share this name and value, whatever their definitions, one runs at a time, in the order
         * of their starts. A saga keeps its turn until it has ended, also while it is stuck. The value is taken once,
         * at start, and may be what a {@linkplain #label label's} may be; with null the saga takes no turn. A child's
         * name and value must be those of an ancestor, whose turn it shares.
         */
        Builder<C> exclusiveBy(String name, Function<? super C, ? extends @Nullable Object> value);

        /** Checks the whole definition and returns it. */
        Saga<C> build();
    }

    /**
     * Options of the action that was added last.
     *
     * @param <C> the context
     */
    interface StepBuilder<C> extends Builder<C> {

        /**
         * Says how to undo the step. It also runs if the action only may have taken effect, so it must cope with a
         * context that lacks the result, and with nothing to undo. Not allowed on the pivot, and after it only with
         * {@link #onFailure}.
         */
        StepBuilder<C> compensate(Action<C> compensation);

        /**
         * Sets the action's retries. The default is 3 attempts, a second or two apart; from the pivot on, about an
         * hour of backoff.
         */
        StepBuilder<C> retry(RetryPolicy policy);

        /** Sets the compensation's retries. The default is about an hour of backoff. */
        StepBuilder<C> compensationRetry(RetryPolicy policy);

        /**
         * Limits each attempt of the action and of its compensation, by interrupting it. The default is {@code
         * saga.worker.step-timeout}.
         */
        StepBuilder<C> timeout(Duration timeout);

        /** Treats these exceptions and their subclasses, when the action throws them, as rejections. */
        StepBuilder<C> rejectOn(Class<?>... exceptionTypes);

        /**
         * Names the participant that the action and the compensation call. Their attempts then keep to its limits in
         * {@code saga.participants}, and are held while it is down or paused.
         */
        StepBuilder<C> calls(String participant);

        /** Marks the point of no return: once this step may have taken effect, nothing is compensated. */
        StepBuilder<C> pivot();

        /**
         * Runs the action, and the compensation, in one transaction with the saga's progress. A write to the sagas'
         * {@code DataSource} then happens exactly once, and a failed attempt is not in doubt.
         */
        StepBuilder<C> transactional();

        /**
         * Makes the action a command whose outcome a signal brings. Unanswered within the timeout, the attempt is in
         * doubt and is retried. {@code onSignal} may throw {@link StepRejectedException}, or {@link
         * StepUnavailableException} to have the command sent again.
         */
        <P> StepBuilder<C> confirmedBy(String signal, Class<P> payload, Duration timeout, BiFunction<C, P, C> onSignal);

        /**
         * Makes the compensation a command whose outcome a signal brings; earlier compensations wait for it. Unanswered
         * within the timeout, it is sent again with its key. The saga is stuck once its attempts are used up, or if
         * {@code onSignal} throws anything but {@link StepUnavailableException}, which has the command sent again.
         */
        <P> StepBuilder<C> compensationConfirmedBy(
                String signal, Class<P> payload, Duration timeout, BiFunction<C, P, C> onSignal);

        /**
         * Goes on with the returned context if the step is rejected or runs out of attempts. If it may have taken effect,
         * its compensation runs first; without one, the failure is not caught. Not allowed on the pivot.
         */
        StepBuilder<C> onFailure(BiFunction<C, SagaFailure, C> onFailure);

        /**
         * Repeats the action, with a pause of {@code every} and a new key, until the condition holds after a round. After
         * {@code atMost} the step is rejected. It takes no compensation or {@code confirmedBy}, and cannot be the pivot.
         */
        StepBuilder<C> repeatUntil(Predicate<? super C> condition, Duration every, Duration atMost);

        /** Skips the step unless the condition holds. It is asked once, when the step is reached. */
        StepBuilder<C> onlyIf(Predicate<? super C> condition);

        /** Also serves sagas that stored this step under an earlier name. May be given several times. */
        StepBuilder<C> formerly(String oldName);

        /** Keeps the step for sagas in flight, and leaves it out of new ones. */
        StepBuilder<C> retired();
    }

    /**
     * Options of the wait for a signal that was added last.
     *
     * @param <C> the context
     */
    interface SignalBuilder<C> extends Builder<C> {

        /** Says how to undo what the signal reported. It also runs for an accepted signal that was never reached. */
        SignalBuilder<C> compensate(Action<C> compensation);

        /** Sets the compensation's retries. The default is about an hour of backoff. */
        SignalBuilder<C> compensationRetry(RetryPolicy policy);

        /** As {@link StepBuilder#calls}, for the compensation. */
        SignalBuilder<C> calls(String participant);

        /** As {@link StepBuilder#compensationConfirmedBy}. */
        <P> SignalBuilder<C> compensationConfirmedBy(
                String signal, Class<P> payload, Duration timeout, BiFunction<C, P, C> onSignal);

        /**
         * Takes up to 1,000 signals, until the condition holds. Each accepted one is applied once, in the order of
         * acceptance. The compensation runs once for all of them, and is owed as soon as one was applied.
         */
        SignalBuilder<C> until(Predicate<? super C> condition);

        /**
         * Times out at this instant, if that is sooner than the wait's own timeout. It is asked when the wait begins and
         * again after each signal; null leaves only the wait's own.
         */
        SignalBuilder<C> timeoutAt(Function<? super C, ? extends @Nullable Instant> timeout);

        /** Goes on with the returned context when the wait times out, instead of turning back. */
        SignalBuilder<C> onTimeout(UnaryOperator<C> onTimeout);

        /** Skips the wait unless the condition holds. It is asked once, when the wait is reached. */
        SignalBuilder<C> onlyIf(Predicate<? super C> condition);

        /** Also serves sagas that stored this wait under an earlier name; they take the signal by either name. */
        SignalBuilder<C> formerly(String oldName);

        /** Keeps the wait for sagas in flight, and leaves it out of new ones. */
        SignalBuilder<C> retired();
    }

    /**
     * Options of the timer that was added last.
     *
     * @param <C> the context
     */
    interface TimerBuilder<C> extends Builder<C> {

        /** Skips the timer unless the condition holds. It is asked once, when the timer is reached. */
        TimerBuilder<C> onlyIf(Predicate<? super C> condition);

        /** Also serves sagas that stored this timer under an earlier name. */
        TimerBuilder<C> formerly(String oldName);

        /** Keeps the timer for sagas in flight, and leaves it out of new ones. */
        TimerBuilder<C> retired();
    }

    /**
     * Options of the {@code forEach} that was added last. Each holds for every item on its own.
     *
     * @param <C> the context
     * @param <I> the item
     */
    interface ForEachBuilder<C, I> extends Builder<C> {

        /** Says how to undo one item. It runs for each item that took effect, or may have. */
        ForEachBuilder<C, I> compensate(ItemAction<C, I> compensation);

        /** Sets how many items run, or are undone, at a time. The default is 1. */
        ForEachBuilder<C, I> concurrency(int items);

        /** Goes on past an item that fails, as {@link StepBuilder#onFailure} does past a step. */
        ForEachBuilder<C, I> onFailure(ItemFunction<C, I, SagaFailure> onFailure);

        /** As {@link StepBuilder#retry}. */
        ForEachBuilder<C, I> retry(RetryPolicy policy);

        /** As {@link StepBuilder#compensationRetry}. */
        ForEachBuilder<C, I> compensationRetry(RetryPolicy policy);

        /** As {@link StepBuilder#timeout}. */
        ForEachBuilder<C, I> timeout(Duration timeout);

        /** As {@link StepBuilder#rejectOn}. */
        ForEachBuilder<C, I> rejectOn(Class<?>... exceptionTypes);

        /** As {@link StepBuilder#transactional}. */
        ForEachBuilder<C, I> transactional();

        /** As {@link StepBuilder#calls}. */
        ForEachBuilder<C, I> calls(String participant);

        /** Skips the whole list unless the condition holds. It is asked once, when the step is reached. */
        ForEachBuilder<C, I> onlyIf(Predicate<? super C> condition);

        /** Also serves sagas that stored this step under an earlier name. */
        ForEachBuilder<C, I> formerly(String oldName);

        /** Keeps the step for sagas in flight, and leaves it out of new ones. */
        ForEachBuilder<C, I> retired();
    }

    /**
     * Options of the {@code child} that was added last.
     *
     * @param <C> the context
     */
    interface ChildBuilder<C> extends Builder<C> {

        /**
         * Marks the point of no return: from this step on a cancel is refused, and once the child has run its last
         * step, nothing is compensated.
         */
        ChildBuilder<C> pivot();

        /** Goes on with the returned context if the child compensates by itself. Not allowed on the pivot. */
        ChildBuilder<C> onFailure(BiFunction<C, SagaFailure, C> onFailure);

        /** Skips the child unless the condition holds. It is asked once, when the step is reached. */
        ChildBuilder<C> onlyIf(Predicate<? super C> condition);

        /** Also serves sagas that stored this step under an earlier name. */
        ChildBuilder<C> formerly(String oldName);

        /** Keeps the step for sagas in flight, and leaves it out of new ones. */
        ChildBuilder<C> retired();
    }

    /**
     * Options of the {@code children} that were added last.
     *
     * @param <C> the context
     * @param <K> a child's context
     */
    interface ChildrenBuilder<C, K> extends Builder<C> {

        /** Sets how many children run, or are undone, at a time. The default is 100. */
        ChildrenBuilder<C, K> concurrency(int children);

        /** Goes on past a child that compensates by itself. The function gets that child's last context. */
        ChildrenBuilder<C, K> onFailure(ItemFunction<C, K, SagaFailure> onFailure);

        /** Skips the whole list unless the condition holds. It is asked once, when the step is reached. */
        ChildrenBuilder<C, K> onlyIf(Predicate<? super C> condition);

        /** Also serves sagas that stored this step under an earlier name. */
        ChildrenBuilder<C, K> formerly(String oldName);

        /** Keeps the step for sagas in flight, and leaves it out of new ones. */
        ChildrenBuilder<C, K> retired();
    }

    /**
     * Options of the {@code onCompensated} that was added last.
     *
     * @param <C> the context
     */
    interface OnCompensatedBuilder<C> extends Builder<C> {

        /** Sets its retries. The default is about an hour of backoff. */
        OnCompensatedBuilder<C> compensationRetry(RetryPolicy policy);

        /** As {@link StepBuilder#timeout}. */
        OnCompensatedBuilder<C> timeout(Duration timeout);

        /** As {@link StepBuilder#transactional}. */
        OnCompensatedBuilder<C> transactional();

        /** As {@link StepBuilder#calls}. */
        OnCompensatedBuilder<C> calls(String participant);

        /** Also serves sagas that stored this step under an earlier name. */
        OnCompensatedBuilder<C> formerly(String oldName);

        /** Keeps the step for sagas in flight, and leaves it out of new ones. */
        OnCompensatedBuilder<C> retired();
    }
}
