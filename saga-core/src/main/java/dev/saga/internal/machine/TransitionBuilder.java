package dev.saga.internal.machine;

import dev.saga.SagaDetails.EntryKind;
import dev.saga.SagaFailure;
import dev.saga.SagaStatus;
import dev.saga.internal.support.StorableText;
import dev.saga.internal.support.Throwables;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.DoubleSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Builds one {@link Transition}. It holds a mutable copy of the state, and the changes that several rules make to it,
 * such as failing a step or opening an incident.
 */
final class TransitionBuilder {
    final SagaState state;
    final Shape shape;
    final long now;
    final DoubleSupplier random;
    final @Nullable BoundDefinition<?> definition;
    final Gate gate;
    final SagaState before;

    /** The participants to which an attempt has begun in this transition. */
    final List<String> called = new ArrayList<>(0);

    final List<HealthSigns.Reply> replies = new ArrayList<>(0);

    private final FunctionRunner functions;
    private boolean changed;
    private final List<Failure> faults = new ArrayList<>();
    private final List<HistoryEntry> entries = new ArrayList<>(2);

    TransitionBuilder(SagaState before, @Nullable BoundDefinition<?> definition, long now) {
        this(before, definition, now, () -> 0, FunctionRunner.DIRECT, Gate.OPEN);
    }

    TransitionBuilder(
            SagaState before,
            @Nullable BoundDefinition<?> definition,
            long now,
            DoubleSupplier random,
            FunctionRunner functions,
            Gate gate) {
        this.gate = gate;
        this.functions = functions;
        this.state = before.copy();
        this.shape = before.shape;
        this.definition = definition;
        this.now = now;
        this.random = random;
        this.before = before;
    }

    /** For rules that run only once {@link MissingDefinitions} has found nothing missing. */
    BoundDefinition<?> definition() {
        return Objects.requireNonNull(definition);
    }

    /** The step or item, ready to be changed. */
    StepState step(StepRef at) {
        StepState step = state.steps[at.step()];
        return at.isItem() ? Objects.requireNonNull(step.items).edit(at.item()) : step;
    }

    /** Asks for a write of a change that adds nothing to the history. */
    void markChanged() {
        changed = true;
    }

    String name(StepRef at) {
        return shape.step(at.step()).name();
    }

    long after(Duration delay) {
        return delay.toSeconds() >= (Machine.NEVER - now) / 1000
                ? Machine.NEVER
                : now + delay.plusNanos(999_999).toMillis();
    }

    /** Throws what the function of a label throws, and then changes nothing. */
    void changeContext(StepRef at, String context) {
        if (shape.hasLabels() && !context.equals(state.context)) {
            state.labels = call(at, () -> definition().relabel(state.labels, state.context, context));
        }
        int stage = shape.step(at.step()).stage();
        SagaState.GroupContext group = state.groupContext;
        boolean kept = group != null && group.stage() == stage;
        if (!kept && state.failure == null && shape.sharesContext(at.step()) && !context.equals(state.context)) {
            state.groupContext = new SagaState.GroupContext(stage, state.context);
        }
        if (!state.lists.isEmpty() && !context.equals(state.context)) {
            state.contextColumn = null;
        }
        state.context = context;
    }

    /** The action's success is stored, which is the one thing besides an operator that ends doubt. */
    void succeed(StepRef at) {
        step(at).action.enter(Phase.DONE);
        step(at).doubt = false;
    }

    /** The action has failed for good: {@code onFailure} catches that, or the saga turns back, or else it is stuck. */
    void fail(StepRef at, Failure failure) {
        StepState step = step(at);
        boolean mayHaveEffect = step.doubt || step.payload != null || Children.isOpen(state, at);
        if (Fallbacks.catches(state, at, failure)) {
            step.action.enter(Phase.FAILED);
            step.caught = failure;
        } else if (shape.isPastPivot(at.step()) || (at.step() == shape.pivot() && mayHaveEffect)) {
            stick(at, false, failure);
        } else {
            step.action.enter(Phase.FAILED);
            turnBack(failure);
        }
    }

