package dev.saga.internal.store;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What an insert or an update of a saga changes in the side tables. They are written if and only if the saga's row is,
 * and in the same commit.
 *
 * @param sagaKey the saga's idempotency key, by which its side rows belong to it
 */
public record SideRows(
        String sagaKey,
        List<Label> labels,
        @Nullable Message message,
        List<Hold> holds,
        @Nullable TurnChange turn) {

    public static final SideRows NONE = new SideRows("", List.of(), null);

    public SideRows(String sagaKey, List<Label> labels, @Nullable Message message) {
        this(sagaKey, labels, message, List.of(), null);
    }

    /** The saga's entry in a participant's queue, in place of any earlier one; without an entry it leaves the queue. */
    public record Hold(String participant, @Nullable Entry entry) {}

    /** A queue is served by rising place, or for trials by rising trial place. */
    public record Entry(String sagaName, long place, long trialPlace, long since) {}

    /** A move in a queue of exclusive sagas. */
    public record TurnChange(Move move, String queue) {}

    /** What an exclusive saga does in its queue. */
    public enum Move {
        JOIN,
        /** If another saga of the queue has the turn, the whole update is refused. */
        TAKE,
        LEAVE
    }

    /**
     * A label that has changed.
     *
     * @param replaces whether it had a value
     * @param value null if it has none now
     */
    public record Label(
            String name, boolean replaces, @Nullable String value) {}

    /** The key of a signal that was accepted. */
    public record Message(String signal, String key) {}

    /** The changes that lead from one set of labels to another. */
    public static SideRows ofLabels(String sagaKey, Map<String, String> before, Map<String, String> after) {
        if (before.equals(after)) {
            return NONE;
        }
        return new SideRows(
                sagaKey,
                Stream.concat(before.keySet().stream(), after.keySet().stream())
                        .distinct()
                        .filter(name -> !Objects.equals(before.get(name), after.get(name)))
                        .map(name -> new Label(name, before.containsKey(name), after.get(name)))
                        .toList(),
                null);
    }

    public SideRows withMessage(String key, Message accepted) {
        return new SideRows(key, labels, accepted, holds, turn);
    }

    public SideRows withQueues(String key, List<Hold> changedHolds, @Nullable TurnChange changedTurn) {
        return changedHolds.equals(holds) && Objects.equals(changedTurn, turn)
                ? this
                : new SideRows(key, labels, message, changedHolds, changedTurn);
    }

    public boolean takesTurn() {
        return turn != null && turn.move() == Move.TAKE;
    }

    public boolean isEmpty() {
        return labels.isEmpty() && message == null && holds.isEmpty() && turn == null;
    }

    /** Leaves out keys and values, so that they reach no log. */
    @Override
    public String toString() {
        return "SideRows[" + labels.size() + " labels" + (message == null ? "]" : ", a message]");
    }
}
