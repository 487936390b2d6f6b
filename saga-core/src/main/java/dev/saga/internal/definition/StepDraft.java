package dev.saga.internal.definition;

import dev.saga.RetryPolicy;
import dev.saga.Saga;
import dev.saga.SagaDefinitionException;
import dev.saga.SagaFailure;
import java.time.Duration;
import java.time.Instant;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Sets the options of one step. The API's interfaces each show the options that fit their kind of step. */
final class StepDraft<C> extends SagaDraft<C>
        implements Saga.StepBuilder<C>,
                Saga.SignalBuilder<C>,
                Saga.TimerBuilder<C>,
                Saga.ChildBuilder<C>,
                Saga.OnCompensatedBuilder<C> {

    private final StepModel<C> step;

    StepDraft(SagaDraft<C> previous, StepModel<C> step) {
        super(previous);
        this.step = step;
    }

    @Override
    public StepDraft<C> compensate(Saga.Action<C> compensation) {
        step.compensation = once(step.compensation, compensation, ofStep("The compensation"));
        return this;
    }

    @Override
    public StepDraft<C> retry(RetryPolicy policy) {
        step.retry = once(step.retry, backoff(policy), ofStep("The retry policy"));
        return this;
    }

    @Override
    public StepDraft<C> compensationRetry(RetryPolicy policy) {
        step.compensationRetry =
                once(step.compensationRetry, backoff(policy), ofStep("The compensation's retry policy"));
        return this;
    }

    @Override
    public StepDraft<C> timeout(Duration timeout) {
        String what = ofStep("The timeout");
        step.timeout = once(step.timeout, Checks.positive(timeout, what), what);
        return this;
    }

    @Override
    public StepDraft<C> rejectOn(Class<?>... exceptionTypes) {
        String what = ofStep("A class in rejectOn");
        for (Class<?> type : Checks.given(exceptionTypes, what)) {
            if (!Throwable.class.isAssignableFrom(Checks.given(type, what))) {
                throw new SagaDefinitionException(
                        what + " is " + type.getName() + ", which cannot be thrown.", "Name an exception class.");
            }
            step.rejectOn.add(type);
        }
        return this;
    }

    @Override
    public StepDraft<C> calls(String participant) {
        String what = ofStep("The participant");
        step.participant = once(step.participant, Checks.name(participant, what), what);
        return this;
    }

    @Override
    public StepDraft<C> pivot() {
        outsideGroup("pivot");
        step.pivot = true;
        return this;
    }

    @Override
    public StepDraft<C> transactional() {
        step.transactional = true;
        return this;
    }

    @Override
    public <P> StepDraft<C> confirmedBy(
            String signal, Class<P> payload, Duration timeout, BiFunction<C, P, C> onSignal) {
        step.signal = once(step.signal, signal(signal, payload, timeout, onSignal), ofStep("confirmedBy"));
        return this;
    }

    @Override
    public <P> StepDraft<C> compensationConfirmedBy(
            String signal, Class<P> payload, Duration timeout, BiFunction<C, P, C> onSignal) {
        step.compensationSignal = once(
                step.compensationSignal, signal(signal, payload, timeout, onSignal), ofStep("compensationConfirmedBy"));
        return this;
    }

    @Override
    public StepDraft<C> until(Predicate<? super C> condition) {
        step.until = once(step.until, condition, ofStep("until"));
        return this;
    }

    @Override
    public StepDraft<C> timeoutAt(Function<? super C, ? extends @Nullable Instant> timeout) {
        step.timeoutAt = once(step.timeoutAt, timeout, ofStep("timeoutAt"));
        return this;
    }

    @Override
    public StepDraft<C> onTimeout(UnaryOperator<C> onTimeout) {
        step.onTimeout = once(step.onTimeout, onTimeout, ofStep("onTimeout"));
        return this;
    }

    @Override
    public StepDraft<C> onFailure(BiFunction<C, SagaFailure, C> onFailure) {
        Checks.given(onFailure, ofStep("onFailure"));
        step.onFailure = once(
                step.onFailure, (context, item, failure) -> onFailure.apply(context, failure), ofStep("onFailure"));
        return this;
    }

    @Override
    public StepDraft<C> repeatUntil(Predicate<? super C> condition, Duration every, Duration atMost) {
        StepModel.Repeat<C> repeat = new StepModel.Repeat<>(
                Checks.given(condition, ofStep("The condition in repeatUntil")),
                Checks.positive(every, ofStep("The pause in repeatUntil")),
                Checks.positive(atMost, ofStep("The limit in repeatUntil")));
        step.repeat = once(step.repeat, repeat, ofStep("repeatUntil"));
        return this;
    }

    @Override
    public StepDraft<C> onlyIf(Predicate<? super C> condition) {
        step.condition = once(step.condition, condition, ofStep("onlyIf"));
        return this;
    }

    @Override
    public StepDraft<C> formerly(String oldName) {
        step.formerNames.add(Checks.name(oldName, ofStep("A former name")));
        return this;
    }

    @Override
    public StepDraft<C> retired() {
        step.retired = true;
        return this;
    }

    private <P> StepModel.Signal<C, P> signal(
            String name, Class<P> payload, Duration timeout, BiFunction<C, P, C> onSignal) {
        return new StepModel.Signal<>(
                Checks.name(name, ofStep("The signal's name")),
                Checks.given(payload, ofStep("The signal's payload class")),
                Checks.positive(timeout, ofStep("The signal's timeout")),
                Checks.given(onSignal, ofStep("The signal's function")));
    }

    private Backoff backoff(RetryPolicy policy) {
        if (policy instanceof Backoff backoff) {
            return backoff;
        }
        throw new SagaDefinitionException(
                ofStep("A retry policy") + " was not made by RetryPolicy.",
                "Use RetryPolicy.none(), fixed(...) or exponential(...).");
    }

    String ofStep(String what) {
        return ofSaga(what + " of step '" + step.name + "'");
    }
}
