package dev.saga.test;

import dev.saga.SagaDefinition;
import dev.saga.SagaPropagator;
import dev.saga.internal.definition.SagaModel;
import dev.saga.internal.participant.Limits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The definitions, propagators, faults and replies that a test has given the kit. Each scenario begins with a copy. */
final class KitSetup {

    record Deployed(SagaDefinition<?> definition, SagaModel<?> model) {}

    final List<Deployed> sagas = new ArrayList<>();
    final Map<Call, List<Fault>> faults = new LinkedHashMap<>();
    final Map<String, List<Object>> replies = new LinkedHashMap<>();
    final Map<String, Limits> limits = new LinkedHashMap<>();

    /** When each participant is up again, from the beginning of the sandbox's time. */
    final Map<String, Duration> downUntil = new LinkedHashMap<>();

    final Set<String> unstoredFields = new HashSet<>();
    List<SagaPropagator> propagators = List.of();
    boolean triesLateCalls;

    /** Shared with the copies, so that a future that never completes does not cost each scenario a long wait. */
    final FutureWaits futures;

    KitSetup() {
        this(new FutureWaits());
    }

    private KitSetup(FutureWaits futures) {
        this.futures = futures;
    }

    KitSetup copy() {
        KitSetup copy = new KitSetup(futures);
        copy.sagas.addAll(sagas);
        copy.faults.putAll(faults);
        copy.replies.putAll(replies);
        copy.limits.putAll(limits);
        copy.downUntil.putAll(downUntil);
        copy.unstoredFields.addAll(unstoredFields);
        copy.propagators = propagators;
        copy.triesLateCalls = triesLateCalls;
        return copy;
    }

    boolean has(SagaDefinition<?> definition) {
        return sagas.stream().anyMatch(saga -> saga.definition().equals(definition));
    }

    @SuppressWarnings("unchecked") // The model came from a SagaDefinition<C>.
    <C> Class<C> contextTypeOf(Class<? extends SagaDefinition<C>> type) {
        return (Class<C>) sagas.stream()
                .filter(saga -> type.isInstance(saga.definition()))
                .findFirst()
                .orElseThrow()
                .model()
                .contextType();
    }

    /** Two of one name in one deploy are both kept, for the engine to refuse as it would at start-up. */
    void deploy(List<SagaDefinition<?>> definitions) {
        List<Deployed> added = definitions.stream()
                .map(definition -> new Deployed(definition, SagaModel.of(definition.define())))
                .toList();
        for (Deployed next : added) {
            sagas.removeIf(saga -> saga.model().name().equals(next.model().name())
                    || saga.definition().getClass() == next.definition().getClass());
        }
        sagas.addAll(added);
    }
}
