package dev.saga.internal.machine;

import dev.saga.internal.definition.Exclusivity;
import dev.saga.internal.definition.SagaModel;
import dev.saga.internal.json.Contexts;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the queue of exclusive sagas that a new saga joins, or whose turn a child shares. Thread-safe. */
final class TurnAssignment {

    private final SagaModel<?> saga;
    private final Contexts contexts;
    private final Function<Class<?>, SagaModel<?>> children;
    private volatile @Nullable List<String> childTurnNames;

    TurnAssignment(SagaModel<?> saga, Contexts contexts, Function<Class<?>, SagaModel<?>> children) {
        this.saga = saga;
        this.contexts = contexts;
        this.children = children;
    }

    /** The turn of a saga that starts with this context; null if it takes none. */
    @Nullable
    Turn turn(String context, Errand.@Nullable Start asChild) {
        if (asChild == null) {
            return turnOf(saga, context, Turn.Standing.JOINED);
        }
        Turn ofParent = asChild.turn();
        return ofParent == null
                ? turnOf(saga, context, Turn.Standing.SHARED)
                : new Turn(ofParent.name(), ofParent.queue(), Turn.Standing.SHARED, false);
    }

    /**
     * A child with a turn of its own could wait for a saga that waits for its parent. A name that was deployed after
     * the outermost saga started is not checked.
     */
    void checkSharesTurn(String step, Class<?> childClass, String context, SagaState parent) {
        SagaModel<?> child = children.apply(childClass);
        Exclusivity<?> declared = child.exclusivity();
        Turn own = declared != null && parent.childTurnNames.contains(declared.name())
                ? turnOf(child, context, Turn.Standing.SHARED)
                : null;
        Turn ofFamily = parent.turn;
        if (own != null && (ofFamily == null || !ofFamily.queue().equals(own.queue()))) {
            throw new IllegalStateException(
                    step + "would start the child '" + child.name()
                            + "' with an exclusiveBy name or value that no ancestor has. Give the outermost saga the same one, or remove the child's.");
        }
    }

    /** The {@code exclusiveBy} names of its children, at any depth. */
    List<String> childTurnNames() {
        List<String> names = childTurnNames;
        if (names == null) {
            // A race only finds the same names twice.
            names = childTurnNames(saga).distinct().sorted().toList();
            childTurnNames = names;
        }
        return names;
    }

    private Stream<String> childTurnNames(SagaModel<?> parent) {
        return parent.steps().stream()
                .filter(step -> step.child() != null && !step.retired())
                .map(step -> children.apply(Objects.requireNonNull(step.child())))
                .flatMap(child -> Stream.concat(
                        Stream.ofNullable(child.exclusivity()).map(Exclusivity::name), childTurnNames(child)));
    }

    private <K> @Nullable Turn turnOf(SagaModel<K> model, String context, Turn.Standing standing) {
        Exclusivity<K> exclusivity = model.exclusivity();
        return exclusivity == null
                ? null
                : exclusivity
                        .queueOf(BoundDefinition.read(contexts, context, model.contextType()))
                        .map(queue -> new Turn(exclusivity.name(), queue, standing, false))
                        .orElse(null);
    }
}
