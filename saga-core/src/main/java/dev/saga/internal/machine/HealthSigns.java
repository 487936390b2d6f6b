package dev.saga.internal.machine;

import dev.saga.SagaDetails.StepKind;

/** The rules for what counts as a sign of a participant's health. */
public final class HealthSigns {

    /** What an attempt or a reply says about its participant. */
    public enum Sign {
        ANSWERED,
        FAILED,
        NONE
    }

    /** A reply, or the lack of one. */
    public record Reply(String participant, Sign sign) {}

    private HealthSigns() {}

    /** Where a step has a reply, a command that was sent or refused proves nothing about its receiver. */
    public static Sign signOf(Shape shape, AttemptId attempt, Outcome outcome) {
        if (outcome instanceof Outcome.Failed failed) {
            return failed.notCounted() ? Sign.NONE : Sign.FAILED;
        }
        if (outcome == Outcome.Unknown.HUNG) {
            return Sign.FAILED;
        }
        Shape.Step step = shape.step(attempt.step());
        boolean isCommand = (step.kind() == StepKind.ACTION && step.signal() != null)
                || (attempt.compensation() && step.undoSignal() != null);
        boolean returned = outcome instanceof Outcome.Succeeded
                || outcome instanceof Outcome.Rejected
                || outcome instanceof Outcome.ResultNotStored;
        return returned && !isCommand ? Sign.ANSWERED : Sign.NONE;
    }

    /** A trial's failure is ignored once the participant is up, because the trial was sent during the outage. */
    static void noteReply(TransitionBuilder next, StepRef at, boolean undo, Sign sign) {
        String participant = Holds.participantOf(next, at);
        boolean isCommand = undo || next.shape.step(at.step()).kind() == StepKind.ACTION;
        if (participant != null
                && isCommand
                && !(sign == Sign.FAILED && next.state.at(at).progress(undo).trial && !next.gate.isDown(participant))) {
            next.replies.add(new Reply(participant, sign));
        }
    }
}
