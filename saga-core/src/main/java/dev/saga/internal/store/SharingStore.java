package dev.saga.internal.store;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * The engine's interface to what sagas share: participants, the sagas that those hold, and the queues of exclusive
 * sagas. Its methods behave as those of {@link SagaStore}, and none joins a transaction. Sagas enter and leave the
 * queues by their {@link SideRows}.
 */
public interface SharingStore {

    /** The most that {@link #queues} counts. */
    int COUNT_CAP = 64;

    /** The head of a participant's queue: how many sagas it has, up to the cap, and the place of the first. */
    record Queue(int length, long firstPlace) {

        public static final Queue EMPTY = new Queue(0, Long.MAX_VALUE);
    }

    /** The sagas of one name that a participant holds, and when the longest of those holds began. */
    record Held(String participant, String sagaName, long count, long since) {}

    /** None where the tables are missing. */
    CompletableFuture<List<ParticipantRow>> participants();

    /** Replaces the state, and returns false if the row's version is another. Version 0 inserts the row. */
    CompletableFuture<Boolean> replaceState(String participant, long version, String state);

    /** Returns false if that changes nothing, or if there is no such row. */
    CompletableFuture<Boolean> setPaused(String participant, boolean paused, String actor, String reason);

    /** The queue of each of these participants, counting only sagas of the names given for it. */
    CompletableFuture<Map<String, Queue>> queues(Map<String, Set<String>> sagaNames);

    /**
     * Claims the first sagas that the participant holds, due or not, and takes them out of every participant's queue.
     * It passes over locked and claimed rows. Of the quotas only the names count.
     */
    CompletableFuture<List<SagaRow>> claimHeld(Claim claim, String participant, boolean forTrial);

    /** Reads every hold, so it may be slow. None where the tables are missing. */
    CompletableFuture<List<Held>> held();

    /** For each of these queues that has a saga, the id of the one that has the turn, or else of the first. */
    CompletableFuture<Map<String, String>> firstInQueues(Collection<String> queues);

    /**
     * Mends what happened behind the engine's back, as when a row was deleted by hand, or was abandoned as unreadable.
     * It takes the sagas that have ended out of all queues. It may be slow.
     *
     * @return some of the queues of exclusive sagas whose first saga waits, although no saga has the turn
     */
    CompletableFuture<List<String>> tidy();
}
