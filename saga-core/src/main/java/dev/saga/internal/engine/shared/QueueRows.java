package dev.saga.internal.engine.shared;

import dev.saga.internal.machine.Hold;
import dev.saga.internal.machine.SagaState;
import dev.saga.internal.machine.Transition;
import dev.saga.internal.machine.Turn;
import dev.saga.internal.store.SideRows;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Works out the side rows by which a saga enters and leaves participants' queues, and its queue of exclusive sagas. */
public final class QueueRows {

    private QueueRows() {}

    /** The saga leaves the queues that held it before and do not now. */
    public static List<SideRows.Hold> left(Transition transition) {
        List<Hold> before = transition.before().holds();
        return before.isEmpty()
                ? List.of()
                : before.stream()
                        .map(Hold::participant)
                        .distinct()
                        .filter(participant -> transition.state().holds().stream()
                                .noneMatch(hold -> hold.participant().equals(participant)))
                        .map(participant -> new SideRows.Hold(participant, null))
                        .toList();
    }

    /** One entry for each participant that holds the saga, at the best place that its steps have there. */
    public static List<SideRows.Hold> entered(String sagaName, SagaState state) {
        Map<String, SideRows.Entry> entries = new TreeMap<>();
        for (Hold hold : state.holds()) {
            entries.merge(
                    hold.participant(),
                    new SideRows.Entry(
                            sagaName, hold.place(state.startedAt()), hold.trialPlace(state.startedAt()), hold.since()),
                    (a, b) -> new SideRows.Entry(
                            sagaName,
                            Math.min(a.place(), b.place()),
                            Math.min(a.trialPlace(), b.trialPlace()),
                            Math.min(a.since(), b.since())));
        }
        return entries.entrySet().stream()
                .map(entry -> new SideRows.Hold(entry.getKey(), entry.getValue()))
                .toList();
    }

    /** For an insert there is no turn before. */
    public static SideRows.@Nullable TurnChange turn(Optional<Turn> before, Optional<Turn> after) {
        if (after.isEmpty() || before.map(Turn::standing).equals(after.map(Turn::standing))) {
            return null;
        }
        String queue = after.get().queue();
        return switch (after.get().standing()) {
            case JOINED -> new SideRows.TurnChange(SideRows.Move.JOIN, queue);
            case TAKEN -> new SideRows.TurnChange(SideRows.Move.TAKE, queue);
            case LEFT -> new SideRows.TurnChange(SideRows.Move.LEAVE, queue);
            case WAITING, SHARED -> null;
        };
    }
}
