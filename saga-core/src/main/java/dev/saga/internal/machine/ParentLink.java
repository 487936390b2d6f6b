package dev.saga.internal.machine;

import dev.saga.internal.key.ChildKeys;
import java.util.Arrays;
import java.util.Optional;

/**
 * A child's place in its parent.
 *
 * @param round how many earlier children in this place were replaced
 * @param depth 1 for the child of a saga that has no parent
 * @param single whether the step starts one child, and not a list of them
 */
public record ParentLink(String sagaId, StepRef at, String stepName, int round, int depth, boolean single) {

    /** The child's idempotency key, which is what starts it exactly once. A stored format. */
    public String childKey() {
        return ChildKeys.of(sagaId, at.step(), at.item(), round);
    }

    /** The place of the child with this key, for when its row cannot be read. It has nothing that the key lacks. */
    public static Optional<ParentLink> ofKey(String key) {
        return ChildKeys.parentOf(key).map(parent -> {
            int[] place = Arrays.stream(
                            key.substring(ChildKeys.prefix(parent).length()).split("/"))
                    .mapToInt(Integer::parseInt)
                    .toArray();
            return new ParentLink(parent, new StepRef(place[0], place[1]), "", place[2], 0, false);
        });
    }
}
