package dev.saga.internal.engine.gate;

import dev.saga.internal.machine.AttemptId;
import dev.saga.internal.machine.BoundDefinition;
import dev.saga.internal.machine.Gate;
import dev.saga.internal.machine.HealthSigns;
import dev.saga.internal.machine.Hold;
import dev.saga.internal.machine.Outcome;
import dev.saga.internal.machine.SagaState;
import dev.saga.internal.machine.Shape;
import dev.saga.internal.machine.Transition;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One claimed saga's permits, and its answers to the machine. A permit is spare until a transition begins an attempt
 * with it, and goes back when that attempt ends or turns out not to be stored. This object's monitor guards its state.
 */
public final class SagaGate implements Gate {

    /** Runs when a permit is granted, so that the claimed saga computes its next state. */
    private final Runnable onGrant;

    private final Gates gates;
    private final String sagaId;
    private final List<Permit> spare = new ArrayList<>(0);
    private final Map<AttemptId, Permit> ofAttempts = new LinkedHashMap<>(4);

    /** The attempts that were launched without a permit, and must not begin. */
    private final Set<AttemptId> refused = new HashSet<>(0);

    /** How many attempts each participant has held in the last transition. */
    private final Map<String, Integer> held = new HashMap<>(0);

    private final Set<ParticipantGate> changed = new LinkedHashSet<>(4);

    private @Nullable Shape shape;
    private @Nullable ParticipantGate grantedBy;
    private boolean first;
    private volatile boolean closed;

    public SagaGate(Gates gates, String sagaId, Runnable onGrant) {
        this.gates = gates;
        this.sagaId = sagaId;
        this.onGrant = onGrant;
    }

    /** Takes the permit with which the saga was claimed, or for which it has waited. */
    public synchronized void accept(Permit permit) {
        grantedBy = gates.gate(permit.participant);
        spare.add(keep(permit));
        if (closed) {
            giveBackSpare();
        }
    }

    /** The saga was claimed from this participant's queue without a permit, and waits for the next. */
    public synchronized void standBy(String participant) {
        held.put(participant, 1);
        gates.gate(participant).standBy(this, this::granted);
    }

    /** Before a transition from this state. Permits that an unstored transition has used are spare again. */
    public synchronized void prepare(SagaState stored, boolean firstInQueue) {
        first = firstInQueue;
        stopWaiting();
        for (AttemptId attempt : List.copyOf(ofAttempts.keySet())) {
            if (!Objects.requireNonNull(ofAttempts.get(attempt)).begun
                    && !stored.running().contains(attempt)) {
                spare.add(Objects.requireNonNull(ofAttempts.remove(attempt)));
            }
        }
    }

    @Override
    public synchronized Entry enter(String participant, AttemptId attempt, long place) {
        ParticipantGate gate = gates.gate(participant);
        Permit permit = spare.isEmpty() ? null : takeSpare(gate, place);
        if (permit == null && !closed) {
            permit = gate.admit(place);
        }
        if (permit == null) {
            held.merge(participant, 1, Integer::sum);
            return Entry.HELD;
        }
        if (!gate.isIdle()) {
            changed.add(gate);
        }
        ofAttempts.put(attempt, keep(permit));
        return permit.trial ? Entry.TRIAL : Entry.ATTEMPT;
    }

    @Override
    public boolean isDown(String participant) {
        return gates.gate(participant).isDown();
    }

    @Override
    public synchronized boolean isFirstInQueue() {
        return first;
    }

    /** After a transition. Other sagas get the permits that this one has returned, or has not used. */
    public void passOn() {
        synchronized (this) {
            giveBackSpare();
        }
        dispatch();
    }

    /** The transition is durable. A saga that has lost its claim by it is now in the queues that hold it. */
    public void written(Transition transition, boolean released) {
        SagaState state = transition.state();
        synchronized (this) {
            transition.replies().forEach(reply -> changing(reply.participant()).observe(sagaId, reply.sign()));
            if (released) {
                state.holds().forEach(hold -> changing(hold.participant()).queued(hold.place(state.startedAt())));
            }
        }
        dispatch();
    }

