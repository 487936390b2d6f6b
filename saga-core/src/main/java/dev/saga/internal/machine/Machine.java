package dev.saga.internal.machine;

import dev.saga.SagaFailure;
import dev.saga.SagaStatus;
import dev.saga.SignalOutcome;
import dev.saga.internal.definition.OperatorDecision;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.DoubleSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The entry to the state machine, with one method for each event in a saga's life. Each takes a state, leaves it
 * unchanged, and returns the next.
 */
public final class Machine {

    /** The due time of a saga that only an operator or a signal can wake: the last day of the year 9999. */
    public static final long NEVER = 253_402_214_400_000L;

    /** Which attempts a worker may begin. */
    public enum Admission {
        ALL,
        /** None of a step that may be killing nodes, because another such step runs on this node. */
        NO_SUSPECTS,
        /** None, because the node is stopping. */
        NONE,
        /** None: the node took the saga only because no other has, for longer than the orphan timeout. */
        ORPHANED
    }

    /** The next state, and the answer for the caller. */
    public record Answer<T>(T value, Optional<Transition> transition) {}

    private Machine() {}

    /** A new saga, none of whose attempts has begun. */
    public static SagaState start(
            BoundDefinition<?> definition,
            String context,
            Map<String, String> labels,
            Map<String, String> captured,
            long now,
            long deadline,
            @Nullable Turn turn,
            Errand.@Nullable Start asChild) {
        SagaState state = new SagaState(definition.shape(), context, now);
        if (asChild != null) {
            state.parent = asChild.link();
            state.released = asChild.released();
        }
        state.deadline = deadline;
        state.labels = labels;
        state.captured = captured;
        state.turn = turn;
        state.childTurnNames = asChild == null ? definition.turns.childTurnNames() : asChild.childTurnNames();
        return state;
    }

    /**
     * A new saga for which a worker is ready. Its first attempts have begun, unless one of the user's functions stands
     * before them. That saves a write.
     */
    public static SagaState begin(SagaState started, BoundDefinition<?> definition, Gate gate, long now) {
        if ((started.turn != null && started.turn.isPending())
                || !definition.beginsWithPlainActions()
                || (started.deadline != 0 && started.deadline <= now)) {
            return started;
        }
        return advance(started, definition, Map.of(), Admission.ALL, now, () -> 0, FunctionRunner.DIRECT, gate)
                .state();
    }

    /**
     * Records the outcomes of attempts, and takes the saga as far as it goes without running one. An outcome that is on
     * record already is ignored, so a write whose answer was lost can be worked out again.
     *
     * @param definition null if this node has no saga of that name
     * @throws TransitionAborted if the node failed while one of the user's functions ran
     */
    public static Transition advance(
            SagaState state,
            @Nullable BoundDefinition<?> definition,
            Map<AttemptId, Outcome> outcomes,
            Admission admission,
            long now,
            DoubleSupplier random,
            FunctionRunner functions,
            Gate gate) {
        TransitionBuilder next = new TransitionBuilder(state, definition, now, random, functions, gate);
        next.state.holds = List.of();
        outcomes.forEach((attempt, outcome) -> Attempts.record(next, attempt, outcome));
        if (!next.state.isEnded()) {
            Cancellation.checkDeadline(next);
            if (MissingDefinitions.canRun(next, admission == Admission.ORPHANED)) {
                run(next, admission);
            }
        }
        // finish() would leave the queue too late for the errand that wakes the next saga.
        Turns.leaveIfEnded(next.state);
        ErrandAttempts.beginErrands(next, admission);
        return next.finish();
    }

    private static void run(TransitionBuilder next, Admission admission) {
        if (Turns.take(next)) {
            ChildReports.useReports(next);
            UndoReplies.advance(next);
            Forward.advance(next, admission);
            Backward.advance(next, admission);
        } else {
            // One that has turned back ends without its turn, if it has nothing to call.
            Backward.advance(next, Admission.NONE);
        }
    }

