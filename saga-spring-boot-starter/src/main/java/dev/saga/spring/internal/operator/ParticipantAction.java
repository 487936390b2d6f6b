package dev.saga.spring.internal.operator;

import dev.saga.SagaOperations;

/** What an operator may ask of a participant. */
public enum ParticipantAction {
    PAUSE,
    RESUME;

    /** Returns false if nothing changed. */
    public boolean apply(SagaOperations operations, String participant, String actor, String reason) {
        return this == PAUSE
                ? operations.pause(participant, actor, reason)
                : operations.resume(participant, actor, reason);
    }

    public String whyNothingChanged() {
        return this == PAUSE ? "The participant was paused already." : "The participant was not paused.";
    }
}
