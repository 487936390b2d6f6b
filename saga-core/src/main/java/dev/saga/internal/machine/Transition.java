package dev.saga.internal.machine;

import java.util.List;

/**
 * The result of one event: the next state, and what is new in it.
 *
 * @param entries what was added to the history
 * @param incidents what was opened, and is still open
 * @param faults the failures among the entries, but for rejections
 * @param replies what the commands' replies, or their silence, have said about participants
 */
public record Transition(
        SagaState state,
        List<HistoryEntry> entries,
        List<OpenIncident> incidents,
        List<Failure> faults,
        List<HealthSigns.Reply> replies,
        SagaState before) {

    /** Whether the saga ended in this transition. */
    public boolean ended() {
        return state.isEnded() && !before.isEnded();
    }
}
