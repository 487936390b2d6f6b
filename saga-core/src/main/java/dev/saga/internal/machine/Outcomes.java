package dev.saga.internal.machine;

import dev.saga.SagaDetails.EntryKind;
import dev.saga.SagaFailure;
import dev.saga.SagaStoreException;
import dev.saga.StepRejectedException;
import dev.saga.StepUnavailableException;
import dev.saga.internal.definition.StepModel;
import dev.saga.internal.support.Throwables;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.DoubleSupplier;

/** Decides an attempt's {@link Outcome}, from what its code threw and from what happened to its node meanwhile. */
public final class Outcomes {
    /** The pause between failures that are not counted grows with each attempt, up to this many times its unit. */
    private static final int LONGEST_PAUSE_FACTOR = 60;

    /** Why the engine interrupted an attempt's thread. */
    public enum Interruption {
        NONE,
        TIMEOUT,
        /** The node is stopping, or has lost its claim. */
        HANDOVER
    }

    private Outcomes() {}

    /** The action or compensation threw. After an interrupt, no exception proves that there was no effect. */
    public static Outcome ofThrown(
            StepModel<?> model, String step, boolean compensation, Interruption interruption, Throwable thrown) {
        Throwable cause = Throwables.unwrap(thrown);
        boolean undisturbed = interruption == Interruption.NONE;
        if (undisturbed && cause instanceof StepUnavailableException unavailable && !Throwables.isCrash(thrown)) {
            return unavailable(step, unavailable, false);
        }
        boolean declaredRejection = !compensation && (model.rejectsOn(cause) || model.rejectsOn(thrown));
        if (undisturbed
                && (cause instanceof StepRejectedException || (declaredRejection && !Throwables.isCrash(thrown)))) {
            return new Outcome.Rejected(Failure.thrown(SagaFailure.Kind.REJECTED, step, cause));
        }
        if (interruption == Interruption.TIMEOUT && !Throwables.isCrash(thrown)) {
            return timedOut(step, "The attempt timed out.");
        }
        return inDoubt(step, thrown);
    }

    /** Something threw that says nothing about the attempt's effect. */
    public static Outcome inDoubt(String step, Throwable thrown) {
        if (Throwables.isCrash(thrown)) {
            return new Outcome.Crashed(Throwables.unwrap(thrown), true);
        }
        Failure failure = Failure.thrown(SagaFailure.Kind.EXHAUSTED, step, Throwables.unwrap(thrown));
        return new Outcome.Failed(EntryKind.FAILED, failure, true, Duration.ZERO, false);
    }

    /** A propagator threw, so the step was never called. */
    public static Outcome ofUnrestored(String step, Throwable thrown) {
        if (Throwables.isCrash(thrown)) {
            return new Outcome.Crashed(thrown, false);
        }
        Duration retryAfter = thrown instanceof StepUnavailableException unavailable
                ? unavailable.retryAfter().orElse(Duration.ZERO)
                : Duration.ZERO;
        return new Outcome.Failed(
                EntryKind.UNAVAILABLE,
                Failure.thrown(SagaFailure.Kind.EXHAUSTED, step, thrown),
                false,
                retryAfter,
                false);
    }

    /** Reading the stored context threw, so the step was never called. */
    public static Outcome ofUnreadContext(Throwable thrown) {
        return Throwables.isJvmError(thrown) ? new Outcome.Crashed(thrown, false) : new Outcome.Unreadable(thrown);
    }

    /**
     * The action returned, and then its result function or the writing of the context threw.
     *
     * @param interruption one that came after the action had returned; it is no reason to undo the action
     */
    public static Outcome ofUnstoredResult(StepModel<?> model, Interruption interruption, Throwable thrown) {
        if (thrown instanceof StaleContext) {
            return Outcome.Unknown.WITHDRAWN;
        }
        return switch (interruption) {
            case TIMEOUT -> Outcome.Unknown.HUNG;
            case HANDOVER -> Outcome.Unknown.HANDED_OVER;
            case NONE ->
                Throwables.isCrash(thrown)
                        ? new Outcome.Crashed(thrown, true)
                        : new Outcome.ResultNotStored(thrown, !model.transactional());
        };
    }

