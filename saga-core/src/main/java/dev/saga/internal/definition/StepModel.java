package dev.saga.internal.definition;

import dev.saga.Saga;
import dev.saga.SagaDetails.StepKind;
import dev.saga.SagaFailure;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One declared step. Only the builders change it, and a built saga has its own copy. */
public final class StepModel<C> {

    /** How a step takes its signal. */
    public record Signal<C, P>(String name, Class<P> payload, Duration timeout, BiFunction<C, P, C> onSignal) {}

    /** A function of the context, the item if the step has a list, and a value. */
    public interface Change<C, V extends @Nullable Object> {
        C apply(C context, @Nullable Object item, V value);
    }

    /** Puts a step's result into the context. The item is null unless the step has a list. */
    public record Result<C>(
            Change<C, @Nullable Object> function, @Nullable Class<?> type, ClassLoader loader) {}

    /**
     * The list of a step that runs once for each item. A single child is a list of one.
     *
     * @param type the items' class, or for children the class of their definition
     */
    public record ItemList<C>(Function<? super C, ? extends @Nullable List<?>> items, Class<?> type) {}

    /** When a step's rounds end. */
    public record Repeat<C>(Predicate<? super C> until, Duration every, Duration atMost) {}

    final String name;
    final StepKind kind;
    final int stage;
    final List<String> formerNames = new ArrayList<>();
    final List<Class<?>> rejectOn = new ArrayList<>();

    Saga.@Nullable Call<C, @Nullable Object> action;

    @Nullable
    Result<C> result;

    @Nullable
    ItemList<C> list;

    @Nullable
    Repeat<C> repeat;

    @Nullable
    Integer concurrency;

    @Nullable
    Change<C, SagaFailure> onFailure;

    Saga.@Nullable Action<C> compensation;

    @Nullable
    Signal<C, ?> signal;

    @Nullable
    Signal<C, ?> compensationSignal;

    @Nullable
    Predicate<? super C> until;

    @Nullable
    Function<? super C, ? extends @Nullable Instant> timeoutAt;

    @Nullable
    BiFunction<C, Instant, Instant> sleepsUntil;

    @Nullable
    UnaryOperator<C> onTimeout;

    @Nullable
    Predicate<? super C> condition;

    @Nullable
    Backoff retry;

    @Nullable
    Backoff compensationRetry;

    @Nullable
    Duration timeout;

    @Nullable
    String participant;

    boolean firstOf;
    boolean pivot;
    boolean transactional;
    boolean retired;

    StepModel(String name, StepKind kind, int stage) {
        this.name = name;
        this.kind = kind;
        this.stage = stage;
    }

    StepModel<C> copy() {
        StepModel<C> copy = new StepModel<>(name, kind, stage);
        copy.formerNames.addAll(formerNames);
        copy.rejectOn.addAll(rejectOn);
        copy.action = action;
        copy.result = result;
        copy.list = list;
        copy.repeat = repeat;
        copy.concurrency = concurrency;
        copy.onFailure = onFailure;
        copy.compensation = compensation;
        copy.signal = signal;
        copy.compensationSignal = compensationSignal;
        copy.until = until;
        copy.timeoutAt = timeoutAt;
        copy.firstOf = firstOf;
        copy.sleepsUntil = sleepsUntil;
        copy.onTimeout = onTimeout;
        copy.condition = condition;
        copy.retry = retry;
        copy.compensationRetry = compensationRetry;
        copy.timeout = timeout;
        copy.participant = participant;
        copy.pivot = pivot;
        copy.transactional = transactional;
        copy.retired = retired;
        return copy;
    }

    /** A copy whose action and compensation are wrapped, which is how the test kit injects faults. */
    public StepModel<C> intercepted(
            UnaryOperator<Saga.Call<C, @Nullable Object>> aroundAction,
            UnaryOperator<Saga.Action<C>> aroundCompensation) {
        StepModel<C> copy = copy();
        copy.action = action == null ? null : aroundAction.apply(action);
        copy.compensation = compensation == null ? null : aroundCompensation.apply(compensation);
        return copy;
    }

    public String name() {
        return name;
    }

    /** Its name, and then its former names. */
    public List<String> names() {
        return Stream.concat(Stream.of(name), formerNames.stream()).toList();
    }

    public StepKind kind() {
        return kind;
    }

    /** Steps of one parallel group share a stage. */
    public int stage() {
        return stage;
    }

    public Saga.@Nullable Call<C, @Nullable Object> action() {
        return action;
    }

    public @Nullable Result<C> result() {
        return result;
    }

    public @Nullable ItemList<C> list() {
        return list;
    }

    public @Nullable Repeat<C> repeat() {
        return repeat;
    }

    /** Null for the default of its kind. */
    public @Nullable Integer concurrency() {
        return concurrency;
    }

    public @Nullable Change<C, SagaFailure> onFailure() {
        return onFailure;
    }

    /** The class of the definition that it runs as a child, if any. */
    public @Nullable Class<?> child() {
        return list == null || kind == StepKind.FOR_EACH ? null : list.type();
    }

    public Saga.@Nullable Action<C> compensation() {
        return compensation;
    }

    public @Nullable Signal<C, ?> signal() {
        return signal;
    }

    public @Nullable Signal<C, ?> compensationSignal() {
        return compensationSignal;
    }

    /** When a wait for many signals is over. */
    public @Nullable Predicate<? super C> until() {
        return until;
    }

    public @Nullable Function<? super C, ? extends @Nullable Instant> timeoutAt() {
        return timeoutAt;
    }

    /** Whether its stage is a {@code firstOf}. */
    public boolean firstOf() {
        return firstOf;
    }

    /** From the context and the present time to the timer's end. */
    public @Nullable BiFunction<C, Instant, Instant> sleepsUntil() {
        return sleepsUntil;
    }

    public @Nullable UnaryOperator<C> onTimeout() {
        return onTimeout;
    }

    public @Nullable Predicate<? super C> condition() {
        return condition;
    }

    public @Nullable Backoff retry() {
        return retry;
    }

    public @Nullable Backoff compensationRetry() {
        return compensationRetry;
    }

    public @Nullable Duration timeout() {
        return timeout;
    }

    public @Nullable String participant() {
        return participant;
    }

    public boolean rejectsOn(Throwable thrown) {
        return rejectOn.stream().anyMatch(type -> type.isInstance(thrown));
    }

    public boolean pivot() {
        return pivot;
    }

    public boolean transactional() {
        return transactional;
    }

    public boolean retired() {
        return retired;
    }
}
