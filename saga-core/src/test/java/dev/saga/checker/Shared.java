package dev.saga.checker;

import dev.saga.internal.participant.Limits;
import java.util.List;
import java.util.Map;

/**
 * What a run's sagas had in common.
 *
 * @param queues the queue of each exclusive saga that has no parent, by its id
 */
public record Shared(List<Participant> participants, List<Wait> waits, Map<String, String> queues) {

    public static final Shared NOTHING = new Shared(List.of(), List.of(), Map.of());

    /**
     * One participant.
     *
     * @param limits those of each release that calls it
     * @param answersByReply whether some step learns its outcome from a reply, which the ledger does not show
     * @param wasDown whether the nodes ever stored an outage of it
     * @param calls those of the ledger that were made by steps which name it
     * @param pauses from when an operator's pause was stored, until its resume was
     * @param unseenAttempts those that held a permit until their node died, and whose call never arrived
     */
    public record Participant(
            String name,
            List<Limits> limits,
            boolean answersByReply,
            boolean wasDown,
            List<Call> calls,
            List<Span> pauses,
            List<Span> unseenAttempts) {}

    /** A stretch of time. */
    public record Span(long from, long to) {}

    /**
     * A saga was stored as waiting, from one change of its row to the next.
     *
     * @param participant empty text if it waited for its turn
     * @param to {@link Long#MAX_VALUE} if it still does
     */
    public record Wait(String sagaId, String participant, long from, long to) {}
}