    /** Calls one of the step's own functions. */
    <T> T call(StepRef at, Supplier<T> function) {
        return functions.run(at.step(), function);
    }

    /** One of the step's own functions threw. */
    void functionThrew(StepRef at, Throwable thrown) {
        if (!stickUnlessOwnFailure(at, false, thrown)) {
            Failure failure = Failure.thrown(SagaFailure.Kind.ERROR, name(at), Throwables.unwrap(thrown));
            log(EntryKind.FAILED, at, false, failure);
            fail(at, failure);
        }
    }

    /**
     * Leaves the step stuck and returns true if a function hung, or its input could not be read. Neither is a reason to
     * undo anything. Returns false for an exception that the function itself threw.
     *
     * @throws TransitionAborted after a crash
     */
    boolean stickUnlessOwnFailure(StepRef at, boolean compensation, Throwable thrown) {
        if (thrown instanceof TransitionAborted aborted) {
            throw aborted;
        }
        if (thrown instanceof FunctionGivenUp givenUp) {
            stick(at, compensation, givenUp.failure(name(at)));
            return true;
        }
        if (thrown instanceof UnreadableContext && !Throwables.isJvmError(thrown)) {
            stick(at, compensation, Failure.unreadable(name(at), thrown));
            return true;
        }
        if (Throwables.isCrash(thrown)) {
            throw new TransitionAborted(at.step(), thrown);
        }
        return false;
    }

    void turnBack(Failure failure) {
        if (state.failure == null) {
            state.failure = failure;
        }
    }

    void stick(StepRef at, boolean compensation, Failure failure) {
        Progress progress = step(at).progress(compensation);
        progress.enter(Phase.STUCK);
        progress.incident = openIncident(at, compensation, failure);
    }

    OpenIncident openIncident(StepRef at, boolean compensation, Failure failure) {
        log(EntryKind.STUCK, at, compensation, failure);
        return new OpenIncident(++state.incidentCount, at, name(at), compensation, failure);
    }

    void end(SagaStatus status) {
        state.ending = status;
        state.endedAt = Math.max(now, state.startedAt);
        state.groupContext = null;
        state.missing = null;
        state.holds = List.of();
    }

    void log(EntryKind kind, StepRef at, boolean compensation, @Nullable Failure failure) {
        if (failure != null && kind != EntryKind.STUCK && failure.kind() != SagaFailure.Kind.REJECTED) {
            faults.add(failure);
        }
        log(kind, at, compensation, failure == null ? null : failure.summary(), null);
    }

    void log(EntryKind kind, StepRef at, boolean compensation, @Nullable String message, @Nullable String actor) {
        log(kind, at, compensation, message, actor, null);
    }

    void log(
            EntryKind kind,
            StepRef at,
            boolean compensation,
            @Nullable String message,
            @Nullable String actor,
            @Nullable String result) {
        int attempt = at.isWholeSaga() ? 0 : state.at(at).progress(compensation).attempts;
        HistoryEntry entry = new HistoryEntry(
                now,
                kind,
                at,
                compensation,
                attempt,
                message == null ? null : StorableText.storable(message, HistoryEntry.MAX_MESSAGE),
                actor == null ? null : StorableText.storable(actor, HistoryEntry.MAX_ACTOR),
                result);
        state.history.add(entry);
        entries.add(entry);
    }

    Transition finish() {
        Turns.leaveIfEnded(state);
        List<OpenIncident> opened = state.incidentCount == before.incidentCount
                ? List.of()
                : state.incidents().stream()
                        .filter(open -> open.number() > before.incidentCount)
                        .toList();
        return new Transition(state, entries, opened, faults, replies, before);
    }

    /** There is nothing to write unless the history has a new entry, or a change was marked. */
    <T> Machine.Answer<T> answer(T value) {
        return new Machine.Answer<>(value, entries.isEmpty() && !changed ? Optional.empty() : Optional.of(finish()));
    }
}
