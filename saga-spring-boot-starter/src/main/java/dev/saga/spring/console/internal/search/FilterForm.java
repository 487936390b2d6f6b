package dev.saga.spring.console.internal.search;

import static dev.saga.spring.console.internal.view.Html.el;

import dev.saga.SagaFailure;
import dev.saga.SagaQuery;
import dev.saga.internal.engine.shared.Definitions;
import dev.saga.internal.store.SagaCensus;
import dev.saga.spring.console.internal.view.ConsoleRequest;
import dev.saga.spring.console.internal.view.Filter;
import dev.saga.spring.console.internal.view.Formats;
import dev.saga.spring.console.internal.view.Html;
import dev.saga.spring.console.internal.view.Layout;
import dev.saga.spring.console.internal.view.Times;
import dev.saga.spring.internal.operator.Filters;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Renders the list's filters as a form. */
public record FilterForm(SagaCensus census, Definitions definitions) {

    public static final String ID = "filters";

    private static final List<Map.Entry<String, Duration>> RANGES = List.of(
            Map.entry("Last 15 minutes", Duration.ofMinutes(15)),
            Map.entry("Last hour", Duration.ofHours(1)),
            Map.entry("Last day", Duration.ofDays(1)),
            Map.entry("Last week", Duration.ofDays(7)));

    /** What the fields show for a query. */
    public static Filter valuesOf(SagaQuery query, Times times) {
        return Filter.of(query)
                .with("from", query.startedFrom().map(times::field).orElse(""))
                .with("before", query.startedBefore().map(times::field).orElse(""));
    }

    /** What the fields show for a request that could not be read. */
    public static Filter valuesOf(ConsoleRequest request) {
        Filter typed = Filter.NONE;
        for (String name : Filters.NAMES) {
            typed = typed.with(name, request.parameter(name));
        }
        return typed;
    }

    public Html of(ConsoleRequest request, Filter values, Filter applied) {
        String zone = request.times().zone().getId();
        Map<String, String> fixed = new LinkedHashMap<>(Map.of("zone", zone));
        Stream.of("status", "key", "id", "parent")
                .filter(name -> !applied.get(name).isEmpty())
                .forEach(name -> fixed.put(name, applied.get(name)));
        Map<String, String> kinds = new LinkedHashMap<>();
        Arrays.stream(SagaFailure.Kind.values()).forEach(kind -> kinds.put(kind.name(), Formats.words(kind)));
        return el(
                        "form.filters",
                        Layout.hidden(fixed),
                        select("Name", "name", values, choices(census.names())),
                        field(
                                "Label",
                                el("input")
                                        .attr("name", "label")
                                        .attr("value", values.get("label"))
                                        .attr("placeholder", "name=value")),
                        timeField("Started from (" + zone + ")", "from", values),
                        timeField("Started before (" + zone + ")", "before", values),
                        select("Failed step", "failureStep", values, choices(definitions.stepNames())),
                        select(
                                "Failed in",
                                "failureInCompensation",
                                values,
                                new TreeMap<>(Map.of("false", "Its action", "true", "Its undo"))),
                        select("Kind of failure", "failureKind", values, kinds),
                        el("button", "Apply"),
                        ranges(request, applied))
                .attr("id", ID)
                .attr("action", request.link("sagas"))
                // Otherwise Back would bring the fields of another page, beside this page's rows.
                .attr("autocomplete", "off")
                .key(zone);
    }

    private static Html ranges(ConsoleRequest request, Filter applied) {
        Instant now = Instant.now().truncatedTo(ChronoUnit.MINUTES);
        return el(
                "span.quick",
                RANGES.stream()
                        .map(range -> el("a", range.getKey())
                                .attr("href", request.linkToList(applied.since(now.minus(range.getValue())))))
                        .toList(),
                el("a", "Clear").attr("href", request.linkToList(Filter.NONE)));
    }

    private static Map<String, String> choices(Collection<String> names) {
        Map<String, String> choices = new TreeMap<>();
        names.forEach(name -> choices.put(name, name));
        return choices;
    }

    private static Html select(String label, String name, Filter values, Map<String, String> choices) {
        Map<String, String> all = new LinkedHashMap<>(Map.of("", "Any"));
        all.putAll(choices);
        all.putIfAbsent(values.get(name), values.get(name));
        Html select = el("select").attr("name", name);
        all.forEach((value, text) -> select.add(
                el("option", text).attr("value", value).attr("selected", value.equals(values.get(name)) ? "" : null)));
        return field(label, select);
    }

    /** With a latest time, a browser takes no more than four digits for the year. */
    private static Html timeField(String label, String name, Filter values) {
        return field(
                label,
                el("input")
                        .attr("type", "datetime-local")
                        .attr("name", name)
                        .attr("value", values.get(name))
                        .attr("max", "9999-12-31T23:59"));
    }

    private static Html field(String label, Html input) {
        return el("label", label, input).attr("data-keep", "");
    }
}
