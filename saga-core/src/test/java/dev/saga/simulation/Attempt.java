package dev.saga.simulation;

import dev.saga.SagaStatus;
import dev.saga.checker.Fault;
import dev.saga.internal.engine.platform.AttemptInfo;
import dev.saga.internal.store.SagaRow;
import java.util.function.Supplier;

/**
 * The thread of one attempt. One real thread cannot block, so the time passes first, then the body runs in an instant,
 * and then its result takes a while to get back to the engine.
 */
final class Attempt {
    private static final int BLOCKED = 60_000;

    final Node node;
    final long launched;
    long began;
    /** How long the reply takes once the participant has acted. */
    int replyMillis;
    /** Whether the body is to throw because it was interrupted. */
    boolean gaveUp;

    long interruptedAt;

    private final World world;
    private final AttemptInfo info;
    private final Supplier<Runnable> body;
    private final Runnable onDeath = this::nodeDied;
    private long bodyAt;
    private boolean ran;
    private boolean over;

    /** The body returns what hands its result to the engine. */
    Attempt(World world, Node node, AttemptInfo info, Supplier<Runnable> body) {
        this.world = world;
        this.node = node;
        this.info = info;
        this.body = body;
        this.launched = world.now();
    }

    void begin() {
        began = world.now();
        Dice dice = world.dice;
        world.unfinished++;
        node.mourners.add(onDeath);
        trace("begins");
        SagaRow row = world.database.row(info.sagaId()).orElse(null);
        if (row == null || (!node.store.holds(row) && row.status() != SagaStatus.ABANDONED)) {
            world.complaints.add(node.name + " began " + info + " without holding the claim.");
        }
        replyMillis = dice.between(0, dice.percent(15) ? 400 : 10);
        int pace = dice.between(1, world.mischief.hasBacklog() ? 12 : 100);
        runBodyIn(pace <= 4 ? BLOCKED : dice.between(0, pace <= 10 ? 9_000 : pace <= 30 ? 1_500 : 30));
        if (interruptedAt != 0) {
            heedInterrupt();
        }
        world.mischief.duringAttempt(node);
    }

    void interrupt() {
        if (over || interruptedAt != 0 || node.dead()) {
            return;
        }
        interruptedAt = world.now();
        trace("is interrupted");
        world.reached(Situation.ATTEMPT_INTERRUPTED);
        if (began != 0 && !ran) {
            heedInterrupt();
        }
    }

    private void heedInterrupt() {
        gaveUp = world.dice.percent(60);
        int linger = gaveUp ? world.dice.between(0, 5) : world.dice.between(0, Cluster.GRACE - 1_000);
        runBodyIn(world.mischief.hangs() ? Cluster.GRACE + world.dice.between(0, 15_000) : linger);
    }

    private void runBodyIn(long millis) {
        long at = world.now() + millis;
        bodyAt = at;
        node.after(millis, () -> {
            if (bodyAt == at && !ran) {
                run();
            }
        });
    }

    private void run() {
        long lockedFor = world.database.lockedFor(info.sagaId());
        if (lockedFor > 0) {
            runBodyIn(lockedFor);
            return;
        }
        if (world.now() - began >= BLOCKED && interruptedAt == 0 && world.faults.isEmpty()) {
            world.complaints.add(info + " was never interrupted");
        }
        if (world.now() - began > Cluster.LEASE) {
            world.reached(Situation.ATTEMPT_OUTLASTED_LEASE);
        }
        ran = true;
        Runnable done = world.participants.serve(this, body);
        node.after(replyMillis, () -> {
            finish();
            done.run();
        });
    }

    /** A request that had left the node still reaches its participant, perhaps after the takeover. */
    private void nodeDied() {
        finish();
        if (!ran && world.dice.percent(60)) {
            ran = true;
            world.plan(
                    world.dice.percent(75) ? 0 : world.dice.between(0, 12_000),
                    () -> world.participants.serve(this, body));
        } else if (!ran) {
            world.sharing.neverArrives(info.step(), began);
        }
    }

    private void finish() {
        over = true;
        world.unfinished--;
        node.mourners.remove(onDeath);
        if (interruptedAt != 0 && world.now() - interruptedAt >= Cluster.GRACE) {
            world.fault(Fault.Kind.HUNG, node.name, interruptedAt, world.now());
        }
    }

    private void trace(String what) {
        world.trace.add(
                node.name, info.sagaId(), info.compensation() ? "undo" : "action", info.step(), info.attempt(), what);
    }
}
