package dev.saga.internal.machine;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * A saga's timeline entries, with the rules for dropping some when there are too many. The start and the end have no
 * entries, because the row's columns hold their times.
 */
final class History {
    /** Operators' decisions do not count towards this limit, and are never dropped. */
    static final int MAX_ENTRIES = 98;

    /** The history is rewritten at every step, so a long saga that goes well must not make it long. */
    static final int MAX_UNEVENTFUL = 12;

    /** The first entries are kept, because they show how the trouble began. */
    private static final int KEPT_FROM_START = 10;

    final List<HistoryEntry> entries = new ArrayList<>();
    int dropped;

    void add(HistoryEntry entry) {
        if (entry.isUneventful() && entries.size() >= MAX_UNEVENTFUL) {
            List<HistoryEntry> uneventful =
                    entries.stream().filter(HistoryEntry::isUneventful).toList();
            if (uneventful.size() >= MAX_UNEVENTFUL) {
                entries.remove(uneventful.get(0));
                dropped++;
            }
        }
        if (entries.size() >= MAX_ENTRIES && !entry.isDecision()) {
            makeRoom();
        }
        entries.add(entry);
    }

    /** The attempts of the step's action that are known to have sent nothing. */
    int unsentAttempts(int step) {
        if (entries.size() >= MAX_ENTRIES) {
            // The entry that says otherwise may have been dropped.
            return 0;
        }
        Set<Integer> unavailable = new HashSet<>();
        Set<Integer> sent = new HashSet<>();
        for (HistoryEntry entry : entries) {
            if (entry.step() == step && !entry.compensation()) {
                switch (entry.kind()) {
                    case UNAVAILABLE -> unavailable.add(entry.attempt());
                    case SENT, FAILED, TIMED_OUT, INTERRUPTED -> sent.add(entry.attempt());
                    default -> {}
                }
            }
        }
        unavailable.removeAll(sent);
        return unavailable.size();
    }

    void copyFrom(History other) {
        entries.addAll(other.entries);
        dropped = other.dropped;
    }

    /** Drops a step's routine entries, so that rounds do not lengthen the history. */
    void dropRoutine(int step) {
        int before = entries.size();
        entries.removeIf(entry -> entry.step() == step && entry.isRoutine());
        dropped += before - entries.size();
    }

    /** The oldest routine entry goes that is neither among the first nor the last; failing that, the oldest signal. */
    private void makeRoom() {
        List<Integer> droppable = IntStream.range(0, entries.size())
                .filter(index -> !entries.get(index).isDecision())
                .boxed()
                .toList();
        if (droppable.size() >= MAX_ENTRIES) {
            int oldest = droppable.subList(KEPT_FROM_START, droppable.size() - KEPT_FROM_START).stream()
                    .filter(index -> entries.get(index).isRoutine())
                    .findFirst()
                    .orElse(droppable.get(KEPT_FROM_START));
            entries.remove(oldest);
            dropped++;
        }
    }
}
