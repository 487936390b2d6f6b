package dev.saga.internal.engine;

import dev.saga.SagaParticipant;
import dev.saga.internal.engine.gate.Gates;
import dev.saga.internal.engine.platform.Platform;
import dev.saga.internal.engine.shared.Definitions;
import dev.saga.internal.engine.shared.EngineSettings;
import dev.saga.internal.engine.worker.Workers;
import dev.saga.internal.machine.HistoryEntry;
import dev.saga.internal.machine.StateView;
import dev.saga.internal.participant.Limits;
import dev.saga.internal.participant.Outage;
import dev.saga.internal.participant.Share;
import dev.saga.internal.participant.SharedState;
import dev.saga.internal.store.ParticipantRow;
import dev.saga.internal.store.SagaStore;
import dev.saga.internal.store.SharingStore;
import dev.saga.internal.support.EngineLog;
import dev.saga.internal.support.Futures;
import dev.saga.internal.support.StorableText;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.function.Supplier;

/** Lists the participants for an operator, and pauses and resumes them. Its methods block. */
record ParticipantOperations(
        SagaStore sagas,
        Definitions definitions,
        EngineSettings settings,
        Platform platform,
        Supplier<Optional<Workers>> workers) {

    private record View(
            String name,
            State state,
            Optional<Instant> downSince,
            Optional<Decision> lastDecision,
            int callsUnderWay,
            long heldSagas,
            Optional<Instant> heldSince,
            OptionalInt maxConcurrent,
            OptionalDouble maxPerSecond,
            Duration maxOutage)
            implements SagaParticipant {}

    private record Decided(Instant at, String actor, String reason) implements SagaParticipant.Decision {}

    List<SagaParticipant> list() {
        Map<String, ParticipantRow> rows = rows();
        List<SharingStore.Held> held = rows.isEmpty() ? List.of() : Futures.join(store().held());
        return rows.values().stream()
                .map(row -> view(
                        row,
                        held.stream()
                                .filter(each -> each.participant().equals(row.name()))
                                .toList()))
                .toList();
    }

    /** Whether it is paused, or down and within its {@code max-outage}. */
    boolean isHolding(String participant) {
        ParticipantRow row = rows().getOrDefault(participant, ParticipantRow.absent(participant));
        return row.paused()
                || SharedState.parse(row.state()).outage().holdsSagas(settings.limitsOf(participant), sagas.now());
    }

    boolean setPaused(String participant, boolean paused, String actor, String reason) {
        String who = StorableText.storable(Objects.requireNonNull(actor, "The actor is null."), HistoryEntry.MAX_ACTOR);
        String why =
                StorableText.storable(Objects.requireNonNull(reason, "The reason is null."), HistoryEntry.MAX_MESSAGE);
        ParticipantRow row = named(
                Objects.requireNonNull(participant, "The participant is null.").strip());
        if (row.version() == 0) {
            // If a node inserts it first, so much the better.
            Futures.join(store().replaceState(row.name(), 0, row.state()));
        }
        boolean changed = Futures.join(store().setPaused(row.name(), paused, who, why));
        gates().ifPresent(gates -> gates.setPaused(row.name(), paused));
        if (changed && platform.logsIncidents()) {
            EngineLog.info(
                    "An operator has " + (paused ? "paused" : "resumed") + " the participant '" + row.name() + "'.");
        }
        return changed;
    }

    /** By its exact name, or else by the only one that differs in letter case. */
    private ParticipantRow named(String name) {
        Map<String, ParticipantRow> rows = rows();
        List<ParticipantRow> alike = rows.values().stream()
                .filter(row -> rows.containsKey(name)
                        ? row.name().equals(name)
                        : row.name().equalsIgnoreCase(name))
                .toList();
        if (alike.size() != 1) {
            throw new IllegalArgumentException("No step calls a participant of this name. "
                    + (rows.isEmpty() ? "Name one with calls(...)." : "Use one of " + rows.keySet() + "."));
        }
        return alike.get(0);
    }

    private Map<String, ParticipantRow> rows() {
        Map<String, ParticipantRow> rows = new TreeMap<>();
        definitions.participants().keySet().forEach(name -> rows.put(name, ParticipantRow.absent(name)));
        Futures.join(store().participants()).forEach(row -> rows.put(row.name(), row));
        return rows;
    }

    private SagaParticipant view(ParticipantRow row, List<SharingStore.Held> held) {
        long now = sagas.now();
        Limits limits = settings.limitsOf(row.name());
        SharedState shared = SharedState.parse(row.state());
        Outage outage = shared.outage().forgottenIfQuiet(limits, now);
        long node = gates().map(Gates::node).orElse(0L);
        Integer concurrent = limits.maxConcurrent();
        Double perSecond = limits.maxPerSecond();
        return new View(
                row.name(),
                row.paused()
                        ? SagaParticipant.State.PAUSED
                        : outage.isDown() ? SagaParticipant.State.DOWN : SagaParticipant.State.UP,
                StateView.instant(outage.since()),
                StateView.instant(row.decidedAt()).map(at -> new Decided(at, row.actor(), row.reason())),
                gates().map(gates -> gates.running(row.name())).orElse(0)
                        + shared.others(node, now).stream()
                                .mapToInt(Share::running)
                                .sum(),
                held.stream().mapToLong(SharingStore.Held::count).sum(),
                StateView.instant(
                        held.stream().mapToLong(SharingStore.Held::since).min().orElse(0)),
                concurrent == null ? OptionalInt.empty() : OptionalInt.of(concurrent),
                perSecond == null ? OptionalDouble.empty() : OptionalDouble.of(perSecond),
                limits.maxOutage());
    }

    private SharingStore store() {
        return sagas.sharing();
    }

    private Optional<Gates> gates() {
        return workers.get().map(Workers::gates);
    }
}
