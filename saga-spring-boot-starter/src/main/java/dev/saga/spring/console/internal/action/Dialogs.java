package dev.saga.spring.console.internal.action;

import static dev.saga.spring.console.internal.view.Html.el;

import dev.saga.Incident;
import dev.saga.SagaFailure;
import dev.saga.SagaParticipant;
import dev.saga.SagaQuery;
import dev.saga.internal.engine.shared.Ids;
import dev.saga.spring.console.internal.search.Causes;
import dev.saga.spring.console.internal.search.FilterForm;
import dev.saga.spring.console.internal.search.Queries;
import dev.saga.spring.console.internal.view.Advice;
import dev.saga.spring.console.internal.view.ConsoleRequest;
import dev.saga.spring.console.internal.view.Filter;
import dev.saga.spring.console.internal.view.Formats;
import dev.saga.spring.console.internal.view.Html;
import dev.saga.spring.console.internal.view.Icon;
import dev.saga.spring.console.internal.view.Layout;
import dev.saga.spring.console.internal.view.Reply;
import dev.saga.spring.console.internal.view.Times;
import dev.saga.spring.internal.operator.Forecast;
import dev.saga.spring.internal.operator.OperatorAction;
import dev.saga.spring.internal.operator.OperatorCommands;
import dev.saga.spring.internal.operator.ParticipantAction;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The operator's buttons and their dialogs. What a dialog promises for a saga is the machine's own forecast. */
public record Dialogs(OperatorCommands commands, Queries queries) {

    private static final Map<String, String> FILTER_WORDS =
            Map.of("failureStep", "step", "failureInCompensation", "compensation", "failureKind", "kind");

    private static final Dialog CANCEL = new Dialog("cancel", "Cancel saga", true);
    private static final Dialog RETRY_ALL = new Dialog("retry-all", "Retry all stuck", false);
    private static final int PAGES_COUNTED = 20;
    private static final int CAUSES_SHOWN = 8;

    public static List<Html> resolveButtons(ConsoleRequest request, Forecast saga, Incident incident) {
        return Stream.of(
                        OperatorAction.RETRY, OperatorAction.SUCCEEDED, OperatorAction.REJECTED, OperatorAction.ABANDON)
                .filter(action -> saga.allows(incident, action))
                .map(action -> dialogOf(action)
                        .button(
                                request,
                                action == OperatorAction.RETRY
                                        ? "primary"
                                        : action == OperatorAction.ABANDON ? "danger" : "",
                                fields(incident, action)))
                .toList();
    }

    public static @Nullable Html cancelButton(ConsoleRequest request, Forecast saga) {
        return saga.canCancel()
                ? CANCEL.button(request, "danger", Map.of("saga", saga.saga().sagaId()))
                : null;
    }

    public static Html retryAllButton(ConsoleRequest request, Filter filter) {
        return RETRY_ALL.button(request, "primary", filter.parameters());
    }

    public static Html participantButton(ConsoleRequest request, ParticipantAction action, String participant) {
        return dialogOf(action)
                .button(
                        request,
                        action == ParticipantAction.PAUSE ? "danger" : "primary",
                        Map.of("participant", participant));
    }

    public Reply resolve(ConsoleRequest request) {
        OperatorAction action = OperatorAction.parse(request.parameter("resolution"), null);
        String incidentId = request.parameter("incident");
        Forecast saga = Ids.parseIncident(incidentId)
                .flatMap(incident -> forecast(incident.sagaId()))
                .orElse(null);
        Incident incident = saga == null ? null : saga.incident(incidentId).orElse(null);
        if (saga == null || incident == null) {
            return dialogOf(action).decline("That incident is already over. The timeline shows how it ended.");
        }
        List<Html> text = new ArrayList<>(List.of(lead(action, incident)));
        try {
            text.addAll(Layout.paragraphs(saga.ifResolved(incident, action)));
        } catch (IllegalArgumentException refused) {
            return dialogOf(action).decline(String.valueOf(refused.getMessage()));
        }
        if (incident.failure().kind() == SagaFailure.Kind.HUNG) {
            text.add(warning(Advice.on(SagaFailure.Kind.HUNG)));
        }
        Map<String, String> fields = fields(incident, action);
        fields.put(Actions.TURNED_BACK, String.valueOf(saga.hasTurnedBack()));
        Html result = action == OperatorAction.SUCCEEDED
                ? saga.resultOf(incident).map(Dialogs::resultField).orElse(null)
                : null;
        return dialogOf(action).ask(request, fields, text, result);
    }

    public Reply cancel(ConsoleRequest request) {
        String sagaId = request.parameter("saga");
        return forecast(sagaId)
                .flatMap(Forecast::ifCancelled)
                .map(outlook -> CANCEL.ask(
                        request,
                        Map.of("saga", sagaId),
                        Layout.paragraphs(Stream.concat(Stream.of("The saga turns back."), outlook.stream())
                                .toList()),
                        null))
                .orElseGet(
                        () -> CANCEL.decline(
                                "A cancel would change nothing now: the saga has turned back, ended or reached its point of no return."));
    }

