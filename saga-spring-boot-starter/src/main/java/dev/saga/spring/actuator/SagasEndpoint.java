package dev.saga.spring.actuator;

import dev.saga.InvalidSagaContextException;
import dev.saga.Resolution;
import dev.saga.SagaDetails;
import dev.saga.SagaNotFoundException;
import dev.saga.SagaOperations;
import dev.saga.SagaStatus;
import dev.saga.SagaStoreException;
import dev.saga.spring.internal.operator.Filters;
import dev.saga.spring.internal.operator.MaskedContexts;
import dev.saga.spring.internal.operator.OperatorAction;
import dev.saga.spring.internal.operator.OperatorCommands;
import dev.saga.spring.internal.operator.OperatorInput;
import dev.saga.spring.internal.operator.ParticipantAction;
import java.security.Principal;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.actuate.endpoint.SecurityContext;
import org.springframework.boot.actuate.endpoint.Show;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.annotation.WriteOperation;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.boot.actuate.endpoint.web.annotation.WebEndpoint;
// Boot 3.5 takes no other annotation as the sign of an optional parameter.
import org.springframework.lang.Nullable;

/**
 * {@code /actuator/sagas}. Each action has parameters, so Actuator accepts it only as JSON, which no page of another
 * site can send without the application's CORS consent.
 */
@WebEndpoint(id = SagasEndpoint.ID, defaultAccess = Access.READ_ONLY)
final class SagasEndpoint {
    static final String ID = "sagas";

    /** Takes the place of a saga's id, which is always a UUID. */
    private static final String PARTICIPANTS = "participants";

    private final SagaOperations operations;
    private final OperatorCommands commands;
    private final Filters filters;
    private final MaskedContexts contexts;
    private final Set<String> roles;

    SagasEndpoint(OperatorCommands commands, Filters filters, MaskedContexts contexts, Set<String> roles) {
        this.commands = commands;
        this.operations = commands.operations();
        this.filters = filters;
        this.contexts = contexts;
        this.roles = Set.copyOf(roles);
    }

    @ReadOperation
    public WebEndpointResponse<Object> search(
            @Nullable String status,
            @Nullable String name,
            @Nullable String key,
            @Nullable String id,
            @Nullable String parent,
            @Nullable String label,
            @Nullable String failureStep,
            @Nullable String failureInCompensation,
            @Nullable String failureKind,
            @Nullable String from,
            @Nullable String before,
            @Nullable String cursor,
            @Nullable String limit) {
        return answer(() -> ok(EndpointJson.page(operations.search(Filters.paged(
                filters.query(
                        given(
                                status,
                                name,
                                key,
                                id,
                                parent,
                                label,
                                failureStep,
                                failureInCompensation,
                                failureKind,
                                from,
                                before),
                        ZoneOffset.UTC),
                cursor,
                limit)))));
    }

    @ReadOperation
    public WebEndpointResponse<Object> details(SecurityContext security, @Selector String sagaId) {
        return answer(() -> {
            if (tidy(sagaId).equals(PARTICIPANTS)) {
                return ok(EndpointJson.participants(operations.participants()));
            }
            SagaDetails saga = operations.details(tidy(sagaId)).orElse(null);
            if (saga == null) {
                return notFound();
            }
            boolean authorized = Show.WHEN_AUTHORIZED.isShown(security, roles);
            Map<String, Object> json = EndpointJson.details(saga, contexts, authorized);
            if (saga.execution().status() == SagaStatus.ABANDONED) {
                commands.forecast(saga.execution().sagaId())
                        .ifPresent(ended -> json.put("leftovers", ended.leftovers()));
            }
            return ok(json);
        });
    }

    @WriteOperation
    public WebEndpointResponse<Object> act(
            SecurityContext security,
            @Selector String sagaId,
            @Nullable String action,
            @Nullable String incident,
            @Nullable String result,
            @Nullable String reason,
            @Nullable String participant) {
        return answer(() -> {
            if (tidy(sagaId).equals(PARTICIPANTS)) {
                return decide(participant, action, actor(security), reason);
            }
            if (participant != null) {
                throw new IllegalArgumentException(
                        "'participant' goes only with the address " + ID + "/" + PARTICIPANTS + ".");
            }
            OperatorAction chosen = OperatorAction.parse(action, result);
            String id = tidy(sagaId);
            if (operations.details(id).isEmpty()) {
                return notFound();
            }
            if (chosen == OperatorAction.CANCEL) {
                return json(commands.cancel(id, actor(security), Objects.toString(reason, "")));
            }
            Resolution resolution = chosen.resolution(result).by(actor(security));
            return json(commands.resolve(
                    incidentOf(id, incident), reason == null ? resolution : resolution.because(reason)));
        });
    }