    /** An attempt is launched. It lacks a permit if it was recorded by the insert, or by a write that came late. */
    public synchronized void launching(AttemptId attempt, BoundDefinition<?> definition) {
        shape = definition.shape();
        String participant = definition.model(attempt.step()).participant();
        if (participant != null && !ofAttempts.containsKey(attempt)) {
            Permit permit = closed ? null : gates.gate(participant).admitRecorded();
            if (permit == null) {
                refused.add(attempt);
            } else {
                ofAttempts.put(attempt, keep(permit));
            }
        }
    }

    /** The saga keeps its claim for other attempts, so its held steps wait on this node and in no queue of the store. */
    public void waitHere(SagaState state) {
        synchronized (this) {
            for (Hold hold : closed ? List.<Hold>of() : state.holds()) {
                int attempts = held.computeIfAbsent(hold.participant(), atInsert -> 1);
                changing(hold.participant())
                        .setWaiter(this, new Backlog.Waiter(hold.place(state.startedAt()), attempts, this::granted));
            }
        }
        dispatch();
    }

    /** Asked on the attempt's thread, just before its call. */
    public synchronized boolean begin(AttemptId attempt) {
        Permit permit = ofAttempts.get(attempt);
        return permit == null
                ? !refused.remove(attempt)
                : gates.gate(permit.participant).begin(permit);
    }

    /** No other saga is told of the free permit before {@link #dispatch}, so that this one's next step keeps its place. */
    public synchronized void ended(AttemptId attempt, Outcome outcome) {
        Permit permit = ofAttempts.remove(attempt);
        if (permit != null) {
            ParticipantGate gate = gates.gate(permit.participant);
            gate.ended(
                    permit,
                    sagaId,
                    HealthSigns.signOf(Objects.requireNonNull(shape), attempt, outcome),
                    outcome instanceof Outcome.Succeeded || outcome instanceof Outcome.Rejected);
            if (!gate.isIdle()) {
                changed.add(gate);
            }
        }
    }

    /** This node has left the saga to others, because it lacks something that the saga needs. */
    public synchronized void declined() {
        if (grantedBy != null) {
            grantedBy.declined(sagaId);
            changed.add(grantedBy);
        }
    }

    public void close() {
        closed = true;
        synchronized (this) {
            stopWaiting();
            spare.addAll(ofAttempts.values());
            ofAttempts.clear();
        }
        passOn();
    }

    /** Lets the gates act on this saga's changes. */
    public void dispatch() {
        List<ParticipantGate> toDispatch;
        synchronized (this) {
            if (changed.isEmpty()) {
                return;
            }
            toDispatch = List.copyOf(changed);
            changed.clear();
        }
        toDispatch.forEach(gates::dispatch);
    }

    private void granted(Permit permit) {
        accept(permit);
        dispatch();
        onGrant.run();
    }

    private @Nullable Permit takeSpare(ParticipantGate gate, long place) {
        Optional<Permit> usable = spare.stream()
                .filter(each -> each.participant.equals(gate.name) && gate.use(each, place))
                .findFirst();
        usable.ifPresent(spare::remove);
        return usable.orElse(null);
    }

    private Permit keep(Permit permit) {
        permit.isKept = () -> has(permit);
        return permit;
    }

    private synchronized boolean has(Permit permit) {
        return !closed && (spare.contains(permit) || ofAttempts.containsValue(permit));
    }

    private void giveBackSpare() {
        spare.forEach(permit -> changing(permit.participant).giveBack(permit, false));
        spare.clear();
    }

    private void stopWaiting() {
        held.keySet().forEach(participant -> gates.gate(participant).setWaiter(this, null));
        held.clear();
    }

    private ParticipantGate changing(String participant) {
        ParticipantGate gate = gates.gate(participant);
        changed.add(gate);
        return gate;
    }
}
