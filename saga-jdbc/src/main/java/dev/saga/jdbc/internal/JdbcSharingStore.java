package dev.saga.jdbc.internal;

import dev.saga.internal.store.Claim;
import dev.saga.internal.store.ParticipantRow;
import dev.saga.internal.store.SagaRow;
import dev.saga.internal.store.SharingStore;
import dev.saga.internal.support.Futures;
import dev.saga.internal.support.Lists;
import dev.saga.jdbc.internal.connection.Sessions;
import dev.saga.jdbc.internal.schema.Migration;
import dev.saga.jdbc.internal.schema.Schema;
import dev.saga.jdbc.internal.sql.Claims;
import dev.saga.jdbc.internal.sql.Dialect;
import dev.saga.jdbc.internal.sql.QueueTables;
import dev.saga.jdbc.internal.sql.SagaTable;
import dev.saga.jdbc.internal.sql.Session;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Keeps participants and the queues of sagas in the tables of their migration. Each call blocks. Thread-safe. */
final class JdbcSharingStore implements SharingStore {
    private static final String FEATURE = "Participants and exclusive sagas";
    private static final int QUEUES_PER_STATEMENT = 128;
    private static final int TIDIED_AT_ONCE = 1_000;

    private final Schema schema;
    private final Sessions sessions;
    private final Dialect dialect;
    private final Claims claims;
    private final SagaTable sagas;
    private final QueueTables queues;
    private final String participants;
    private final Function<Session.Work<List<Claims.Taken>>, CompletableFuture<List<SagaRow>>> take;

    private volatile boolean usable;

    JdbcSharingStore(
            Setup setup,
            Sessions sessions,
            Claims claims,
            Function<Session.Work<List<Claims.Taken>>, CompletableFuture<List<SagaRow>>> take) {
        this.schema = setup.schema();
        this.sessions = sessions;
        this.dialect = setup.dialect();
        this.claims = claims;
        this.sagas = setup.table();
        this.queues = sagas.sides().queues();
        this.participants = schema.table("saga_participants");
        this.take = take;
    }

    /** Throws a StoreSetupException that names the SQL to apply, unless the tables can be used. */
    void require() {
        if (!isUsable()) {
            throw schema.lacks(Migration.PARTICIPANTS_AND_TURNS, FEATURE);
        }
    }

    @Override
    public CompletableFuture<List<ParticipantRow>> participants() {
        String sql = "SELECT participant, version, state, paused, " + dialect.millis("decided_at")
                + ", actor, reason FROM " + participants;
        return ifUsable(() -> sessions.reload(session -> session.query(
                sql,
                List.of(),
                row -> new ParticipantRow(
                        row.getString(1),
                        row.getLong(2),
                        row.getString(3),
                        row.getBoolean(4),
                        row.getLong(5),
                        row.getString(6),
                        row.getString(7)))));
    }

    @Override
    public CompletableFuture<Boolean> replaceState(String participant, long version, String state) {
        return Futures.call(() -> sessions.write(session -> version == 0
                ? session.insertIfAbsent(
                        "INTO " + participants
                                + " (participant, paused, actor, reason, version, state) VALUES (?, ?, '', '', 1, ?)",
                        List.of(participant, false, state))
                : session.update(
                                "UPDATE " + participants
                                        + " SET version = version + 1, state = ? WHERE participant = ? AND version = ?",
                                List.of(state, participant, version))
                        > 0));
    }

    @Override
    public CompletableFuture<Boolean> setPaused(String participant, boolean paused, String actor, String reason) {
        String sql = "UPDATE " + participants + " SET paused = ?, decided_at = " + dialect.now()
                + ", actor = ?, reason = ? WHERE participant = ? AND paused = ?";
        return Futures.call(() -> sessions.write(
                session -> session.update(sql, List.of(paused, actor, reason, participant, !paused)) > 0));
    }

