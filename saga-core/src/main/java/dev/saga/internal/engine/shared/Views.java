package dev.saga.internal.engine.shared;

import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.saga.IdempotencyKey;
import dev.saga.Incident;
import dev.saga.SagaDetails;
import dev.saga.SagaExecution;
import dev.saga.SagaFailure;
import dev.saga.SagaStatus;
import dev.saga.internal.key.ChildKeys;
import dev.saga.internal.machine.Failure;
import dev.saga.internal.machine.OpenIncident;
import dev.saga.internal.machine.SagaState;
import dev.saga.internal.machine.Shape;
import dev.saga.internal.machine.StateReader;
import dev.saga.internal.machine.StateView;
import dev.saga.internal.machine.Turn;
import dev.saga.internal.machine.UnreadableRows;
import dev.saga.internal.store.SagaRow;
import dev.saga.internal.store.SharingStore;
import dev.saga.internal.support.Futures;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Converts rows to the API's {@link SagaExecution} and {@link SagaDetails}. For a row whose state cannot be parsed,
 * they hold what the other columns say.
 */
public final class Views {
    private static final Failure ROW_FAILURE = Failure.of(
            SagaFailure.Kind.UNREADABLE,
            null,
            "UnreadableRow",
            "The saga's row is damaged, is from a later release, or could not be written; the log of the node that met it says which."
                    + " Mend the cause and retry, or abandon the saga.");

    private record Execution(
            String sagaId,
            String sagaName,
            @JsonIgnore String keyText,
            SagaStatus status,
            boolean idempotent,
            Instant startedAt,
            Optional<Instant> endedAt,
            Optional<SagaFailure> failure,
            List<Incident> incidents,
            Optional<String> parentId,
            Map<String, String> labels)
            implements SagaExecution {

        @Override
        public IdempotencyKey key() {
            return IdempotencyKey.of(keyText);
        }

        @Override
        public String toString() {
            return "Saga " + sagaId + " (" + sagaName + ") " + status
                    + failure.map(cause -> " after " + cause).orElse("")
                    + (incidents.isEmpty() ? "" : " on " + incidents);
        }
    }

    private record OpenedIncident(String id, String step, boolean compensation, SagaFailure failure, OptionalInt item)
            implements Incident {}

    private record Details(
            SagaExecution execution,
            List<SagaDetails.Step> steps,
            List<SagaDetails.Entry> timeline,
            int droppedEntries,
            Optional<Instant> deadline,
            String contextJson,
            Map<String, String> captured,
            Optional<SagaDetails.Parent> parent,
            List<SagaDetails.Hold> holds,
            Optional<SagaDetails.Turn> turn)
            implements SagaDetails {

        @Override
        public String toString() {
            return execution + " " + timeline;
        }
    }

    private record OwnTurn(String name, Optional<String> waitsFor) implements SagaDetails.Turn {}

    private Views() {}

    public static SagaExecution execution(SagaRow row) {
        return execution(row, stateOrNull(row), false);
    }

    /** Without the saga that it waits for, if it is exclusive. */
    public static SagaDetails details(SagaRow row) {
        return details(row, queue -> Optional.empty());
    }

    /** The store is asked only for a saga that waits for its turn. */
    public static SagaDetails details(SagaRow row, SharingStore sharing) {
        return details(
                row,
                queue -> Optional.ofNullable(
                        Futures.join(sharing.firstInQueues(List.of(queue))).get(queue)));
    }

    private static SagaDetails details(SagaRow row, Function<String, Optional<String>> firstInQueue) {
        SagaState state = stateOrNull(row);
        SagaExecution execution = execution(row, state, false);
        return state == null
                ? new Details(
                        execution,
                        List.of(),
                        RowDecisions.merge(List.of(), row),
                        0,
                        Optional.empty(),
                        contextOfUnreadable(row),
                        Map.of(),
                        Optional.empty(),
                        List.of(),
                        Optional.empty())
                : new Details(
                        execution,
                        StateView.steps(state),
                        RowDecisions.merge(StateView.timeline(state), row),
                        StateView.droppedEntries(state),
                        StateView.deadline(state),
                        state.context(),
                        state.captured(),
                        StateView.parent(state),
                        row.status().isEnded() ? List.of() : StateView.holds(state),
                        state.turn()
                                .filter(turn -> !row.status().isEnded())
                                .map(turn -> turn(row.id(), turn, firstInQueue)));
    }

    private static SagaDetails.Turn turn(String sagaId, Turn turn, Function<String, Optional<String>> firstInQueue) {
        return new OwnTurn(
                turn.name(),
                turn.isPending()
                        ? firstInQueue.apply(turn.queue()).filter(first -> !first.equals(sagaId))
                        : Optional.empty());
    }

    /** The saga's context, without the lists that share its column. */
    public static String context(SagaRow row) {
        SagaState state = stateOrNull(row);
        return state == null ? contextOfUnreadable(row) : state.context();
    }

    public static SagaExecution execution(SagaRow row, @Nullable SagaState state, boolean idempotent) {
        return execution(row, row.status(), state, state == null ? Map.of() : state.labels(), idempotent);
    }

    private static SagaExecution execution(
            SagaRow row, SagaStatus status, @Nullable SagaState state, Map<String, String> labels, boolean idempotent) {
        List<Incident> incidents = List.of();
        if (status == SagaStatus.STUCK) {
            incidents = UnreadableRows.hasRowIncident(state)
                    ? List.of(new OpenedIncident(Ids.rowIncident(row), "", false, ROW_FAILURE, OptionalInt.empty()))
                    : Objects.requireNonNull(state).incidents().stream()
                            .map(open -> incident(row.id(), Objects.requireNonNull(state), open))
                            .toList();
        }
        return new Execution(
                row.id(),
                row.name(),
                row.key(),
                status,
                idempotent,
                Instant.ofEpochMilli(row.startedAt()),
                StateView.instant(state == null || !status.isEnded() ? row.endedAt() : state.endedAt()),
                state == null ? Optional.empty() : state.failure(),
                incidents,
                ChildKeys.parentOf(row.key()),
                labels);
    }

    /** The answer to a first start, which is {@code STARTED} even where the first attempt is on record already. */
    public static SagaExecution started(SagaRow row, Map<String, String> labels) {
        return execution(row, SagaStatus.STARTED, null, Collections.unmodifiableMap(labels), false);
    }

    public static Incident incident(String sagaId, SagaState state, OpenIncident open) {
        return new OpenedIncident(
                Ids.incident(sagaId, open.number()),
                open.step(),
                open.compensation(),
                open.failure(),
                state.shape().itemOf(open.at()));
    }

    /** A column that may hold lists is withheld, since no masker knows their items by a field's name. */
    private static String contextOfUnreadable(SagaRow row) {
        return row.context().startsWith("[") && StateReader.formatOf(row.state()) != 1 ? "null" : row.context();
    }

    private static @Nullable SagaState stateOrNull(SagaRow row) {
        try {
            return Rows.state(Shape.parse(row.shape()), row);
        } catch (RuntimeException unreadable) {
            return null;
        }
    }
}
