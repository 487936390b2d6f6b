package dev.saga.internal.engine.attempt;

import dev.saga.internal.machine.AttemptId;
import dev.saga.internal.machine.Outcome;
import dev.saga.internal.machine.Outcomes;
import dev.saga.internal.machine.SagaState;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The attempts that a claimed saga has launched. Each stays until its outcome is durable, so that none is launched
 * twice. This object's monitor guards the entries.
 */
public final class AttemptTable {
    private static final class Entry {
        /** Null if an earlier claim launched it. */
        @Nullable
        WatchedCall call;

        @Nullable
        Outcome outcome;

        long storeFailuresBefore;
        boolean endedWhileStopping;
    }

    private final Map<AttemptId, Entry> entries = new LinkedHashMap<>(4);

    public synchronized boolean contains(AttemptId id) {
        return entries.containsKey(id);
    }

    public synchronized void add(AttemptId id, @Nullable WatchedCall call, long storeFailures) {
        Entry entry = new Entry();
        entry.call = call;
        entry.storeFailuresBefore = storeFailures;
        entries.put(id, entry);
    }

    /** Only the first report of an attempt counts. */
    public synchronized void report(AttemptId id, Outcome outcome, boolean stopping) {
        Entry entry = entries.get(id);
        if (entry != null && entry.outcome == null) {
            entry.outcome = outcome;
            entry.endedWhileStopping = stopping;
        }
    }

    /** The outcomes that the stored state does not have yet. Forgets those that it has. */
    public synchronized Map<AttemptId, Outcome> unrecorded(SagaState stored, long storeFailures) {
        entries.keySet().removeIf(id -> !stored.isRunning(id));
        Map<AttemptId, Outcome> outcomes = new LinkedHashMap<>(4);
        entries.forEach((id, entry) -> {
            if (entry.outcome != null) {
                boolean storeFailed = storeFailures != entry.storeFailuresBefore;
                Outcome outcome =
                        Outcomes.repeatedIfHungInOutage(entry.outcome, storeFailed, stored.isTransactional(id));
                outcomes.put(id, Outcomes.allowingFor(outcome, storeFailed, entry.endedWhileStopping));
            }
        });
        return outcomes;
    }

    /** The attempts and errands that have no outcome yet. */
    public synchronized List<WatchedCall> inFlight() {
        List<WatchedCall> inFlight = new ArrayList<>();
        for (Entry entry : entries.values()) {
            if (entry.call != null && entry.outcome == null) {
                inFlight.add(entry.call);
            }
        }
        return inFlight;
    }
}
