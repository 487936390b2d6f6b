package dev.saga.internal.machine;

import dev.saga.Saga;
import dev.saga.internal.definition.SagaModel;
import dev.saga.internal.json.Contexts;
import dev.saga.internal.json.JacksonSerializer;
import java.util.Map;

/** Takes one saga through the machine by hand. */
final class Walk {
    static final long START = 1_700_000_000_000L;
    static final Saga.Action<String> NOTHING = (context, step) -> {};
    static final Outcome SUCCESS = new Outcome.Succeeded(context -> context);

    final BoundDefinition<String> definition;
    SagaState state;
    long now = START;

    Walk(Saga.Builder<String> saga) {
        SagaModel<String> model = SagaModel.of(saga.build());
        definition = new BoundDefinition<>(
                model,
                Shape.of(model, Class::getName),
                new Contexts(JacksonSerializer.defaults(), Contexts.DEFAULT_MAX_BYTES),
                type -> model,
                false);
        SagaState started =
                Machine.start(definition, "\"c\"", Map.of(), Map.of(), now, definition.deadline("c", now), null, null);
        state = Machine.begin(started, definition, Gate.OPEN, now);
    }

    static Saga.Builder<String> saga() {
        return Saga.named("s", String.class);
    }

    void advance(Map<AttemptId, Outcome> outcomes, Machine.Admission admission) {
        state = Machine.advance(
                        state, definition, outcomes, admission, now, () -> 0.5, FunctionRunner.DIRECT, Gate.OPEN)
                .state();
    }

    /** The first running attempt comes to this. */
    void finish(Outcome outcome) {
        advance(Map.of(state.running().get(0), outcome), Machine.Admission.ALL);
    }

    void advanceTo(long time) {
        now = time;
        advance(Map.of(), Machine.Admission.ALL);
    }

    Outcome thrown(Throwable thrown) {
        AttemptId attempt = state.running().get(0);
        return Outcomes.ofThrown(
                definition.model(attempt.step()),
                definition.shape().nameOf(attempt.step()),
                attempt.compensation(),
                Outcomes.Interruption.NONE,
                thrown);
    }

    void signal(String name, String word) {
        apply(Machine.signal(state, Machine.targetOf(state, null, name), "\"" + word + "\"", false, 1_000, now));
    }

    void apply(Machine.Answer<?> answer) {
        answer.transition().ifPresent(transition -> state = transition.state());
    }
}
