package dev.saga.internal.engine.gate;

import dev.saga.internal.engine.platform.Platform;
import dev.saga.internal.store.ParticipantRow;
import dev.saga.internal.store.SharingStore;
import dev.saga.internal.support.EngineLog;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.ToIntFunction;

/** Brings gates and their rows in line. Each write is a compare-and-set, so a node that freezes holds no lock. */
record GateSync(SharingStore store, Platform platform, ToIntFunction<Set<String>> freeSlots) {

    private static final int MAX_TRIES = 8;

    /** The future holds false if other nodes' writes kept coming first. */
    CompletableFuture<Boolean> sync(Collection<ParticipantGate> gates, boolean isPoll) {
        return sync(gates, isPoll, MAX_TRIES);
    }

    private CompletableFuture<Boolean> sync(Collection<ParticipantGate> gates, boolean isPoll, int tries) {
        if (gates.isEmpty() || tries == 0) {
            return CompletableFuture.completedFuture(gates.isEmpty());
        }
        Map<String, ParticipantGate.Mark> marks = new HashMap<>();
        Map<String, Set<String>> sagaNames = new TreeMap<>();
        for (ParticipantGate gate : gates) {
            marks.put(gate.name, gate.mark());
            sagaNames.put(gate.name, gate.sagaNames);
        }
        return store.queues(sagaNames)
                .thenCompose(queues -> store.participants().thenCompose(rows -> {
                    List<ParticipantGate> overtaken = new ArrayList<>();
                    CompletableFuture<?> writes = CompletableFuture.completedFuture(null);
                    for (ParticipantGate gate : gates) {
                        ParticipantRow row = rows.stream()
                                .filter(each -> each.name().equals(gate.name))
                                .findAny()
                                .orElse(ParticipantRow.absent(gate.name));
                        SharingStore.Queue queue = queues.getOrDefault(gate.name, SharingStore.Queue.EMPTY);
                        ParticipantGate.Mark mark = Objects.requireNonNull(marks.get(gate.name));
                        writes = writes.thenCompose(earlier -> write(
                                        gate,
                                        row,
                                        gate.plan(row, queue, mark, isPoll, freeSlots.applyAsInt(gate.sagaNames))))
                                .thenAccept(written -> overtaken.addAll(written ? List.of() : List.of(gate)));
                    }
                    return writes.thenCompose(all -> sync(overtaken, false, tries - 1));
                }));
    }

    private CompletableFuture<Boolean> write(ParticipantGate gate, ParticipantRow row, RowPlanner.Plan plan) {
        String text = plan.text();
        return (text == null
                        ? CompletableFuture.completedFuture(true)
                        : store.replaceState(gate.name, row.version(), text))
                .thenApply(written -> {
                    if (written) {
                        gate.adopt(plan);
                        log(gate.name, plan);
                    }
                    return written;
                });
    }

    private void log(String participant, RowPlanner.Plan plan) {
        if (plan.after().isDown() && !plan.before().isDown()) {
            EngineLog.warnIf(
                    platform.logsIncidents(),
                    "The participant '" + participant
                            + "' is down. Its sagas are held until a trial gets an answer, or its max-outage has passed.",
                    null);
        } else if (plan.before().isDown() && !plan.after().isDown() && platform.logsIncidents()) {
            EngineLog.info("The outage of the participant '" + participant + "' is over.");
        }
    }
}
