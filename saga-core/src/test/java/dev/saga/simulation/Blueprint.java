package dev.saga.simulation;

import dev.saga.checker.Plan;
import java.util.ArrayList;
import java.util.List;

/**
 * One release of a generated definition.
 *
 * @param stages those with several steps are parallel groups, unless their steps are in a firstOf
 * @param deadline milliseconds, or 0 for none
 */
record Blueprint(
        String name,
        List<List<StepSpec>> stages,
        int deadline,
        boolean fingerprinted,
        boolean compensatesInParallel,
        List<String> labels) {
    /** A copy whose stages and steps can be changed. */
    Blueprint copy(List<String> newLabels) {
        List<List<StepSpec>> copied = new ArrayList<>();
        stages.forEach(stage ->
                copied.add(new ArrayList<>(stage.stream().map(StepSpec::copy).toList())));
        return new Blueprint(name, copied, deadline, fingerprinted, compensatesInParallel, newLabels);
    }

    List<StepSpec> liveSteps() {
        List<StepSpec> live = new ArrayList<>();
        stages.forEach(live::addAll);
        live.removeIf(step -> step.retired);
        return live;
    }

    Plan plan(Order order, boolean shares) {
        List<Plan.Step> steps = new ArrayList<>();
        for (List<StepSpec> stage : stages) {
            int position = steps.isEmpty() ? 0 : steps.get(steps.size() - 1).stage() + 1;
            for (StepSpec step : stage) {
                if (!step.retired) {
                    steps.addAll(step.planned(position, order.skipped().contains(step.id), this, shares));
                }
            }
        }
        return new Plan(name, steps, deadline);
    }
}
