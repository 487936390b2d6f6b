package dev.saga.spring.console.internal.detail;

import static dev.saga.spring.console.internal.view.Html.el;

import dev.saga.SagaDetails;
import dev.saga.SagaDetails.Entry;
import dev.saga.SagaDetails.EntryKind;
import dev.saga.spring.console.internal.view.ConsoleRequest;
import dev.saga.spring.console.internal.view.Formats;
import dev.saga.spring.console.internal.view.Html;
import dev.saga.spring.console.internal.view.Icon;
import dev.saga.spring.console.internal.view.Layout;
import dev.saga.spring.console.internal.view.StatusStyle;
import dev.saga.spring.internal.operator.MaskedContexts;
import java.time.LocalDate;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/** Renders a saga's timeline, oldest entry first. */
public record Timeline(MaskedContexts contexts) {

    Html of(ConsoleRequest request, SagaDetails details) {
        Html list = el("ol.timeline");
        LocalDate day = request.times().day(details.execution().startedAt());
        String lastMessage = "";
        for (Entry entry : details.timeline()) {
            LocalDate entryDay = request.times().day(entry.at());
            if (!entryDay.equals(day)) {
                list.add(el("li.day", entryDay));
                day = entryDay;
            }
            String message = entry.message().orElse("");
            // The message of a STUCK entry is hidden if it repeats that of the entry above.
            Html result = entry.resultJson()
                    .map(json -> contexts.maskResult(details, json, request.authorized()))
                    .map(masked -> el(
                            "p.message",
                            "Result: ",
                            el(
                                    "code",
                                    masked instanceof String text
                                            ? text
                                            : JsonMapper.shared().writeValueAsString(masked))))
                    .orElse(null);
            list.add(line(
                    request,
                    entry,
                    entry.kind() == EntryKind.STUCK && message.equals(lastMessage) ? "" : message,
                    result));
            lastMessage = message;
        }
        String dropped =
                details.droppedEntries() == 0 ? "" : Formats.count(details.droppedEntries(), "line") + " not kept · ";
        return Layout.card("Timeline", el("span.muted", dropped, request.times().zone()), list);
    }

    private static Html line(ConsoleRequest request, Entry entry, String message, @Nullable Html result) {
        StatusStyle style = entry.kind() == EntryKind.SUCCEEDED && entry.compensation()
                ? new StatusStyle("succeeded", "undo", Icon.UNDO)
                : StatusStyle.of(entry.kind());
        Html sentence = el(
                "p",
                // An abandon is given at an incident, but ends the whole saga.
                entry.kind() == EntryKind.ABANDONED
                        ? Formats.subject("", false)
                        : Formats.subject(Formats.step(entry.step().orElse(""), entry.item()), entry.compensation()),
                " ",
                style.label(),
                entry.actor().map(actor -> el("span", " by ", el("b", actor))).orElse(null),
                entry.attempt() > 1 && entry.kind() != EntryKind.ABANDONED
                        ? el("span.muted", " · attempt ", entry.attempt())
                        : null);
        return el(
                "li",
                style.roundIcon(),
                el("div", sentence, message.isEmpty() ? null : el("p.message", message), result),
                request.times().precise(entry.at()));
    }
}
