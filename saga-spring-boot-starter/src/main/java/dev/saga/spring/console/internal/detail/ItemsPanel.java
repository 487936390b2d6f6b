package dev.saga.spring.console.internal.detail;

import static dev.saga.spring.console.internal.view.Html.el;

import dev.saga.Incident;
import dev.saga.SagaDetails;
import dev.saga.SagaDetails.Item;
import dev.saga.SagaDetails.Step;
import dev.saga.SagaDetails.StepStatus;
import dev.saga.internal.key.ChildKeys;
import dev.saga.spring.console.internal.view.ConsoleRequest;
import dev.saga.spring.console.internal.view.Filter;
import dev.saga.spring.console.internal.view.Formats;
import dev.saga.spring.console.internal.view.Html;
import dev.saga.spring.console.internal.view.Layout;
import dev.saga.spring.console.internal.view.StatusStyle;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Renders the items or children of the step that the address names, a page at a time, the failed ones first. */
final class ItemsPanel {

    private static final int PAGE = 50;

    private record Row(Item item, StepStatus status, Optional<Incident> incident, boolean heldUp) {

        int urgency() {
            return switch (heldUp ? StepStatus.STUCK : status) {
                case STUCK -> 0;
                case FAILED -> item.stopped() ? 3 : 1;
                case CAUGHT -> 2;
                case RETRYING, RUNNING, WAITING, COMPENSATING, COMPENSATION_SENT -> 3;
                case DONE, COMPENSATED, PENDING, SKIPPED -> 4;
            };
        }
    }

    private ItemsPanel() {}

    static String link(ConsoleRequest request, SagaDetails details, Step step, int page) {
        return request.link(
                        "sagas/" + details.execution().sagaId(),
                        new TreeMap<>(Map.of("step", step.name(), "page", String.valueOf(page))))
                + "#items";
    }

    /** The link to the child that is, or was last, in this place. */
    static Optional<String> linkToChild(ConsoleRequest request, SagaDetails details, Step step, Item item) {
        return childKey(details, step, item).map(key -> request.link("sagas", Map.of("q", key)));
    }

    static @Nullable Html of(ConsoleRequest request, SagaDetails details, StuckChildren children) {
        Step step = details.steps().stream()
                .filter(each -> each.name().equals(request.parameter("step"))
                        && !each.items().isEmpty())
                .findAny()
                .orElse(null);
        if (step == null) {
            return null;
        }
        Map<Integer, Incident> incidents = details.execution().incidents().stream()
                .filter(incident ->
                        incident.step().equals(step.name()) && incident.item().isPresent())
                .collect(Collectors.toMap(incident -> incident.item().getAsInt(), incident -> incident));
        Map<Integer, String> errors = new HashMap<>();
        details.timeline().stream()
                .filter(entry -> entry.step().equals(Optional.of(step.name()))
                        && entry.item().isPresent()
                        && entry.actor().isEmpty())
                .forEach(entry -> entry.message()
                        .ifPresent(message -> errors.put(entry.item().getAsInt(), message)));
        Set<String> stuck = children.keys();
        List<Row> rows = step.items().stream()
                .map(item -> {
                    Optional<String> key = childKey(details, step, item);
                    return new Row(
                            item,
                            key.filter(stuck::contains).isPresent() ? StepStatus.STUCK : item.status(),
                            Optional.ofNullable(incidents.get(item.index())),
                            key.filter(children.deeper()::containsKey).isPresent());
                })
                // An item that failed and was undone since has only its error to show for it.
                .sorted(Comparator.comparing((Row row) -> Math.min(
                        row.urgency(),
                        row.status() == StepStatus.COMPENSATED
                                        && errors.containsKey(row.item().index())
                                ? 1
                                : 4)))
                .toList();
        int pages = (rows.size() + PAGE - 1) / PAGE;
        int page = request.parameter("page").matches("[1-9]\\d{0,5}")
                ? Math.min(Integer.parseInt(request.parameter("page")), pages)
                : 1;
        List<Row> shown = rows.subList((page - 1) * PAGE, Math.min(page * PAGE, rows.size()));
        return Layout.card(
                        (step.childSaga().isPresent() ? "Children of " : "Items of ") + step.name(),
                        step.childSaga().isPresent()
                                ? el("a", "All children as a list")
                                        .attr(
                                                "href",
                                                request.linkToList(Filter.NONE.with(
                                                        "parent",
                                                        details.execution().sagaId())))
                                : null,
                        el(
                                "ul.items",
                                shown.stream()
                                        .map(row -> line(
                                                request,
                                                details,
                                                step,
                                                row,
                                                errors.get(row.item().index())))
                                        .toList()),
                        el(
                                "nav.note.title",
                                el(
                                        "span",
                                        Formats.number((page - 1L) * PAGE + 1),
                                        " to ",
                                        Formats.number((page - 1L) * PAGE + shown.size()),
                                        " of ",
                                        Formats.number(rows.size()),
                                        ", the failed ones first"),
                                el(
                                        "div.buttons",
                                        page == 1
                                                ? null
                                                : el("a.button", "Previous")
                                                        .attr("href", link(request, details, step, page - 1)),
                                        page == pages
                                                ? null
                                                : el("a.button", "Next")
                                                        .attr("href", link(request, details, step, page + 1)))))
                .attr("id", "items");
    }

    private static Html line(ConsoleRequest request, SagaDetails details, Step step, Row row, @Nullable String error) {
        Item item = row.item();
        Optional<String> link = row.incident()
                .map(incident -> request.link(
                        "sagas/" + details.execution().sagaId(),
                        new TreeMap<>(Map.of("incident", incident.id(), "step", step.name()))))
                .or(() -> linkToChild(request, details, step, item));
        List<String> notes = new ArrayList<>(Diagram.attempts(
                item.attempts(),
                item.compensationAttempts(),
                item.inDoubt() && item.status() != StepStatus.COMPENSATED));
        if (row.heldUp()) {
            notes.add("waits for a stuck child of its own");
        }
        row.incident()
                .map(incident -> incident.failure().message())
                .or(() -> Optional.ofNullable(error))
                .ifPresent(notes::add);
        return el(
                        "li",
                        StatusStyle.of(row.status(), item.stopped()).badge(),
                        el(link.isPresent() ? "a" : "span", el("code", step.name(), "[", item.index(), "]"))
                                .attr("href", link.orElse(null)),
                        el("small", String.join(" · ", notes)))
                .key(String.valueOf(item.index()));
    }

    private static Optional<String> childKey(SagaDetails details, Step step, Item item) {
        if (step.childSaga().isEmpty() || item.attempts() == 0) {
            return Optional.empty();
        }
        int index = details.steps().stream().map(Step::name).toList().indexOf(step.name());
        return Optional.of(ChildKeys.of(details.execution().sagaId(), index, item.index(), item.attempts() - 1));
    }
}
