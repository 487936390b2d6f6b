package dev.saga.test;

import dev.saga.Incident;
import dev.saga.SagaDetails;
import dev.saga.SagaExecution;
import dev.saga.SagaFailure;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The checks that the kit makes after every scenario, whatever the trial asserts. */
final class ScenarioChecks {

    record Problem(String words, @Nullable Throwable cause) {}

    private ScenarioChecks() {}

    /** The kit's own findings come first, because they name the cause of what the trial's checks only notice. */
    static Optional<Problem> firstProblem(Sandbox sandbox, List<SagaDetails> sagas, Optional<Problem> ofTrial) {
        return sandbox.roundTrips
                .firstLoss()
                .map(loss -> new Problem(loss, null))
                .or(() -> sagas.stream()
                        .flatMap(saga -> Stream.concat(faults(saga.execution(), sandbox), unconfirmed(saga)))
                        .findFirst())
                .or(() -> ofTrial)
                .or(() -> unfinished(sandbox));
    }

    private static Stream<Problem> faults(SagaExecution saga, Sandbox sandbox) {
        Stream<Problem> functions = Stream.concat(
                        saga.failure().stream(), saga.incidents().stream().map(Incident::failure))
                .filter(failure ->
                        failure.kind() == SagaFailure.Kind.ERROR || failure.kind() == SagaFailure.Kind.UNREADABLE)
                .map(failure -> new Problem(
                        "A function of '" + failure.step().orElse("") + "' threw, or its context could not be kept: "
                                + failure.type() + ": " + failure.message(),
                        null));
        Stream<Problem> compensations = saga.incidents().stream()
                .filter(incident ->
                        incident.compensation() && incident.failure().kind() != SagaFailure.Kind.CRASHED)
                .flatMap(incident -> Stream.ofNullable(sandbox.attempts.ownFailure(
                                saga.sagaId(), new Call(incident.step(), incident.item(), true)))
                        .map(own -> new Problem(
                                "The compensation of '" + incident.step() + "' never succeeds, so the saga is stuck."
                                        + " It must cope with a context that lacks the step's result, with nothing to"
                                        + " undo, and with being repeated. It threw " + own,
                                own)));
        Stream<Problem> crashes = saga.incidents().stream()
                .filter(incident -> incident.failure().kind() == SagaFailure.Kind.CRASHED
                        && !sandbox.attempts.diedLast(
                                saga.sagaId(), new Call(incident.step(), incident.item(), incident.compensation())))
                .map(incident -> new Problem(
                        "'" + new Call(incident.step(), incident.item(), incident.compensation())
                                + "' crashes every time: "
                                + incident.failure().type() + ": "
                                + incident.failure().message(),
                        sandbox.attempts.crash(saga.sagaId())));
        return Stream.of(functions, compensations, crashes).flatMap(Function.identity());
    }

    private static Stream<Problem> unconfirmed(SagaDetails saga) {
        Stream<Problem> silent = saga.steps().stream()
                .filter(step -> Story.wentUnanswered(saga.execution(), step))
                .map(step -> new Problem(Story.noReply(step), null));
        Stream<Problem> refused = saga.execution().incidents().stream()
                .filter(incident -> incident.compensation()
                        && saga.timeline().stream()
                                .anyMatch(entry -> entry.kind() == SagaDetails.EntryKind.SIGNALLED
                                        && entry.compensation()
                                        && entry.step().equals(Optional.of(incident.step()))))
                .map(incident -> new Problem(
                        "No reply confirms the compensation of '" + incident.step() + "', so the saga is stuck. Its"
                                + " participant must also confirm an undo that is repeated, or has nothing to undo."
                                + " It ended with " + incident.failure().type() + ": "
                                + incident.failure().message(),
                        null));
        return Stream.concat(silent, refused);
    }

    /**
     * A trial that judges too early, or nothing at all, would pass whatever the saga does. A saga that a step started
     * may outlive the trial, as it outlives its parent.
     */
    private static Optional<Problem> unfinished(Sandbox sandbox) {
        if (sandbox.store.rows().isEmpty()) {
            return Optional.of(new Problem("The trial started no saga on this kit.", null));
        }
        return sandbox.store.rows().stream()
                .filter(row -> sandbox.isStartedByTest(row) && !sandbox.isAtRest(row.id()))
                .findFirst()
                .map(row -> new Problem(
                        "The trial left its saga " + row.status() + ". Call runToEnd() before checking.", null));
    }
}
