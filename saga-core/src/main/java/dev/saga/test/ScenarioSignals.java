package dev.saga.test;

import dev.saga.IdempotencyKey;
import dev.saga.SagaDetails;
import dev.saga.SagaDetails.StepStatus;
import dev.saga.SignalOutcome;
import dev.saga.internal.support.Futures;
import dev.saga.test.InjectedFault.Kind;
import dev.saga.test.InjectedFault.Point;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Carries every signal of a scenario to its saga, unless the scenario holds it back or delivers it twice. */
final class ScenarioSignals {

    /** The key is null for a signal that was sent without one. */
    record Message(
            String sagaId,
            String name,
            Object payload,
            @Nullable IdempotencyKey key) {}

    private record Keyed(
            String sagaId, String name, @Nullable IdempotencyKey key) {}

    /** It comes once the compensation has had more than so many attempts, or is stuck. */
    private record LateReply(String step, int attempts, Message message) {}

    private final ScenarioDriver driver;
    private final Sandbox sandbox;
    private final List<Message> withheld = new ArrayList<>();
    private final List<LateReply> lateReplies = new ArrayList<>();
    private final Set<Keyed> accepted = new HashSet<>();

    ScenarioSignals(ScenarioDriver driver, Sandbox sandbox) {
        this.driver = driver;
        this.sandbox = sandbox;
    }

    /** Sends a signal of the test or of one of its fakes. */
    SignalOutcome send(Message message) {
        SagaDetails saga = sandbox.details(message.sagaId());
        Optional<String> name = Optional.of(message.name().strip());
        for (SagaDetails.Step step : saga.steps()) {
            if (step.compensationSignal().equals(name)) {
                return sendUndoReply(step, message);
            }
            if (step.signal().equals(name)
                    && (step.firstOf() || step.acceptedSignals().isPresent())) {
                // Its sender would refund a message that is called too late, although the saga has counted it.
                boolean redelivery = accepted.contains(new Keyed(message.sagaId(), message.name(), message.key()));
                if (redelivery || !isOpen(saga, step)) {
                    return deliver(message);
                }
                return step.firstOf() ? sendToFirstOf(message) : sendOneOfMany(step, message);
            }
        }
        return withholds(path(message)) ? withhold(message) : deliver(message);
    }

    /** Sends the next payload of {@code whenAwaiting} to a step that waits. True if the saga has accepted one. */
    boolean reply(String sagaId, SagaDetails.Step step, String signal) {
        boolean many =
                step.status() == StepStatus.WAITING && step.acceptedSignals().isPresent();
        Object payload = sandbox.replies.next(sagaId, signal, many).orElse(null);
        if (payload == null) {
            return false;
        }
        Message message = new Message(sagaId, signal, payload, null);
        // The kit stands for a sender with message keys, so none of many counts twice. One that is held back stays
        // next.
        boolean taken = many
                ? !withholdsOneOfMany(step, message) && deliver(message) == SignalOutcome.ACCEPTED
                : send(message) == SignalOutcome.ACCEPTED;
        if (taken) {
            sandbox.replies.accepted(sagaId, signal);
        }
        return taken;
    }

    void releaseWithheld() {
        withheld.forEach(this::deliver);
    }

    /** A late reply frees a stuck compensation without an operator. */
    void releaseLateReplies(String sagaId, SagaDetails.Step step) {
        List<LateReply> due = lateReplies.stream()
                .filter(late ->
                        late.message().sagaId().equals(sagaId) && late.step().equals(step.name()))
                .filter(late -> step.status() == StepStatus.STUCK || step.compensationAttempts() > late.attempts())
                .toList();
        lateReplies.removeAll(due);
        due.forEach(late -> deliver(late.message()));
    }

