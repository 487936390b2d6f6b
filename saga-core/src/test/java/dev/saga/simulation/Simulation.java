package dev.saga.simulation;

import dev.saga.SagaStatus;
import dev.saga.checker.Checker;
import dev.saga.checker.Ending;
import dev.saga.checker.Fault;
import dev.saga.checker.History;
import dev.saga.checker.Link;
import dev.saga.checker.Plan;
import dev.saga.checker.Shared;
import dev.saga.checker.Violation;
import dev.saga.internal.engine.shared.Views;
import dev.saga.internal.key.ChildKeys;
import dev.saga.internal.machine.Machine;
import dev.saga.internal.store.SagaRow;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** One seed's run: draws an application and its fate, plays it until all is quiet, and asks the checker. */
final class Simulation {
    private static final long HORIZON = 20 * 60_000;
    private static final int MOST_EVENTS = 500_000;

    /**
     * How a run went.
     *
     * @param complaints what went wrong besides the checker's rules
     */
    record Report(
            long digest, List<Violation> violations, List<String> complaints, Set<Object> reached, History history) {

        List<String> problems() {
            List<String> problems = new ArrayList<>(complaints);
            violations.forEach(violation -> problems.add(violation.toString()));
            return problems;
        }
    }

    private final World world;
    private boolean settled;

    private Simulation(World world) {
        this.world = world;
    }

    static Report run(long seed) {
        return run(seed, null);
    }

    /** Also hands each line of the trace to the reader. */
    static Report run(long seed, Consumer<String> reader) {
        World world = new World(seed, reader);
        try (EngineLog log = new EngineLog(world)) {
            Simulation simulation = new Simulation(world);
            simulation.setUp();
            simulation.play();
            return simulation.judge();
        } catch (RuntimeException e) {
            throw new AssertionError("Seed " + seed + " threw.", e);
        }
    }

    private void setUp() {
        Blueprints blueprints = new Blueprints(world);
        if (world.shaped) {
            drawShapedReleases(
                    new ShapedBlueprints(world.dice, blueprints), new MessageBlueprints(world, world.dice, blueprints));
        } else {
            drawReleases(blueprints);
        }
        if (world.shared) {
            world.sharing.draw();
        }
        world.cluster.boot(world.releases.get(0), true);
        for (int more = world.dice.between(0, 2); more > 0; more--) {
            world.cluster.boot(world.releases.get(0), world.dice.percent(85));
        }
        world.callers.begin();
        world.mischief.begin();
    }

    private void drawShapedReleases(ShapedBlueprints blueprints, MessageBlueprints messages) {
        List<Blueprint> first = withMessages(blueprints.draw(), messages::draw);
        world.releases.add(new Release(world, 0, first));
        if (world.mischief.includes(Fault.Kind.DEPLOY)) {
            world.releases.add(
                    new Release(world, 1, withMessages(blueprints.nextRelease(first), messages::nextRelease)));
        }
    }

    private List<Blueprint> withMessages(List<Blueprint> blueprints, UnaryOperator<Blueprint> change) {
        return world.messages ? blueprints.stream().map(change).toList() : blueprints;
    }

    private void drawReleases(Blueprints blueprints) {
        List<Blueprint> first = new ArrayList<>(List.of(blueprints.draw("payment")));
        if (world.dice.percent(50)) {
            first.add(blueprints.draw("booking"));
        }
        world.releases.add(new Release(world, 0, first));
        if (world.mischief.includes(Fault.Kind.DEPLOY)) {
            drawLaterReleases(blueprints, first);
        }
    }

    private void drawLaterReleases(Blueprints blueprints, List<Blueprint> first) {
        boolean twoLackAStep = world.dice.percent(30);
        Blueprint payment = twoLackAStep
                ? blueprints.nextRelease(first.get(0), Blueprints.Change.REMOVE)
                : blueprints.nextRelease(first.get(0));
        List<Blueprint> second = new ArrayList<>(List.of(payment));
        if (world.dice.percent(60)) {
            second.add(first.size() > 1 ? blueprints.nextRelease(first.get(1)) : blueprints.draw("booking"));
        }
        world.releases.add(new Release(world, 1, second));
        if (twoLackAStep) {
            world.releases.add(new Release(world, 2, List.of(blueprints.nextRelease(payment, Blueprints.Change.ADD))));
        }
    }

