package dev.saga.jdbc.internal.dialect.postgres;

import dev.saga.internal.store.Claim;
import dev.saga.jdbc.internal.sql.Dialect;
import dev.saga.jdbc.internal.sql.SagaTable;
import dev.saga.jdbc.internal.sql.Session;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Spares PostgreSQL the claims of an idle node while they are slow. A claim passes over the dead index entries of the
 * sagas that have ended, and a long snapshot keeps those alive. So after slow claims that found nothing, a poll first
 * asks only whether a saga has fallen due since the last one.
 *
 * <p>That misses a saga whose write was long in committing, or whose row was locked. So a whole claim is still made
 * once a lease, and after each transaction of this node's callers. This object's monitor guards the fields that change.
 */
final class IdlePolls {

    /** A claim on a clean table takes a hundredth of this. */
    private static final Duration SLOW = Duration.ofMillis(5);

    /** One may be slow by chance, or because it marks dead entries for the next to skip. */
    private static final int SLOW_IN_A_ROW = 3;

    /** Whole claims take about one part in this many of the time. */
    private static final int PAUSE_PER_CLAIM = 1_000;

    /** A write's due time is earlier than its commit, and rarely by more than this. */
    private static final long LOOK_BACK_MILLIS = 2_000;

    private static final String ANY_DUE = """
            SELECT %s, EXISTS (
              SELECT FROM %s WHERE name = ANY (?::text[]) AND due_at BETWEEN ? AND statement_timestamp())""";

    /** No saga of these names was due at this time of the database's. It is trusted until that one of the node's. */
    private record Idle(List<String> names, long at, long trustedUntil) {}

    private record Answer(long at, boolean anyDue) {}

    private final String anyDue;
    private @Nullable Idle idle;
    private int slowClaims;
    private long doubts;

    IdlePolls(SagaTable table, Dialect dialect) {
        this.anyDue = ANY_DUE.formatted(dialect.millis(dialect.now()), table.name());
    }

    /** The value to pass to {@link #foundNothing} for a claim that is about to be sent. */
    synchronized long mark() {
        return doubts;
    }

    /** True if the claim can be left out. It costs no statement while claims are quick. */
    boolean isStillIdle(Session session, Claim claim) throws SQLException {
        long mark = mark();
        Idle known = trusted();
        if (known == null || !known.names().containsAll(claim.names())) {
            return false;
        }
        List<Object> args =
                List.of(known.names().toArray(String[]::new), Instant.ofEpochMilli(known.at() - LOOK_BACK_MILLIS));
        Answer answer = session.queryByIndex(anyDue, args, row -> new Answer(row.getLong(1), row.getBoolean(2)))
                .get(0);
        trust(mark, answer.anyDue() ? null : new Idle(known.names(), answer.at(), known.trustedUntil()));
        return !answer.anyDue();
    }

    /** A whole claim began at this time of the database's, took so long there, and found no saga. */
    synchronized void foundNothing(long mark, Claim claim, long at, Duration took) {
        slowClaims = took.compareTo(SLOW) < 0 ? 0 : Math.min(slowClaims + 1, SLOW_IN_A_ROW);
        long pause = Math.min(took.toNanos() * PAUSE_PER_CLAIM, claim.lease().toNanos());
        trust(mark, slowClaims < SLOW_IN_A_ROW ? null : new Idle(claim.names(), at, System.nanoTime() + pause));
    }

    /** The next claim is a whole one. */
    synchronized void doubt() {
        doubts++;
        idle = null;
    }

    private synchronized @Nullable Idle trusted() {
        return idle != null && idle.trustedUntil() - System.nanoTime() > 0 ? idle : null;
    }

    private synchronized void trust(long mark, @Nullable Idle found) {
        idle = mark == doubts ? found : null;
    }
}
