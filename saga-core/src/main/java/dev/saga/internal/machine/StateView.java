package dev.saga.internal.machine;

import dev.saga.SagaDetails;
import dev.saga.SagaDetails.EntryKind;
import dev.saga.SagaDetails.StepStatus;
import dev.saga.SagaStatus;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Converts a {@link SagaState} to the steps and the timeline of {@link SagaDetails}. */
public final class StateView {

    private record Step(
            String name,
            SagaDetails.StepKind kind,
            int stage,
            boolean pivot,
            boolean compensable,
            StepStatus status,
            int attempts,
            int compensationAttempts,
            boolean inDoubt,
            Optional<String> signal,
            Optional<Instant> wakesAt,
            List<SagaDetails.Item> items,
            Optional<String> childSaga,
            OptionalInt rounds,
            OptionalInt acceptedSignals,
            Optional<String> compensationSignal,
            boolean firstOf,
            boolean stopped)
            implements SagaDetails.Step {}

    private record Item(
            int index, StepStatus status, int attempts, int compensationAttempts, boolean inDoubt, boolean stopped)
            implements SagaDetails.Item {}

    private record Parent(String sagaId, String step, OptionalInt item) implements SagaDetails.Parent {}

    private record HeldStep(String participant, String step, boolean compensation, Instant since)
            implements SagaDetails.Hold {}

    private record Entry(
            Instant at,
            EntryKind kind,
            Optional<String> step,
            boolean compensation,
            int attempt,
            Optional<String> message,
            Optional<String> actor,
            OptionalInt item,
            Optional<String> resultJson)
            implements SagaDetails.Entry {

        /** Leaves out the message, which may quote a context. */
        @Override
        public String toString() {
            return kind
                    + step.map(name -> (compensation ? " undo " : " ") + name
                                    + (item.isPresent() ? "[" + item.getAsInt() + "]" : "") + " #" + attempt)
                            .orElse("");
        }
    }

    private StateView() {}

    public static List<SagaDetails.Step> steps(SagaState state) {
        List<SagaDetails.Step> steps = new ArrayList<>();
        for (int i = 0; i < state.steps.length; i++) {
            Shape.Step shape = state.shape.step(i);
            StepState step = state.steps[i];
            long wakeAt = state.isEnded() ? 0 : Math.max(step.action.wakeAt, step.undo.wakeAt);
            List<SagaDetails.Item> items = items(state, i);
            int rounds = step.round + (step.action.phase == Phase.DONE || step.action.phase == Phase.ASKING ? 1 : 0);
            StepStatus status = status(state, i, items);
            steps.add(new Step(
                    shape.name(),
                    shape.kind(),
                    shape.stage(),
                    shape.pivot(),
                    shape.compensable(),
                    status,
                    step.action.attempts,
                    step.undo.attempts,
                    step.doubt,
                    Optional.ofNullable(shape.signal()),
                    instant(wakeAt),
                    items,
                    Optional.ofNullable(shape.child()),
                    shape.repeats() ? OptionalInt.of(rounds) : OptionalInt.empty(),
                    shape.takesMany() ? OptionalInt.of(step.accepted) : OptionalInt.empty(),
                    Optional.ofNullable(shape.undoSignal()),
                    shape.inFirstOf(),
                    // A list whose item has turned the saga back has failed.
                    isStopped(state, step, status)
                            && !(status == StepStatus.FAILED
                                    && items.stream()
                                            .anyMatch(item -> item.status() == StepStatus.FAILED && !item.stopped()))));
        }
        return List.copyOf(steps);
    }

    public static Optional<SagaDetails.Parent> parent(SagaState state) {
        return state.parent()
                .map(link -> new Parent(
                        link.sagaId(),
                        link.stepName(),
                        link.single()
                                ? OptionalInt.empty()
                                : OptionalInt.of(link.at().item())));
    }

    public static List<SagaDetails.Hold> holds(SagaState state) {
        return state.holds.stream()
                .<SagaDetails.Hold>map(hold -> new HeldStep(
                        hold.participant(),
                        state.shape.nameOf(hold.step()),
                        hold.compensation(),
                        Instant.ofEpochMilli(hold.since())))
                .toList();
    }

    private static List<SagaDetails.Item> items(SagaState state, int index) {
        boolean children = state.shape.step(index).isChild();
        return IntStream.range(0, state.steps[index].itemCount())
                .<SagaDetails.Item>mapToObj(i -> {
                    StepState item = state.steps[index].item(i);
                    if (!children) {
                        StepStatus status = status(item, true);
                        return new Item(
                                i,
                                status,
                                item.action.attempts,
                                item.undo.attempts,
                                item.doubt,
                                isStopped(state, item, status));
                    }
                    // A child's undo also stands for the orders to complete and to abandon.
                    boolean undoing = !item.doubt
                            && (state.failure != null || item.caught != null)
                            && (!state.isEnded() || item.undo.phase == Phase.DONE);
                    StepStatus status = status(item, undoing);
                    return new Item(
                            i,
                            status,
                            item.round + Math.min(item.action.attempts, 1),
                            0,
                            item.doubt,
                            isStopped(state, item, status));
                })
                .toList();
    }

