package dev.saga.spring.console.internal.action;

import dev.saga.Incident;
import dev.saga.Resolution;
import dev.saga.internal.engine.shared.Ids;
import dev.saga.spring.console.internal.search.Queries;
import dev.saga.spring.console.internal.view.ConsoleRequest;
import dev.saga.spring.console.internal.view.Formats;
import dev.saga.spring.console.internal.view.Reply;
import dev.saga.spring.internal.operator.Forecast;
import dev.saga.spring.internal.operator.OperatorAction;
import dev.saga.spring.internal.operator.OperatorCommands;
import dev.saga.spring.internal.operator.ParticipantAction;
import org.jspecify.annotations.Nullable;

/** Carries out what an operator has confirmed. Bad input is an {@link IllegalArgumentException} that says the cure. */
public record Actions(OperatorCommands commands, Queries queries) {

    /** What the timeline keeps of a reason. */
    static final int MAX_REASON = 300;

    // Hidden fields that say what the dialog showed. Each is optional.
    static final String SHOWN_TO = "shownTo";
    static final String TURNED_BACK = "turnedBack";
    static final String COUNTED = "counted";

    static final String WITHOUT_RESULT = "withoutResult";

    /** Null unless another operator has signed in since the dialog was opened. */
    public static @Nullable Reply refuseOtherOperator(ConsoleRequest request) {
        String shownTo = request.parameter(SHOWN_TO);
        return shownTo.isEmpty() || shownTo.equals(request.actor())
                ? null
                : Reply.text(
                        409,
                        "This browser is now signed in as " + request.actor()
                                + ", so nothing was done. Go back, and open this dialog again.");
    }

    public Reply resolve(ConsoleRequest request) {
        String incidentId = request.parameter("incident").strip();
        String result = request.parameter("result").isBlank() ? null : request.parameter("result");
        OperatorAction action = OperatorAction.parse(request.parameter("resolution"), result);
        Resolution resolution = action.resolution(result).by(request.actor()).because(reason(request));
        Forecast saga = Ids.parseIncident(incidentId)
                .flatMap(incident -> commands.forecast(incident.sagaId()))
                .orElse(null);
        Incident incident = saga == null ? null : saga.incident(incidentId).orElse(null);
        if (saga != null && incident != null) {
            if (saga.hasTurnedBack() && request.parameter(TURNED_BACK).equals("false")) {
                return Reply.text(
                        409,
                        "The saga has turned back since this dialog opened, so nothing was done. Go back, and open it again.");
            }
            if (action == OperatorAction.SUCCEEDED
                    && result == null
                    && request.parameter(WITHOUT_RESULT).isEmpty()) {
                saga.resultOf(incident).ifPresent(expected -> {
                    throw new IllegalArgumentException(
                            "This step has a result. Give " + expected + ", or choose to go on without one.");
                });
            }
        }
        return reply(commands.resolve(incidentId, resolution));
    }

    public Reply cancel(ConsoleRequest request) {
        return reply(commands.cancel(request.parameter("saga").strip(), request.actor(), reason(request)));
    }

    public Reply retryAll(ConsoleRequest request) {
        int retried = commands.operations().retryAll(queries.of(request), request.actor(), reason(request));
        String counted = request.parameter(COUNTED);
        boolean asPromised = counted.isEmpty() || counted.equals(String.valueOf(retried));
        return Reply.text(
                200,
                "Retried " + Formats.count(retried, "incident") + "."
                        + (asPromised ? "" : " Incidents have come or gone since the dialog counted them."));
    }

    public Reply participant(ConsoleRequest request, ParticipantAction action) {
        if (!action.apply(commands.operations(), request.parameter("participant"), request.actor(), reason(request))) {
            return Reply.text(409, action.whyNothingChanged() + " Nothing was done.");
        }
        return Reply.text(
                200,
                (action == ParticipantAction.PAUSE ? "Paused." : "Resumed.")
                        + " Other nodes follow at their next poll.");
    }

    private static Reply reply(OperatorCommands.Answer answer) {
        return Reply.text(answer.effect() == OperatorCommands.Effect.REFUSED ? 409 : 200, answer.message());
    }

    private static String reason(ConsoleRequest request) {
        String reason = request.parameter("reason").strip();
        if (reason.isEmpty() || reason.length() > MAX_REASON) {
            throw new IllegalArgumentException("Give a reason of 1 to " + MAX_REASON + " characters.");
        }
        return reason;
    }
}
