package dev.saga.simulation;

import dev.saga.checker.Fault;
import dev.saga.checker.History;
import dev.saga.checker.Worker;
import dev.saga.internal.engine.shared.EngineSettings;
import dev.saga.internal.store.SagaRow;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** The nodes that take requests, and how they come and go. There is always a worker among them. */
final class Cluster {
    static final int LEASE = 6_000;
    static final int POLL = 1_000;
    static final int STEP_TIMEOUT = 8_000;
    static final int GRACE = 3_000;
    static final int ORPHAN_TIMEOUT = 10_000;
    private static final int SLACK = 1_000;
    private static final int PLENTY = 64;

    /** A time in which a node took sagas. */
    private record Shift(Node node, long from, long to) {}

    final List<Node> nodes = new ArrayList<>();
    /** The longest that a healthy request or answer takes; with 0, the store's futures are complete at once. */
    final int storeLatency;
    /** The most by which a node's estimate of the store's clock is off. */
    final int clockSkew;

    /** A small heap has room for one saga or two at a time. */
    final long heapBytes;

    private final World world;
    private final int concurrency;
    private final Map<String, Integer> limits;
    private final Map<Node, Long> workingSince = new LinkedHashMap<>();
    private final List<Shift> shifts = new ArrayList<>();

    private int booted;
    private long lastBoot;

    Cluster(World world) {
        this.world = world;
        storeLatency = world.dice.oneOf(List.of(0, 2, 10, 25));
        clockSkew = world.dice.percent(25) ? 5 : 0;
        concurrency = world.mischief.hasBacklog() ? 1 : world.dice.percent(75) ? PLENTY : world.dice.between(1, 3);
        heapBytes = world.dice.percent(5) ? world.dice.between(1_000, 60_000) : Long.MAX_VALUE;
        limits = world.dice.percent(10) ? Map.of("payment", 1) : Map.of();
    }

    History.Timing timing() {
        // Each wait may begin on a slow clock and end on a fast one, and a saga has up to seven in a row.
        long clockError = 16L * clockSkew;
        return new History.Timing(
                LEASE,
                POLL,
                SLACK,
                clockError,
                concurrency == PLENTY && limits.isEmpty() && heapBytes == Long.MAX_VALUE);
    }

    long lastBoot() {
        return lastBoot;
    }

    List<Worker> workers() {
        List<Shift> all = new ArrayList<>(shifts);
        workingSince.forEach((node, from) -> all.add(new Shift(node, from, Long.MAX_VALUE)));
        Map<Release, Set<String>> canRun = new HashMap<>();
        return all.stream()
                .map(shift -> new Worker(
                        shift.node.name,
                        shift.from,
                        shift.to,
                        canRun.computeIfAbsent(shift.node.release, this::sagasOf)))
                .toList();
    }

    private Set<String> sagasOf(Release release) {
        return world.database.table.rows().stream()
                .filter(row -> release.hasAllOf(world.blueprint(row, World.order(row))))
                .map(SagaRow::id)
                .collect(Collectors.toSet());
    }

    Node any() {
        return world.dice.oneOf(nodes);
    }

    void boot(Release release, boolean worker) {
        EngineSettings settings = new EngineSettings(
                worker,
                concurrency,
                limits,
                Duration.ofMillis(LEASE),
                Duration.ofMillis(POLL),
                Duration.ofMillis(STEP_TIMEOUT),
                Duration.ofMillis(GRACE),
                Duration.ofMillis(ORPHAN_TIMEOUT),
                Duration.ofSeconds(1),
                world.sharing.limitsOf(release));
        Node node = new Node(world, "n" + ++booted, release, settings);
        world.trace.add(node.name, "boots release", release.number, "with workers:", worker ? concurrency : 0, limits);
        nodes.add(node);
        lastBoot = world.now();
        node.after(0, () -> start(node));
    }

    void kill(Node node) {
        if (!node.dead()) {
            world.fault(Fault.Kind.DEATH, node.name, world.now(), world.now());
            endShift(node);
            retire(node, node.release);
            node.halt();
        }
    }

    /** Stops the node gracefully. Its process ends a little later, or its engine is started again. */
    void stop(Node node, Release successor) {
        long from = world.now();
        boolean[] stopped = {false};
        Runnable account = () -> {
            if (!stopped[0]) {
                stopped[0] = true;
                world.unfinished--;
                world.fault(Fault.Kind.STOP, node.name, from, world.now() + SLACK);
            }
        };
        if (!nodes.contains(node)) {
            return;
        }
        boolean restarts = successor == node.release && world.dice.percent(25);
        if (!restarts) {
            retire(node, successor);
        }
        world.unfinished++;
        world.trace.add(node.name, "is asked to stop");
        node.mourners.add(account);
        node.after(
                0,
                () -> node.spared(() -> {
                    endShift(node);
                    node.engine.stop().whenComplete((nothing, error) -> {
                        if (error != null) {
                            world.complaints.add("The stop of " + node.name + " failed: " + error);
                        }
                        if (world.mischief.only(Fault.Kind.STOP)
                                && world.database.table.rows().stream().anyMatch(node.store::holds)) {
                            world.complaints.add(node.name + " stopped without handing over its sagas.");
                        }
                        account.run();
                        node.after(world.dice.between(0, 500), restarts ? () -> restart(node) : node::halt);
                    });
                }));
    }

    private void restart(Node node) {
        if (nodes.contains(node)) {
            world.trace.add(node.name, "starts again");
            start(node);
        }
    }

    private void start(Node node) {
        node.spared(node.engine::start);
        if (node.worker) {
            workingSince.putIfAbsent(node, world.now());
        }
    }

    private void endShift(Node node) {
        Long from = workingSince.remove(node);
        if (from != null) {
            shifts.add(new Shift(node, from, world.now()));
        }
    }

    private void retire(Node node, Release successor) {
        if (!nodes.remove(node)) {
            return;
        }
        if (nodes.stream().anyMatch(other -> other.worker)) {
            world.plan(world.dice.between(0, 10_000), () -> boot(successor, node.worker));
        } else {
            boot(successor, true);
        }
    }
}
