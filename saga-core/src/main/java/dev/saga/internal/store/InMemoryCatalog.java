package dev.saga.internal.store;

import dev.saga.SagaCounts;
import dev.saga.SagaQuery;
import dev.saga.SagaStatus;
import dev.saga.internal.key.ChildKeys;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** A catalog of rows in memory, for tests. It reads every row, so its counts are always exact. */
public record InMemoryCatalog(
        Supplier<? extends Collection<SagaRow>> rows, Function<String, Map<String, String>> labels)
        implements SagaCatalog {

    @Override
    public List<SagaRow> search(SagaQuery query, int limit) {
        return rows.get().stream()
                .filter(row -> matches(query, row))
                .sorted(Comparator.comparing(SagaRow::id).reversed())
                .limit(limit)
                .toList();
    }

    @Override
    public SagaCounts counts() {
        return exactCounts();
    }

    @Override
    public SagaCounts exactCounts() {
        MutableCounts figures = new MutableCounts();
        rows.get().stream()
                .collect(Collectors.groupingBy(
                        SagaRow::name, Collectors.groupingBy(SagaRow::status, Collectors.counting())))
                .forEach((name, counts) -> counts.forEach((status, n) -> figures.record(name, status, n, true)));
        return figures;
    }

    @Override
    public Map<String, Backlog> backlog(long now) {
        Map<String, Backlog> backlog = new HashMap<>();
        for (SagaRow row : rows.get()) {
            boolean stuck = row.status() == SagaStatus.STUCK;
            long overdue = stuck || row.status().isEnded() ? 0 : Math.max(0, now - row.dueAt());
            backlog.merge(
                    row.name(),
                    new Backlog(stuck ? 1 : 0, overdue),
                    (a, b) -> new Backlog(a.stuck() + b.stuck(), Math.max(a.overdueMillis(), b.overdueMillis())));
        }
        return backlog;
    }

    private boolean matches(SagaQuery query, SagaRow row) {
        Instant started = Instant.ofEpochMilli(row.startedAt());
        return (query.statuses().isEmpty() || query.statuses().contains(row.status()))
                && query.name().map(row.name()::equals).orElse(true)
                && query.key().map(key -> key.value().equals(row.key())).orElse(true)
                && query.parent()
                        .map(parent -> row.key().startsWith(ChildKeys.prefix(parent)))
                        .orElse(true)
                && query.labels().entrySet().stream()
                        .allMatch(label ->
                                label.getValue().equals(labels.apply(row.id()).get(label.getKey())))
                && query.id().map(row.id()::equals).orElse(true)
                && query.startedFrom().map(from -> !started.isBefore(from)).orElse(true)
                && query.startedBefore().map(started::isBefore).orElse(true)
                && query.cursor().map(cursor -> row.id().compareTo(cursor) < 0).orElse(true);
    }
}