    public Reply retryAll(ConsoleRequest request) {
        SagaQuery query = queries.of(request);
        Causes causes = Causes.of(commands.operations(), query, PAGES_COUNTED);
        int refused = causes.ofKind(SagaFailure.Kind.CHILD_ABANDONED);
        if (causes.complete() && causes.total() == refused) {
            return RETRY_ALL.decline("No stuck saga that can be retried matches the filters in the form.");
        }
        List<Html> text = new ArrayList<>();
        text.add(el(
                "p",
                el("b", causes.complete() ? "" : "At least ", Formats.count(causes.total() - refused, "incident")),
                " will be retried, on all pages of this list."));
        text.add(el("p.muted", describe(FilterForm.valuesOf(query, request.times()), request.times())));
        text.add(el(
                "ul.causes",
                causes.incidents().entrySet().stream()
                        .limit(CAUSES_SHOWN)
                        .map(cause -> el(
                                "li",
                                el("b", Formats.number(cause.getValue())),
                                " in ",
                                cause.getKey().sagaName(),
                                ": ",
                                cause.getKey().describe()))
                        .toList(),
                causes.incidents().size() > CAUSES_SHOWN
                        ? el("li", "and ", Formats.count(causes.incidents().size() - CAUSES_SHOWN, "other cause"))
                        : null));
        text.add(el("p", "A step of a saga that has turned back does not run again: that saga goes on undoing."));
        if (refused > 0) {
            text.add(el(
                    "p",
                    "Left out: ",
                    Formats.count(refused, "abandoned child incident"),
                    ", which cannot be retried."));
        }
        if (causes.ofKind(SagaFailure.Kind.HUNG) > 0) {
            text.add(warning("A step hangs. " + Advice.on(SagaFailure.Kind.HUNG)));
        }
        Filter fields = Filter.of(query).with(Actions.COUNTED, causes.complete() ? causes.total() - refused : "");
        return RETRY_ALL.ask(request, fields.parameters(), text, null);
    }

    public Reply participant(ConsoleRequest request, ParticipantAction action) {
        String name = request.parameter("participant");
        SagaParticipant participant = commands.operations().participants().stream()
                .filter(each -> each.name().equals(name))
                .findAny()
                .orElse(null);
        if (participant == null
                || (participant.state() == SagaParticipant.State.PAUSED) == (action == ParticipantAction.PAUSE)) {
            return dialogOf(action)
                    .decline(
                            participant == null
                                    ? "No step calls a participant of this name."
                                    : action.whyNothingChanged());
        }
        Html text = action == ParticipantAction.PAUSE
                ? el(
                        "p",
                        "No node calls ",
                        el("b", name),
                        " until it is resumed, not even to undo a step. Calls under way finish. Deadlines go on running.")
                : el(
                        "p",
                        el("b", name),
                        participant.downSince().isPresent()
                                ? " was down when it was last called, so it gets trials first."
                                : " is called again, within its limits.",
                        " It holds ",
                        Formats.count(participant.heldSagas(), "saga"),
                        ".");
        return dialogOf(action).ask(request, Map.of("participant", name), List.of(text), null);
    }

    /** The application's own {@link SagaOperations} may hide a saga. */
    private Optional<Forecast> forecast(String sagaId) {
        return commands.operations().details(sagaId).flatMap(visible -> commands.forecast(sagaId));
    }

    private static Html lead(OperatorAction action, Incident incident) {
        Html subject = Formats.subject(incident);
        return switch (action) {
            case SUCCEEDED -> el("p", subject, " took effect, as you have seen.");
            case REJECTED -> el("p", subject, " had no effect, as you have seen.");
            case ABANDON ->
                el(
                        "p",
                        "What the saga has not undone is yours to put right. Its children that have not ended are abandoned too.");
            case RETRY, CANCEL ->
                el("p", subject, " ", Formats.verb(incident.failure().kind()), ".");
        };
    }

    private static Html resultField(String expected) {
        return el(
                "div.result",
                el(
                        "label",
                        "Result",
                        el("input").attr("name", "result").attr("autocomplete", "off"),
                        el("small", "Give ", expected, ".")),
                el(
                        "label.check",
                        el("input").attr("type", "checkbox").attr("name", Actions.WITHOUT_RESULT),
                        "Go on without one. Later steps will not find it in the context."));
    }

    private static Html warning(String text) {
        return el("p.warning.wait", Icon.ALERT.draw(), text);
    }

    private static String describe(Filter filter, Times times) {
        List<String> filters = filter.with("status", "").parameters().entrySet().stream()
                .map(each -> FILTER_WORDS.getOrDefault(each.getKey(), each.getKey()) + " " + each.getValue()
                        + (each.getKey().equals("from") || each.getKey().equals("before") ? " " + times.zone() : ""))
                .toList();
        return filters.isEmpty()
                ? "No filter is set, so this is every stuck saga."
                : "Filters: " + String.join("; ", filters) + ".";
    }

    private static Map<String, String> fields(Incident incident, OperatorAction action) {
        return new TreeMap<>(
                Map.of("incident", incident.id(), "resolution", action.name().toLowerCase(Locale.ROOT)));
    }

    private static Dialog dialogOf(OperatorAction action) {
        return switch (action) {
            case RETRY -> new Dialog("resolve", "Retry", false);
            case SUCCEEDED -> new Dialog("resolve", "Mark as done", false);
            case REJECTED -> new Dialog("resolve", "Mark as without effect", false);
            case ABANDON -> new Dialog("resolve", "Abandon", true);
            case CANCEL -> CANCEL;
        };
    }

    private static Dialog dialogOf(ParticipantAction action) {
        return new Dialog(
                action.name().toLowerCase(Locale.ROOT), Formats.words(action), action == ParticipantAction.PAUSE);
    }
}
