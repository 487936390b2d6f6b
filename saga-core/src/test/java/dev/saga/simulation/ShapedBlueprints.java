package dev.saga.simulation;

import dev.saga.checker.Plan;
import dev.saga.checker.Plan.Trait;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Draws three definitions with items, children, fallbacks, rounds and cleanups. Each may start those after it. */
record ShapedBlueprints(Dice dice, Blueprints plain) {
    static final List<String> NAMES = List.of("payment", "booking", "transfer");

    List<Blueprint> draw() {
        return sound(() -> NAMES.stream().map(this::draw).toList());
    }

    List<Blueprint> nextRelease(List<Blueprint> old) {
        return sound(() -> old.stream()
                .map(blueprint -> dice.percent(60) ? plain.nextRelease(blueprint) : blueprint)
                .toList());
    }

    private Blueprint draw(String name) {
        Blueprint drawn = plain.draw(name);
        List<List<StepSpec>> stages = new ArrayList<>(
                drawn.stages().subList(0, Math.min(drawn.stages().size(), name.equals("payment") ? 4 : 2)));
        List<String> children = NAMES.subList(NAMES.indexOf(name) + 1, NAMES.size());
        stages.forEach(stage -> stage.stream().filter(StepSpec::acts).forEach(step -> shape(step, children)));
        if (dice.percent(40)) {
            StepSpec cleanup = plain.step(Plan.Kind.ACTION, false);
            cleanup.traits.clear();
            cleanup.traits.add(Trait.CLEANUP);
            cleanup.conditional = false;
            stages.add(0, new ArrayList<>(List.of(cleanup)));
        }
        return new Blueprint(name, stages, drawn.deadline(), drawn.fingerprinted(), dice.percent(40), List.of());
    }

    private void shape(StepSpec step, List<String> children) {
        boolean pivot = step.is(Trait.PIVOT);
        int shape = step.kind == Plan.Kind.ACTION ? dice.between(1, 100) : 0;
        if (shape > 60 && !children.isEmpty()) {
            step.traits.retainAll(Set.of(Trait.PIVOT));
            step.traits.add(Trait.CHILD);
            step.child = dice.oneOf(children);
            step.items = pivot ? 1 : dice.oneOf(List.of(0, 1, 1, 2, 3));
        } else if (shape > 35 && !pivot) {
            step.traits.add(Trait.ITEM);
            step.items = dice.between(0, 4);
        } else if (shape > 22 && !pivot) {
            step.traits.remove(Trait.COMPENSABLE);
            step.traits.addAll(Set.of(Trait.REPEATS, Trait.HAS_RESULT));
            step.rounds = dice.between(1, 3);
        }
        step.concurrency = dice.between(1, 3);
        if (!pivot && dice.percent(40)) {
            step.traits.add(Trait.CATCHES);
            if (step.rounds == 0 && step.child == null && dice.percent(60)) {
                step.traits.add(Trait.COMPENSABLE);
            }
        }
    }

    private static List<Blueprint> sound(Supplier<List<Blueprint>> draw) {
        return Stream.generate(draw)
                .filter(all -> all.stream().allMatch(blueprint -> isSound(blueprint, all)))
                .findFirst()
                .orElseThrow();
    }

    /** It needs a step to run, and may start a child that has a pivot only from its own pivot on. */
    private static boolean isSound(Blueprint blueprint, List<Blueprint> all) {
        return blueprint.liveSteps().stream().anyMatch(step -> !step.is(Trait.CLEANUP))
                && blueprint.liveSteps().stream()
                        .takeWhile(step -> !step.is(Trait.PIVOT))
                        .filter(step -> step.child != null)
                        .flatMap(step -> all.get(NAMES.indexOf(step.child)).liveSteps().stream())
                        .noneMatch(step -> step.is(Trait.PIVOT));
    }
}
