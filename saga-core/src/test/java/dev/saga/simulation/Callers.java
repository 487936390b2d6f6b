package dev.saga.simulation;

import dev.saga.IdempotencyConflictException;
import dev.saga.IdempotencyKey;
import dev.saga.SagaExecution;
import dev.saga.SagaStatus;
import dev.saga.checker.Answer;
import dev.saga.checker.Answer.Meaning;
import dev.saga.checker.Answer.Result;
import dev.saga.checker.Plan;
import dev.saga.internal.engine.EngineParts;
import dev.saga.internal.key.ChildKeys;
import dev.saga.internal.store.SagaRow;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** The application's users: they start sagas, often twice, and send signals and cancels at any moment. */
final class Callers {

    private final World world;
    private final Dice dice;
    private final Map<String, List<StepSpec>> waitsBySaga = new HashMap<>();

    Callers(World world) {
        this.world = world;
        this.dice = world.dice;
    }

    void begin() {
        boolean backlog = world.mischief.hasBacklog();
        int keys = world.shared
                ? dice.between(3, 12)
                : backlog ? dice.between(4, 6) : dice.between(1, world.shaped ? 2 : 4);
        for (int key = keys; key > 0; key--) {
            int first = dice.between(0, backlog || dice.percent(50) ? 100 : 12_000);
            int saga = dice.between(0, 1);
            new Start("k" + key, saga, "a").sendIn(first);
            while (dice.percent(40)) {
                int later = first + dice.between(0, dice.percent(60) ? 10 : 15_000);
                new Start("k" + key, dice.percent(85) ? saga : 1 - saga, dice.percent(85) ? "a" : "b").sendIn(later);
            }
        }
    }

    /** Aims signals and cancels at the very moment when a waiting saga is due, which chance would seldom hit. */
    void notice(SagaRow row) {
        if (!row.status().isEnded() && ChildKeys.parentOf(row.key()).isPresent()) {
            follow(row.id());
        }
        List<StepSpec> waits = waitsBySaga.getOrDefault(row.id(), List.of());
        long due = row.dueAt() - world.now();
        if (row.status() == SagaStatus.WAITING && due < 10_000 && !waits.isEmpty() && dice.percent(20)) {
            world.reached(Situation.SIGNAL_RACED_TIMEOUT);
            world.broker.send(
                    row.id(),
                    dice.oneOf(waits),
                    false,
                    Meaning.CONFIRMS,
                    due + dice.between(-30, dice.percent(50) ? 30 : 1_000));
        }
        if (waitsBySaga.containsKey(row.id()) && dice.percent(2)) {
            new Cancel(row.id()).sendIn(dice.between(0, 30));
        }
    }

    private void follow(String sagaId) {
        SagaRow row = world.database.row(sagaId).orElse(null);
        if (row == null || waitsBySaga.containsKey(sagaId)) {
            return;
        }
        List<StepSpec> waits = world.blueprint(row, World.order(row)).liveSteps();
        if (world.messages) {
            awaitAndStray(sagaId, waits);
        }
        waits.removeIf(step -> step.kind != Plan.Kind.SIGNAL);
        waitsBySaga.put(sagaId, waits);
        for (StepSpec wait : waits) {
            int more = wait.is(Plan.Trait.TAKES_MANY) ? wait.rounds : 0;
            for (int signals = more + dice.oneOf(List.of(0, 1, 1, 1, 2)); signals > 0; signals--) {
                Meaning meaning =
                        dice.percent(85) ? Meaning.CONFIRMS : dice.percent(75) ? Meaning.REJECTS : Meaning.UNUSABLE;
                int delay = someTime();
                world.broker.send(sagaId, wait, false, meaning, delay);
                if (meaning == Meaning.REJECTS && dice.percent(60)) {
                    // The customer's first card is declined, and the second pays.
                    world.reached(Situation.SIGNAL_AFTER_REJECTION);
                    world.broker.send(sagaId, wait, false, Meaning.CONFIRMS, delay + someTime());
                }
            }
        }
        while (dice.percent(12)) {
            new Cancel(sagaId).sendIn(someTime());
        }
    }

    /** A stray reply says only that an undo was not carried out, which is no lie even if one has just been sent. */
    private void awaitAndStray(String sagaId, List<StepSpec> steps) {
        while (dice.percent(40)) {
            world.plan(someTime(), () -> new Awaiter(world, sagaId).begin());
        }
        for (StepSpec step : steps) {
            if (step.is(Plan.Trait.UNDO_CONFIRMED) && dice.percent(20)) {
                world.broker.send(sagaId, step, true, Meaning.UNAVAILABLE, someTime());
            }
        }
    }

    private int someTime() {
        return dice.between(0, dice.oneOf(List.of(50, 2_000, 12_000)));
    }

    private final class Start extends Request<SagaExecution> {
        private final String key;
        private final int saga;
        private final String fingerprint;
        private Blueprint blueprint = world.releases.get(0).blueprints.get(0);

        Start(String key, int saga, String fingerprint) {
            super(world, true);
            this.key = key;
            this.saga = saga;
            this.fingerprint = fingerprint;
        }

        @Override
        CompletableFuture<SagaExecution> call(Node node) {
            Release release = node.release;
            blueprint = release.blueprints.get(saga % release.blueprints.size());
            // Children inherit both lists.
            List<StepSpec> steps = world.shaped
                    ? release.blueprints.stream()
                            .flatMap(each -> each.liveSteps().stream())
                            .toList()
                    : blueprint.liveSteps();
            List<String> skipped = steps.stream()
                    .filter(step -> step.conditional && dice.percent(50))
                    .map(step -> step.id)
                    .toList();
            List<String> broken = steps.stream()
                    .filter(step -> dice.percent(5))
                    .map(step -> step.id)
                    .toList();
            Order order = new Order(
                    key, release.number, declared(), world.mischief.paymentMethodAt(node), skipped, broken, Map.of());
            return EngineParts.start(node.engine, Release.classOf(blueprint), order, IdempotencyKey.of(key));
        }

        @Override
        Result result(SagaExecution execution) {
            follow(execution.sagaId());
            return execution.idempotent() ? Result.REPEATED : Result.YES;
        }

        @Override
        boolean refusal(Throwable error) {
            return error instanceof IdempotencyConflictException;
        }

        @Override
        Answer answer(Result result, SagaExecution execution) {
            return new Answer.Start(
                    execution == null ? null : execution.sagaId(), key, blueprint.name(), declared(), result);
        }

        private String declared() {
            return blueprint.fingerprinted() ? fingerprint : "";
        }
    }

    private final class Cancel extends Request<Boolean> {
        private final String sagaId;

        Cancel(String sagaId) {
            super(world, true);
            this.sagaId = sagaId;
        }

        @Override
        CompletableFuture<Boolean> call(Node node) {
            return node.engine.commands().cancel(sagaId, null, "Changed my mind.");
        }

        @Override
        Result result(Boolean cancelled) {
            return cancelled ? Result.YES : Result.NO;
        }

        @Override
        Answer answer(Result result, Boolean cancelled) {
            return new Answer.Cancel(sagaId, result, world.now());
        }
    }
}
