package dev.saga.internal.definition;

import dev.saga.Incident;
import dev.saga.SagaExecution;
import dev.saga.SagaFailure;
import dev.saga.SagaQuery;
import org.jspecify.annotations.Nullable;

/** A query's filters by failure. No column holds a failure, so they are applied to sagas that have been read. */
public record FailureFilter(@Nullable String step, @Nullable Boolean compensation, SagaFailure.@Nullable Kind kind) {

    public static final FailureFilter NONE = new FailureFilter(null, null, null);

    public static FailureFilter of(SagaQuery query) {
        return new FailureFilter(
                query.failureStep().orElse(null),
                query.failureInCompensation().orElse(null),
                query.failureKind().orElse(null));
    }

    public boolean passes(SagaExecution saga) {
        return saga.incidents().isEmpty()
                ? saga.failure()
                        .filter(failure -> passes(failure.step().orElse(""), false, failure))
                        .isPresent()
                : saga.incidents().stream().anyMatch(this::passes);
    }

    public boolean passes(Incident incident) {
        return passes(incident.step(), incident.compensation(), incident.failure());
    }

    private boolean passes(String failedStep, boolean inCompensation, SagaFailure failure) {
        return (step == null || step.equals(failedStep))
                && (compensation == null || compensation == inCompensation)
                && (kind == null || kind == failure.kind());
    }
}