    @WriteOperation
    public WebEndpointResponse<Object> retryAll(
            SecurityContext security,
            @Nullable String action,
            @Nullable String reason,
            @Nullable String status,
            @Nullable String name,
            @Nullable String key,
            @Nullable String id,
            @Nullable String parent,
            @Nullable String label,
            @Nullable String failureStep,
            @Nullable String failureInCompensation,
            @Nullable String failureKind,
            @Nullable String from,
            @Nullable String before) {
        return answer(() -> {
            if (OperatorAction.parse(action, null) != OperatorAction.RETRY) {
                throw new IllegalArgumentException(
                        "Only 'retry' applies to many sagas. Send other actions to the address of one saga.");
            }
            Map<String, String> given = given(
                    status,
                    name,
                    key,
                    id,
                    parent,
                    label,
                    failureStep,
                    failureInCompensation,
                    failureKind,
                    from,
                    before);
            Filters.refuseBlank(given);
            int retried = operations.retryAll(
                    filters.query(given, ZoneOffset.UTC), actor(security), Objects.toString(reason, ""));
            return ok(Map.of("retried", retried));
        });
    }

    private WebEndpointResponse<Object> decide(
            @Nullable String participant, @Nullable String action, String actor, @Nullable String reason) {
        ParticipantAction chosen =
                OperatorInput.constant(ParticipantAction.class, "action", Objects.toString(action, ""));
        return chosen.apply(
                        operations,
                        OperatorInput.bare(Objects.toString(participant, "")),
                        actor,
                        Objects.toString(reason, ""))
                ? applied()
                : error(409, chosen.whyNothingChanged());
    }

    /** The filters that are not null, in the order of {@link Filters#NAMES}. */
    private static Map<String, String> given(@Nullable String... filters) {
        Map<String, String> given = new HashMap<>();
        for (int i = 0; i < filters.length; i++) {
            String filter = filters[i];
            if (filter != null) {
                given.put(Filters.NAMES.get(i), filter);
            }
        }
        return given;
    }

    private static WebEndpointResponse<Object> json(OperatorCommands.Answer answer) {
        return answer.effect() == OperatorCommands.Effect.REFUSED
                ? error(409, answer.message())
                : ok(
                        answer.effect() == OperatorCommands.Effect.APPLIED
                                ? Map.of("applied", true, "message", answer.message())
                                : Map.of("applied", true, "noted", true, "message", answer.message()));
    }

    private static String incidentOf(String sagaId, @Nullable String incident) {
        if (incident == null || !tidy(incident).startsWith(sagaId + ".")) {
            throw new IllegalArgumentException("'incident' must be the id of one of this saga's incidents. "
                    + "It keeps a repeated request from settling the next incident.");
        }
        return tidy(incident);
    }

    private static String actor(SecurityContext security) {
        Principal principal = security.getPrincipal();
        return principal == null ? "anonymous" : principal.getName();
    }

    private static String tidy(String id) {
        return OperatorInput.bare(id).toLowerCase(Locale.ROOT);
    }

    private static WebEndpointResponse<Object> answer(Supplier<WebEndpointResponse<Object>> operation) {
        try {
            return operation.get();
        } catch (IllegalArgumentException | InvalidSagaContextException e) {
            return error(400, String.valueOf(e.getMessage()));
        } catch (SagaNotFoundException e) {
            return notFound();
        } catch (SagaStoreException e) {
            return error(503, "The sagas' database did not answer. Repeating the request is safe.");
        }
    }

    private static WebEndpointResponse<Object> applied() {
        return ok(Map.of("applied", true));
    }

    private static WebEndpointResponse<Object> notFound() {
        return error(404, "There is no saga with this id. To find one by its key, use the filter 'key'.");
    }

    private static WebEndpointResponse<Object> ok(Object body) {
        return new WebEndpointResponse<>(body, 200);
    }

    static WebEndpointResponse<Object> error(int status, String message) {
        return new WebEndpointResponse<>(Map.of("error", message), status);
    }
}
