package dev.saga.jdbc.internal.sql;

import dev.saga.internal.store.Claim;
import dev.saga.internal.store.SagaRow;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;

/** Claims due and held sagas, renews leases, and finds whose turn it is. It never waits for a locked row, or sends a large row while it holds locks. */
public interface Claims {

    List<Taken> claim(Session session, Claim claim) throws SQLException;

    /** A caller's transaction has committed. The saga that it wrote may have been due for long. */
    default void callerCommitted() {}

    List<Taken> claimOrphans(Session session, Claim claim, Duration timeout) throws SQLException;

    /** Also takes the sagas out of every participant's queue. */
    List<Taken> claimHeld(Session session, Claim claim, String participant, boolean forTrial) throws SQLException;

    /** For each of these queues of exclusive sagas that is not empty, the id of its first. */
    List<Map.Entry<String, String>> firstInQueues(Session session, List<UUID> queues) throws SQLException;

    /** Frees the turns of sagas whose rows in {@code saga_turns} were deleted, where that alone does not. */
    default void releaseLostTurns(Session session) throws SQLException {}

    Set<String> renew(Session session, Map<String, Long> claims, Duration lease) throws SQLException;

    /** Reads, in this order, the rows that a committed claim has taken and still has. */
    static List<Taken> read(Session session, SagaTable table, Dialect dialect, Claim claim, List<UUID> ids)
            throws SQLException {
        if (ids.isEmpty()) {
            return List.of();
        }
        String sql = "SELECT " + table.columns() + ", " + dialect.millis(dialect.now()) + " FROM "
                + table.withIds(ids.size());
        Map<String, Taken> taken = new HashMap<>();
        session.query(sql, ids, Taken::read).forEach(one -> taken.put(one.row().id(), one));
        return ids.stream()
                .flatMap(id -> Stream.ofNullable(taken.get(id.toString())))
                .filter(one -> one.row().claim() == claim.token())
                .toList();
    }

    /** A row with its new claim, and the database's time when it was found due. */
    record Taken(SagaRow row, long at) {

        /** Reads a saga's columns, and the time after them. */
        public static Taken read(ResultSet row) throws SQLException {
            return new Taken(SagaTable.read(row), row.getLong(SagaTable.WIDTH + 1));
        }
    }
}
