package dev.saga.internal.machine;

/** What the machine asks of its node about the things that sagas share: participants and turns. */
public interface Gate {

    /** Lets every attempt begin, and gives nobody a turn. */
    Gate OPEN = (participant, attempt, place) -> Entry.ATTEMPT;

    /** Whether an attempt may begin. */
    enum Entry {
        HELD,
        ATTEMPT,
        /** It may, to find out whether an outage is over. */
        TRIAL
    }

    /** Asked for an attempt that is due, with its {@link Hold#place} among those that wait for the participant. */
    Entry enter(String participant, AttemptId attempt, long place);

    /** Whether the participant is down, and its {@code max-outage} has not passed. */
    default boolean isDown(String participant) {
        return false;
    }

    /** Whether the saga was found to be the first in its queue of exclusive sagas. */
    default boolean isFirstInQueue() {
        return false;
    }
}
