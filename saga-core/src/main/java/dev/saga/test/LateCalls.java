package dev.saga.test;

import dev.saga.SagaDetails.StepStatus;
import dev.saga.StepContext;
import dev.saga.internal.engine.platform.AttemptInfo;
import dev.saga.test.InjectedFault.Kind;
import dev.saga.test.InjectedFault.Point;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;

/** Keeps the first attempt of an action that a scenario delays, and runs it once its compensation has succeeded. */
final class LateCalls {

    private record Action(String sagaId, String step, OptionalInt item) {}

    private record Delayed(VirtualPlatform.Launch launch, InjectedFault fault) {}

    private final ScenarioDriver driver;
    private final Sandbox sandbox;
    private final Map<Action, Delayed> delayed = new HashMap<>();
    private final List<Delayed> undone = new ArrayList<>();

    LateCalls(ScenarioDriver driver, Sandbox sandbox) {
        this.driver = driver;
        this.sandbox = sandbox;
    }

    void beforeAttempt(VirtualPlatform.Launch launch, StepPath path) {
        AttemptInfo info = launch.info;
        InjectedFault fault = new InjectedFault(Kind.ARRIVES_LATE, path.toString());
        if (!info.compensation() && driver.scenario.faults().contains(fault)) {
            delayed.putIfAbsent(new Action(info.sagaId(), info.step(), info.item()), new Delayed(launch, fault));
        }
    }

    /** Only an action in doubt can still be on its way. If it took effect, what comes late is a second copy. */
    void compensated(StepContext step, StepPath path, boolean tookEffect) {
        if (step.inDoubt() && sandbox.setup().triesLateCalls) {
            driver.reach(Point.LATE_CALL, path, Boolean.toString(tookEffect));
        }
        Optional.ofNullable(delayed.remove(new Action(step.sagaId(), step.name(), step.item())))
                .ifPresent(undone::add);
    }

    /** Called when the engine is idle, so that a late call runs inside no other attempt. */
    void deliver() {
        List<Delayed> due =
                undone.stream().filter(call -> !awaitsReply(call.launch().info)).toList();
        undone.removeAll(due);
        for (Delayed call : due) {
            if (driver.triggers(call.fault())) {
                sandbox.interceptor.runLate(call.launch());
            }
        }
    }

    /** What to add to a failure's words; empty text if no call came late. */
    String cure() {
        return driver.happened.stream()
                .filter(fault -> fault.kind() == Kind.ARRIVES_LATE)
                .findAny()
                .map(fault -> "\nThe action of '" + fault.name() + "' ran after its compensation. Its participant must"
                        + " remember each key that it has undone, also with nothing to undo, and refuse that key."
                        + " Wrap the action's work in IdempotencyGuard.once, and the compensation's in undo with"
                        + " step.actionKey(). A fake can use kit.guard().")
                .orElse("");
    }

    /** Until its reply has come, the participant may not have seen an undo that is a command. */
    private boolean awaitsReply(AttemptInfo action) {
        return Story.stepOf(sandbox.details(action.sagaId()), action.step())
                .filter(step -> step.compensationSignal().isPresent()
                        && step.status() != StepStatus.COMPENSATED
                        && step.status() != StepStatus.CAUGHT)
                .isPresent();
    }
}
