package dev.saga.internal.machine;

import dev.saga.SagaDetails.EntryKind;
import dev.saga.SignalBacklogException;
import java.util.List;
import java.util.stream.Stream;

/** The rules for a wait with {@code until}, which applies each accepted signal once, in the order of acceptance. */
final class ManySignals {

    private static final int MAX_SIGNALS = 1_000;

    /** The size of the signals that wait to be applied, in payloads of the largest size. */
    private static final int MAX_QUEUE_SIZE = 3;

    private ManySignals() {}

    static void add(TransitionBuilder next, StepRef at, String payload, long maxBytes) {
        StepState step = next.step(at);
        String wait = "The wait '" + next.name(at) + "' ";
        if (step.accepted >= MAX_SIGNALS) {
            throw new SignalRefusals.OverLimit(
                    wait
                            + "has taken 1,000 signals, which is its limit. Join several in one payload, or go on in a new saga.");
        }
        if (step.payload == null) {
            step.payload = payload;
        } else {
            List<String> queued =
                    Stream.concat(step.queued.stream(), Stream.of(payload)).toList();
            if (queued.stream().mapToLong(String::length).sum() > MAX_QUEUE_SIZE * maxBytes) {
                throw new SignalBacklogException(
                        wait + "holds unapplied signals of " + MAX_QUEUE_SIZE
                                + " times saga.max-context-size, which is its limit. Send this one again once the saga has applied them.");
            }
            step.queued = queued;
        }
        step.accepted++;
    }

    /** The condition is asked only when no signal is left, so none that was accepted goes unused. */
    static void advance(TransitionBuilder next, StepRef at) {
        StepState step = next.step(at);
        boolean begins = step.action.phase == Phase.READY;
        if (begins) {
            step.action.enter(Phase.WAITING);
        }
        if (step.limit == 0 && step.action.phase == Phase.WAITING) {
            step.limit = next.after(next.definition().signalTimeout(at.step(), false));
        }
        boolean changed = begins;
        for (String payload = step.payload; payload != null && Waits.takesSignal(step); payload = step.payload) {
            step.action.enter(Phase.WAITING);
            int queued = step.queued.size();
            Waits.use(next, at, payload);
            changed = true;
            if (step.queued.size() == queued) {
                // It was the last, or its function was given up and it stays for an operator's retry.
                break;
            }
        }
        if (changed && step.action.phase == Phase.WAITING) {
            ask(next, at);
        }
        if (Waits.isDue(next, at)) {
            Waits.timeOut(next, at);
        }
    }

    private static void ask(TransitionBuilder next, StepRef at) {
        StepState step = next.step(at);
        // In a group it sees what its own signals have stored.
        String context = step.applied > 0 ? next.state.context : next.state.contextFor(at.step(), false);
        try {
            if (!next.call(at, () -> next.definition().hasAllSignals(at.step(), context))) {
                step.action.enter(Phase.WAITING, Waits.timeoutOf(next, at, context, step.limit));
                return;
            }
            Waits.end(next, at);
            if (step.applied == 0) {
                next.log(EntryKind.SKIPPED, at, false, null);
            }
        } catch (Throwable thrown) {
            next.functionThrew(at, thrown);
        }
    }
}
