package dev.saga.checker;

/** What the checker holds a run to. */
public enum Rule {
    /** A key has one saga, one caller is told that it is new, and a conflict is reported exactly when there is one. */
    ONE_SAGA_PER_KEY,
    /** Every acknowledged start, and every saga that a participant heard of, is stored. */
    NOTHING_LOST,
    /** Once faults stop, every saga ends or is stuck on an incident; and an end is final. */
    EVERY_SAGA_ENDS,
    /** The ledger bears out why a saga turned back, was stuck or was abandoned. */
    STATED_REASON,
    /**
     * A saga turns back only if a participant rejected it or used up its attempts, a wait timed out, one of its own
     * functions threw, or it was cancelled, met its deadline or was resolved so.
     */
    UNDONE_FOR_CAUSE,
    /** No saga is stuck on a definition that a live node has, or on a pivot whose only command was declined. */
    NO_NEEDLESS_INCIDENT,
    /** A saga whose function hangs is stuck, or has gone on without it, before that function returns. */
    HANG_IS_NOTICED,
    /** No node keeps writing a saga to which nothing happens. */
    NO_IDLE_WRITES,
    /** No effect and no undo is taken twice, also in a transactional step, which has no key to guard it. */
    EFFECT_ONCE,
    /** A completed saga has every effect and no undo. */
    COMPLETED_IS_DONE,
    /** A compensated saga has no effect left standing. */
    COMPENSATED_IS_UNDONE,
    /** A step begins once all earlier stages are done, and attempts overlap only within a parallel group. */
    FORWARD_ORDER,
    /** Undo runs in reverse declared order, and no action follows it. */
    REVERSE_ORDER,
    /** Nothing is undone once the pivot has taken effect or was passed. */
    NO_UNDO_PAST_PIVOT,
    /** A step that certainly had no effect is not undone. */
    NO_NEEDLESS_UNDO,
    /** Each step and direction has one key of its own. */
    ONE_KEY_PER_STEP,
    /** Without a fault no attempt runs twice, none follows a final outcome, and none exceeds the retry policy. */
    NO_ATTEMPT_TWICE,
    /** An attempt is told if an earlier one may have taken effect. */
    DOUBT_IS_TOLD,
    /** An action sees the results of all earlier stages once each, and none of its own stage. */
    CONTEXT_AS_STORED,
    /** A step whose condition is false is never called. */
    SKIPPED_NEVER_RUNS,
    /** Of the resolutions of one incident, at most one applies. */
    RESOLVED_ONCE,
    /** One signal of a name is accepted, and it is used or compensated. */
    ACCEPTED_SIGNAL_KEPT,
    /** A signal that was refused is never used, and one that is needed is never refused. */
    REFUSED_SIGNAL_UNUSED,
    /**
     * A signal is a duplicate only of one that stands or that it repeats: a payment is not one of a rejection, nor a
     * reply of an earlier command's "unavailable".
     */
    DUPLICATE_IS_TRUE,
    /** A cancel that answers true stops the saga; one answers false only after the end or the pivot. */
    CANCEL_HOLDS,
    /** Short of the pivot, a saga does not go on after its deadline. */
    DEADLINE_HOLDS,
    /** No timer, timeout or retry comes early. */
    NEVER_EARLY,
    /** With a free worker and no fault, a saga that can move does so within a poll. */
    PROMPT,
    /** With one sound and free worker, a silent node's sagas move within a lease and a poll. */
    TAKEOVER,
    /** A place in a parent has one child, and another only after that one has compensated. */
    CHILD_ONCE,
    /** A child completes only if its parent never turns back, and a parent that ends leaves no child open. */
    CHILD_FOLLOWS_PARENT,
    /** A step whose failure was caught has no effect standing when the saga goes on. */
    CAUGHT_IS_UNDONE,
    /** Without a fault, no more items of a step run at once than its concurrency. */
    WITHIN_CONCURRENCY,
    /** An item or a child that is stuck keeps no other of its step from being undone. */
    ITEMS_UNDONE_INDEPENDENTLY,
    /** Rounds keep their pause, and end when the condition holds. */
    ROUNDS_AS_DECLARED,
    /** An onCompensated runs in every compensated saga, after all undoing, and in no saga that has not turned back. */
    CLEANUP_RUNS_LAST,
    /** A saga is compensated, or goes on from a fallback, only once each undo that has a reply was confirmed or settled. */
    UNDO_IS_CONFIRMED,
    /** What follows such an undo begins only after that. */
    UNDO_WAITS_FOR_REPLY,
    /** A reply is too late until its undo has been attempted. */
    NO_REPLY_BEFORE_UNDO,
    /** No signal is in the context twice, and only a wait with until has several there. */
    SIGNAL_APPLIED_ONCE,
    /** A signal that was accepted before another was sent is applied before it. */
    SIGNALS_IN_ORDER,
    /** A wait that has taken a signal is compensated, with all its signals in the context. */
    UNDO_SEES_EVERY_SIGNAL,
    /** A saga goes on from a wait once it has its signals, and without them only by onTimeout or an operator. */
    WAITS_UNTIL_SATISFIED,
    /** A wait times out at the sooner of its own timeout and its latest timeoutAt: never early, and within a poll. */
    TIMEOUT_ON_TIME,
    /** Only one member of a firstOf has a signal accepted, and the saga goes on only with a winner. */
    ONE_WINNER,
    /** Of the deliveries of one message key, at most one is accepted. */
    MESSAGE_COUNTS_ONCE,
    /** A key that was accepted is a duplicate from then on, also after the saga's end. */
    REDELIVERY_IS_DUPLICATE,
    /** A key that was not accepted is never a duplicate. */
    NEW_KEY_IS_NO_DUPLICATE,
    /** After every write, a saga is found by the labels of its stored context and by no others. */
    LABELS_FOLLOW_CONTEXT,
    /** An await tells a status that the saga had meanwhile, and one that is not settled only at its timeout. */
    AWAIT_IS_TRUE,
    /** On a sound node an await is answered within a poll of the saga's settling, or at its timeout. */
    AWAIT_IS_PROMPT,
    /** The attempts of sound nodes never exceed the largest max-concurrent that any node has. */
    WITHIN_MAX_CONCURRENT,
    /** Whatever the faults, no more attempts begin in a second than the largest max-per-second. */
    WITHIN_MAX_PER_SECOND,
    /** A poll after a pause, no sound node calls the participant until it is resumed. */
    PAUSE_HOLDS,
    /** Once an outage is noticed, calls come one at a time and with pauses, until one is answered. */
    ONE_TRIAL_AT_A_TIME,
    /** Failed trials do not exhaust a step. */
    TRIALS_USE_NO_ATTEMPT,
    /** A participant that holds a saga is idle for two polls at most, or for a lease and a poll after a death. */
    PERMITS_COME_BACK,
    /** An exclusive saga or its child makes no call until the one that ran before it has ended. */
    ONE_TURN_AT_A_TIME,
    /** Nor until those that were started before it have ended. */
    TURNS_IN_ORDER,
    /** The next is woken as soon as its turn has come, or a lease and a poll after a death. */
    TURN_IS_PASSED_ON
}
