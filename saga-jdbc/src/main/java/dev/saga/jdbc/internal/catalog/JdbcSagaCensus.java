package dev.saga.jdbc.internal.catalog;

import dev.saga.SagaStatus;
import dev.saga.internal.definition.Labels;
import dev.saga.internal.store.SagaCensus;
import dev.saga.internal.store.SagaRow;
import dev.saga.jdbc.internal.connection.Sessions;
import dev.saga.jdbc.internal.schema.Migration;
import dev.saga.jdbc.internal.schema.Schema;
import dev.saga.jdbc.internal.sql.Dialect;
import dev.saga.jdbc.internal.sql.SagaTable;
import dev.saga.jdbc.internal.sql.Session;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The census of a store's tables. Each query follows one index. Thread-safe. */
public final class JdbcSagaCensus implements SagaCensus {

    private final Sessions sessions;
    private final SagaTable table;
    private final Dialect dialect;
    private final Schema schema;
    private final IndexScans scans;

    public JdbcSagaCensus(Sessions sessions, SagaTable table, Dialect dialect, Schema schema) {
        this.sessions = sessions;
        this.table = table;
        this.dialect = dialect;
        this.schema = schema;
        this.scans = new IndexScans(table, dialect);
    }

    @Override
    public List<String> names() {
        return sessions.slow(scans::names);
    }

    @Override
    public List<String> labelsWith(String value) {
        return sessions.slow(session -> Labels.isStorable(value) && schema.has(session, Migration.LABELS_AND_MESSAGES)
                ? scans.labelsWith(session, value)
                : List.of());
    }

    @Override
    public List<SagaRow> heldBy(String participant, int limit) {
        String sql = "SELECT " + table.columnsButContext() + " FROM (SELECT saga_id, place FROM "
                + table.sides().queues().holds() + dialect.using("saga_holds_place")
                + " WHERE participant = ? ORDER BY participant, place LIMIT " + limit + ") head JOIN " + table.byId()
                + " ON id = saga_id ORDER BY place";
        return sessions.slow(session -> session.query(sql, List.of(participant), SagaTable::read));
    }

    @Override
    public Map<String, Unfinished> unfinished(int limit) {
        return sessions.slow(session -> {
            Map<String, Unfinished> figures = new TreeMap<>();
            for (String name : scans.names(session)) {
                IndexScan stuck = scans.inAttention(SagaStatus.STUCK).and("name = ?", List.of(name));
                IndexScan underWay =
                        scans.unfinished(name).and("attention IS NULL AND status <> 'COMPLETED'", List.of());
                figures.put(name, new Unfinished(count(session, stuck, limit), count(session, underWay, limit)));
            }
            return figures;
        });
    }

    @Override
    public List<Tally> tally(long fromMinute, long beforeMinute, int limit) {
        IndexScan started = scans.newestFirst()
                .and(
                        "id >= ? AND id < ?",
                        Stream.of(fromMinute, beforeMinute)
                                .map(minute -> IndexScans.firstIdAt(Instant.ofEpochMilli(minute * MINUTE_MILLIS)))
                                .toList());
        String columns = "FLOOR(" + dialect.millis("started_at") + " / " + MINUTE_MILLIS + ") AS began, name, status";
        String sql = "SELECT began, name, status, COUNT(*) FROM (" + started.sql(columns, limit)
                + ") walked GROUP BY began, name, status";
        return sessions.slow(session -> session.query(
                sql,
                started.args(),
                row -> new Tally(
                        row.getLong(1), row.getString(2), SagaTable.status(row.getString(3)), row.getLong(4))));
    }

    private static long count(Session session, IndexScan scan, int limit) throws SQLException {
        return session.query(
                        "SELECT COUNT(*) FROM (" + scan.sql("1 AS one", limit) + ") walked",
                        scan.args(),
                        row -> row.getLong(1))
                .get(0);
    }
}