    private static boolean isStopped(SagaState state, StepState step, StepStatus status) {
        return switch (status) {
            case FAILED -> step.stopped;
            case RUNNING, RETRYING, WAITING, COMPENSATING, COMPENSATION_SENT, STUCK ->
                state.ending == SagaStatus.ABANDONED;
            case PENDING, SKIPPED, DONE, COMPENSATED, CAUGHT -> false;
        };
    }

    /** A step with a list shows the most pressing status among its items. */
    private static StepStatus status(SagaState state, int index, List<SagaDetails.Item> items) {
        Set<StepStatus> ofItems = items.stream().map(SagaDetails.Item::status).collect(Collectors.toSet());
        StepStatus own = status(state.steps[index], true);
        if (ofItems.contains(StepStatus.STUCK)) {
            return StepStatus.STUCK;
        }
        if (state.failure != null
                && (ofItems.contains(StepStatus.COMPENSATING) || ofItems.contains(StepStatus.COMPENSATED))) {
            return Backward.isPending(state, index)
                            || items.stream()
                                    .anyMatch(item -> item.inDoubt() && item.status() != StepStatus.COMPENSATED)
                    ? StepStatus.COMPENSATING
                    : StepStatus.COMPENSATED;
        }
        if (state.shape.step(index).kind() == SagaDetails.StepKind.CHILD && ofItems.contains(StepStatus.CAUGHT)) {
            return StepStatus.CAUGHT;
        }
        return own == StepStatus.RUNNING && state.shape.step(index).isChild() ? StepStatus.WAITING : own;
    }

    private static StepStatus status(StepState step, boolean undoing) {
        if (step.undo.phase == Phase.STUCK) {
            return StepStatus.STUCK;
        }
        if (undoing
                && step.undo.phase != Phase.PENDING
                && step.action.phase != Phase.STUCK
                && step.action.phase != Phase.CAUGHT) {
            return switch (step.undo.phase) {
                case DONE -> StepStatus.COMPENSATED;
                case WAITING -> StepStatus.COMPENSATION_SENT;
                default -> StepStatus.COMPENSATING;
            };
        }
        return switch (step.action.phase) {
            case PENDING -> StepStatus.PENDING;
            case SKIPPED -> StepStatus.SKIPPED;
            case READY -> step.action.attempts == 0 ? StepStatus.PENDING : StepStatus.RETRYING;
            case RUNNING, OPEN, ASKING -> StepStatus.RUNNING;
            case WAITING, CHILD -> StepStatus.WAITING;
            case DONE -> StepStatus.DONE;
            case FAILED -> StepStatus.FAILED;
            case STUCK -> StepStatus.STUCK;
            case CAUGHT -> StepStatus.CAUGHT;
        };
    }

    public static List<SagaDetails.Entry> timeline(SagaState state) {
        List<SagaDetails.Entry> timeline = new ArrayList<>();
        timeline.add(entry(state.startedAt, EntryKind.STARTED, null, null));
        state.history.entries.forEach(entry -> timeline.add(entry(state, entry)));
        if (state.ending == SagaStatus.COMPLETED) {
            timeline.add(entry(state.endedAt, EntryKind.COMPLETED, null, null));
        } else if (state.ending == SagaStatus.COMPENSATED) {
            timeline.add(entry(state.endedAt, EntryKind.COMPENSATED, null, null));
        }
        return List.copyOf(timeline);
    }

    public static SagaDetails.Entry entry(SagaState state, HistoryEntry entry) {
        Optional<String> step =
                entry.ref().isWholeSaga() ? Optional.empty() : Optional.of(state.shape.nameOf(entry.step()));
        boolean onlyNoted = entry.kind() == EntryKind.CANCELLED && !entry.equals(state.effectiveCancel());
        return new Entry(
                Instant.ofEpochMilli(entry.at()),
                onlyNoted ? EntryKind.CANCEL_NOTED : entry.kind(),
                step,
                entry.compensation(),
                entry.attempt(),
                Optional.ofNullable(entry.message()),
                Optional.ofNullable(entry.actor()),
                state.shape.itemOf(entry.ref()),
                Optional.ofNullable(entry.result()));
    }

    /** An entry about the saga as a whole that its state does not hold. */
    public static SagaDetails.Entry entry(long at, EntryKind kind, @Nullable String message, @Nullable String actor) {
        return new Entry(
                Instant.ofEpochMilli(at),
                kind,
                Optional.empty(),
                false,
                0,
                Optional.ofNullable(message),
                Optional.ofNullable(actor),
                OptionalInt.empty(),
                Optional.empty());
    }

    public static int droppedEntries(SagaState state) {
        return state.history.dropped;
    }

    public static Optional<Instant> deadline(SagaState state) {
        return instant(Cancellation.deadlineHolds(state) ? state.deadline : 0);
    }

    /** Stored times use 0 for none. */
    public static Optional<Instant> instant(long epochMillis) {
        return epochMillis == 0 ? Optional.empty() : Optional.of(Instant.ofEpochMilli(epochMillis));
    }
}
