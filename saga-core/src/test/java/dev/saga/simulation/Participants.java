package dev.saga.simulation;

import dev.saga.StepContext;
import dev.saga.StepRejectedException;
import dev.saga.StepUnavailableException;
import dev.saga.checker.Answer.Meaning;
import dev.saga.checker.Call;
import dev.saga.checker.Call.Reply;
import dev.saga.checker.Ending;
import dev.saga.checker.Fault;
import dev.saga.checker.Plan;
import dev.saga.checker.Plan.Trait;
import dev.saga.internal.store.SagaRow;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** The services that steps call. They fail in every way, and keep an honest ledger. */
final class Participants {

    /** A rejection in the participant's own terms. */
    static final class Declined extends Exception {
        private static final long serialVersionUID = 1L;
    }

    private enum Temper {
        RELIABLE,
        FLAKY,
        BROKEN,
        LETHAL
    }

    private static final List<Reply> FAILURES =
            List.of(Reply.REJECTED, Reply.UNAVAILABLE, Reply.UNAVAILABLE, Reply.FAILED, Reply.FAILED, Reply.FAILED);

    private static final List<Meaning> OTHER_MEANINGS = List.of(
            Meaning.REJECTS,
            Meaning.REJECTS,
            Meaning.REJECTS,
            Meaning.UNAVAILABLE,
            Meaning.UNAVAILABLE,
            Meaning.UNAVAILABLE,
            Meaning.UNUSABLE);

    final List<Call> ledger = new ArrayList<>();
    private final World world;
    private final Dice dice;
    private final Map<String, Account> accounts = new HashMap<>();
    private final Map<String, Temper> tempers = new HashMap<>();
    private final Set<String> undoneByOperator = new HashSet<>();
    private int killsLeft = 15;
    private String killer;
    private Attempt attempt;
    private Consumer<Boolean> uncommitted;

    Participants(World world) {
        this.world = world;
        this.dice = world.dice;
    }

    /** Runs an attempt's body, which is to call {@link #call}. */
    <T> T serve(Attempt running, Supplier<T> body) {
        attempt = running;
        T result = body.get();
        if (uncommitted != null) {
            world.complaints.add("A transactional step ran outside a transaction.");
            uncommitted = null;
        }
        return result;
    }

    /** Sets aside the attempt whose thread is about to hang. The task that is returned takes it up again. */
    Runnable suspend() {
        Attempt hanging = attempt;
        Consumer<Boolean> open = uncommitted;
        uncommitted = null;
        return () -> {
            attempt = hanging;
            uncommitted = open;
        };
    }

    String call(StepSpec spec, boolean undo, Order order, StepContext step) throws Exception {
        Account account = account(step.sagaId(), spec.unit(step));
        boolean transactional = spec.is(Trait.TRANSACTIONAL);
        Reply reply = reply(spec, undo, step);
        boolean refused = !undo && !transactional && account.refuses(step.key().value());
        if (refused) {
            world.reached(Situation.LATE_CALL_REFUSED);
            reply = reply == Reply.CUT_OFF || reply == Reply.CRASHED ? reply : Reply.REJECTED;
        }
        Reply shown = reply;
        if (attempt.interruptedAt != 0 && (reply == Reply.REJECTED || reply == Reply.UNAVAILABLE)) {
            // A client may dress its timeout up as anything, though the effect may have been taken.
            reply = Reply.FAILED;
        }
        long retryAfter = reply == Reply.UNAVAILABLE && dice.percent(50) ? dice.between(1, 3_000) : 0;
        if (transactional) {
            stage(spec, undo, order, step, reply, retryAfter);
        } else {
            boolean inDoubt = reply == Reply.FAILED || reply == Reply.CRASHED;
            boolean acts = reply == Reply.OK || reply == Reply.UNUSABLE || (inDoubt && dice.percent(50));
            record(spec, undo, order, step, acts && !refused && act(spec, undo, step, account), reply, retryAfter);
        }
        return switch (shown) {
            case OK -> Ending.DONE;
            case UNUSABLE -> "garbage";
            case REJECTED ->
                throw undo || dice.percent(50)
                        ? Throwables.perhapsWrapped(dice, new StepRejectedException("no", "Refused."))
                        : declined();
            case UNAVAILABLE ->
                throw Throwables.perhapsWrapped(
                        dice,
                        retryAfter == 0
                                ? new StepUnavailableException("Busy.")
                                : new StepUnavailableException("Busy.", Duration.ofMillis(retryAfter)));
            case CRASHED -> throw Throwables.crash(dice);
            case FAILED, CUT_OFF -> throw failure();
        };
    }

    private Exception declined() {
        return dice.percent(25) ? new ExecutionException(new Declined()) : new Declined();
    }

    private Exception failure() {
        if (attempt.gaveUp) {
            return new InterruptedException();
        }
        if (dice.percent(20)) {
            throw Throwables.mistake(dice);
        }
        return new IOException("Reset.");
    }

    boolean killsNodes(String sagaId) {
        return sagaId.equals(killer);
    }

    void transactionEnded(boolean committed) {
        if (uncommitted != null) {
            uncommitted.accept(committed);
            uncommitted = null;
        }
    }

    void byHand(String sagaId, String step, boolean undo) {
        if (undo) {
            undoneByOperator.add(sagaId + step);
        } else {
            undoneByOperator.remove(sagaId + step);
        }
        Call call = Call.byHand(sagaId, step, undo, account(sagaId, step).byHand(undo), world.now());
        ledger.add(call);
        world.trace.add(sagaId, call);
    }

