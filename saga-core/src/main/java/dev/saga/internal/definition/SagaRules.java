package dev.saga.internal.definition;

import dev.saga.SagaDefinitionException;
import dev.saga.SagaDetails.StepKind;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Validates a whole definition at {@code build()}: names, the pivot and compensations. */
final class SagaRules {
    static final int MAX_STEPS = 1_000;

    private SagaRules() {}

    static <C> void check(String saga, List<StepModel<C>> steps) {
        List<StepModel<C>> live = steps.stream()
                .filter(step -> !step.retired && step.kind != StepKind.ON_COMPENSATED)
                .toList();
        if (live.isEmpty()) {
            throw new SagaDefinitionException(
                    "Saga '" + saga + "' has no step to run.", "Add a step that is not retired.");
        }
        checkNames(saga, steps);
        checkPivot(saga, live);
        for (StepModel<C> step : steps) {
            checkCombination(saga, step);
            checkMessages(saga, step);
            if (step.compensationRetry != null && step.compensation == null) {
                throw new SagaDefinitionException(
                        "Step '" + step.name + "' of saga '" + saga + "' has compensationRetry but no compensation.",
                        "Add compensate(...), or remove compensationRetry(...).");
            }
        }
    }

    /** Without one, the option would change nothing, and a stuck undo would hold back the others unexpectedly. */
    static <C> void requireGroup(String saga, List<StepModel<C>> steps) {
        List<Integer> stages = steps.stream()
                .filter(step -> !step.firstOf && step.kind != StepKind.ON_COMPENSATED)
                .map(step -> step.stage)
                .toList();
        if (Set.copyOf(stages).size() == stages.size()) {
            throw new SagaDefinitionException(
                    "Saga '" + saga
                            + "' has compensateInParallel, but no parallel group. Steps in sequence are undone in reverse order.",
                    "Put the steps that are to be undone independently into parallel(...), or remove compensateInParallel().");
        }
    }

    private static <C> void checkNames(String saga, List<StepModel<C>> steps) {
        Set<String> names = new HashSet<>();
        Set<String> signals = new HashSet<>();
        for (StepModel<C> step : steps) {
            for (String name : step.names()) {
                if (!names.add(name)) {
                    throw new SagaDefinitionException(
                            "Saga '" + saga + "' has two steps named '" + name + "'.",
                            "Rename one: progress and keys are stored by name, and former names count too.");
                }
            }
            for (StepModel.Signal<C, ?> signal : Arrays.asList(step.signal, step.compensationSignal)) {
                if (signal != null && !step.retired && !signals.add(signal.name())) {
                    throw new SagaDefinitionException(
                            "Two steps of saga '" + saga + "' take the signal '" + signal.name() + "'.",
                            "Give each its own signal: a second signal of one name is a duplicate.");
                }
            }
        }
    }

    private static <C> void checkPivot(String saga, List<StepModel<C>> live) {
        String pivot = null;
        for (StepModel<C> step : live) {
            if (step.pivot && pivot != null) {
                throw new SagaDefinitionException(
                        "Saga '" + saga + "' has two pivots, '" + pivot + "' and '" + step.name + "'.",
                        "Keep pivot() on the first step that cannot be undone.");
            }
            if (step.pivot) {
                pivot = step.name;
            }
            // A signal may come early, so its step can be owed a compensation wherever it stands.
            if (pivot != null && step.compensation != null && step.signal == null && step.onFailure == null) {
                throw new SagaDefinitionException(
                        "The compensation of step '" + step.name + "' in saga '" + saga
                                + "' can never run, because nothing is undone from the pivot '" + pivot + "' on.",
                        "Remove the compensation, or move pivot() to a later step.");
            }
        }
    }

    private static <C> void checkCombination(String saga, StepModel<C> step) {
        String subject = "Step '" + step.name + "' of saga '" + saga + "' ";
        if (step.participant != null && step.action == null && step.compensation == null) {
            throw new SagaDefinitionException(
                    subject + "has calls, but only waits and has no compensation.",
                    "Add compensate(...), or remove calls(...).");
        }
        if (step.pivot && step.onFailure != null) {
            throw new SagaDefinitionException(
                    subject
                            + "is the pivot and has onFailure, so the saga could pass its point of no return without it.",
                    "Remove onFailure(...), or move pivot() to another step.");
        }
        if (step.repeat != null && step.compensation != null) {
            throw new SagaDefinitionException(
                    subject + "has repeatUntil and a compensation, which could not undo each round.",
                    "Let its rounds only read, and give the effect a step of its own.");
        }
        if (step.repeat != null && step.pivot) {
            throw new SagaDefinitionException(
                    subject + "has repeatUntil and is the pivot, but rounds have no effect that could be one.",
                    "Move pivot() to the step that cannot be undone.");
        }
        if (step.repeat != null && step.signal != null) {
            throw new SagaDefinitionException(
                    subject + "has repeatUntil and confirmedBy, but a signal does not say which round it answers.",
                    "Return each round's answer from the action, or wait for the signal without repeating.");
        }
    }

    private static <C> void checkMessages(String saga, StepModel<C> step) {
        String subject = "Step '" + step.name + "' of saga '" + saga + "' ";
        if (step.compensationSignal != null && step.compensation == null) {
            throw new SagaDefinitionException(
                    subject + "has compensationConfirmedBy but no compensation.",
                    "Add compensate(...), which sends the command that the signal answers.");
        }
        if (step.firstOf && step.kind != StepKind.SIGNAL && step.kind != StepKind.TIMER) {
            throw new SagaDefinitionException(
                    subject + "is in a firstOf, where a step that loses would leave its effect standing.",
                    "Keep only awaitSignal, sleep and sleepUntil in the group, and act before or after it.");
        }
        if (step.firstOf && step.condition != null) {
            throw new SagaDefinitionException(
                    subject + "is in a firstOf and has onlyIf, but an early signal wins before any condition is asked.",
                    "Remove onlyIf(...), and decide in the signal's function.");
        }
        if (step.firstOf && (step.until != null || step.onTimeout != null)) {
            throw new SagaDefinitionException(
                    subject
                            + "is in a firstOf and has until or onTimeout, but there one signal wins, and a timeout only drops out.",
                    "Remove it. To go on without a signal, add a sleep to the group.");
        }
    }
}
