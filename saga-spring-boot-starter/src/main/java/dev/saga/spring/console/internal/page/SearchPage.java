package dev.saga.spring.console.internal.page;

import static dev.saga.spring.console.internal.view.Html.el;

import dev.saga.SagaExecution;
import dev.saga.SagaOperations;
import dev.saga.SagaPage;
import dev.saga.SagaQuery;
import dev.saga.internal.engine.shared.Definitions;
import dev.saga.spring.console.internal.search.Lookup;
import dev.saga.spring.console.internal.view.ConsoleRequest;
import dev.saga.spring.console.internal.view.Filter;
import dev.saga.spring.console.internal.view.Formats;
import dev.saga.spring.console.internal.view.Html;
import dev.saga.spring.console.internal.view.Layout;
import dev.saga.spring.console.internal.view.Reply;
import dev.saga.spring.console.internal.view.SagaListTable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Answers the search box: with the saga, with the list of a label's sagas, or with what else matches. */
public record SearchPage(SagaOperations operations, Lookup lookup, Definitions definitions) {

    public Reply show(ConsoleRequest request, String pasted) {
        Map<SagaQuery, SagaPage> hits = search(lookup.close(pasted));
        if (hits.isEmpty()) {
            hits = search(lookup.loose(pasted));
        }
        Map<String, SagaExecution> found = new LinkedHashMap<>();
        hits.values().forEach(page -> page.sagas().forEach(saga -> found.putIfAbsent(saga.sagaId(), saga)));
        if (found.isEmpty()) {
            return Layout.problem(request, 200, "No saga has that id, key or label", whatCanBeSearched());
        }
        if (found.size() == 1) {
            return Reply.seeOther(request.linkToSaga(found.keySet().iterator().next()));
        }
        if (hits.size() == 1) {
            return Reply.seeOther(
                    request.linkToList(Filter.of(hits.keySet().iterator().next())));
        }
        boolean more = hits.values().stream().anyMatch(page -> page.nextCursor().isPresent());
        String title = (more ? "More than " : "") + Formats.count(found.size(), "saga") + " match";
        List<Html> lists = hits.keySet().stream()
                .filter(query -> !query.labels().isEmpty())
                .map(Filter::of)
                .map(filter ->
                        el("a", "All with ", el("code", filter.get("label"))).attr("href", request.linkToList(filter)))
                .toList();
        return Layout.page(
                request,
                200,
                title,
                el("header.title", el("h1", title)),
                lists.isEmpty() ? null : el("nav.chips", lists).attr("aria-label", "Labels"),
                el("section.card", SagaListTable.of(request, List.copyOf(found.values()))));
    }

    private Map<SagaQuery, SagaPage> search(List<SagaQuery> queries) {
        Map<SagaQuery, SagaPage> hits = new LinkedHashMap<>();
        queries.forEach(query -> hits.put(query, operations.search(query)));
        hits.values().removeIf(page -> page.sagas().isEmpty());
        return hits;
    }

    private String whatCanBeSearched() {
        Set<String> labels = definitions.labelNames();
        return "The box finds a saga's id and its idempotency key, whole and in its own letter case, with its scope if it has one. "
                + (labels.isEmpty()
                        ? "No saga here declares a label, so a value such as an order's id cannot be searched, and its saga may well exist."
                        : "It also finds the values of these labels: " + String.join(", ", labels)
                                + ". Any other value cannot be searched, and its saga may well exist.");
    }
}