    /** Does what the scenario has for an open wait that has accepted some of its signals. True if it gets no more. */
    boolean stopsAfterSome(String sagaId, SagaDetails.Step step) {
        int count = step.acceptedSignals().orElse(0);
        if (count == 0) {
            return false;
        }
        StepPath path = sandbox.paths.of(sagaId, step.name(), OptionalInt.empty());
        driver.reachCount(path, count);
        if (driver.triggers(new InjectedFault(Kind.CANCEL_AFTER_SOME, path.toString(), count))) {
            driver.cancel(sagaId);
        }
        return driver.triggersBranch(new InjectedFault(Kind.ONLY_SOME, path.toString(), count));
    }

    private static boolean isOpen(SagaDetails saga, SagaDetails.Step step) {
        return saga.execution().failure().isEmpty()
                && (step.status() == StepStatus.PENDING || step.status() == StepStatus.WAITING);
    }

    /** A member is reached only once those before it are held back. So each wins in turn, and at last none does. */
    private SignalOutcome sendToFirstOf(Message message) {
        StepPath path = path(message);
        if (driver.triggersBranch(new InjectedFault(Kind.WITHHELD, path.toString()))) {
            return withhold(message);
        }
        driver.reach(Point.SIGNAL, path, driver.branch());
        return deliver(message);
    }

    private SignalOutcome sendOneOfMany(SagaDetails.Step step, Message message) {
        if (withholdsOneOfMany(step, message)) {
            return withhold(message);
        }
        SignalOutcome outcome = deliver(message);
        if (outcome == SignalOutcome.ACCEPTED
                && message.key() == null
                && step.acceptedSignals().orElse(0) == 0) {
            StepPath path = path(message);
            driver.reach(Point.UNKEYED_SIGNAL, path, "");
            if (driver.triggers(Kind.UNKEYED_TWICE, path.toString())) {
                deliver(message);
            }
        }
        return outcome;
    }

    private boolean withholdsOneOfMany(SagaDetails.Step step, Message message) {
        return withholds(path(message)) || stopsAfterSome(message.sagaId(), step);
    }

    private boolean withholds(StepPath path) {
        driver.reach(Point.SIGNAL, path, "");
        return driver.triggers(Kind.WITHHELD, path.toString());
    }

    private SignalOutcome sendUndoReply(SagaDetails.Step step, Message message) {
        int attempts = step.compensationAttempts();
        if (attempts == 0 || step.status() == StepStatus.COMPENSATED || step.status() == StepStatus.STUCK) {
            return deliver(message);
        }
        StepPath path = sandbox.paths.of(message.sagaId(), step.name(), OptionalInt.empty());
        driver.reachUndoReply(path);
        int heldFor = driver.triggers(Kind.UNDO_REPLIES_LATE, path.toString())
                ? InjectedFault.ALWAYS
                : driver.triggers(Kind.UNDO_REPLY_LATE, path.toString()) ? 1 : 0;
        if (attempts <= heldFor) {
            lateReplies.add(new LateReply(step.name(), heldFor, message));
            // It is on its way, so its sender has nothing to put right.
            return SignalOutcome.ACCEPTED;
        }
        releaseLateReplies(message.sagaId(), step);
        SignalOutcome outcome = deliver(message);
        if (driver.triggers(Kind.UNDO_REPLY_TWICE, path.toString())) {
            deliver(message);
        }
        return outcome;
    }

    private SignalOutcome withhold(Message message) {
        withheld.add(message);
        return SignalOutcome.TOO_LATE;
    }

    private SignalOutcome deliver(Message message) {
        SignalOutcome outcome = Futures.join(
                sandbox.engine().commands().signal(message.sagaId(), message.name(), message.payload(), message.key()));
        if (outcome == SignalOutcome.ACCEPTED && message.key() != null) {
            accepted.add(new Keyed(message.sagaId(), message.name(), message.key()));
        }
        return outcome;
    }

    private StepPath path(Message message) {
        return sandbox.paths.of(message.sagaId(), message.name(), OptionalInt.empty());
    }
}
