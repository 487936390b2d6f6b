package dev.saga.test;

import dev.saga.SagaDefinitionException;
import dev.saga.SagaDetails.StepKind;
import dev.saga.internal.definition.Families;
import dev.saga.internal.definition.SagaModel;
import dev.saga.internal.definition.StepModel;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Checks the names that a test has used against its sagas. A misspelt name would leave a test that passes without its
 * fault.
 */
record NameCheck(KitSetup setup) {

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

    void check() {
        unknownChild().ifPresent(child -> {
            throw new SagaDefinitionException(
                    "The test kit does not know the child saga " + child.getName() + ".",
                    "Pass an instance to the kit's constructor or to deploy, or name the class in @SagaTest.");
        });
        Set<String> signals = new TreeSet<>();
        List<Target> targets = new ArrayList<>();
        for (KitSetup.Deployed saga : setup.sagas) {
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
        for (Call call : setup.faults.keySet()) {
            if (targets.stream().noneMatch(target -> target.isNamedBy(call))) {
                require(
                        "call",
                        call.toString(),
                        targets.stream().map(Target::toString).collect(Collectors.toCollection(TreeSet::new)));
            }
        }
        setup.replies.keySet().forEach(signal -> require("signal", signal, signals));
        Set<String> participants = setup.sagas.stream()
                .flatMap(saga -> saga.model().participants().stream())
                .collect(Collectors.toCollection(TreeSet::new));
        Stream.concat(setup.limits.keySet().stream(), setup.downUntil.keySet().stream())
                .forEach(participant -> require("participant", participant, participants));
    }

    /** A class that a step names as its child, and that the kit has no definition of. */
    Optional<Class<?>> unknownChild() {
        return setup.sagas.stream()
                .flatMap(saga -> saga.model().steps().stream())
                .<Class<?>>flatMap(step -> Stream.ofNullable(step.child()))
                .filter(child -> modelOf(child).isEmpty())
                .findFirst();
    }

    private Optional<SagaModel<?>> modelOf(Class<?> type) {
        return setup.sagas.stream()
                .filter(saga -> type.isInstance(saga.definition()))
                .<SagaModel<?>>map(KitSetup.Deployed::model)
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
