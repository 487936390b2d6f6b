package dev.saga.spring.internal.operator;

import dev.saga.Incident;
import dev.saga.SagaExecution;
import dev.saga.internal.definition.OperatorDecision;
import dev.saga.internal.engine.Engine;
import dev.saga.internal.engine.shared.Ids;
import dev.saga.internal.engine.shared.Views;
import dev.saga.internal.machine.Outlook;
import dev.saga.internal.machine.Prospects;
import dev.saga.internal.machine.UnreadableRows;
import dev.saga.internal.support.Futures;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What the machine would do with one saga as it was read, in an operator's words.
 *
 * @param prospects null if the row cannot be read
 */
public record Forecast(SagaExecution saga, @Nullable Prospects prospects) {

    private static final String UNKNOWN_EFFECTS =
            "Its row cannot be read, so nobody can tell from here which steps took effect. Ask its participants.";

    private static final String READ_AGAIN =
            "A worker reads the row again. If it still cannot, the saga is stuck anew.";

    /** Empty if there is no such saga. */
    public static Optional<Forecast> read(Engine engine, String sagaId) {
        return Futures.join(engine.store().findCommitted(Ids.clean(sagaId)))
                .map(row ->
                        new Forecast(Views.execution(row), engine.prospects(row).orElse(null)));
    }

    /** Empty if it is over. */
    public Optional<Incident> incident(String incidentId) {
        return saga.incidents().stream()
                .filter(open -> open.id().equals(Ids.clean(incidentId)))
                .findAny();
    }

    public boolean hasTurnedBack() {
        return saga.failure().isPresent();
    }

    /** What comes next if nobody acts. */
    public List<String> asItIs() {
        if (prospects == null) {
            return saga.status().isEnded() ? List.of(OutlookText.ABANDONED, UNKNOWN_EFFECTS) : List.of(READ_AGAIN);
        }
        return OutlookText.of(prospects.asItIs());
    }

    /** What an abandoned saga has left. */
    public List<String> leftovers() {
        return prospects == null ? List.of(UNKNOWN_EFFECTS) : OutlookText.leftovers(prospects.asItIs());
    }

    /** Whether a cancel would turn the saga back. */
    public boolean canCancel() {
        return prospects != null && !hasTurnedBack() && prospects.takesCancel();
    }

    /** Empty unless a cancel would turn the saga back. */
    public Optional<List<String>> ifCancelled() {
        return prospects == null || hasTurnedBack()
                ? Optional.empty()
                : prospects.ifCancelled().map(OutlookText::of);
    }

    public boolean allows(Incident incident, OperatorAction action) {
        Ids.IncidentRef ref = refOf(incident);
        if (ref.ofRow()) {
            return UnreadableRows.takes(action.kind());
        }
        return prospects != null && prospects.allows(ref.number(), action.kind());
    }

    /**
     * For an incident that is open.
     *
     * @throws IllegalArgumentException if the action would be refused
     */
    public List<String> ifResolved(Incident incident, OperatorAction action) {
        Ids.IncidentRef ref = refOf(incident);
        if (prospects == null || ref.ofRow()) {
            return UnreadableRows.statusAfter(OperatorDecision.of(action.kind(), null))
                            .isEnded()
                    ? List.of(OutlookText.ABANDONED, UNKNOWN_EFFECTS)
                    : List.of(READ_AGAIN);
        }
        Outlook outlook = prospects.ifResolved(ref.number(), action.kind()).orElseThrow();
        List<String> sentences = new ArrayList<>();
        if (action == OperatorAction.RETRY && outlook.turnedBack() && !incident.compensation()) {
            sentences.add("The saga has turned back, so " + incident.step() + " does not run again.");
        } else if (action == OperatorAction.SUCCEEDED && prospects.takesOneOfMany(ref.number())) {
            sentences.add(
                    "A result stands for one round or signal, and the step's condition decides whether another follows. Without a result the step is over.");
        }
        sentences.addAll(OutlookText.of(outlook));
        return sentences;
    }

    /** What to enter as the result of the incident's step; empty if it takes none. */
    public Optional<String> resultOf(Incident incident) {
        return prospects == null || refOf(incident).ofRow()
                ? Optional.empty()
                : prospects.resultOf(refOf(incident).number());
    }

    private static Ids.IncidentRef refOf(Incident incident) {
        return Ids.parseIncident(incident.id()).orElseThrow();
    }
}
