package dev.saga;

import java.util.List;
import java.util.Optional;

/**
 * What an operator needs to find a saga, see what happened, and put it right. Thread-safe. Every method throws {@link
 * SagaStoreException} when the database is away.
 */
public interface SagaOperations {

    /**
     * Settles an incident. Of several calls for one incident, one takes effect.
     *
     * @return false if that incident is over or never was
     * @throws IllegalArgumentException if the resolution does not apply to that incident, or its result does not fit
     */
    boolean resolve(String incidentId, Resolution resolution);

    /**
     * Like {@link SagaManager#cancel}, and records who asked, also if the saga has turned back already.
     *
     * @return false once it has ended or its pivot has begun
     * @throws SagaNotFoundException if there is no such saga
     */
    boolean cancel(String sagaId, String actor, String reason);

    /** Reads one saga in full; empty if there is none. */
    Optional<SagaDetails> details(String sagaId);

    /**
     * Reads one page of the sagas that match, newest first. A search by failure reads at most 5,000 sagas for a page,
     * which may then be short and yet have a cursor. Paging shows no saga twice, however many start meanwhile. It reads
     * what is committed, and joins no transaction.
     */
    SagaPage search(SagaQuery query);

    /**
     * Counts sagas by name and status, at a cost that does not grow with the table. It stops at 1,000 sagas for
     * each figure; where that does not settle it, the figure is a lower bound and says so.
     */
    SagaCounts counts();

    /** Counts every saga. This reads the whole table, so call it on request, not on a timer. */
    SagaCounts exactCounts();

    /**
     * Retries each incident of every {@link SagaStatus#STUCK} saga that matches, once, even if the saga gets stuck
     * again meanwhile. A filter by failure also picks the incidents. It goes through all pages, from the query's cursor
     * if it has one; the limit only sizes them. If it throws half way, the retries so far stand.
     *
     * @return how many incidents this call retried, not counting those that someone else settled first
     */
    int retryAll(SagaQuery query, String actor, String reason);

    /** The participants that steps have named with {@code calls}, on this node or another, in alphabetical order. */
    default List<SagaParticipant> participants() {
        return List.of();
    }

    /**
     * Holds the participant's attempts until {@link #resume}, across restarts: on this node at once, and on the others
     * within a poll. Attempts under way finish. It joins no transaction.
     *
     * @return false if it is paused already
     * @throws IllegalArgumentException if no step calls a participant of this name
     */
    default boolean pause(String participant, String actor, String reason) {
        throw new UnsupportedOperationException(getClass().getName() + " does not implement pause.");
    }

    /**
     * Ends a {@link #pause}.
     *
     * @return false if it is not paused
     * @throws IllegalArgumentException if no step calls a participant of this name
     */
    default boolean resume(String participant, String actor, String reason) {
        throw new UnsupportedOperationException(getClass().getName() + " does not implement resume.");
    }
}
