package dev.saga.internal.machine;

import dev.saga.SagaStatus;
import java.util.List;
import java.util.Optional;

/**
 * What the machine does next with a saga, as far as it knows without calling the user's code.
 *
 * @param turnedBack whether it undoes its steps, or has
 * @param begins the attempts that its next worker begins
 * @param held those that would begin if their participant were not paused or down
 * @param asks the step on whose condition or other function the rest depends
 * @param lacksDefinition whether this node lacks something that the saga needs, and so cannot tell
 * @param running the attempts that are under way
 * @param stuck what waits for an operator
 * @param undoes the compensations that are owed, in their order
 * @param stands what has or may have taken effect, and is not owed a compensation; empty while it goes forward
 */
public record Outlook(
        SagaStatus status,
        boolean turnedBack,
        List<Part> begins,
        List<Part> held,
        Optional<String> asks,
        boolean lacksDefinition,
        List<Part> running,
        List<Part> stuck,
        List<Part> undoes,
        List<Part> stands) {

    /**
     * A step, or some of its items.
     *
     * @param items empty for the step itself
     * @param inDoubt whether an effect may or may not be there
     */
    public record Part(String step, boolean compensation, boolean inDoubt, List<Integer> items) {}
}
