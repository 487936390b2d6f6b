package dev.saga.internal.machine;

/**
 * An exclusive saga's place in its queue.
 *
 * @param queue the id of all sagas with its name and value
 * @param awaited whether it must wake the next saga when it leaves, and has yet to
 */
public record Turn(String name, String queue, Standing standing, boolean awaited) {

    /** How far a saga has come in its queue. */
    public enum Standing {
        /** It has not looked at the queue yet. */
        JOINED,
        WAITING,
        TAKEN,
        LEFT,
        /** It is a child, and has no place of its own. */
        SHARED
    }

    /** Whether it is in the queue, and may not run yet. */
    public boolean isPending() {
        return standing == Standing.JOINED || standing == Standing.WAITING;
    }

    Turn with(Standing next) {
        return new Turn(name, queue, next, awaited);
    }

    Turn awaited(boolean next) {
        return new Turn(name, queue, standing, next);
    }
}
