package dev.saga.spring.console.internal.page;

import static dev.saga.spring.console.internal.view.Html.el;

import dev.saga.SagaOperations;
import dev.saga.SagaPage;
import dev.saga.SagaQuery;
import dev.saga.SagaStatus;
import dev.saga.spring.console.internal.action.Dialogs;
import dev.saga.spring.console.internal.search.FilterForm;
import dev.saga.spring.console.internal.search.Queries;
import dev.saga.spring.console.internal.view.ConsoleRequest;
import dev.saga.spring.console.internal.view.Filter;
import dev.saga.spring.console.internal.view.Formats;
import dev.saga.spring.console.internal.view.Html;
import dev.saga.spring.console.internal.view.Layout;
import dev.saga.spring.console.internal.view.Reply;
import dev.saga.spring.console.internal.view.SagaListTable;
import dev.saga.spring.console.internal.view.StatusStyle;
import dev.saga.spring.internal.operator.Filters;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Renders the list of sagas that match the filters. */
public record ListPage(SagaOperations operations, Queries queries, FilterForm form) {

    /** First the one that needs a person, then those under way, then those that have ended. */
    private static final List<SagaStatus> STATUSES = Stream.of(SagaStatus.values())
            .sorted(Comparator.comparing((SagaStatus status) -> status != SagaStatus.STUCK)
                    .thenComparing(SagaStatus::isEnded))
            .toList();

    public Reply show(ConsoleRequest request) {
        SagaQuery query;
        try {
            query = Filters.paged(queries.of(request), request.parameter("cursor"), null);
        } catch (IllegalArgumentException e) {
            Html refusal = el("p.empty.refusal", "That filter cannot be read. ", e.getMessage())
                    .attr("role", "alert");
            Filter typed = FilterForm.valuesOf(request);
            Filter kept = STATUSES.stream().anyMatch(status -> status.name().equals(typed.get("status")))
                    ? Filter.NONE.with("status", typed.get("status"))
                    : Filter.NONE;
            return Layout.page(
                    request,
                    400,
                    "Sagas",
                    el("header.title", el("h1", "Sagas")),
                    statusTabs(request, kept),
                    el("section.card", form.of(request, typed, kept), refusal));
        }
        Filter filter = Filter.of(query);
        SagaPage page = operations.search(query);
        boolean anyStuck = page.sagas().stream().anyMatch(saga -> saga.status() == SagaStatus.STUCK);
        return Layout.page(
                request,
                200,
                query.statuses().size() == 1
                        ? Formats.words(query.statuses().iterator().next()) + " sagas"
                        : "Sagas",
                el(
                        "header.title",
                        el("h1", "Sagas"),
                        query.parent()
                                .map(parent -> el(
                                        "span",
                                        "that are children of ",
                                        el("a", el("code", parent)).attr("href", request.linkToSaga(parent))))
                                .orElse(null),
                        el(
                                "div.buttons",
                                exportLink(request, filter),
                                anyStuck
                                        ? Dialogs.retryAllButton(request, Filter.NONE)
                                                .attr("data-form", FilterForm.ID)
                                        : null)),
                statusTabs(request, filter),
                el(
                        "section.card",
                        form.of(request, FilterForm.valuesOf(query, request.times()), filter),
                        rows(request, query, page)),
                pager(request, filter, query, page));
    }

    private static List<Html> rows(ConsoleRequest request, SagaQuery query, SagaPage page) {
        boolean cutShort = page.nextCursor().isPresent() && page.sagas().size() < query.limit();
        if (page.sagas().isEmpty() && !cutShort) {
            return List.of(el(
                    "p.empty",
                    query.cursor().isPresent()
                            ? "No older sagas match these filters."
                            : "No saga matches these filters."));
        }
        Html more = el("p.note", "A search by failure reads 5,000 sagas for a page. Older ones may match too.");
        return Stream.concat(
                        page.sagas().isEmpty() ? Stream.empty() : Stream.of(SagaListTable.of(request, page.sagas())),
                        cutShort ? Stream.of(more) : Stream.empty())
                .toList();
    }

    private static Html exportLink(ConsoleRequest request, Filter filter) {
        return el("a.button", "Export CSV")
                .attr("href", request.link(CsvExport.PATH, filter.parameters()))
                .attr("title", "All pages of this list, up to " + Formats.count(CsvExport.LIMIT, "saga"));
    }

    private static Html statusTabs(ConsoleRequest request, Filter filter) {
        Html tabs =
                el("nav.chips", statusTab(request, filter, "", el("a", "All"))).attr("aria-label", "Status");
        for (SagaStatus status : STATUSES) {
            StatusStyle style = StatusStyle.of(status);
            tabs.add(statusTab(
                    request,
                    filter,
                    status.name(),
                    el("a." + style.tone(), style.icon().draw(), Formats.words(status))));
        }
        return tabs;
    }

    private static Html statusTab(ConsoleRequest request, Filter filter, String status, Html tab) {
        boolean current = List.of(filter.get("status").split(",", -1)).contains(status);
        return tab.attr("href", request.linkToList(filter.with("status", status)))
                .attr("aria-current", current ? "true" : null);
    }

    private static Html pager(ConsoleRequest request, Filter filter, SagaQuery query, SagaPage page) {
        return el(
                        "nav.pager",
                        query.cursor().isEmpty()
                                ? null
                                : el("a.button", "Back to the newest").attr("href", request.linkToList(filter)),
                        page.nextCursor()
                                .map(next -> el("a.button", "Older")
                                        .attr("rel", "next")
                                        .attr("href", request.linkToList(filter.with("cursor", next))))
                                .orElse(null))
                .attr("aria-label", "Pages");
    }
}