    private Reply reply(StepSpec spec, boolean undo, StepContext step) {
        Temper temper = tempers.computeIfAbsent(step.sagaId() + spec.unit(step) + undo, key -> temper());
        if (temper == Temper.LETHAL && killsLeft-- > 0) {
            killer = step.sagaId();
            world.cluster.kill(attempt.node);
        }
        // Other faults could delay the write until the store is back, and then the failure may count.
        if (world.mischief.only(Fault.Kind.OUTAGE) && attempt.node.cutOffFor() > 2_000) {
            return Reply.CUT_OFF;
        }
        if (world.mischief.crashes(step.sagaId() + spec.unit(step) + undo)) {
            return Reply.CRASHED;
        }
        if (attempt.gaveUp) {
            return attempt.interruptedAt - attempt.launched < StepSpec.OWN_TIMEOUT ? Reply.CUT_OFF : Reply.FAILED;
        }
        if (world.sharing.isDown(spec.participant)) {
            return dice.percent(70) ? Reply.UNAVAILABLE : Reply.FAILED;
        }
        if (temper == Temper.BROKEN || (temper == Temper.FLAKY && dice.percent(55))) {
            return !undo && spec.is(Trait.HAS_RESULT) && dice.percent(10) ? Reply.UNUSABLE : dice.oneOf(FAILURES);
        }
        return Reply.OK;
    }

    private Temper temper() {
        if (world.mischief.hasLethalStep() && !tempers.containsValue(Temper.LETHAL) && dice.percent(25)) {
            return Temper.LETHAL;
        }
        return dice.percent(68) ? Temper.RELIABLE : dice.percent(70) ? Temper.FLAKY : Temper.BROKEN;
    }

    private boolean act(StepSpec spec, boolean undo, StepContext step, Account account) {
        String key = step.key().value();
        if (undo && awaitsUndoReply(spec, step)) {
            Meaning meaning = account.undone() || dice.percent(70) ? Meaning.CONFIRMS : dice.oneOf(OTHER_MEANINGS);
            world.broker.reply(step.sagaId(), spec, true, meaning);
            if (meaning != Meaning.CONFIRMS) {
                return false;
            }
        }
        if (undo) {
            return account.undo(key, step.actionKey().value());
        }
        if (spec.kind == Plan.Kind.CONFIRMED) {
            Meaning meaning = account.done() || dice.percent(70) ? Meaning.CONFIRMS : dice.oneOf(OTHER_MEANINGS);
            world.broker.reply(step.sagaId(), spec, false, meaning);
            if (meaning == Meaning.REJECTS) {
                account.refuse(key);
            }
            if (meaning == Meaning.REJECTS || meaning == Meaning.UNAVAILABLE) {
                return false;
            }
        }
        boolean effective = account.act(key);
        if (!effective) {
            world.reached(Situation.REPEAT_ABSORBED);
        }
        return effective;
    }

    /** A saga that was started before its step gained the option waits for no reply, so its undo is a plain call. */
    private boolean awaitsUndoReply(StepSpec spec, StepContext step) {
        if (!spec.is(Trait.UNDO_CONFIRMED)) {
            return false;
        }
        SagaRow row = world.database.row(step.sagaId()).orElseThrow();
        return world.blueprint(row, World.order(row)).liveSteps().stream()
                .anyMatch(own -> own.id.equals(spec.id) && own.is(Trait.UNDO_CONFIRMED));
    }

    /** A write to the sagas' own database has no key to guard it: each commit is one more effect. */
    private void stage(StepSpec spec, boolean undo, Order order, StepContext step, Reply reply, long retryAfter) {
        attempt.replyMillis = 0;
        uncommitted = committed -> {
            boolean rolledBack = !committed && reply == Reply.OK;
            if (rolledBack) {
                world.reached(Situation.TRANSACTIONAL_STEP_ROLLED_BACK);
            }
            Account account = account(step.sagaId(), spec.unit(step));
            boolean effective = committed;
            if (committed && !undo && spec.kind == Plan.Kind.CONFIRMED) {
                // A command in an outbox is sent again if unanswered, and its receiver goes by the key.
                effective = !account.refuses(step.key().value()) && act(spec, false, step, account);
            } else if (committed && undo && awaitsUndoReply(spec, step)) {
                effective = act(spec, true, step, account);
            } else if (committed) {
                // A compensation finds nothing left to do once an operator has undone the step.
                effective = !undo || !undoneByOperator.contains(step.sagaId() + spec.unit(step));
                account.byHand(undo);
            }
            record(spec, undo, order, step, effective, rolledBack ? Reply.CUT_OFF : reply, retryAfter);
        };
    }

    private void record(
            StepSpec spec,
            boolean undo,
            Order order,
            StepContext step,
            boolean effective,
            Reply reply,
            long retryAfter) {
        Call call = new Call(
                step.sagaId(),
                spec.unit(step),
                undo,
                step.attempt(),
                step.key().value(),
                step.actionKey().value(),
                step.inDoubt(),
                attempt.node.name,
                attempt.began,
                world.now() + attempt.replyMillis,
                effective,
                reply,
                retryAfter,
                order.marks());
        ledger.add(call);
        if (spec.participant != null) {
            world.sharing.called(spec.participant, call);
        }
        world.reached(reply);
        world.trace.add(call.sagaId(), call, effective ? "takes effect," : "has no effect,", reply, call.marks());
    }

    private Account account(String sagaId, String step) {
        return accounts.computeIfAbsent(sagaId + step, key -> new Account());
    }
}
