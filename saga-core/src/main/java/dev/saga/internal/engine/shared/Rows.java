package dev.saga.internal.engine.shared;

import dev.saga.SagaStatus;
import dev.saga.internal.machine.SagaState;
import dev.saga.internal.machine.Shape;
import dev.saga.internal.machine.StateReader;
import dev.saga.internal.machine.StateWriter;
import dev.saga.internal.machine.Transition;
import dev.saga.internal.store.SagaRow;
import dev.saga.internal.store.Schedule;
import dev.saga.internal.store.SideRows;
import dev.saga.internal.store.Update;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.json.JsonMapper;

/** Converts between the machine's {@link SagaState} and the store's rows and updates. */
public final class Rows {
    public static final Schedule KEEP = new Schedule.Keep();

    private Rows() {}

    public static SagaState state(Shape shape, SagaRow row) {
        return StateReader.read(shape, columns(row));
    }

    public static StateReader.Columns columns(SagaRow row) {
        return new StateReader.Columns(row.state(), row.context(), row.status(), row.startedAt(), row.endedAt());
    }

    /** The write that stores this state; a saga that has ended and has no errand left ignores the schedule. */
    public static Update update(SagaRow row, Transition transition, Schedule schedule) {
        SagaState state = transition.state();
        String context = state.contextColumn().equals(row.context()) ? null : state.contextColumn();
        return new Update(
                row.id(),
                row.claim(),
                row.version(),
                state.status(),
                StateWriter.write(state),
                context,
                state.hasNoWorkLeft() ? new Schedule.End(state.endedAt()) : schedule,
                SideRows.ofLabels(row.key(), transition.before().labels(), state.labels())
                        .withQueues(
                                row.key(),
                                QueueRows.left(transition),
                                QueueRows.turn(transition.before().turn(), state.turn())));
    }

    /** A write that leaves the state's text as it is, for a row that cannot be read. */
    public static Update restatus(SagaRow row, SagaStatus status, Schedule schedule) {
        return new Update(row.id(), row.claim(), row.version(), status, row.state(), null, schedule);
    }

    public static @Nullable String writeTrace(Map<String, String> trace) {
        return trace.isEmpty() ? null : JsonMapper.shared().writeValueAsString(trace);
    }

    public static Map<String, String> readTrace(@Nullable String text) {
        if (text == null) {
            return Map.of();
        }
        try {
            return JsonMapper.shared().readerForMapOf(String.class).readValue(text);
        } catch (JacksonException damaged) {
            // A saga must not stop for the sake of its trace.
            return Map.of();
        }
    }
}
