package dev.saga.spring.actuator;

import dev.saga.Incident;
import dev.saga.SagaDetails;
import dev.saga.SagaExecution;
import dev.saga.SagaFailure;
import dev.saga.SagaPage;
import dev.saga.SagaParticipant;
import dev.saga.spring.internal.operator.MaskedContexts;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Builds the endpoint's answers as plain maps and text, so that no JSON library or setting changes them. */
final class EndpointJson {

    private EndpointJson() {}

    static Map<String, Object> page(SagaPage page) {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("sagas", page.sagas().stream().map(EndpointJson::saga).toList());
        put(json, "nextCursor", page.nextCursor());
        return json;
    }

    static Map<String, Object> details(SagaDetails details, MaskedContexts contexts, boolean authorized) {
        String name = details.execution().sagaName();
        Map<String, Object> json = saga(details.execution());
        put(json, "deadline", details.deadline());
        details.parent().ifPresent(parent -> {
            json.put("parentStep", parent.step());
            parent.item().ifPresent(item -> json.put("parentItem", item));
        });
        if (!details.holds().isEmpty()) {
            json.put("holds", details.holds().stream().map(EndpointJson::hold).toList());
        }
        details.turn().ifPresent(turn -> json.put("turn", turn(turn)));
        json.put("steps", details.steps().stream().map(EndpointJson::step).toList());
        json.put(
                "timeline",
                details.timeline().stream()
                        .map(entry -> entry(entry, result -> contexts.maskResult(details, result, authorized)))
                        .toList());
        json.put("droppedEntries", details.droppedEntries());
        Object maskedContext = contexts.mask(name, details.contextJson(), authorized);
        if (maskedContext != null) {
            json.put("context", maskedContext);
        }
        if (!details.captured().isEmpty()) {
            json.put("captured", contexts.mask(name, details.captured(), authorized));
        }
        return json;
    }

    static Map<String, Object> participants(List<SagaParticipant> participants) {
        return Map.of(
                "participants",
                participants.stream().map(EndpointJson::participant).toList());
    }

    private static Map<String, Object> participant(SagaParticipant participant) {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("name", participant.name());
        json.put("state", participant.state().name());
        put(json, "downSince", participant.downSince());
        participant.lastDecision().ifPresent(decision -> json.put("lastDecision", decision(decision)));
        json.put("callsUnderWay", participant.callsUnderWay());
        json.put("heldSagas", participant.heldSagas());
        put(json, "heldSince", participant.heldSince());
        participant.maxConcurrent().ifPresent(most -> json.put("maxConcurrent", most));
        participant.maxPerSecond().ifPresent(most -> json.put("maxPerSecond", most));
        json.put("maxOutage", participant.maxOutage().toString());
        return json;
    }

    private static Map<String, Object> decision(SagaParticipant.Decision decision) {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("at", decision.at().toString());
        json.put("actor", decision.actor());
        json.put("reason", decision.reason());
        return json;
    }

    private static Map<String, Object> turn(SagaDetails.Turn turn) {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("name", turn.name());
        put(json, "waitsFor", turn.waitsFor());
        return json;
    }

    private static Map<String, Object> hold(SagaDetails.Hold hold) {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("participant", hold.participant());
        json.put("step", hold.step());
        json.put("compensation", hold.compensation());
        json.put("since", hold.since().toString());
        return json;
    }

    private static Map<String, Object> saga(SagaExecution saga) {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("id", saga.sagaId());
        json.put("name", saga.sagaName());
        json.put("key", saga.key().value());
        json.put("status", saga.status().name());
        json.put("startedAt", saga.startedAt().toString());
        put(json, "endedAt", saga.endedAt());
        put(json, "parent", saga.parentId());
        if (!saga.labels().isEmpty()) {
            json.put("labels", new TreeMap<>(saga.labels()));
        }
        saga.failure().ifPresent(failure -> json.put("failure", failure(failure)));
        json.put(
                "incidents",
                saga.incidents().stream().map(EndpointJson::incident).toList());
        return json;
    }

    private static Map<String, Object> incident(Incident incident) {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("id", incident.id());
        json.put("step", incident.step());
        incident.item().ifPresent(item -> json.put("item", item));
        json.put("compensation", incident.compensation());
        json.put("failure", failure(incident.failure()));
        return json;
    }

    private static Map<String, Object> failure(SagaFailure failure) {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("kind", failure.kind().name());
        put(json, "step", failure.step());
        put(json, "code", failure.code());
        json.put("type", failure.type());
        json.put("message", failure.message());
        return json;
    }

    private static Map<String, Object> step(SagaDetails.Step step) {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("name", step.name());
        json.put("kind", step.kind().name());
        json.put("status", step.status().name());
        json.put("stage", step.stage());
        json.put("pivot", step.pivot());
        json.put("compensable", step.compensable());
        json.put("attempts", step.attempts());
        json.put("compensationAttempts", step.compensationAttempts());
        json.put("inDoubt", step.inDoubt());
        if (step.stopped()) {
            json.put("stopped", true);
        }
        put(json, "signal", step.signal());
        step.acceptedSignals().ifPresent(signals -> json.put("acceptedSignals", signals));
        put(json, "compensationSignal", step.compensationSignal());
        if (step.firstOf()) {
            json.put("firstOf", true);
        }
        put(json, "wakesAt", step.wakesAt());
        put(json, "childSaga", step.childSaga());
        step.rounds().ifPresent(rounds -> json.put("rounds", rounds));
        if (!step.items().isEmpty()) {
            json.put("items", step.items().stream().map(EndpointJson::item).toList());
        }
        return json;
    }

    private static Map<String, Object> item(SagaDetails.Item item) {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("index", item.index());
        json.put("status", item.status().name());
        json.put("attempts", item.attempts());
        json.put("compensationAttempts", item.compensationAttempts());
        json.put("inDoubt", item.inDoubt());
        if (item.stopped()) {
            json.put("stopped", true);
        }
        return json;
    }

    private static Map<String, Object> entry(SagaDetails.Entry entry, Function<String, @Nullable Object> masking) {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("at", entry.at().toString());
        json.put("kind", entry.kind().name());
        put(json, "step", entry.step());
        entry.item().ifPresent(item -> json.put("item", item));
        json.put("compensation", entry.compensation());
        json.put("attempt", entry.attempt());
        put(json, "message", entry.message());
        put(json, "actor", entry.actor());
        entry.resultJson().map(masking).ifPresent(result -> json.put("result", result));
        return json;
    }

    private static void put(Map<String, Object> json, String field, Optional<?> value) {
        value.ifPresent(present -> json.put(field, present.toString()));
    }
}
