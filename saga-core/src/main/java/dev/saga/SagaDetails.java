package dev.saga;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;

/** One saga in full, as it stood when it was read. Immutable. Its enums may gain constants. */
public interface SagaDetails {

    /** Its identity, status, failure and incidents. */
    SagaExecution execution();

    /** The steps that it was started with, in declared order; empty if its row cannot be read. */
    List<Step> steps();

    /**
     * What happened, oldest first. Every decision of an operator is kept, and at most 100 other entries: routine ones
     * are dropped before signals, and only the last 12 steps that succeeded on their first attempt are listed.
     */
    List<Entry> timeline();

    /** How many entries were dropped from the timeline. */
    int droppedEntries();

    /** When it will be cancelled; empty without a deadline, or once that has lapsed. */
    Optional<Instant> deadline();

    /** The stored context, unmasked. */
    String contextJson();

    /** What the {@link SagaPropagator}s captured, unmasked. */
    default Map<String, String> captured() {
        return Map.of();
    }

    /** Which step of which saga started it as a child; empty for any other saga. */
    default Optional<Parent> parent() {
        return Optional.empty();
    }

    /** The steps whose next attempt waits for a participant: for a permit, its outage to end, or a resume. */
    default List<Hold> holds() {
        return List.of();
    }

    /** Its place among the sagas that run one at a time; empty without {@code exclusiveBy}, or once it has ended. */
    default Optional<Turn> turn() {
        return Optional.empty();
    }

    /**
     * A step that waits for its participant. {@link SagaOperations#participants} says why. Only the library implements
     * it.
     */
    interface Hold {

        /** The name that the step gives to {@code calls}. */
        String participant();

        /** The step. */
        String step();

        /** Whether it is the step's compensation that waits. */
        boolean compensation();

        /** Since when, by the database's clock. */
        Instant since();
    }

    /** An exclusive saga's turn. Only the library implements it. */
    interface Turn {

        /** The name that was given to {@code exclusiveBy}. */
        String name();

        /** The id of the saga whose turn it is; empty if it is this one's, or its ancestor's. */
        Optional<String> waitsFor();
    }

    /**
     * Where a child belongs. {@link SagaQuery#withParent} leads from a parent to its children. Only the library
     * implements it.
     */
    interface Parent {

        /** The parent's id. */
        String sagaId();

        /** The parent's step. */
        String step();

        /** The child's position in that step's list, from 0; empty for a single {@code child}. */
        OptionalInt item();
    }

    /** One item of a {@code forEach}, or one child, and how far it has come. Only the library implements it. */
    interface Item {

        /** Its position in the list, from 0. */
        int index();

        /** How far it has come. */
        StepStatus status();

        /** How many attempts of its action have begun. For a child, how many children were started in its place. */
        int attempts();

        /** How many attempts of its compensation have begun; 0 for a child. */
        int compensationAttempts();

        /** Whether it may have taken effect although no success is stored. */
        boolean inDoubt();

        /** As {@link Step#stopped()}. */
        boolean stopped();
    }

    /** One step, and how far it has come. */
    interface Step {
        /** The name that the saga stored. */
        String name();

        /** Whether it acts or waits. */
        StepKind kind();

        /** Its position in the saga, from 0. Parallel steps share one. */
        int stage();

        /** Whether it is the point of no return. */
        boolean pivot();

        /** Whether it has a compensation. */
        boolean compensable();

        /** How far it has come. */
        StepStatus status();

        /** How many attempts of its action have begun. */
        int attempts();

        /** How many attempts of its compensation have begun. */
        int compensationAttempts();

        /** Whether its action may have taken effect although no success is stored. */
        boolean inDoubt();

        /** The signal that it takes, if any. */
        Optional<String> signal();

        /** When its next attempt is due, its timer ends or its wait times out. */
        Optional<Instant> wakesAt();

        /** Its items or children, in order; empty until it has taken its list. */
        default List<Item> items() {
            return List.of();
        }

        /** The name of the saga that it starts as a child, if any. */
        default Optional<String> childSaga() {
            return Optional.empty();
        }

        /** How many rounds have succeeded; empty unless it has {@code repeatUntil}. */
        default OptionalInt rounds() {
            return OptionalInt.empty();
        }

        /** How many signals it has accepted; empty unless it has {@code until}. */
        default OptionalInt acceptedSignals() {
            return OptionalInt.empty();
        }

