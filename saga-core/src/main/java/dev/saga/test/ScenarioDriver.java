package dev.saga.test;

import dev.saga.Incident;
import dev.saga.Resolution;
import dev.saga.SagaDetails;
import dev.saga.SagaDetails.StepStatus;
import dev.saga.internal.engine.platform.AttemptInfo;
import dev.saga.internal.engine.shared.Views;
import dev.saga.internal.support.Futures;
import dev.saga.test.InjectedFault.Kind;
import dev.saga.test.InjectedFault.Point;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Drives one scenario: injects its faults, sends the test's replies, and retries incidents as an operator would. */
final class ScenarioDriver {

    /**
     * A place where something could go wrong. For a compensation and its reply, {@code variant} says whether its action
     * was in doubt and took effect; for a late call, whether it took effect; for other places, on which {@link #branch}
     * they were reached. The count is that of the signals that a wait had accepted.
     */
    record Reached(Point point, String name, String variant, int count) {}

    private enum Stage {
        NO_FAULT,
        FAULTED,
        LIFTED
    }

    final Scenario scenario;
    final Set<InjectedFault> happened = new HashSet<>();
    final ScenarioSignals signals;
    final LateCalls lateCalls;
    final ScenarioHolds holds;
    private final Sandbox sandbox;
    private final Set<Reached> reached = new LinkedHashSet<>();
    private final Map<StepPath, Integer> mostSignals = new LinkedHashMap<>();
    private final Map<StepPath, String> undoVariants = new HashMap<>();
    private String branch = "";
    private boolean lifted;
    private Stage stage = Stage.NO_FAULT;

    ScenarioDriver(Scenario scenario, Sandbox sandbox) {
        this.scenario = scenario;
        this.sandbox = sandbox;
        this.signals = new ScenarioSignals(this, sandbox);
        this.lateCalls = new LateCalls(this, sandbox);
        this.holds = new ScenarioHolds(this, sandbox);
    }

    /** A wait for many signals is tried after its first, its second, and the most that left it open. */
    Set<Reached> reached() {
        Set<Reached> all = new LinkedHashSet<>(reached);
        mostSignals.forEach((path, most) -> Stream.of(1, Math.min(2, most), most)
                .forEach(count -> all.add(new Reached(Point.SOME_SIGNALS, path.toString(), "", count))));
        return all;
    }

    /**
     * The last fault that gave a {@code firstOf} another winner, or a wait fewer signals. The steps after it are explored
     * again, since there is then something else to undo.
     */
    String branch() {
        return lifted ? "" : branch;
    }

    /** Returns the scenario's fault for this attempt, if it has one. */
    @Nullable
    Fault beforeAttempt(AttemptInfo attempt, StepPath path) {
        String name = path.toString();
        if (!attempt.compensation()) {
            reach(Point.ACTION, path, branch());
            if (triggers(Kind.CANCEL_DURING, name)) {
                cancel(attempt.sagaId());
            }
        }
        Point point = attempt.compensation() ? Point.COMPENSATION : Point.ACTION;
        for (InjectedFault injected : scenario.faults()) {
            Fault fault = FaultSchedule.nth(injected.faults(), attempt.attempt());
            if (fault != null
                    && injected.kind().point == point
                    && injected.name().equals(name)
                    && triggers(injected.kind(), injected.name())) {
                return fault;
            }
        }
        return null;
    }

    /** The hint for a compensation that has had no reply; empty text for any other attempt. */
    String noReply(AttemptInfo attempt) {
        return Story.stepOf(sandbox.details(attempt.sagaId()), attempt.step())
                .filter(step ->
                        attempt.compensation() && step.compensationSignal().isPresent())
                .map(step -> " " + Story.noReply(step))
                .orElse("");
    }

    boolean restartsAfter(AttemptInfo attempt, StepPath path) {
        return !attempt.compensation() && attempt.attempt() == 1 && triggers(Kind.RESTART_AFTER, path.toString());
    }

    void compensating(StepPath path, boolean inDoubt, boolean tookEffect) {
        String variant = inDoubt + "/" + tookEffect;
        undoVariants.put(path, variant);
        reach(Point.COMPENSATION, path, variant);
    }

    void reach(Point point, StepPath path, String variant) {
        if (path.sampled()) {
            reached.add(new Reached(point, path.toString(), variant, 0));
        }
    }

