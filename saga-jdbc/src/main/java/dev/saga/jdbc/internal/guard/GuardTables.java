package dev.saga.jdbc.internal.guard;

import dev.saga.internal.guard.KeyRecord;
import dev.saga.jdbc.internal.sql.Dialect;
import dev.saga.jdbc.internal.sql.Session;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The statements on {@code saga_guard_keys} and {@code saga_guard_rejections}. */
record GuardTables(String keys, String rejections, Dialect dialect) {

    private static final int PURGE_BATCH = 500;
    private static final List<KeyRecord.State> PRECEDENCE =
            List.of(KeyRecord.State.DONE, KeyRecord.State.REJECTED, KeyRecord.State.VOIDED, KeyRecord.State.OPEN);

    /** Takes the key, unless it has a record; with {@code unlessRejected}, also unless the statement sees a rejection. */
    boolean claim(Session session, String key, @Nullable String request, boolean unlessRejected) throws SQLException {
        String into = "INTO " + keys + " (guard_key, fingerprint, stored_at, status) ";
        String values = "?, ?, " + dialect.now() + ", 'OPEN'";
        return unlessRejected
                ? session.insertIfAbsent(
                        into + "SELECT " + values + " FROM (SELECT 1 AS n) one WHERE " + notRejected(),
                        Arrays.asList(key, request, key))
                : session.insertIfAbsent(into + "VALUES (" + values + ")", Arrays.asList(key, request));
    }

    /**
     * Records a claimed key's result. False if the key was lost, or if {@code unlessRejected} is set and there is a
     * rejection.
     */
    boolean complete(Session session, String key, @Nullable String result, boolean unlessRejected) throws SQLException {
        String sql = "UPDATE " + keys + " SET status = 'DONE', result = ? WHERE guard_key = ? AND status = 'OPEN'";
        return (unlessRejected
                        ? session.update(sql + " AND " + notRejected(), Arrays.asList(result, key, key))
                        : session.update(sql, Arrays.asList(result, key)))
                == 1;
    }

    int release(Session session, String key) throws SQLException {
        return session.update("DELETE FROM " + keys + " WHERE guard_key = ?", List.of(key));
    }

    boolean reject(Session session, String key, KeyRecord rejection) throws SQLException {
        return session.insertIfAbsent(
                "INTO " + rejections + " (guard_key, fingerprint, code, message, stored_at) VALUES (?, ?, ?, ?, "
                        + dialect.now() + ")",
                Arrays.asList(key, rejection.request(), rejection.code(), rejection.text()));
    }

    /** Voids a new key, and waits for a transaction that holds it. It leaves one that has a record as it is. */
    void voidIfNew(Session session, String key) throws SQLException {
        String into = "INTO " + keys + " (guard_key, stored_at, status) VALUES (?, " + dialect.now() + ", 'VOIDED')";
        if (dialect.sharesLockOnTakenKey()) {
            // This locks exclusively at once, so two undos cannot deadlock.
            session.update(
                    dialect.ignoringSnapshot("INSERT " + into + " ON DUPLICATE KEY UPDATE status = status"),
                    List.of(key));
        } else {
            session.insertIfAbsent(into, List.of(key));
        }
    }

    boolean voidIfDone(Session session, String key) throws SQLException {
        String sql = "UPDATE " + keys + " SET status = 'VOIDED', result = NULL, stored_at = " + dialect.now()
                + " WHERE guard_key = ? AND status = 'DONE'";
        return session.update(dialect.ignoringSnapshot(sql), List.of(key)) == 1;
    }

    /** Whether the session sees the key's own row in this state. */
    boolean sees(Session session, String key, KeyRecord.State state) throws SQLException {
        return session.query(
                        "SELECT status FROM " + keys + " WHERE guard_key = ?", List.of(key), row -> row.getString(1))
                .contains(state.name());
    }

    /** A rejection counts before the voiding that may have followed it, but never before an effect. */
    Optional<KeyRecord> find(Session session, String key) throws SQLException {
        String sql = "SELECT 'REJECTED', fingerprint, code, message FROM " + rejections
                + " WHERE guard_key = ? UNION ALL SELECT status, fingerprint, NULL, result FROM " + keys
                + " WHERE guard_key = ?";
        return session
                .query(
                        sql,
                        List.of(key, key),
                        row -> new KeyRecord(
                                KeyRecord.State.valueOf(row.getString(1)),
                                row.getString(2),
                                row.getString(3),
                                row.getString(4)))
                .stream()
                .min(Comparator.comparing(record -> PRECEDENCE.indexOf(record.state())));
    }

    /** Deletes a batch of each table's records from before that time, passing over locked ones. Returns how many. */
    int purge(Session outside, Instant before) throws SQLException {
        int deleted = 0;
        for (String table : List.of(keys, rejections)) {
            deleted += outside.inTransaction(session -> {
                List<String> old = session.query(
                        "SELECT guard_key FROM " + table + " WHERE stored_at < ? ORDER BY stored_at LIMIT "
                                + PURGE_BATCH + " FOR UPDATE SKIP LOCKED",
                        List.of(before),
                        row -> row.getString(1));
                return old.isEmpty()
                        ? 0
                        : session.update(
                                dialect.delete(table) + " FROM " + table + dialect.using("PRIMARY")
                                        + " WHERE guard_key IN (" + Session.placeholders(old.size()) + ")",
                                old);
            });
        }
        return deleted;
    }

    private String notRejected() {
        return "NOT EXISTS (SELECT 1 FROM " + rejections + " WHERE guard_key = ?)";
    }
}