        /** The signal that confirms its compensation, if any. */
        default Optional<String> compensationSignal() {
            return Optional.empty();
        }

        /** Whether it is a member of a {@code firstOf}, with the other steps of its stage. */
        default boolean firstOf() {
            return false;
        }

        /**
         * Whether it was cut short: the saga turned back while it waited, or was abandoned before it was over. Its status is then {@code FAILED}, or the one that it had.
         */
        default boolean stopped() {
            return false;
        }
    }

    /** One line of the timeline. */
    interface Entry {
        /** When, by the database's clock. */
        Instant at();

        /** What happened. */
        EntryKind kind();

        /** To which step; empty if to the saga as a whole. */
        Optional<String> step();

        /** Whether it concerns the step's compensation. */
        boolean compensation();

        /** The attempt, from 1; 0 if it concerns none. */
        int attempt();

        /** The error or the reason, cut to 300 characters. */
        Optional<String> message();

        /** The operator, where one gave a name. */
        Optional<String> actor();

        /** The position of the item or child that it concerns, from 0; empty unless the step has a list. */
        default OptionalInt item() {
            return OptionalInt.empty();
        }

        /** The result that an operator gave, unmasked. In place of over 1,000 characters, a text that says how many. */
        default Optional<String> resultJson() {
            return Optional.empty();
        }
    }

    /** What a step does. */
    enum StepKind {
        /** Runs an action. */
        ACTION,
        /** Sleeps. */
        TIMER,
        /** Waits for a signal. */
        SIGNAL,
        /** Runs an action for each item of a list. */
        FOR_EACH,
        /** Runs another saga. */
        CHILD,
        /** Runs another saga for each item of a list. */
        CHILDREN,
        /** Runs after all compensations. Its attempts count as a compensation's. */
        ON_COMPENSATED
    }

    /** How far a step has come. */
    enum StepStatus {
        /** Not reached. */
        PENDING,
        /** Left out by its condition, or by the winner of its {@code firstOf}. */
        SKIPPED,
        /** An attempt of its action is under way. */
        RUNNING,
        /** Its action awaits its next attempt. */
        RETRYING,
        /** Waits for its timer or signal. */
        WAITING,
        /** Succeeded. */
        DONE,
        /** Failed for good, or was stopped when the saga turned back. */
        FAILED,
        /** Its compensation is under way or awaits its next attempt. */
        COMPENSATING,
        /** Undone. */
        COMPENSATED,
        /** Its action or compensation needs an operator. */
        STUCK,
        /** Failed, and its {@code onFailure} let the saga go on. It left no effect standing. */
        CAUGHT,
        /** Its compensation was sent, and awaits its confirmation. */
        COMPENSATION_SENT
    }

    /** What a line of the timeline reports. */
    enum EntryKind {
        /** The saga was started. */
        STARTED,
        /** An attempt succeeded, a timer ended, or a signal was used. */
        SUCCEEDED,
        /** An attempt or a signal was a rejection. */
        REJECTED,
        /** The participant was unavailable. */
        UNAVAILABLE,
        /** An attempt, or one of the step's functions, threw. */
        FAILED,
        /** An attempt or a wait timed out. */
        TIMED_OUT,
        /** The attempt's node died, shut down or lost its claim. */
        INTERRUPTED,
        /** A command was sent, and awaits its confirmation. */
        SENT,
        /** A step was left out by its condition. */
        SKIPPED,
        /** A signal was accepted. */
        SIGNALLED,
        /** The saga was cancelled. */
        CANCELLED,
        /** The deadline passed. */
        DEADLINE_PASSED,
        /** An incident was opened. */
        STUCK,
        /** A node that has the missing definition took over. */
        RESUMED,
        /** An operator asked for fresh attempts. */
        RESOLVED_RETRY,
        /** An operator recorded that it was done. */
        RESOLVED_SUCCEEDED,
        /** An operator recorded that it had no effect. */
        RESOLVED_REJECTED,
        /** An operator gave the saga up. */
        ABANDONED,
        /** The saga ended done. */
        COMPLETED,
        /** The saga ended undone. */
        COMPENSATED,
        /** An {@code onFailure} let the saga go on past a failure. */
        CAUGHT,
        /** An operator asked to cancel a saga that had turned back already, which changed nothing. */
        CANCEL_NOTED
    }
}