    void reachShared(Point point, String name) {
        reached.add(new Reached(point, name, "", 0));
    }

    void reachUndoReply(StepPath path) {
        reach(Point.UNDO_REPLY, path, undoVariants.getOrDefault(path, ""));
    }

    void reachCount(StepPath path, int count) {
        if (path.sampled()) {
            mostSignals.merge(path, count, Math::max);
        }
    }

    /** Called when the engine is idle, to send the late calls, signals, cancels and retries that are due. */
    void whenIdle() {
        lateCalls.deliver();
        // Every saga is visited again after the first fault, and again once that fault is lifted.
        Stage present = lifted ? Stage.LIFTED : happened.isEmpty() ? Stage.NO_FAULT : Stage.FAULTED;
        if (present != stage) {
            stage = present;
            sandbox.visitAllAgain();
        }
        sandbox.changes.visit(row -> {
            if (!row.status().isEnded()) {
                SagaDetails saga = Views.details(row, sandbox.store.sharing());
                holds.attend(saga);
                for (SagaDetails.Step step : saga.steps()) {
                    if (attend(row.id(), step) && step.firstOf()) {
                        // It has won, and the other members no longer wait.
                        break;
                    }
                }
                saga.steps().forEach(step -> signals.releaseLateReplies(row.id(), step));
                liftIfStuck(saga.execution().incidents());
            }
        });
    }

    /** True if the step has accepted a reply. */
    private boolean attend(String sagaId, SagaDetails.Step step) {
        StepPath path = sandbox.paths.of(sagaId, step.name(), OptionalInt.empty());
        Stream<StepPath> retrying = Stream.concat(
                Stream.of(path).filter(own -> step.status() == StepStatus.RETRYING),
                step.items().stream()
                        .filter(item -> item.status() == StepStatus.RETRYING)
                        .map(item -> sandbox.paths.of(sagaId, step.name(), OptionalInt.of(item.index()))));
        if (retrying.anyMatch(each -> triggers(Kind.LOSES_REPLY_THEN_CANCELLED, each.toString()))) {
            cancel(sagaId);
        } else if (step.status() == StepStatus.WAITING) {
            // A wait that makes a branch would be cancelled before it came to that.
            reach(Point.WAIT, path, step.firstOf() || step.acceptedSignals().isPresent() ? "" : branch());
            if (triggers(Kind.CANCEL_WAITING, path.toString()) && cancel(sagaId)) {
                return false;
            }
            return !signals.stopsAfterSome(sagaId, step)
                    && step.signal().isPresent()
                    && signals.reply(sagaId, step, step.signal().get());
        } else if (step.status() == StepStatus.COMPENSATION_SENT) {
            return signals.reply(sagaId, step, step.compensationSignal().orElseThrow());
        }
        return false;
    }

    /** From the pivot on, a lasting fault can only leave a saga stuck. What matters is that it is right afterwards. */
    private void liftIfStuck(List<Incident> incidents) {
        if (lifted || happened.isEmpty() || incidents.stream().allMatch(Incident::compensation)) {
            return;
        }
        lifted = true;
        sandbox.store.rows().stream()
                .flatMap(row -> Views.execution(row).incidents().stream())
                .forEach(incident -> Futures.join(sandbox.engine()
                        .commands()
                        .resolve(
                                incident.id(),
                                Resolution.retry().by("the test kit").because("The fault is lifted."))));
        signals.releaseWithheld();
    }

    /** A user cancels the saga that they started, and not its child. */
    boolean cancel(String sagaId) {
        return Futures.join(
                sandbox.engine().commands().cancel(sandbox.paths.rootOf(sagaId), null, "Cancelled by the test kit."));
    }

    boolean triggers(Kind kind, String name) {
        return triggers(new InjectedFault(kind, name));
    }

    boolean triggersBranch(InjectedFault injected) {
        boolean first = !happened.contains(injected);
        if (!triggers(injected)) {
            return false;
        }
        if (first) {
            branch = injected.toString();
        }
        return true;
    }

    /** Whether the scenario has this fault; if so, it now counts as having happened. */
    boolean triggers(InjectedFault injected) {
        if (lifted || !scenario.faults().contains(injected)) {
            return false;
        }
        happened.add(injected);
        return true;
    }
}