    /**
     * A transactional step was rolled back because its saga's row was written meanwhile. That counts against the step
     * only if it is so slow that a renewal of the lease would collide with every attempt.
     */
    public static Outcome ofSnapshotConflict(
            String step, int attempt, Throwable conflict, Duration took, Duration lease, DoubleSupplier random) {
        if (took.compareTo(lease.dividedBy(3)) >= 0) {
            return inDoubt(step, conflict);
        }
        // Each retry also writes the row, so the steps of a parallel group need different pauses to get through.
        double spread = 2.0 * Math.min(attempt, LONGEST_PAUSE_FACTOR) * (took.toMillis() + 10);
        return notCounted(step, conflict, Duration.ofMillis((long) (spread * random.getAsDouble())));
    }

    /** The sagas' database failed a transactional step. */
    public static Outcome ofOutage(String step, int attempt, Throwable outage, Duration pollInterval) {
        return notCounted(step, outage, pollInterval.multipliedBy(Math.min(attempt, LONGEST_PAUSE_FACTOR)));
    }

    /** An errand threw. An outage of the sagas' database does not count against it. */
    public static Outcome ofErrand(String step, Throwable thrown) {
        Failure failure = Failure.thrown(SagaFailure.Kind.EXHAUSTED, step, thrown);
        return new Outcome.Failed(EntryKind.FAILED, failure, true, Duration.ZERO, thrown instanceof SagaStoreException);
    }

    /** A node has claimed a saga whose state records running attempts. Their node has died, or lost its claim. */
    public static Map<AttemptId, Outcome> ofTakeover(SagaState state) {
        Map<AttemptId, Outcome> lost = new LinkedHashMap<>();
        state.running().forEach(attempt -> lost.put(attempt, Outcome.Unknown.CRASHED));
        return lost;
    }

    /** A failure uses up no attempt if the sagas' database failed since the attempt began, or its node is stopping. */
    public static Outcome allowingFor(Outcome outcome, boolean storeFailed, boolean stopping) {
        return (storeFailed || stopping) && outcome instanceof Outcome.Failed failed
                ? new Outcome.Failed(failed.how(), failed.failure(), failed.inDoubt(), failed.retryAfter(), true)
                : outcome;
    }

    /** A transaction that hung during an outage is repeated. The fence keeps it from committing later. */
    public static Outcome repeatedIfHungInOutage(Outcome outcome, boolean storeFailed, boolean transactional) {
        return storeFailed && transactional && outcome == Outcome.Unknown.HUNG ? Outcome.Unknown.HANDED_OVER : outcome;
    }

    static Outcome.Failed unavailable(String step, StepUnavailableException thrown, boolean inDoubt) {
        Failure failure = Failure.thrown(SagaFailure.Kind.EXHAUSTED, step, thrown);
        Duration retryAfter = thrown.retryAfter().orElse(Duration.ZERO);
        return new Outcome.Failed(EntryKind.UNAVAILABLE, failure, inDoubt, retryAfter, false);
    }

    public static Outcome.Failed timedOut(String step, String message) {
        Failure failure = Failure.of(SagaFailure.Kind.EXHAUSTED, step, "Timeout", message);
        return new Outcome.Failed(EntryKind.TIMED_OUT, failure, true, Duration.ZERO, false);
    }

    private static Outcome notCounted(String step, Throwable thrown, Duration pause) {
        Failure failure = Failure.thrown(SagaFailure.Kind.EXHAUSTED, step, thrown);
        return new Outcome.Failed(EntryKind.FAILED, failure, true, pause, true);
    }
}