    private void play() {
        watch();
        // Sagas that take turns need many times as long.
        long scale = world.shared ? 6 : 1;
        while (!settled
                && world.now() < Agenda.EPOCH + scale * HORIZON
                && world.agenda.eventsAdded() < scale * MOST_EVENTS) {
            world.agenda.runNext();
        }
        if (!settled) {
            world.complaints.add("The run never came to rest; " + world.unfinished + " calls or attempts are open.");
        }
        for (Node node : world.cluster.nodes) {
            world.sharing.limitsOf(node.release).keySet().stream()
                    .filter(participant -> settled && node.engine.callsUnderWay(participant) > 0)
                    .forEach(participant ->
                            world.complaints.add(node.name + " has kept a permit of " + participant + "."));
        }
    }

    /** A stuck saga may yet resume unaided, so it is given a lease and some polls. */
    private void watch() {
        if (world.unfinished == 0 && world.faults.stream().noneMatch(this::lingers)) {
            List<SagaRow> open = world.database.table.rows().stream()
                    .filter(row -> row.endedAt() == 0)
                    .toList();
            long quiet = world.now() - Math.max(world.database.lastWrite(), world.cluster.lastBoot());
            settled = open.stream().allMatch(this::awaitsOperator)
                    && quiet > (open.isEmpty() ? 0 : Cluster.LEASE + 3 * Cluster.POLL)
                    && !world.sharing.holdsSagas()
                    && world.cluster.nodes.stream()
                            .allMatch(node -> node.engine.health().busy() == 0);
        }
        world.agenda.after(world.dice.between(500, 1_500), this::watch);
    }

    /** Another branch of a stuck saga may still have a timer to wait for. */
    private boolean awaitsOperator(SagaRow row) {
        return row.dueAt() == Machine.NEVER
                || (row.status() == SagaStatus.STUCK && row.dueAt() + Cluster.LEASE + 3 * Cluster.POLL < world.now());
    }

    private boolean lingers(Fault fault) {
        return fault.to() != Long.MAX_VALUE && fault.to() + Cluster.LEASE + 3 * Cluster.POLL > world.now();
    }

    private Report judge() {
        List<Ending> endings =
                world.database.table.rows().stream().map(this::ending).toList();
        History history = new History(
                endings,
                world.participants.ledger,
                world.answers,
                world.faults,
                world.cluster.timing(),
                world.functionFailures,
                world.cluster.workers(),
                world.database.changes,
                world.database.table.rows().stream()
                        .flatMap(row -> ChildKeys.parentOf(row.key()).stream()
                                .map(parent -> new Link(
                                        row.id(), parent, World.order(row).place())))
                        .toList(),
                world.database.snapshots,
                world.shared ? world.sharing.log() : Shared.NOTHING);
        world.reached.addAll(Situation.foundIn(history));
        if (world.faults.isEmpty()) {
            world.reached(Situation.NO_FAULT);
        }
        if (!history.timing().workersFree()) {
            world.reached(Situation.WORKERS_SCARCE);
        }
        return new Report(world.trace.digest(), Checker.check(history), world.complaints, world.reached, history);
    }

    private Ending ending(SagaRow row) {
        Order order = World.order(row);
        Blueprint blueprint = world.blueprint(row, order);
        boolean neverStarted = Database.neverStarted(row);
        if (neverStarted) {
            world.reached(Situation.CHILD_STOPPED_BEFORE_ITS_START);
        }
        Plan plan = neverStarted ? new Plan(row.name(), List.of(), 0) : blueprint.plan(order, world.shared);
        Ending stored = Ending.of(Views.execution(row), order.fingerprint(), plan, order.marks());
        if (stored.failure() != null) {
            world.reached(stored.failure().kind());
        }
        if (stored.status() == SagaStatus.COMPLETED) {
            for (var step : stored.plan().steps()) {
                world.reached(step.kind());
                step.traits().forEach(world::reached);
            }
            if (blueprint.stages().stream().anyMatch(stage -> stage.size() > 1)) {
                world.reached(Situation.PARALLEL_GROUP);
            }
        }
        return new Ending(
                stored.sagaId(),
                stored.key(),
                stored.fingerprint(),
                stored.plan(),
                stored.status(),
                stored.startedAt(),
                stored.endedAt(),
                Operators.reason(stored.failure()),
                stored.incidents().stream().map(Operators::reason).toList(),
                stored.marks());
    }
}
