package dev.saga.internal.definition;

import dev.saga.Saga;
import dev.saga.SagaDefinitionException;
import java.time.Instant;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The implementation of {@link Saga}: a built definition, with the parts that the machine reads.
 *
 * @param steps in declared order, retired ones included; those of {@code onCompensated} come last
 * @param deadline from the context and the start time to the deadline
 */
public record SagaModel<C>(
        String name,
        Class<C> contextType,
        List<StepModel<C>> steps,
        @Nullable Function<? super C, ?> fingerprint,
        @Nullable BiFunction<C, Instant, Instant> deadline,
        boolean compensatesInParallel,
        Labels<C> labels,
        @Nullable Exclusivity<C> exclusivity)
        implements Saga<C> {

    public static <C> SagaModel<C> of(@Nullable Saga<C> saga) {
        if (saga instanceof SagaModel<C> model) {
            return model;
        }
        throw new SagaDefinitionException(
                "A definition returned " + (saga == null ? "null." : "its own implementation of Saga."),
                "Return what Saga.named(...).step(...).build() returns.");
    }

    public boolean hasPivot() {
        return steps.stream().anyMatch(step -> step.pivot() && !step.retired());
    }

    /** Those that its steps call, retired steps too. */
    public List<String> participants() {
        return steps.stream()
                .flatMap(step -> Stream.ofNullable(step.participant()))
                .distinct()
                .toList();
    }
}
