package dev.saga.test;

import dev.saga.SagaDetails;
import dev.saga.SagaDetails.StepKind;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Function;

/** Finds the {@link StepPath} of a step or an item in the kit's sagas. */
final class StepPaths {

    private record ListOf(String sagaId, String step) {}

    private final Function<String, SagaDetails> details;
    private final Map<String, Optional<SagaDetails.Parent>> parents = new HashMap<>();
    private final Map<ListOf, SagaDetails.Step> lists = new HashMap<>();

    StepPaths(Function<String, SagaDetails> details) {
        this.details = details;
    }

    StepPath of(String sagaId, String step, OptionalInt item) {
        StepPath parent = parentOf(sagaId)
                .map(link -> of(link.sagaId(), link.step(), link.item()))
                .orElse(null);
        boolean sampled = parent == null || parent.sampled();
        SagaDetails.Step list = item.isEmpty() ? null : list(sagaId, step);
        if (list == null || list.kind() == StepKind.CHILD) {
            return new StepPath(parent, step, OptionalInt.empty(), sampled);
        }
        int size = list.items().size();
        return new StepPath(
                parent, step, item, sampled && List.of(0, size / 2, size - 1).contains(item.getAsInt()));
    }

    /** The id of the outermost saga. */
    String rootOf(String sagaId) {
        return parentOf(sagaId).map(link -> rootOf(link.sagaId())).orElse(sagaId);
    }

    /** Whether it is that saga, or a child of it at any depth. */
    boolean isWithin(String sagaId, String ancestorId) {
        return sagaId.equals(ancestorId)
                || parentOf(sagaId)
                        .filter(link -> isWithin(link.sagaId(), ancestorId))
                        .isPresent();
    }

    private Optional<SagaDetails.Parent> parentOf(String sagaId) {
        return parents.computeIfAbsent(sagaId, id -> details.apply(id).parent());
    }

    private SagaDetails.Step list(String sagaId, String step) {
        return lists.computeIfAbsent(
                new ListOf(sagaId, step),
                key -> details.apply(sagaId).steps().stream()
                        .filter(each -> each.name().equals(step))
                        .findAny()
                        .orElseThrow());
    }
}
