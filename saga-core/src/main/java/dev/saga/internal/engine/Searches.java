package dev.saga.internal.engine;

import dev.saga.SagaExecution;
import dev.saga.SagaPage;
import dev.saga.SagaQuery;
import dev.saga.SagaStatus;
import dev.saga.internal.definition.FailureFilter;
import dev.saga.internal.engine.shared.Views;
import dev.saga.internal.store.SagaCatalog;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Reads the pages of a search from the catalog, and applies the filters by failure, which no index serves. */
record Searches(SagaCatalog catalog) {

    private static final int MAX_READ_FOR_A_PAGE = 5_000;
    private static final int READ_AT_ONCE = 500;
    private static final Set<SagaStatus> WITH_FAILURE =
            Set.of(SagaStatus.STUCK, SagaStatus.COMPENSATING, SagaStatus.COMPENSATED, SagaStatus.ABANDONED);

    private record Page(List<SagaExecution> sagas, Optional<String> nextCursor) implements SagaPage {}

    SagaPage page(SagaQuery query) {
        FailureFilter filter = FailureFilter.of(query);
        // One saga more than the page holds tells whether there is another page.
        return filter.equals(FailureFilter.NONE)
                ? cut(read(query, query.limit() + 1), query.limit())
                : byFailure(query, filter);
    }

    private SagaPage byFailure(SagaQuery query, FailureFilter filter) {
        SagaStatus[] statuses = WITH_FAILURE.stream()
                .filter(status -> query.statuses().isEmpty() || query.statuses().contains(status))
                .toArray(SagaStatus[]::new);
        if (statuses.length == 0) {
            return cut(List.of(), query.limit());
        }
        List<SagaExecution> found = new ArrayList<>();
        SagaQuery next = query.withStatus(statuses);
        for (int read = 0; read < MAX_READ_FOR_A_PAGE; read += READ_AT_ONCE) {
            List<SagaExecution> sagas = read(next, READ_AT_ONCE);
            sagas.stream().filter(filter::passes).forEach(found::add);
            if (found.size() > query.limit() || sagas.size() < READ_AT_ONCE) {
                return cut(found, query.limit());
            }
            next = next.withCursor(sagas.get(READ_AT_ONCE - 1).sagaId());
        }
        return new Page(List.copyOf(found), next.cursor());
    }

    private List<SagaExecution> read(SagaQuery query, int limit) {
        return catalog.search(query, limit).stream().map(Views::execution).toList();
    }

    private static SagaPage cut(List<SagaExecution> sagas, int limit) {
        return new Page(
                sagas.stream().limit(limit).toList(),
                sagas.size() > limit ? Optional.of(sagas.get(limit - 1).sagaId()) : Optional.empty());
    }
}
