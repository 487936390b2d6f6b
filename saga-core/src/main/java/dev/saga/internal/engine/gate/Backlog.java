package dev.saga.internal.engine.gate;

import dev.saga.internal.store.SharingStore;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What this node knows of the sagas that wait for one participant: those in the store's queue, and its own claimed
 * sagas, which have other attempts under way. Not thread-safe.
 */
final class Backlog {

    /** A claimed saga that could begin so many attempts. */
    record Waiter(long place, int attempts, Consumer<Permit> grant) {}

    /** Long enough for another node to claim a saga, hold it, and get a permit. */
    private static final int POLLS_TO_STAND_BACK = 5;

    private static final int MAX_DECLINED = 1_024;

    private final Set<String> declined = new LinkedHashSet<>();
    private final Map<Object, Waiter> waiters = new LinkedHashMap<>();

    private SharingStore.Queue queue = SharingStore.Queue.EMPTY;
    private long changes;
    private long lastServed;

    /** The last claim got nothing, so the queue's sagas are locked or claimed. Its length is ignored until the next poll. */
    private boolean unclaimable;

    private int pollsToStandBack;

    /**
     * This node has claimed a held saga that it cannot run. If the saga was here before, then a node that can run it has
     * held it again, and this one leaves the queue and its permits to the others for a while.
     */
    void declined(String sagaId) {
        if (!declined.add(sagaId)) {
            pollsToStandBack = POLLS_TO_STAND_BACK;
            queue = SharingStore.Queue.EMPTY;
        } else if (declined.size() > MAX_DECLINED) {
            declined.remove(declined.iterator().next());
        }
    }

    boolean standsBack() {
        return pollsToStandBack > 0;
    }

    boolean isEmpty() {
        return queue.length() == 0 && waiters.isEmpty();
    }

    boolean hasQueue() {
        return queue.length() > 0;
    }

    /** How many attempts this node could begin, with so many free slots. */
    int demand(int freeSlots) {
        return queued(freeSlots)
                + waiters.values().stream().mapToInt(Waiter::attempts).sum();
    }

    int queued(int most) {
        return queue.length() >= SharingStore.COUNT_CAP ? most : Math.min(queue.length(), most);
    }

    /** Whether an attempt at this place overtakes nobody. */
    boolean letsPass(long place) {
        return place < queue.firstPlace() && waiters.values().stream().allMatch(waiter -> place <= waiter.place());
    }

    int waiters() {
        return waiters.size();
    }

    /** Adds a saga that was claimed from the head of the queue, and so comes before those that are still there. */
    void standBy(Object saga, Consumer<Permit> grant) {
        waiters.put(saga, new Waiter(hasQueue() ? queue.firstPlace() : lastServed, 1, grant));
    }

    void put(Object saga, @Nullable Waiter waiter) {
        waiters.compute(saga, (same, earlier) -> waiter);
    }

    /** Removes the waiter that is next, unless the queue is. Trials go to the queue, which knows who has failed. */
    Optional<Waiter> takeWaiter(boolean forTrial) {
        return waiters.entrySet().stream()
                .min(Comparator.comparingLong(entry -> entry.getValue().place()))
                .filter(first -> forTrial ? !hasQueue() : first.getValue().place() <= queue.firstPlace())
                .map(first -> waiters.remove(first.getKey()));
    }

    /** Taken before the queue is read or claimed from, to tell whether this node has added to it meanwhile. */
    long mark() {
        return changes;
    }

    void added(long place) {
        changes++;
        unclaimable = false;
        queue = new SharingStore.Queue(
                Math.min(queue.length() + 1, SharingStore.COUNT_CAP), Math.min(queue.firstPlace(), place));
    }

    void read(SharingStore.Queue read, long mark, boolean isPoll) {
        unclaimable &= !isPoll;
        pollsToStandBack -= isPoll && standsBack() ? 1 : 0;
        if (mark != changes) {
            queue = new SharingStore.Queue(
                    Math.max(read.length(), queue.length()), Math.min(read.firstPlace(), queue.firstPlace()));
        } else if (!unclaimable && !standsBack()) {
            queue = read;
        }
    }

    void claimed(int count, boolean exhausted, long mark) {
        if (exhausted && mark == changes) {
            unclaimable = count == 0;
            queue = SharingStore.Queue.EMPTY;
        } else if (queue.length() < SharingStore.COUNT_CAP) {
            // Other nodes may have added sagas, so only a claim that comes back short empties it.
            queue = new SharingStore.Queue(Math.max(1, queue.length() - count), queue.firstPlace());
        }
    }

    /** A saga from the queue had this place, so those that are left come after it. */
    void served(long place) {
        lastServed = place;
        if (hasQueue()) {
            queue = new SharingStore.Queue(queue.length(), Math.max(queue.firstPlace(), place + 1));
        }
    }
}
