package dev.saga.chaos.run;

import dev.saga.chaos.http.HttpParticipants;
import dev.saga.chaos.http.HttpReport;
import dev.saga.chaos.node.NodeSpec;
import dev.saga.chaos.node.Order;
import dev.saga.chaos.rig.Cluster;
import dev.saga.chaos.rig.Hold;
import dev.saga.chaos.rig.Waits;
import dev.saga.chaos.servers.Citus;
import dev.saga.chaos.servers.Server;
import dev.saga.checker.Fault;
import dev.saga.checker.History;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;

/** The load comes in waves. The first is calm, and each of the others takes one blow. */
final class ChaosRun {

    /** How the steps reach their participants. */
    enum Transport {
        /** Through a proxy that does mischief, to a service behind the guard. */
        HTTP,
        /** Over the nodes' standard streams, which costs the cores far less. */
        STREAMS
    }

    private static final Duration LEASE = Duration.ofSeconds(4);
    private static final int LARGE_DUE_AT_ONCE = 60;
    private static final int LARGE_STARTED_ON_NODES = 15;

    /** Its wave is stretched, so that orders keep coming while shards move. */
    private static final int WAVES_PER_REBALANCE = 3;

    private final Server server;
    private final List<Blow> blows;
    private final int orders;
    private final Duration wave;
    private final Random random;

    /** @param wave how long each wave's orders take to arrive */
    ChaosRun(Server server, List<Blow> blows, int orders, Duration wave, Random random) {
        this.server = server;
        this.blows = blows;
        this.orders = orders;
        this.wave = wave;
        this.random = random;
    }

    Report run(Transport transport) throws Exception {
        server.start();
        List<Fate> fates = Fate.draw(orders, random);
        try (Cluster cluster = new Cluster(NodeSpec.of(server.url(server.ports()), server.user(), "")
                        .withLease(LEASE));
                Fleet fleet = new Fleet(cluster, server)) {
            Customers customers = new Customers(cluster, fleet, fates);
            cluster.participants.follow(customers);
            Optional<HttpParticipants> http = transport == Transport.HTTP
                    ? Optional.of(new HttpParticipants(
                            Server.named(server instanceof Citus ? "postgresql" : Settings.DATABASE),
                            cluster.participants,
                            new ProxyScript(Settings.SEED, fates, customers)))
                    : Optional.empty();
            try {
                http.map(HttpParticipants::url).ifPresent(cluster::callParticipantsAt);
                fleet.boot();
                http.ifPresent(HttpParticipants::awaitReady);
                long began = System.nanoTime();
                Saboteur saboteur = new Saboteur(cluster, fleet, server, random);
                List<Blow.Dealt> dealt = runWaves(cluster, customers, saboteur);
                settle(cluster, customers);
                if (http.isPresent()) {
                    http.get().settle();
                    // A command that the proxy delivers last is confirmed once more.
                    awaitRest(cluster, customers);
                }
                Duration took = Duration.ofNanos(System.nanoTime() - began);
                History history = cluster.history(LEASE);
                Optional<HttpReport> effects = http.map(service -> service.report(history.sagas()));
                return new Report(history, effects, fates, dealt, saboteur.freezes(), customers.errors(), took);
            } finally {
                customers.leave();
                http.ifPresent(HttpParticipants::close);
            }
        }
    }

    private List<Blow.Dealt> runWaves(Cluster cluster, Customers customers, Saboteur saboteur) throws Exception {
        int size = orders / (blows.size() + 1);
        Duration interval = wave.dividedBy(size);
        int from = orders - size * blows.size();
        Waits.get(customers.place(0, from, Order::of, interval));
        List<Blow.Dealt> dealt = new ArrayList<>();
        for (Blow blow : blows) {
            // A backlog would keep the wave's own sagas from running while its blow falls.
            Waits.until("the nodes have caught up", () -> cluster.moving() < size / 2);
            CompletableFuture<Void> load;
            if (blow == Blow.LARGE_CONTEXTS) {
                dealt.add(floodWithLargeContexts(cluster, customers, saboteur, from, interval));
                load = customers.place(
                        from + LARGE_DUE_AT_ONCE + LARGE_STARTED_ON_NODES, from + size, Order::of, interval);
            } else if (blow == Blow.RANDOM_FREEZE) {
                load = customers.place(from, from + size, Order::of, interval);
                dealt.add(saboteur.freezeAtRandom());
            } else {
                Hold hold = saboteur.aim(blow, from + size / 10 + random.nextInt(size / 5));
                load = customers.place(
                        from,
                        from + size,
                        Order::of,
                        blow == Blow.REBALANCE ? interval.multipliedBy(WAVES_PER_REBALANCE) : interval);
                dealt.add(saboteur.deal(blow, hold, load));
            }
            Waits.get(load);
            from += size;
        }
        return dealt;
    }

    /** Returns once they have ended, so that the next blow's takeovers are not timed on a full heap. */
    private static Blow.Dealt floodWithLargeContexts(
            Cluster cluster, Customers customers, Saboteur saboteur, int from, Duration interval) {
        long at = System.currentTimeMillis();
        int started = from + LARGE_DUE_AT_ONCE;
        customers.placeLargeTogether(from, started);
        Waits.get(customers.place(
                started,
                started + LARGE_STARTED_ON_NODES,
                number -> Order.of(number).large(),
                interval));
        // On MariaDB several nodes run out of heap, and their replacements boot one after another within this wait.
        Waits.until("the large sagas are at rest", Waits.PATIENCE.multipliedBy(3), () -> {
            saboteur.replaceNodesThatRanOutOfHeap();
            return customers.areAnswered() && cluster.moving() == 0;
        });
        cluster.record(Fault.Kind.JVM_ERROR, Fault.EVERY_NODE, at);
        return new Blow.Dealt(Blow.LARGE_CONTEXTS, Fault.EVERY_NODE, at, LARGE_DUE_AT_ONCE + LARGE_STARTED_ON_NODES);
    }

    private static void settle(Cluster cluster, Customers customers) {
        awaitRest(cluster, customers);
        cluster.resolveDoubtfulPivots();
        awaitRest(cluster, customers);
    }

    /** A saga that does not end in time is left for the checker to name. */
    private static void awaitRest(Cluster cluster, Customers customers) {
        long limit = System.nanoTime() + Waits.PATIENCE.toNanos() * 3 / 4;
        Waits.until(
                "all sagas are at rest",
                () -> (customers.areAnswered() && cluster.moving() == 0) || System.nanoTime() - limit > 0);
    }
}
