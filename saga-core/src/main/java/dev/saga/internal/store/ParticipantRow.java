package dev.saga.internal.store;

/**
 * One row of the table {@code saga_participants}. To the store, the state is just text.
 *
 * @param version 0 if there is no row yet, and one more with each change of the state
 * @param decidedAt when an operator last paused or resumed it; 0 if never
 */
public record ParticipantRow(
        String name, long version, String state, boolean paused, long decidedAt, String actor, String reason) {

    public static ParticipantRow absent(String name) {
        return new ParticipantRow(name, 0, "{}", false, 0, "", "");
    }
}
