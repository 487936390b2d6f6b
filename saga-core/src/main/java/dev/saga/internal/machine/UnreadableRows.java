package dev.saga.internal.machine;

import dev.saga.SagaStatus;
import dev.saga.internal.definition.OperatorDecision;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The rules for a saga whose row cannot be parsed or written. Only its status changes, and its state's text stays. */
public final class UnreadableRows {
    /** A saga whose progress the database has refused this often in a row is set aside as stuck. */
    public static final int MAX_REFUSED_WRITES = 3;

    private UnreadableRows() {}

    /** What this release does not know of the row; empty if it knows all, or the row is merely damaged. */
    public static Optional<String> laterFeature(String shape, StateReader.Columns columns) {
        int format = StateReader.formatOf(columns.state());
        if (format < 2 || format > StateWriter.FORMAT) {
            return format < 2 ? Optional.empty() : Optional.of("format " + format);
        }
        try {
            StateReader.read(Shape.parse(shape), columns);
            return Optional.empty();
        } catch (RuntimeException e) {
            return e instanceof LaterReleaseException ? Optional.ofNullable(e.getMessage()) : Optional.empty();
        }
    }

    /** A row in a later release's format is left to that release, and is stuck only once it is an orphan. */
    public static SagaStatus statusWhenSetAside(boolean ofLaterRelease, SagaStatus status, boolean orphan) {
        return ofLaterRelease && !orphan ? status : SagaStatus.STUCK;
    }

    /** Whether a stuck saga's incident is about its row. The state is null if it cannot be parsed. */
    public static boolean hasRowIncident(@Nullable SagaState state) {
        return state == null || state.incidents().isEmpty();
    }

    public static boolean takes(OperatorDecision.Kind kind) {
        return kind == OperatorDecision.Kind.RETRY || kind == OperatorDecision.Kind.ABANDON;
    }

    /** The status that an operator's decision about the row gives the saga. */
    public static SagaStatus statusAfter(OperatorDecision decision) {
        if (!takes(decision.kind())) {
            throw new IllegalArgumentException(
                    "This incident is about the saga's row, not about a step. Use retry or abandon.");
        }
        return decision.kind() == OperatorDecision.Kind.RETRY ? SagaStatus.EXECUTING : SagaStatus.ABANDONED;
    }
}
