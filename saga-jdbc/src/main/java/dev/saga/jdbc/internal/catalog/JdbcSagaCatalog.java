package dev.saga.jdbc.internal.catalog;

import dev.saga.SagaCounts;
import dev.saga.SagaQuery;
import dev.saga.internal.store.SagaCatalog;
import dev.saga.internal.store.SagaRow;
import dev.saga.jdbc.internal.connection.Sessions;
import dev.saga.jdbc.internal.schema.Migration;
import dev.saga.jdbc.internal.schema.Schema;
import dev.saga.jdbc.internal.sql.Dialect;
import dev.saga.jdbc.internal.sql.SagaTable;
import dev.saga.jdbc.internal.sql.Session;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/** Searches and counts a store's table, on the connections that the store sets aside for operators. Thread-safe. */
public final class JdbcSagaCatalog implements SagaCatalog {
    private final Sessions sessions;
    private final Schema schema;
    private final CatalogSearch search;
    private final CatalogCounts counts;

    public JdbcSagaCatalog(Sessions sessions, SagaTable table, Dialect dialect, Schema schema, int cap) {
        this.schema = schema;
        IndexScans scans = new IndexScans(table, dialect);
        this.sessions = sessions;
        this.search = new CatalogSearch(table, scans, cap);
        this.counts = new CatalogCounts(table, dialect, scans, cap);
    }

    @Override
    public List<SagaRow> search(SagaQuery query, int limit) {
        return sessions.slow(session -> search(session, query, limit));
    }

    /** The same on a connection of the caller's choice. Where labels have no table, no saga has any. */
    public List<SagaRow> search(Session session, SagaQuery query, int limit) throws SQLException {
        return !query.labels().isEmpty() && !schema.has(session, Migration.LABELS_AND_MESSAGES)
                ? List.of()
                : search.find(session, query, limit);
    }

    @Override
    public SagaCounts counts() {
        return sessions.slow(counts::capped);
    }

    @Override
    public SagaCounts exactCounts() {
        return sessions.slow(counts::exact);
    }

    @Override
    public Map<String, Backlog> backlog(long now) {
        return sessions.slow(session -> counts.backlog(session, now));
    }
}
