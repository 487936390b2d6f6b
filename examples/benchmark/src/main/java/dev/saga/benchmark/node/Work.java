package dev.saga.benchmark.node;

/**
 * What a client does, again and again. The peers and the floor know {@link #THREE_STEPS}; DBOS also knows {@link
 * #ITEMS_20}, {@link #CHILDREN_100} and {@link #QUICK_CALL}.
 */
public enum Work {
    /** Starts a saga of three no-op steps under a fresh key, and awaits it. */
    THREE_STEPS,
    /** The same, with the start inside a transaction of the client's. */
    IN_TRANSACTION,
    /**
     * Nine of {@link #THREE_STEPS}, of which the last is started again before it is awaited, as by a client's retry.
     */
    TEN_STARTS_ONE_REPEATED,
    /** {@link #THREE_STEPS} with one label. */
    LABELLED,
    /** Finds a stored saga by its label. */
    FIND_BY_LABEL,
    TEN_STEPS,
    HUNDRED_STEPS,
    CONTEXT_10_KB,
    CONTEXT_100_KB,
    ITEMS_20,
    ITEMS_100,
    ITEMS_1000,
    CHILDREN_100,
    CHILDREN_1000,
    CHILDREN_10000,
    ROUNDS_10,
    ROUNDS_10000,
    /** Starts a saga whose children wait for a signal. */
    START_PARENT,
    /** Signals every child that waits. */
    SIGNAL_CHILDREN,
    /** Starts a saga that has a day between its rounds. */
    START_POLLING,
    /** Starts a saga of three no-op steps, and does not await it. */
    START,
    /** Starts a saga of three 50 ms steps, and does not await it. */
    START_SLOW,
    /** Starts a saga that waits for a signal. */
    START_WAITING,
    /** The same, and leaves a call of awaitAsync pending for it. */
    AWAIT_ASYNC,
    /** Three no-op steps that call a participant without limits. */
    THREE_CALLS,
    /** One no-op step that calls a participant of its own. */
    QUICK_CALL,
    /** Three no-op steps, exclusive by a value that no other saga has. */
    EXCLUSIVE,
    /** Starts a saga with one call to the partner, and does not await it. */
    START_CALL,
    /** Starts a saga that has the one account's turn until it has called the partner. */
    START_FIRST_IN_LINE,
    /** Starts a saga of three no-op steps that needs the one account's turn. */
    START_IN_LINE,
    /** A transaction of one insert, and no saga. */
    BARE_INSERT,
    /** The same inside the guard, under a fresh key. */
    GUARDED_INSERT,
    /** The same under a used key. */
    GUARDED_REPEAT,
    /** Repeats one of the keys that {@link #START} used. */
    REPEAT;

    /** Whether a saga has completed by the time that it is counted. */
    public boolean awaits() {
        return switch (this) {
            case START,
                    START_SLOW,
                    START_WAITING,
                    START_PARENT,
                    SIGNAL_CHILDREN,
                    START_POLLING,
                    START_CALL,
                    START_FIRST_IN_LINE,
                    START_IN_LINE,
                    AWAIT_ASYNC,
                    FIND_BY_LABEL,
                    REPEAT -> false;
            default -> true;
        };
    }

    /** The rows that it adds to the table of sagas, or to that of postings. */
    public int rows() {
        return switch (this) {
            case REPEAT, GUARDED_REPEAT, SIGNAL_CHILDREN, FIND_BY_LABEL -> 0;
            case TEN_STARTS_ONE_REPEATED -> 9;
            case CHILDREN_100 -> 1 + 100;
            case CHILDREN_1000 -> 1 + 1_000;
            case CHILDREN_10000 -> 1 + 10_000;
            default -> 1;
        };
    }

    /** Whether it is a participant's work, which involves no saga. */
    public boolean posts() {
        return this == BARE_INSERT || this == GUARDED_INSERT || this == GUARDED_REPEAT;
    }
}
