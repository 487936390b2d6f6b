package dev.saga.checker;

import java.util.List;
import java.util.OptionalLong;
import java.util.Set;

/**
 * What one saga was meant to do.
 *
 * @param steps in declared order
 * @param deadline milliseconds after the start, or 0 for none
 */
public record Plan(String name, List<Step> steps, long deadline) {

    /**
     * One step.
     *
     * @param stage its position, from 0 and without gaps; parallel steps share one
     * @param attempts what the action's retry policy allows
     * @param undoAttempts what the compensation's retry policy allows
     * @param waitMillis a timer's duration, or a signal's timeout
     */
    public record Step(
            String name,
            int stage,
            Kind kind,
            Set<Trait> traits,
            int attempts,
            int undoAttempts,
            long waitMillis,
            Shaping shaping) {

        /** A step that runs once. */
        public Step(
                String name, int stage, Kind kind, Set<Trait> traits, int attempts, int undoAttempts, long waitMillis) {
            this(name, stage, kind, traits, attempts, undoAttempts, waitMillis, new Shaping(name, 1, 0, 0));
        }

        public boolean is(Trait trait) {
            return traits.contains(trait);
        }

        public boolean acts() {
            return kind == Kind.ACTION || kind == Kind.CONFIRMED;
        }

        public boolean takesSignal() {
            return kind == Kind.SIGNAL || kind == Kind.CONFIRMED;
        }
    }

    /**
     * How a step runs more than once. Each of its items or children is a {@link Step} of its own in the plan.
     *
     * @param of the name of the declared step
     * @param rounds how many rounds or signals it takes until its condition holds
     * @param every the pause between rounds
     */
    public record Shaping(String of, int concurrency, int rounds, long every) {}

    /** The name of an item or a child, in plans and in the ledger. */
    public static String item(String step, int index) {
        return step + "[" + index + "]";
    }

    /** The name of a round in the ledger. */
    public static String round(String step, int round) {
        return step + "#" + round;
    }

    /** The name of the reply to a step's compensation, and of the mark that it leaves. */
    public static String undo(String step) {
        return step + "-undone";
    }

    /** What a wait's timeoutAt gives after so many signals. They put it off, lift it, and bring it back sooner. */
    public static OptionalLong timeoutAt(long startedAt, long waitMillis, int signals) {
        return switch (signals) {
            case 0 -> OptionalLong.of(startedAt + waitMillis / 3);
            case 1 -> OptionalLong.of(startedAt + waitMillis * 3 / 2);
            case 2 -> OptionalLong.empty();
            default -> OptionalLong.of(startedAt + waitMillis);
        };
    }

    /** What a step does. */
    public enum Kind {
        ACTION,
        /** An action whose outcome a signal brings. */
        CONFIRMED,
        TIMER,
        SIGNAL
    }

    /** A step's options. */
    public enum Trait {
        COMPENSABLE,
        PIVOT,
        TRANSACTIONAL,
        /** Its condition is false for this saga. */
        SKIPPED,
        /** A wait that goes on at its timeout, and leaves the mark {@link Ending#TIMED_OUT}. */
        OUTLASTS_TIMEOUT,
        /** An action whose result function leaves the mark {@link Ending#DONE}. */
        HAS_RESULT,
        /** One item of a forEach. */
        ITEM,
        /** One child. */
        CHILD,
        /** Its onFailure leaves the mark {@link Ending#CAUGHT}. */
        CATCHES,
        REPEATS,
        /** It is an onCompensated. */
        CLEANUP,
        /** It is undone independently of the rest of its stage. */
        INDEPENDENT,
        /** A reply confirms its compensation, and has the same timeout as its own signal. */
        UNDO_CONFIRMED,
        /** A wait with until. */
        TAKES_MANY,
        /** A wait that also times out at {@link Plan#timeoutAt}. */
        TIMEOUT_AT,
        /** Its stage is a firstOf. */
        FIRST_OF,
        /** Its saga has labels. */
        LABELLED,
        /** Its saga calls participants or is exclusive, so it may wait for other sagas. */
        SHARES
    }
}
