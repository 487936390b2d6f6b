package dev.saga.spring.monitoring;

import dev.saga.SagaDetails.EntryKind;
import dev.saga.internal.engine.event.EngineObserver;
import dev.saga.internal.engine.platform.AttemptInfo;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.observation.transport.ReceiverContext;
import io.micrometer.observation.transport.SenderContext;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Observes starts and attempts. A start counts as sending a message, and each attempt as receiving it: so the tracer
 * writes its own headers into the saga's row, and finds them there on any node at any later time.
 */
record SagaObservations(ObservationRegistry registry) implements EngineObserver {

    @Override
    public StartScope starting(String sagaName) {
        Map<String, String> headers = new HashMap<>();
        SenderContext<Map<String, String>> context =
                new SenderContext<>((carrier, name, value) -> headers.put(name, value));
        context.setCarrier(headers);
        Running running = new Running(Observation.createNotStarted("saga.start", () -> context, registry)
                .contextualName("start " + sagaName)
                .lowCardinalityKeyValue(MeterTags.NAME, sagaName));
        return new StartScope() {
            @Override
            public Map<String, String> trace() {
                return headers;
            }

            @Override
            public void close(StartResult result, @Nullable Throwable error) {
                running.finish(result, error, true);
            }
        };
    }

    @Override
    public AttemptScope attempting(AttemptInfo attempt) {
        ReceiverContext<Map<String, String>> context = new ReceiverContext<>(Map::get);
        context.setCarrier(attempt.trace());
        boolean undoes = attempt.compensation();
        Running running = new Running(
                Observation.createNotStarted(undoes ? "saga.compensation" : "saga.step", () -> context, registry)
                        .contextualName((undoes ? "compensate " : "step ") + attempt.step())
                        .lowCardinalityKeyValue(MeterTags.NAME, attempt.sagaName())
                        .lowCardinalityKeyValue(MeterTags.STEP, attempt.step())
                        .highCardinalityKeyValue("saga.id", attempt.sagaId())
                        .highCardinalityKeyValue("saga.attempt", Integer.toString(attempt.attempt())));
        // A declined card is an answer, not an error; a refused refund is one.
        return (result, error) -> running.finish(result, error, undoes || result != EntryKind.REJECTED);
    }

    /** An observation that is started, and current on this thread. */
    private final class Running {
        private final Observation.@Nullable Scope outer = registry.getCurrentObservationScope();
        private final Observation observation;
        private final Observation.Scope scope;

        Running(Observation observation) {
            this.observation = observation.start();
            try {
                this.scope = observation.openScope();
            } catch (RuntimeException e) {
                stop();
                throw e;
            }
        }

        void finish(Enum<?> outcome, @Nullable Throwable thrown, boolean countsAsError) {
            try (scope) {
                observation.lowCardinalityKeyValue(MeterTags.OUTCOME, MeterTags.of(outcome));
                observation.lowCardinalityKeyValue(
                        MeterTags.EXCEPTION, thrown == null ? MeterTags.NONE : nameOf(thrown));
                if (thrown != null && countsAsError) {
                    observation.error(new RedactedException(thrown));
                }
            } finally {
                stop();
            }
        }

        private void stop() {
            // After a handler has thrown, the scope would stay on this pooled thread and adopt all later ones.
            registry.setCurrentObservationScope(outer);
            observation.stop();
        }

        private static String nameOf(Throwable thrown) {
            String simple = thrown.getClass().getSimpleName();
            return simple.isEmpty() ? thrown.getClass().getName() : simple;
        }
    }
}
