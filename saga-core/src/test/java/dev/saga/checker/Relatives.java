package dev.saga.checker;

import static dev.saga.checker.Story.any;
import static dev.saga.checker.Story.where;

import dev.saga.SagaStatus;
import dev.saga.checker.Plan.Step;
import dev.saga.checker.Plan.Trait;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A saga with all its descendants, and what stands in the ledger for a step together with its children. */
final class Relatives {
    private static final Set<Trait> SHAPING = Set.of(
            Trait.ITEM,
            Trait.CHILD,
            Trait.CATCHES,
            Trait.REPEATS,
            Trait.CLEANUP,
            Trait.INDEPENDENT,
            Trait.UNDO_CONFIRMED,
            Trait.TAKES_MANY,
            Trait.TIMEOUT_AT,
            Trait.FIRST_OF,
            Trait.LABELLED,
            Trait.SHARES);

    /** The calls of this family alone. */
    final List<Call> ledger = new ArrayList<>();

    private final List<Link> links = new ArrayList<>();
    private final Map<String, Ending> sagas = new HashMap<>();

    private Relatives() {}

    /** The family of each saga, by its id. The rules read a ledger once for each call, so it must stay short. */
    static Map<String, Relatives> bySaga(History history) {
        Map<String, String> parents = new HashMap<>();
        history.links().forEach(link -> parents.put(link.childId(), link.parentId()));
        Map<String, Relatives> families = new HashMap<>();
        for (Ending saga : history.sagas()) {
            String root = saga.sagaId();
            while (parents.containsKey(root)) {
                root = parents.get(root);
            }
            Relatives family = families.computeIfAbsent(root, id -> new Relatives());
            family.sagas.put(saga.sagaId(), saga);
            families.put(saga.sagaId(), family);
        }
        history.links().forEach(link -> families.get(link.childId()).links.add(link));
        where(history.ledger(), call -> families.containsKey(call.sagaId()))
                .forEach(call -> families.get(call.sagaId()).ledger.add(call));
        return families;
    }

    boolean isShaped(Ending saga) {
        return parentOf(saga).isPresent()
                || any(saga.plan().steps(), step -> !Collections.disjoint(step.traits(), SHAPING));
    }

    Optional<Ending> parentOf(Ending child) {
        return links.stream()
                .filter(link -> link.childId().equals(child.sagaId()))
                .findAny()
                .map(link -> sagas.get(link.parentId()));
    }

    /** Oldest first. */
    List<Ending> childrenOf(Ending parent, Step step) {
        return links.stream()
                .filter(link ->
                        link.parentId().equals(parent.sagaId()) && link.step().equals(step.name()))
                .map(link -> sagas.get(link.childId()))
                .toList();
    }

    boolean hasStuckDescendant(Ending saga) {
        return any(saga.plan().steps(), step -> hasStuckChild(saga, step));
    }

    /** At any depth. */
    boolean hasStuckChild(Ending saga, Step step) {
        return any(childrenOf(saga, step), child -> child.status() == SagaStatus.STUCK || hasStuckDescendant(child));
    }

    boolean settledByHand(Ending saga, Step step) {
        return any(ledger, call -> call.manual() && isOf(call, saga, step.name()));
    }

    /** Whether these calls leave the step as a saga may go on from it. */
    boolean isDone(Ending saga, Step step, List<Call> calls) {
        if (!step.acts()
                || step.is(Trait.SKIPPED)
                || step.is(Trait.CLEANUP)
                || isCaught(saga, step)
                || settledByHand(saga, step)) {
            return true;
        }
        if (step.is(Trait.CHILD)) {
            return any(
                    childrenOf(saga, step),
                    child -> !child.plan().steps().isEmpty()
                            && child.plan().steps().stream().allMatch(own -> isDone(child, own, calls)));
        }
        return stands(
                saga,
                step.is(Trait.REPEATS) ? Plan.round(step.name(), step.shaping().rounds()) : step.name(),
                calls);
    }

    /** Whether these calls leave an effect of the step or of its children that has a compensation. */
    boolean owesUndo(Ending saga, Step step, List<Call> calls) {
        if (step.is(Trait.CHILD)) {
            return !settledByHand(saga, step)
                    && any(
                            childrenOf(saga, step),
                            child -> any(child.plan().steps(), own -> owesUndo(child, own, calls)));
        }
        return step.is(Trait.COMPENSABLE) && stands(saga, step.name(), calls);
    }

    static boolean isCaught(Ending saga, Step step) {
        return saga.marks().getOrDefault(step.name(), "").endsWith(Ending.CAUGHT);
    }

    static boolean stands(Ending saga, String step, List<Call> calls) {
        List<Call> effects = where(calls, call -> call.effective() && isOf(call, saga, step));
        return !effects.isEmpty() && !effects.get(effects.size() - 1).undo();
    }

    private static boolean isOf(Call call, Ending saga, String step) {
        return call.sagaId().equals(saga.sagaId()) && call.step().equals(step);
    }
}
