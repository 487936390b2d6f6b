package dev.saga.internal.machine;

import dev.saga.internal.machine.Turn.Standing;
import java.util.Objects;

/**
 * The rules for {@code exclusiveBy}. The first saga of a queue takes the turn, with a write that the store refuses if
 * another has it. Any other marks the first as awaited, and then waits without a due time. A saga that is awaited wakes
 * the next when it leaves, by an errand, and marks it in turn. So a saga that nobody waits for pays for no errand.
 */
final class Turns {

    private Turns() {}

    /** Takes the turn if it has come, and returns whether the saga may run. */
    static boolean take(TransitionBuilder next) {
        Turn turn = next.state.turn;
        if (turn == null || !turn.isPending()) {
            return true;
        }
        boolean first = next.gate.isFirstInQueue();
        next.state.turn = turn.with(first ? Standing.TAKEN : Standing.WAITING);
        return first;
    }

    /** The children of an abandoned saga share its turn until they have been stopped. */
    static void leaveIfEnded(SagaState state) {
        Turn turn = state.turn;
        if (turn != null && turn.standing() != Standing.SHARED && state.isEnded() && !Children.anyOpen(state)) {
            state.turn = turn.with(Standing.LEFT);
        }
    }

    static boolean isWaiting(SagaState state) {
        return state.turn != null && state.turn.standing() == Standing.WAITING;
    }

    static boolean owesWakeUp(SagaState state) {
        return state.turn != null && state.turn.standing() == Standing.LEFT && state.turn.awaited();
    }

    static void wokeNext(SagaState state) {
        state.turn = Objects.requireNonNull(state.turn).awaited(false);
    }

    /**
     * Marks the saga as awaited, and returns false if it has left its queue. A wake-up is always written, so that the
     * fence refuses a worker which has just decided to let the saga wait.
     */
    static boolean await(TransitionBuilder next, boolean wakeUp) {
        Turn turn = next.state.turn;
        if (turn == null || turn.standing() == Standing.LEFT) {
            return false;
        }
        if (!turn.awaited() || (wakeUp && turn.isPending())) {
            next.state.turn = turn.awaited(true);
            next.markChanged();
        }
        return true;
    }
}
