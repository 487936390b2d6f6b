package dev.saga.spring.console.internal.search;

import dev.saga.SagaQuery;
import dev.saga.internal.store.SagaCensus;
import dev.saga.spring.console.internal.view.ConsoleRequest;
import dev.saga.spring.console.internal.view.Times;
import dev.saga.spring.internal.operator.Filters;
import dev.saga.spring.internal.operator.OperatorInput;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Reads the query that a request's filters stand for. A bad one is an {@link IllegalArgumentException} that says the cure. */
public record Queries(Filters filters, SagaCensus census) {

    /** Without the cursor. A form sends its times in its own zone, and names that. */
    public SagaQuery of(ConsoleRequest request) {
        Map<String, String> typed = new HashMap<>();
        Filters.NAMES.forEach(name -> typed.put(name, request.parameter(name)));
        String value = OperatorInput.bare(request.parameter("label"));
        if (!value.isEmpty() && !value.contains("=")) {
            List<String> labels = census.labelsWith(value);
            typed.put("label", labels.size() == 1 ? labels.get(0) + "=" + value : value);
        }
        return filters.query(typed, Times.in(request.parameter("zone")).zone());
    }
}
