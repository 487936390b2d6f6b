package dev.saga.spring.console.internal.search;

import static dev.saga.spring.console.internal.view.Html.el;

import dev.saga.SagaExecution;
import dev.saga.SagaFailure;
import dev.saga.SagaOperations;
import dev.saga.SagaPage;
import dev.saga.SagaQuery;
import dev.saga.SagaStatus;
import dev.saga.internal.definition.FailureFilter;
import dev.saga.spring.console.internal.view.Filter;
import dev.saga.spring.console.internal.view.Formats;
import dev.saga.spring.console.internal.view.Html;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/**
 * The incidents of the stuck sagas that match a query, grouped by cause, the most frequent first.
 *
 * @param complete false if reading stopped before the oldest saga
 */
public record Causes(Map<Cause, Integer> incidents, int sagas, boolean complete) {

    private static final int PAGE = 500;

    public record Cause(String sagaName, String step, boolean compensation, SagaFailure.Kind kind) {

        public Filter filter() {
            return Filter.STUCK
                    .with("name", sagaName)
                    .with("failureStep", step)
                    .with("failureInCompensation", compensation)
                    .with("failureKind", kind);
        }

        public Html describe() {
            return el("span", Formats.subject(step, compensation), " ", Formats.verb(kind));
        }
    }

    /** Reads the newest sagas, 500 to a page. */
    public static Causes of(SagaOperations operations, SagaQuery query, int pages) {
        Map<Cause, Integer> counts = new LinkedHashMap<>();
        FailureFilter wanted = FailureFilter.of(query);
        int sagas = 0;
        Optional<SagaQuery> next =
                query.statuses().isEmpty() || query.statuses().contains(SagaStatus.STUCK)
                        ? Optional.of(query.withStatus(SagaStatus.STUCK).withLimit(PAGE))
                        : Optional.empty();
        for (int read = 0; read < pages && next.isPresent(); read++) {
            SagaPage page = operations.search(next.get());
            for (SagaExecution saga : page.sagas()) {
                saga.incidents().stream()
                        .filter(wanted::passes)
                        .forEach(open -> counts.merge(
                                new Cause(
                                        saga.sagaName(),
                                        open.step(),
                                        open.compensation(),
                                        open.failure().kind()),
                                1,
                                Integer::sum));
            }
            sagas += page.sagas().size();
            next = page.nextCursor().map(next.get()::withCursor);
        }
        Map<Cause, Integer> sorted = new LinkedHashMap<>();
        counts.entrySet().stream()
                .sorted(Map.Entry.comparingByValue(Comparator.reverseOrder()))
                .forEach(cause -> sorted.put(cause.getKey(), cause.getValue()));
        return new Causes(sorted, sagas, next.isEmpty());
    }

    public int total() {
        return incidents.values().stream().mapToInt(Integer::intValue).sum();
    }

    public int ofKind(SagaFailure.Kind kind) {
        return incidents.entrySet().stream()
                .filter(cause -> cause.getKey().kind() == kind)
                .mapToInt(Map.Entry::getValue)
                .sum();
    }
}
