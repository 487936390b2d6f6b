package dev.saga.spring.internal.operator;

import dev.saga.Resolution;
import dev.saga.SagaOperations;
import dev.saga.SagaStoreException;
import dev.saga.internal.engine.Engine;
import dev.saga.internal.engine.shared.Ids;
import java.util.Optional;

/** Carries out a decision about one saga, for the console and the endpoint, and says what came of it. */
public record OperatorCommands(SagaOperations operations, Engine engine) {

    /** What became of a decision. */
    public enum Effect {
        APPLIED,
        /** It is in the timeline, and changed nothing. */
        NOTED,
        REFUSED
    }

    public record Answer(Effect effect, String message) {}

    /** Empty if there is no such saga. */
    public Optional<Forecast> forecast(String sagaId) {
        return Forecast.read(engine, sagaId);
    }

    public Answer resolve(String incidentId, Resolution resolution) {
        if (!operations.resolve(incidentId, resolution)) {
            return new Answer(
                    Effect.REFUSED,
                    "That incident is already over, so nothing was done. The timeline shows how it ended.");
        }
        return answer(
                Effect.APPLIED,
                "Your decision is recorded.",
                Ids.parseIncident(incidentId).flatMap(incident -> afterwards(incident.sagaId())));
    }

    public Answer cancel(String sagaId, String actor, String reason) {
        if (forecast(sagaId)
                .filter(saga ->
                        saga.prospects() == null && !saga.saga().status().isEnded())
                .isPresent()) {
            return new Answer(
                    Effect.REFUSED,
                    "The saga's row cannot be read, so it cannot be cancelled, and nothing was done. Mend it and retry, or abandon the saga.");
        }
        if (!operations.cancel(sagaId, actor, reason)) {
            return new Answer(
                    Effect.REFUSED,
                    "It is too late to cancel, so nothing was done: the saga has ended or run its last step, or its pivot has begun.");
        }
        Optional<Forecast> after = afterwards(sagaId);
        return after.map(Forecast::prospects)
                        .filter(saga -> !saga.wasCancelledBy(actor, reason))
                        .isPresent()
                ? answer(
                        Effect.NOTED,
                        "The saga had turned back already, so your cancel is recorded and changes nothing.",
                        after)
                : answer(Effect.APPLIED, "Your cancel is recorded.", after);
    }

    /** The decision stands, so a failure to read what follows is no failure of the call. */
    private Optional<Forecast> afterwards(String sagaId) {
        try {
            return forecast(sagaId);
        } catch (SagaStoreException away) {
            return Optional.empty();
        }
    }

    private static Answer answer(Effect effect, String lead, Optional<Forecast> after) {
        return new Answer(
                effect,
                after.map(saga -> lead + " " + String.join(" ", saga.asItIs())).orElse(lead));
    }
}
