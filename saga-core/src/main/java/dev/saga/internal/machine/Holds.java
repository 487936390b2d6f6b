package dev.saga.internal.machine;

import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The rules for steps that call a participant: when they are held, and which failures use up no attempt. The
 * participant is that of the deployed definition, whatever was stored.
 */
public final class Holds {

    private Holds() {}

    /** Asks the gate about an attempt that is due, and records a hold if it is not let in. */
    static Gate.Entry enter(TransitionBuilder next, StepRef at, boolean undo) {
        String participant = participantOf(next, at);
        if (participant == null) {
            return Gate.Entry.ATTEMPT;
        }
        StepState step = next.state.at(at);
        AttemptId attempt = new AttemptId(at, step.round, undo, step.progress(undo).attempts + 1);
        Gate.Entry entry = next.gate.enter(participant, attempt, Hold.place(undo, next.state.startedAt));
        if (entry != Gate.Entry.HELD) {
            next.called.add(participant);
        } else if (!isHeld(next.state, at.step(), undo)) {
            boolean failed = next.state.steps[at.step()].any(each ->
                    each.doubt || (each.progress(undo).phase == Phase.READY && each.progress(undo).attempts > 0));
            Rounds.delayed(next, at, undo);
            Hold hold = new Hold(participant, at.step(), undo, failed, since(next, participant));
            next.state.holds =
                    Stream.concat(next.state.holds.stream(), Stream.of(hold)).toList();
        }
        return entry;
    }

    static boolean isHeld(SagaState state, int step, boolean undo) {
        return !state.holds.isEmpty()
                && state.holds.stream().anyMatch(hold -> hold.step() == step && hold.compensation() == undo);
    }

    /** Whether a failure is put down to an outage of the participant, and so uses up no attempt. */
    static boolean isOfOutage(TransitionBuilder next, StepRef at, boolean undo) {
        String participant = participantOf(next, at);
        return next.state.at(at).progress(undo).trial || (participant != null && next.gate.isDown(participant));
    }

    /** A hold lasts from one write to the next, unless the saga has got a call through in between. */
    private static long since(TransitionBuilder next, String participant) {
        return next.before.holds.stream()
                .filter(hold -> hold.participant().equals(participant) && !next.called.contains(participant))
                .mapToLong(Hold::since)
                .min()
                .orElse(next.now);
    }

    static @Nullable String participantOf(TransitionBuilder next, StepRef at) {
        BoundDefinition<?> definition = next.definition;
        return definition != null && definition.hasStep(at.step())
                ? definition.model(at.step()).participant()
                : null;
    }
}
