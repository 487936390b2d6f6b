package dev.saga.chaos.rig;

import dev.saga.chaos.node.NodeSpec;
import dev.saga.chaos.node.Plans;
import dev.saga.checker.Plan;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;

/**
 * Stops a node with SIGSTOP, and times how long each saga then stands still. The table does not say which node holds or
 * locks a row, so every saga is timed, and every start that has no answer yet. The test's sagas wait at most 2 s for a
 * timer or a signal, so a longer standstill is the frozen node's doing. A saga that only waits for its parent or its
 * children is not timed, since they are.
 */
public final class Freeze {

    private static final Duration LONGEST_SLACK = Duration.ofSeconds(10);

    /** How much later than a lease and a poll a saga may move. By default, enough for a loaded machine. */
    public static final Duration SLACK =
            Duration.ofMillis(Long.getLong("chaos.slack-millis", LONGEST_SLACK.toMillis()));

    private static final Duration SAMPLE_INTERVAL = Duration.ofMillis(20);

    /** Live nodes lock rows too, but not the same ones at each of these samples. */
    private static final Set<Integer> LOCK_PROBES = Set.of(4, 8, 12);

    /** What a saga that stood still was waiting for. */
    public enum Cause {
        /** A claim, or a timer or signal. */
        UNCLAIMED,
        CLAIMED,
        LOCKED,
        /** An answer to its start. */
        NOT_STORED
    }

    /**
     * One saga's time in one position.
     *
     * @param moved false if it still stood when the watch ended
     * @param after its last call before that, and the node that made it
     */
    public record Standstill(String key, Cause cause, long millis, boolean moved, String after) {}

    /**
     * All standstills of one freeze.
     *
     * @param lease that of the frozen node
     */
    public record Outcome(List<Standstill> standstills, Duration lease) {

        /** Those that lasted longer than a lease, a poll and the slack. */
        public List<Standstill> late(Duration slack) {
            long bound = lease.plus(NodeSpec.POLL).plus(slack).toMillis();
            return standstills.stream()
                    .filter(still -> !still.moved() || still.millis() > bound)
                    .toList();
        }

        public long longest() {
            return standstills.stream().mapToLong(Standstill::millis).max().orElse(0);
        }

        /** The sagas that the frozen node held. A live node's move within a fraction of the lease. */
        public long held() {
            return standstills.stream()
                    .filter(still -> still.cause() == Cause.CLAIMED && still.millis() > lease.toMillis() / 3)
                    .count();
        }

        public long locked() {
            return standstills.stream()
                    .filter(still -> still.cause() == Cause.LOCKED)
                    .count();
        }

        @Override
        public String toString() {
            long unmoved = standstills.stream().filter(still -> !still.moved()).count();
            return held() + " sagas held, " + locked() + " locked, longest standstill " + longest() + " ms"
                    + (unmoved == 0 ? "" : ", and " + unmoved + " did not move");
        }
    }

    /**
     * A saga has moved when this changes. A signal raises the version of a saga that the frozen node holds, so while a
     * saga is claimed, only another claim or a live node's call counts.
     */
    private record Position(String sagaId, Cause cause, long claim, long version, Hold.Caught lastLiveCall) {}

    private record Stay(Position position, long since, String after) {}

    private final Cluster cluster;
    private final NodeProcess node;
    private final long began = System.nanoTime();
    private final Map<String, Stay> stays = new HashMap<>();
    private final List<Standstill> standstills = new ArrayList<>();
    private final Map<String, Integer> timesLocked = new HashMap<>();

    private Freeze(Cluster cluster, NodeProcess node) {
        this.cluster = cluster;
        this.node = node;
    }

    /** Returns when the process has stopped. Times count from then. */
    public static Freeze begin(Cluster cluster, NodeProcess node) {
        node.signal("STOP");
        return new Freeze(cluster, node);
    }

