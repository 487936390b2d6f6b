package dev.saga.jdbc.internal.catalog;

import dev.saga.SagaQuery;
import dev.saga.SagaStatus;
import dev.saga.internal.definition.Labels;
import dev.saga.internal.key.ChildKeys;
import dev.saga.internal.store.SagaRow;
import dev.saga.jdbc.internal.sql.SagaTable;
import dev.saga.jdbc.internal.sql.Session;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;

/**
 * The queries for an operator's search. The status column has no index, so stuck, ended and running sagas are each
 * found through another index, and the results are merged.
 */
final class CatalogSearch {
    private final SagaTable table;
    private final IndexScans scans;
    private final int cap;
    private final String columns;

    CatalogSearch(SagaTable table, IndexScans scans, int cap) {
        this.table = table;
        this.scans = scans;
        this.cap = cap;
        this.columns = table.columnsButContext();
    }

    List<SagaRow> find(Session session, SagaQuery query, int limit) throws SQLException {
        if (cannotMatch(query)) {
            return List.of();
        }
        if (!query.labels().isEmpty()) {
            return labelled(session, query.labels().entrySet().iterator().next(), query, limit);
        }
        if (query.id().isPresent() || query.key().isPresent()) {
            IndexScan unique =
                    and(query.parent().map(scans::childrenOf).orElseGet(scans::anyIndex), "name = ?", query.name());
            return read(session, having(unique, List.copyOf(query.statuses())), query, limit);
        }
        if (query.parent().isPresent()) {
            IndexScan children = and(scans.childrenOf(query.parent().get()), "name = ?", query.name());
            return among(session, children, Integer.MAX_VALUE, List.copyOf(query.statuses()), query, limit);
        }
        IndexScan newest = query.name().map(scans::named).orElseGet(scans::newestFirst);
        if (query.statuses().isEmpty() || (query.name().isPresent() && !newest.isLongerThan(session, cap))) {
            return read(session, having(newest, List.copyOf(query.statuses())), query, limit);
        }
        List<SagaRow> found = new ArrayList<>();
        List<SagaStatus> running = new ArrayList<>();
        for (SagaStatus status : query.statuses()) {
            if (SagaTable.attention(status) != null) {
                found.addAll(read(session, and(scans.inAttention(status), "name = ?", query.name()), query, limit));
            } else if (status.isEnded()) {
                // Most sagas are completed, so a page of them is soon full.
                found.addAll(read(session, having(newest, List.of(status)), query, limit));
            } else {
                running.add(status);
            }
        }
        if (!running.isEmpty()) {
            for (String name : query.name().isPresent() ? List.of(query.name().get()) : scans.names(session)) {
                found.addAll(running(session, name, running, query, limit));
            }
        }
        // A saga that changed its status between two statements was found twice.
        Map<String, SagaRow> newestFirst = new TreeMap<>(Comparator.reverseOrder());
        found.forEach(row -> newestFirst.put(row.id(), row));
        return newestFirst.values().stream().limit(limit).toList();
    }

    private List<SagaRow> labelled(Session session, Map.Entry<String, String> label, SagaQuery query, int limit)
            throws SQLException {
        IndexScan scan = scans.labelled(label.getKey(), label.getValue());
        // No planner carries a bound on the id over to the other side of the join.
        scan = and(scan, "saga_id < ?", query.cursor().map(UUID::fromString));
        scan = and(scan, "saga_key >= ?", query.parent().map(ChildKeys::prefix));
        scan = and(scan, "saga_key < ?", query.parent().map(ChildKeys::afterLast));
        return read(session, having(and(scan, "name = ?", query.name()), List.copyOf(query.statuses())), query, limit);
    }

    /** Tries the newest sagas first. If they do not fill the page, reads every saga of this name that has not ended. */
    private List<SagaRow> running(Session session, String name, List<SagaStatus> statuses, SagaQuery query, int limit)
            throws SQLException {
        List<SagaRow> recent = among(session, filtered(scans.named(name), query), cap, statuses, query, limit);
        return recent.size() == limit
                ? recent
                : among(session, scans.unfinished(name), Integer.MAX_VALUE, statuses, query, limit);
    }

    /** The inner limit also keeps the planner from trading the scan's index for one in the order of ids. */
    private List<SagaRow> among(
            Session session, IndexScan scan, int rows, List<SagaStatus> statuses, SagaQuery query, int limit)
            throws SQLException {
        String walked = "(" + scan.sql("id, status", rows) + ") walked WHERE 1 = 1";
        IndexScan hits = filtered(having(new IndexScan(walked, scan.args(), "id DESC"), statuses), query);
        String sql = "SELECT " + columns + " FROM (" + hits.sql("id AS hit", limit) + ") hits JOIN " + table.name()
                + " ON id = hit";
        // A join need not keep the order of the hits.
        return session.query(sql, hits.args(), SagaTable::read).stream()
                .sorted(Comparator.comparing(SagaRow::id).reversed())
                .toList();
    }

    private List<SagaRow> read(Session session, IndexScan scan, SagaQuery query, int limit) throws SQLException {
        return filtered(scan, query).read(session, columns, limit, SagaTable::read);
    }

    private static IndexScan having(IndexScan scan, List<SagaStatus> statuses) {
        return statuses.isEmpty()
                ? scan
                : scan.and(
                        "status IN (" + Session.placeholders(statuses.size()) + ")",
                        statuses.stream().map(SagaStatus::name).toList());
    }

    /** Adds all filters but the name and the status, which decide the index. */
    private static IndexScan filtered(IndexScan scan, SagaQuery query) {
        IndexScan filtered = and(scan, "idempotency_key = ?", query.key().map(key -> key.value()));
        filtered = and(filtered, "id = ?", query.id().flatMap(SagaTable::parseId));
        filtered = and(filtered, "id >= ?", query.startedFrom().map(IndexScans::firstIdAt));
        filtered = and(filtered, "id < ?", query.startedBefore().map(IndexScans::firstIdAt));
        return and(filtered, "id < ?", query.cursor().map(UUID::fromString));
    }

    private static IndexScan and(IndexScan scan, String condition, Optional<?> value) {
        return value.map(present -> scan.and(condition, List.of(present))).orElse(scan);
    }

    /** No saga has such an id or name, and the database might refuse the text. */
    private static boolean cannotMatch(SagaQuery query) {
        return query.id().filter(id -> SagaTable.parseId(id).isEmpty()).isPresent()
                || query.labels().entrySet().stream()
                        .anyMatch(label -> !Labels.isStorable(label.getKey()) || !Labels.isStorable(label.getValue()))
                || query.parent().filter(id -> SagaTable.parseId(id).isEmpty()).isPresent()
                || query.name()
                        .filter(name -> name.length() > 255 || name.chars().anyMatch(Character::isISOControl))
                        .isPresent();
    }
}
