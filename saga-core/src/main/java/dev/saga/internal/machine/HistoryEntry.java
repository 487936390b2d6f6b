package dev.saga.internal.machine;

import dev.saga.SagaDetails;
import dev.saga.internal.support.StorableText;
import org.jspecify.annotations.Nullable;

/**
 * One line of a saga's history.
 *
 * @param result the JSON of the result that an operator gave
 */
public record HistoryEntry(
        long at,
        SagaDetails.EntryKind kind,
        StepRef ref,
        boolean compensation,
        int attempt,
        @Nullable String message,
        @Nullable String actor,
        @Nullable String result) {

    public static final int MAX_MESSAGE = 300;
    public static final int MAX_ACTOR = 100;
    static final int MAX_RESULT = 1_000;

    public int step() {
        return ref.step();
    }

    /** Whether it is of an action's first attempt, and has nothing to add. */
    boolean isPlain() {
        return attempt == 1 && !compensation && message == null && actor == null && result == null;
    }

    /** Whether it only says that an action succeeded on its first attempt. */
    boolean isUneventful() {
        return kind == SagaDetails.EntryKind.SUCCEEDED && isPlain();
    }

    /** Whether a person decided it. A saga has one cancel without an actor at most. */
    boolean isDecision() {
        return switch (kind) {
            case CANCELLED, RESOLVED_RETRY, RESOLVED_SUCCEEDED, RESOLVED_REJECTED, ABANDONED -> true;
            default -> false;
        };
    }

    /** Whether it tells of the machine's own work, rather than of something that a person or another system did. */
    boolean isRoutine() {
        return switch (kind) {
            case SIGNALLED, DEADLINE_PASSED -> false;
            default -> !isDecision();
        };
    }

    boolean isCancelBy(String who, String why) {
        return kind == SagaDetails.EntryKind.CANCELLED
                && StorableText.storable(who, MAX_ACTOR).equals(actor)
                && StorableText.storable(why, MAX_MESSAGE).equals(message);
    }
}
