package dev.saga.spring.console.internal.detail;

import static dev.saga.spring.console.internal.view.Html.el;

import dev.saga.Incident;
import dev.saga.SagaDetails;
import dev.saga.SagaExecution;
import dev.saga.SagaFailure;
import dev.saga.SagaStatus;
import dev.saga.spring.console.internal.action.Dialogs;
import dev.saga.spring.console.internal.view.Advice;
import dev.saga.spring.console.internal.view.ConsoleRequest;
import dev.saga.spring.console.internal.view.Filter;
import dev.saga.spring.console.internal.view.Formats;
import dev.saga.spring.console.internal.view.Html;
import dev.saga.spring.console.internal.view.Icon;
import dev.saga.spring.console.internal.view.Layout;
import dev.saga.spring.console.internal.view.Reply;
import dev.saga.spring.console.internal.view.SagaListTable;
import dev.saga.spring.console.internal.view.StatusStyle;
import dev.saga.spring.internal.operator.Forecast;
import dev.saga.spring.internal.operator.OperatorCommands;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Renders the page of one saga: where it stands, why, and what an operator can do about it. */
public record DetailPage(OperatorCommands commands, ContextPanel context, Timeline timeline) {

    private static final int INCIDENTS_SHOWN = 3;

    public Reply show(ConsoleRequest request, String sagaId) {
        return commands.operations()
                .details(sagaId)
                .flatMap(details -> commands.forecast(sagaId).map(forecast -> show(request, details, forecast)))
                .orElseGet(() ->
                        Layout.problem(request, 404, "No saga has that id", "It may have ended and been purged."));
    }

    private Reply show(ConsoleRequest request, SagaDetails details, Forecast forecast) {
        SagaExecution saga = details.execution();
        StuckChildren children = StuckChildren.of(commands, details, forecast);
        return Layout.page(
                request,
                200,
                saga.status() + " " + saga.sagaName(),
                el(
                        "header.title",
                        el("h1", saga.sagaName()),
                        StatusStyle.of(saga.status())
                                .badge()
                                .attr("id", "status")
                                .attr("role", "status"),
                        el("div.buttons", Dialogs.cancelButton(request, forecast))),
                facts(request, details),
                saga.status() == SagaStatus.ABANDONED
                        ? el(
                                        "section.incident.wait",
                                        el("h2", Icon.STOP.draw(), "What it has left"),
                                        Layout.paragraphs(forecast.leftovers()))
                                .attr("id", "leftovers")
                                .key("leftovers")
                        : null,
                incidents(request, saga, forecast),
                children.card(request),
                Layout.card("Steps", null, Diagram.of(request, details), outlook(request, details)),
                ItemsPanel.of(request, details, children),
                el("div.columns", timeline.of(request, details), context.of(request, details))
                        .key("columns"));
    }

    private static Html facts(ConsoleRequest request, SagaDetails details) {
        SagaExecution saga = details.execution();
        Html labels = SagaListTable.labels(request, saga);
        return el(
                "dl.facts",
                Layout.fact("Key", copyable("key", saga.key().value())),
                Layout.fact("Id", copyable("id", saga.sagaId())),
                saga.parentId()
                        .map(parent -> Layout.fact(
                                "Child of",
                                el(
                                                "a",
                                                details.parent()
                                                        .map(link -> "step " + link.step() + " of its parent")
                                                        .orElse("its parent"))
                                        .attr("href", request.linkToSaga(parent))
                                        .attr("id", "parent")))
                        .orElse(null),
                labels == null ? null : Layout.fact("Labels", labels),
                Layout.fact("Started", request.times().full(saga.startedAt())),
                saga.endedAt()
                        .map(end ->
                                Layout.fact("Ended after", Formats.duration(Duration.between(saga.startedAt(), end))))
                        .orElse(null),
                details.deadline()
                        .map(deadline -> Layout.fact("Deadline", request.times().fromNow(deadline)))
                        .orElse(null));
    }

    private static Html copyable(String what, String value) {
        return el("span.copyable", el("code", Formats.visible(value)).attr("id", what), Layout.copyButton(what, value));
    }

    /**
     * Shows only the first few, since each item of a list may have an incident. The one that the address names comes
     * first.
     */
    private static List<Html> incidents(ConsoleRequest request, SagaExecution saga, Forecast forecast) {
        List<Html> panels = new ArrayList<>();
        saga.incidents().stream()
                .sorted(Comparator.comparing(incident -> !incident.id().equals(request.parameter("incident"))))
                .limit(INCIDENTS_SHOWN)
                .forEach(incident -> panels.add(incident(request, forecast, incident)));
        if (saga.incidents().size() > INCIDENTS_SHOWN) {
            panels.add(el(
                            "div.title",
                            el(
                                    "p",
                                    "And ",
                                    Formats.count(saga.incidents().size() - INCIDENTS_SHOWN, "other incident"),
                                    ". A step's items lead to each."),
                            el("div.buttons", Dialogs.retryAllButton(request, Filter.NONE.with("id", saga.sagaId()))))
                    .key("more"));
        }
        return panels;
    }

    private static Html incident(ConsoleRequest request, Forecast forecast, Incident incident) {
        return el(
                        "section.incident.bad",
                        el(
                                "h2",
                                Icon.ALERT.draw(),
                                el(
                                        "span",
                                        Formats.subject(incident),
                                        " ",
                                        Formats.verb(incident.failure().kind()))),
                        error(incident.failure()),
                        el("p.advice", Advice.on(incident.failure().kind())),
                        el("div.buttons", Dialogs.resolveButtons(request, forecast, incident)))
                .key(incident.id());
    }

    private static @Nullable Html outlook(ConsoleRequest request, SagaDetails details) {
        Html cause = details.execution()
                .failure()
                .map(failure -> Layout.fact(
                                "Turned back because",
                                el(
                                        "div",
                                        Formats.subject(failure.step().orElse(""), false),
                                        " ",
                                        Formats.verb(failure.kind()),
                                        error(failure)))
                        .attr("id", "cause"))
                .orElse(null);
        Html next = details.execution().status().isEnded()
                ? null
                : Layout.fact("Next", NextSteps.of(request, details)).attr("id", "next");
        return cause == null && next == null ? null : el("dl.outlook", cause, next);
    }

    private static Html error(SagaFailure failure) {
        return el(
                "div.error",
                failure.message().isEmpty() ? null : el("p.message", failure.message()),
                el("small", failure.code().map(code -> code + " · ").orElse(null), failure.type()));
    }
}