    /**
     * Returns when every saga that came to rest in the first half of the lease has moved, or long after it should have.
     * The node stays frozen. A standstill is rounded up at both ends, to the samples around it.
     */
    public Outcome watch() {
        long half = node.lease().toMillis() / 2;
        long limit = half
                + node.lease()
                        .plus(NodeSpec.POLL)
                        .plus(Collections.max(List.of(SLACK, LONGEST_SLACK)))
                        .toMillis();
        long previous = 0;
        for (int sample = 0; previous < limit; sample++) {
            long asked = elapsed();
            update(positions(), previous);
            previous = asked;
            if (LOCK_PROBES.contains(sample)) {
                lockedKeys().forEach(key -> timesLocked.merge(key, 1, Integer::sum));
            }
            if (asked > half && stays.values().stream().allMatch(stay -> stay.since() > half)) {
                break;
            }
            LockSupport.parkNanos(SAMPLE_INTERVAL.toNanos());
        }
        stays.forEach((key, stay) -> {
            if (stay.since() <= half) {
                record(key, stay, false);
            }
        });
        return new Outcome(List.copyOf(standstills), node.lease());
    }

    private void update(Map<String, Position> positions, long previousSample) {
        for (String key : List.copyOf(stays.keySet())) {
            if (!stays.get(key).position().equals(positions.get(key))) {
                record(key, stays.remove(key), true);
            }
        }
        positions.forEach((key, position) ->
                stays.computeIfAbsent(key, absent -> new Stay(position, previousSample, lastCall(position.sagaId()))));
    }

    private void record(String key, Stay stay, boolean moved) {
        Integer probes = timesLocked.remove(key);
        Cause cause = probes != null && probes == LOCK_PROBES.size()
                ? Cause.LOCKED
                : stay.position().cause();
        standstills.add(new Standstill(key, cause, elapsed() - stay.since(), moved, stay.after()));
    }

    private Map<String, Position> positions() {
        Object[] names = Plans.DEFINITIONS.keySet().stream().map(Plan::name).toArray();
        Map<String, Position> positions = new HashMap<>();
        cluster.unacknowledged().forEach(key -> positions.put(key, new Position("", Cause.NOT_STORED, 0, 0, null)));
        cluster.jdbc.query(
                "SELECT id, idempotency_key, claim, version FROM sagas" + " WHERE name IN (" + marks(names.length)
                        + ") AND due_at < '9000-01-01' AND status <> 'STUCK'",
                row -> {
                    String id = row.getString(1);
                    long claim = row.getLong(3);
                    positions.put(
                            row.getString(2),
                            claim == 0
                                    ? new Position(id, Cause.UNCLAIMED, 0, row.getLong(4), null)
                                    : new Position(id, Cause.CLAIMED, claim, 0, lastLiveCall(id)));
                },
                names);
        return positions;
    }

    private String lastCall(String sagaId) {
        return cluster.participants
                .lastCall(sagaId)
                .map(call -> (call.request().undo() ? "undo of " : "")
                        + call.request().step() + " on "
                        + (call.node().equals(node.name()) ? "the frozen node" : call.node()))
                .orElse("no call");
    }

    private Hold.Caught lastLiveCall(String sagaId) {
        return cluster.participants
                .lastCall(sagaId)
                .filter(call -> !call.node().equals(node.name()))
                .orElse(null);
    }

    private Set<String> lockedKeys() {
        Set<String> keys = new HashSet<>(stays.keySet());
        keys.removeIf(key -> stays.get(key).position().cause() == Cause.NOT_STORED);
        List<String> all = List.copyOf(keys);
        // Citus locks the rows of one shard at a time.
        int atOnce = cluster.spec.distributed() ? 1 : all.size();
        for (int from = 0; from < all.size(); from += atOnce) {
            cluster.jdbc
                    .queryForList(
                            "SELECT idempotency_key FROM sagas WHERE idempotency_key IN (" + marks(atOnce)
                                    + ") FOR UPDATE SKIP LOCKED",
                            String.class,
                            all.subList(from, from + atOnce).toArray())
                    .forEach(keys::remove);
        }
        return keys;
    }

    private static String marks(int count) {
        return String.join(", ", Collections.nCopies(count, "?"));
    }

    private long elapsed() {
        return Duration.ofNanos(System.nanoTime() - began).toMillis();
    }
}
