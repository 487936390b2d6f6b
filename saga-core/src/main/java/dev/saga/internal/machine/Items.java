package dev.saga.internal.machine;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Predicate;

/** The rules for a step that has a list: when it is taken, and which of its items or children run. */
final class Items {
    private static final int DEFAULT_CHILDREN_AT_ONCE = 100;

    private Items() {}

    static void advance(TransitionBuilder next, StepRef at) {
        SagaState state = next.state;
        int index = at.step();
        StepState step = next.step(at);
        if (step.action.phase == Phase.READY) {
            takeList(next, at);
        }
        if (step.action.phase != Phase.OPEN) {
            return;
        }
        state.where(index, index + 1, item -> item.caught != null).forEach(item -> Fallbacks.advance(next, item));
        if (state.failure != null) {
            return;
        }
        // Before the pivot a stuck item keeps its place, since it may yet turn the saga back.
        boolean stuckHolds = !next.shape.isPastPivot(index);
        int free = concurrency(next, index)
                - state.where(
                                index,
                                index + 1,
                                item -> (item.action.isUnderWay() && (stuckHolds || !item.stalled))
                                        || (item.undo.isUnderWay() && item.caught != null)
                                        || (stuckHolds && (item.action.phase == Phase.STUCK || item.caught != null)))
                        .size();
        List<StepRef> due = new ArrayList<>();
        for (ItemStates.Run run : step.itemRuns()) {
            for (int i = run.from();
                    run.state().action.phase == Phase.PENDING && i < run.to() && due.size() < free;
                    i++) {
                due.add(new StepRef(index, i));
            }
        }
        due.forEach(item -> next.step(item).action.enter(Phase.READY));
        if (!step.anyItem(item -> !item.isFinished())) {
            next.succeed(at);
        }
    }

    /** Readies the compensations of the step or of its items, the last first, as far as its concurrency allows. */
    static void readyUndo(TransitionBuilder next, int index, Predicate<StepRef> wanted) {
        StepState step = next.state.steps[index];
        int free = concurrency(next, index)
                - next.state
                        .where(index, index + 1, each -> each.undo.isUnderWay() && !each.stalled)
                        .size();
        List<StepRef> due = new ArrayList<>();
        Collection<ItemStates.Run> runs =
                step.items == null ? List.of(new ItemStates.Run(-1, 0, step)) : step.items.runsBackwards();
        for (ItemStates.Run run : runs) {
            boolean owed = run.state().undo.phase == Phase.PENDING && wanted.test(new StepRef(index, run.from()));
            for (int i = run.to() - 1; owed && i >= run.from() && due.size() < free; i--) {
                due.add(new StepRef(index, i));
            }
        }
        due.forEach(at -> next.step(at).undo.enter(Phase.READY));
    }

    private static void takeList(TransitionBuilder next, StepRef at) {
        SagaState state = next.state;
        StepState step = next.step(at);
        try {
            List<String> items = next.call(
                    at, () -> ItemLists.take(next.definition(), at.step(), state.contextFor(at.step(), false), state));
            Map<Integer, List<String>> lists = new TreeMap<>(state.lists);
            lists.put(at.step(), items);
            state.lists = lists;
            state.contextColumn = null;
            step.items = new ItemStates();
            step.items.append(new StepState(), items.size());
            step.action.enter(Phase.OPEN);
            step.action.attempts = 1;
        } catch (Throwable thrown) {
            next.functionThrew(at, thrown);
        }
    }

    /** A parent gives its children their orders even on a node that lacks its definition. */
    private static int concurrency(TransitionBuilder next, int index) {
        BoundDefinition<?> definition = next.definition;
        Integer declared = definition != null && definition.hasStep(index)
                ? definition.model(index).concurrency()
                : null;
        return Objects.requireNonNullElse(declared, next.shape.step(index).isChild() ? DEFAULT_CHILDREN_AT_ONCE : 1);
    }
}
