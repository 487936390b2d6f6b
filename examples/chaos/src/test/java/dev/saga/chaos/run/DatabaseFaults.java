package dev.saga.chaos.run;

import dev.saga.chaos.node.Command;
import dev.saga.chaos.rig.Cluster;
import dev.saga.chaos.rig.Hold;
import dev.saga.chaos.rig.Proxy;
import dev.saga.chaos.rig.Waits;
import dev.saga.chaos.servers.Citus;
import dev.saga.chaos.servers.Postgres;
import dev.saga.chaos.servers.Server;
import dev.saga.checker.Fault;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntSupplier;

/** The blows that fall on the database, or on the way to it. Each meets every node. */
final class DatabaseFaults {

    private static final int COMMITS_LOST_PER_NODE = 5;

    /** Most of a pool of ten, and more than a step has attempts. */
    private static final int SESSIONS_IN_USE = 8;

    private final Cluster cluster;
    private final Fleet fleet;
    private final Server server;
    private final Random random;

    DatabaseFaults(Cluster cluster, Fleet fleet, Server server, Random random) {
        this.cluster = cluster;
        this.fleet = fleet;
        this.server = server;
        this.random = random;
    }

    /** Releases the hold once the blow has struck. Returns the count of {@link Blow.Dealt}. */
    int deal(Blow blow, Hold hold, CompletableFuture<?> load) throws Exception {
        long at = System.currentTimeMillis();
        int count = switch (blow) {
            case CUT -> cut(hold, load);
            case READ_ONLY -> makeReadOnly(hold);
            case TABLE_LOCK -> lockTable(hold);
            case RESTART, FAILOVER -> crash(blow, hold);
            case WORKER_RESTART -> crashWorker(hold);
            case REBALANCE -> rebalance(hold, load);
            default -> throw new IllegalArgumentException(blow + " falls on a node");
        };
        if (blow != Blow.CUT) {
            Waits.until(
                    "every node has found the database",
                    () -> fleet.places.stream()
                            .allMatch(place -> place.node.vitals().storeReachable()));
        }
        Fault.Kind kind = switch (blow) {
            case CUT -> Fault.Kind.LOST_ANSWER;
            case TABLE_LOCK, REBALANCE -> Fault.Kind.LOCK;
            default -> Fault.Kind.OUTAGE;
        };
        cluster.record(kind, Fault.EVERY_NODE, at);
        return count;
    }

    private int cut(Hold hold, CompletableFuture<?> load) {
        hold.release();
        int before = lostCommits();
        for (Proxy proxy : fleet.proxies()) {
            int enough = proxy.lostCommits() + COMMITS_LOST_PER_NODE;
            Random dice = new Random(random.nextLong());
            proxy.loseCommitAnswers(() -> proxy.lostCommits() < enough && dice.nextInt(5) == 0);
        }
        Waits.until(
                "the answers are lost",
                () -> lostCommits() - before >= Fleet.SIZE * COMMITS_LOST_PER_NODE || load.isDone());
        fleet.proxies().forEach(proxy -> proxy.loseCommitAnswers(() -> false));
        return lostCommits() - before;
    }

    /**
     * The application goes on serving requests, so its pool fills with read-only sessions, and keeps them after the
     * spell. The transactional steps that waited then meet those.
     */
    private int makeReadOnly(Hold hold) {
        server.beginReadOnly();
        hold.release();
        int kept = mostUntilLeaseIsOver(() ->
                fleet.places.stream()
                        .map(place -> place.node.ask(new Command.UsePool(SESSIONS_IN_USE)))
                        .toList()
                        .stream()
                        .mapToInt(Waits::get)
                        .sum());
        server.endReadOnly();
        return kept;
    }

    private int lockTable(Hold hold) throws SQLException {
        try (Connection lock = server.lockSagas()) {
            hold.release();
            int waiting = mostUntilLeaseIsOver(server::waitingSessions);
            lock.rollback();
            return waiting;
        }
    }

    private int crash(Blow blow, Hold hold) throws Exception {
        server.crash();
        hold.release();
        if (blow == Blow.FAILOVER) {
            ((Postgres) server).failOver();
        } else {
            server.restart();
        }
        return 0;
    }

    private int crashWorker(Hold hold) throws Exception {
        ((Citus) server).crashWorker(random, hold::release);
        return 0;
    }

    private int rebalance(Hold hold, CompletableFuture<?> load) throws Exception {
        Citus citus = (Citus) server;
        hold.release();
        citus.addWorker();
        return citus.rebalance(() -> !load.isDone());
    }

    /** Lets every lease lapse, and returns the largest count that was taken meanwhile, which is more than none. */
    private int mostUntilLeaseIsOver(IntSupplier count) {
        long end = System.nanoTime() + cluster.spec.lease().plusSeconds(1).toNanos();
        int[] most = {0};
        Waits.until("the lease is over, and the fault has met work", () -> {
            most[0] = Math.max(most[0], count.getAsInt());
            return most[0] > 0 && System.nanoTime() - end > 0;
        });
        return most[0];
    }

    private int lostCommits() {
        return fleet.proxies().stream().mapToInt(Proxy::lostCommits).sum();
    }
}