    @Override
    public CompletableFuture<Map<String, Queue>> queues(Map<String, Set<String>> sagaNames) {
        List<String> asked = List.copyOf(sagaNames.keySet());
        StringJoiner sql = new StringJoiner(" UNION ALL ");
        List<Object> args = new ArrayList<>();
        sagaNames.forEach((participant, names) -> {
            sql.add("SELECT " + asked.indexOf(participant) + ", COUNT(*), MIN(place) FROM (SELECT place FROM "
                    + queues.queue(names.size(), false) + " LIMIT " + COUNT_CAP + ") head");
            args.add(participant);
            args.addAll(names);
        });
        return Futures.call(() -> toMap(sessions.reload(session -> session.queryByIndex(
                sql.toString(),
                args,
                row -> Map.entry(
                        asked.get(row.getInt(1)),
                        row.getInt(2) == 0 ? Queue.EMPTY : new Queue(row.getInt(2), row.getLong(3)))))));
    }

    @Override
    public CompletableFuture<List<SagaRow>> claimHeld(Claim claim, String participant, boolean forTrial) {
        return take.apply(session -> claims.claimHeld(session, claim, participant, forTrial));
    }

    @Override
    public CompletableFuture<List<Held>> held() {
        String sql = "SELECT participant, saga_name, COUNT(*), " + dialect.millis("MIN(held_since)") + " FROM "
                + queues.holds() + " GROUP BY participant, saga_name";
        return ifUsable(() -> sessions.slow(session -> session.query(
                sql, List.of(), row -> new Held(row.getString(1), row.getString(2), row.getLong(3), row.getLong(4)))));
    }

    @Override
    public CompletableFuture<Map<String, String>> firstInQueues(Collection<String> ids) {
        List<UUID> all = ids.stream().map(UUID::fromString).toList();
        return Futures.call(() -> {
            List<Map.Entry<String, String>> first = new ArrayList<>();
            for (List<UUID> part : Lists.partition(all, QUEUES_PER_STATEMENT)) {
                first.addAll(sessions.reload(session -> claims.firstInQueues(session, part)));
            }
            return toMap(first);
        });
    }

    @Override
    public CompletableFuture<List<String>> tidy() {
        String unattended = "SELECT t.queue FROM (SELECT queue, MIN(place) AS place FROM " + queues.turns()
                + " GROUP BY queue HAVING MIN(place) >= 0) head JOIN " + queues.turns()
                + " t ON t.queue = head.queue AND t.place = head.place JOIN " + sagas.name()
                + " s ON s.id = t.saga_id" + sagas.sharding().andSameShard()
                + " WHERE s.claim = 0 AND s.status <> 'STUCK' AND s.due_at > " + dialect.now()
                + " LIMIT " + TIDIED_AT_ONCE;
        return ifUsable(() -> sessions.slow(session -> {
            List<String> ended = endedIn(session, queues.turns());
            if (!ended.isEmpty()) {
                queues.dropTurns(session::update, ended);
            }
            claims.releaseLostTurns(session);
            ended = endedIn(session, queues.holds());
            if (!ended.isEmpty()) {
                queues.dropHolds(session, ended);
            }
            return session.query(unattended, List.of(), row -> row.getString(1));
        }));
    }

    /** A subquery for each row, so that no plan reads all sagas. */
    private List<String> endedIn(Session session, String table) throws SQLException {
        return session.query(
                "SELECT saga_key FROM " + table + " q WHERE (SELECT ended_at FROM " + sagas.name()
                        + " WHERE id = q.saga_id" + sagas.sharding().andSameShard() + ") IS NOT NULL LIMIT "
                        + TIDIED_AT_ONCE,
                List.of(),
                row -> row.getString(1));
    }

    private boolean isUsable() {
        if (!usable) {
            usable = sessions.read(session -> schema.has(session, Migration.PARTICIPANTS_AND_TURNS)
                    && session.mayWrite("participant", participants, queues.holds())
                    && session.mayWrite("queue", queues.turns()));
        }
        return usable;
    }

    private <T> CompletableFuture<List<T>> ifUsable(Supplier<List<T>> work) {
        return Futures.call(() -> isUsable() ? work.get() : List.of());
    }

    private static <V> Map<String, V> toMap(List<Map.Entry<String, V>> entries) {
        return entries.stream().collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }
}
