package dev.saga.test;

import dev.saga.SagaDefinition;
import dev.saga.SagaDefinitionException;
import dev.saga.SagaDetails.StepKind;
import dev.saga.SagaPropagator;
import dev.saga.internal.definition.Families;
import dev.saga.internal.definition.SagaModel;
import dev.saga.internal.definition.StepModel;
import dev.saga.internal.participant.Limits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The definitions, propagators, faults and replies that a test has given the kit. Each scenario begins with a copy. */
final class KitSetup {

    record Deployed(SagaDefinition<?> definition, SagaModel<?> model) {}

    /** What a fault can be injected into. The index 0 stands for any. */
    private record Target(StepPath path, boolean compensation) {

        boolean isNamedBy(Call call) {
            return call.compensation() == compensation
                    && (path.isNamedBy(call.step())
                            || path.isNamedBy(call.step().replaceAll("\\[\\d+]", "[0]")));
        }

        @Override
        public String toString() {
            return new Call(path.toString(), compensation).toString();
        }
    }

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

    /** A misspelt name would leave a test that passes without its fault. */
    void checkNames() {
        unknownChild().ifPresent(child -> {
            throw new SagaDefinitionException(
                    "The test kit does not know the child saga " + child.getName() + ".",
                    "Pass an instance to the kit's constructor or to deploy, or name the class in @SagaTest.");
        });
        Set<String> signals = new TreeSet<>();
        List<Target> targets = new ArrayList<>();
        for (Deployed saga : sagas) {
            addTargets(saga.model(), null, 0, targets);
            for (StepModel<?> step : saga.model().steps()) {
                StepModel.Signal<?, ?> signal = step.signal();
                if (signal != null) {
                    signals.add(signal.name());
                    signals.addAll(step.action() == null ? step.names() : List.of());
                }
                StepModel.Signal<?, ?> undoSignal = step.compensationSignal();
                if (undoSignal != null) {
                    signals.add(undoSignal.name());
                }
            }
        }
        for (Call call : faults.keySet()) {
            if (targets.stream().noneMatch(target -> target.isNamedBy(call))) {
                require(
                        "call",
                        call.toString(),
                        targets.stream().map(Target::toString).collect(Collectors.toCollection(TreeSet::new)));
            }
        }
        replies.keySet().forEach(signal -> require("signal", signal, signals));
        Set<String> participants = sagas.stream()
                .flatMap(saga -> saga.model().participants().stream())
                .collect(Collectors.toCollection(TreeSet::new));
        Stream.concat(limits.keySet().stream(), downUntil.keySet().stream())
                .forEach(participant -> require("participant", participant, participants));
    }

    /** A class that a step names as its child, and that the kit has no definition of. */
    Optional<Class<?>> unknownChild() {
        return sagas.stream()
                .flatMap(saga -> saga.model().steps().stream())
                .<Class<?>>flatMap(step -> Stream.ofNullable(step.child()))
                .filter(child -> modelOf(child).isEmpty())
                .findFirst();
    }

    private Optional<SagaModel<?>> modelOf(Class<?> type) {
        return sagas.stream()
                .filter(saga -> type.isInstance(saga.definition()))
                .<SagaModel<?>>map(Deployed::model)
                .findFirst();
    }

    private void addTargets(SagaModel<?> saga, @Nullable StepPath parent, int depth, List<Target> targets) {
        for (StepModel<?> step : saga.steps()) {
            boolean indexed = step.kind() == StepKind.FOR_EACH || step.kind() == StepKind.CHILDREN;
            for (String name : step.names()) {
                StepPath path = new StepPath(parent, name, indexed ? OptionalInt.of(0) : OptionalInt.empty(), true);
                if (step.action() != null) {
                    targets.add(new Target(path, false));
                }
                if (step.compensation() != null) {
                    targets.add(new Target(path, true));
                }
                Class<?> child = step.child();
                if (child != null && depth < Families.MAX_DEPTH) {
                    addTargets(modelOf(child).orElseThrow(), path, depth + 1, targets);
                }
            }
        }
    }

    private static void require(String what, String name, Set<String> known) {
        if (!known.contains(name)) {
            throw new IllegalArgumentException("No saga of this kit has the " + what + " '" + name + "'. Use one of "
                    + known + ", or deploy its saga first.");
        }
    }
}