    /** Records a transactional attempt's success, and nothing else. */
    public static Transition succeed(
            SagaState state, BoundDefinition<?> definition, AttemptId attempt, String context, long now) {
        TransitionBuilder next = new TransitionBuilder(state, definition, now);
        Attempts.record(next, attempt, new Outcome.Succeeded(current -> context));
        return next.finish();
    }

    /**
     * Takes a signal for what {@link #targetOf} found.
     *
     * @param newMessage whether it has a message key, which the saga has not accepted before
     * @param maxBytes the size of the largest payload
     */
    public static Answer<SignalOutcome> signal(
            SagaState state, SignalTarget target, String payload, boolean newMessage, long maxBytes, long now) {
        TransitionBuilder next = new TransitionBuilder(state, null, now);
        SignalOutcome outcome = Signals.accept(next, target, payload, maxBytes);
        return next.answer(newMessage && outcome == SignalOutcome.DUPLICATE ? SignalOutcome.TOO_LATE : outcome);
    }

    /**
     * The final answer to a signal that {@link #signal} called a duplicate. It is too late instead if the step will
     * reject the signal that it holds. This calls the signal's function, so no row should be locked meanwhile.
     */
    public static SignalOutcome answerToDuplicate(
            SagaState state,
            @Nullable BoundDefinition<?> definition,
            SignalTarget target,
            String payload,
            FunctionRunner functions) {
        return definition != null
                        && !target.compensation()
                        && Signals.followsRejection(state, definition, target.step(), payload, functions)
                ? SignalOutcome.TOO_LATE
                : SignalOutcome.DUPLICATE;
    }

    /**
     * What takes this signal, by its stored name or its present one.
     *
     * @throws IllegalArgumentException if there is none
     */
    public static SignalTarget targetOf(SagaState state, @Nullable BoundDefinition<?> definition, String signal) {
        return Signals.targetOf(state.shape, definition, signal);
    }

    public static Answer<Boolean> cancel(SagaState state, @Nullable String actor, String reason, long now) {
        TransitionBuilder next = new TransitionBuilder(state, null, now);
        return next.answer(Cancellation.cancel(next, actor, reason));
    }

    /** Settles the incident of this number, if it is still open. */
    public static Answer<Boolean> resolve(
            SagaState state,
            @Nullable BoundDefinition<?> definition,
            int incident,
            OperatorDecision decision,
            long now,
            FunctionRunner functions) {
        TransitionBuilder next = new TransitionBuilder(state, definition, now, () -> 0, functions, Gate.OPEN);
        return next.answer(Resolutions.apply(next, incident, decision));
    }

    /** The state of a child that was ordered to stop before it had a row. It has ended without a step. */
    public static SagaState neverStarted(Errand.Tell order, long now) {
        SagaState state = new SagaState(Shape.parse("[\":never-started\"]"), order.context(), now);
        state.parent = order.link();
        state.ending = order.order() == Errand.Order.ABANDON ? SagaStatus.ABANDONED : SagaStatus.COMPENSATED;
        state.endedAt = now;
        state.failure =
                Failure.of(SagaFailure.Kind.CANCELLED, null, "Cancel", "Its parent stopped before it was started.");
        state.reported = ChildReport.of(state.ending).kind();
        return state;
    }

    /** Gives a child that has not ended its parent's order. The answer is the outcome of the parent's errand. */
    public static Answer<Outcome> tell(SagaState child, Errand.Order order, long now) {
        TransitionBuilder next = new TransitionBuilder(child, null, now);
        return next.answer(Children.applyOrder(next, order));
    }

    /** Stores reports of children in their parent. */
    public static Answer<Boolean> report(SagaState parent, List<Errand.Report> reports, long now) {
        TransitionBuilder next = new TransitionBuilder(parent, null, now);
        reports.forEach(
                each -> ChildReports.receive(next, each.link().at(), each.link().round(), each.report()));
        return next.answer(true);
    }

    /** Tells the first saga of a queue that another waits behind it. The answer is false if it has left the queue. */
    public static Answer<Boolean> awaitTurn(SagaState first, boolean wakeUp, long now) {
        TransitionBuilder next = new TransitionBuilder(first, null, now);
        return next.answer(Turns.await(next, wakeUp));
    }
}
