package dev.saga.simulation;

import dev.saga.RetryPolicy;
import dev.saga.Saga;
import dev.saga.SagaDefinition;
import dev.saga.checker.Ending;
import dev.saga.checker.Plan;
import dev.saga.checker.Plan.Trait;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** One version of the application: its blueprints, written out through the public builder as a user would. */
final class Release {

    interface Payment extends SagaDefinition<Order> {}

    interface Booking extends SagaDefinition<Order> {}

    interface Transfer extends SagaDefinition<Order> {}

    final int number;
    final List<Blueprint> blueprints;

    private final World world;

    Release(World world, int number, List<Blueprint> blueprints) {
        this.world = world;
        this.number = number;
        this.blueprints = blueprints;
        blueprints.forEach(blueprint -> world.trace.add("release", number, blueprint));
    }

    Map<Class<?>, Saga<?>> definitions(Functions functions) {
        Map<Class<?>, Saga<?>> definitions = new LinkedHashMap<>();
        blueprints.forEach(blueprint -> definitions.put(classOf(blueprint), define(blueprint, functions)));
        return definitions;
    }

    boolean hasAllOf(Blueprint other) {
        List<StepSpec> own = blueprints.stream()
                .filter(blueprint -> blueprint.name().equals(other.name()))
                .flatMap(blueprint -> blueprint.stages().stream().flatMap(List::stream))
                .toList();
        return other.liveSteps().stream().allMatch(needed -> own.stream().anyMatch(step -> step.covers(needed)));
    }

    static Class<? extends SagaDefinition<Order>> classOf(Blueprint blueprint) {
        return classOf(blueprint.name());
    }

    private static Class<? extends SagaDefinition<Order>> classOf(String name) {
        return switch (name) {
            case "payment" -> Payment.class;
            case "booking" -> Booking.class;
            default -> Transfer.class;
        };
    }

    Blueprint blueprint(String name) {
        return blueprints.stream()
                .filter(blueprint -> blueprint.name().equals(name))
                .findFirst()
                .orElseThrow();
    }

    private Saga<Order> define(Blueprint blueprint, Functions functions) {
        Saga.Builder<Order> saga = Saga.named(blueprint.name(), Order.class);
        if (blueprint.fingerprinted()) {
            saga.fingerprint(Order::fingerprint);
        }
        blueprint.labels().forEach(label -> saga.label(label, order -> functions.label(label, order)));
        when(world.sharing.isExclusive(blueprint.name()), () -> saga.exclusiveBy("account", Sharing::accountOf));
        boolean hasGroup = blueprint.stages().stream()
                .anyMatch(stage -> !stage.get(0).is(Trait.FIRST_OF)
                        && stage.stream()
                                        .filter(step -> !step.is(Trait.CLEANUP))
                                        .count()
                                > 1);
        when(blueprint.compensatesInParallel() && hasGroup, saga::compensateInParallel);
        if (blueprint.deadline() % 2 == 1) {
            saga.deadlineAt(order -> fromNow(blueprint.deadline()));
        } else if (blueprint.deadline() > 0) {
            saga.deadline(Duration.ofMillis(blueprint.deadline()));
        }
        for (List<StepSpec> stage : blueprint.stages()) {
            if (stage.get(0).is(Trait.FIRST_OF)) {
                saga.firstOf(group -> stage.forEach(step -> add(group, step, functions)));
            } else if (stage.size() == 1) {
                add(saga, stage.get(0), functions);
            } else {
                saga.parallel(group -> stage.forEach(step -> add(group, step, functions)));
            }
        }
        return saga.build();
    }

    private void add(Saga.Builder<Order> saga, StepSpec spec, Functions functions) {
        if (spec.is(Trait.CLEANUP)) {
            addCleanup(saga, spec);
        } else if (spec.is(Trait.ITEM)) {
            addItems(saga, spec, functions);
        } else if (spec.is(Trait.CHILD) && spec.items == 1) {
            addChild(saga, spec, functions);
        } else if (spec.is(Trait.CHILD)) {
            addChildren(saga, spec, functions);
        } else {
            switch (spec.kind) {
                case ACTION, CONFIRMED -> addAction(saga, spec, functions);
                case SIGNAL -> addWait(saga, spec, functions);
                case TIMER -> addTimer(saga, spec, functions);
            }
        }
    }

    private void addCleanup(Saga.Builder<Order> saga, StepSpec spec) {
        Saga.OnCompensatedBuilder<Order> step =
                saga.onCompensated(spec.name(), undo(spec)).compensationRetry(policy(spec, spec.undoAttempts));
        when(spec.participant != null, () -> step.calls(spec.participant));
        when(spec.renamed, () -> step.formerly(spec.id));
        when(spec.retired, step::retired);
    }

    private void addItems(Saga.Builder<Order> saga, StepSpec spec, Functions functions) {
        Function<Order, List<String>> items = order -> functions.list(spec, order);
        Saga.ItemCall<Order, String, Object> action =
                (order, item, step) -> world.participants.call(spec, false, order, step);
        Saga.ForEachBuilder<Order, String> step = spec.is(Trait.HAS_RESULT)
                ? saga.forEach(
                        spec.name(),
                        String.class,
                        items,
                        action,
                        (order, item, result) -> functions.onResult(spec, item, order, result))
                : saga.forEach(spec.name(), String.class, items, action::call);
        step.concurrency(spec.concurrency).retry(policy(spec, spec.attempts)).rejectOn(Participants.Declined.class);
        when(
                spec.is(Trait.COMPENSABLE),
                () -> step.compensate((order, item, attempt) -> undo(spec).run(order, attempt))
                        .compensationRetry(policy(spec, spec.undoAttempts)));
        when(
                spec.is(Trait.CATCHES),
                () -> step.onFailure((order, item, failure) -> functions.onFailure(spec, item, order)));
        when(spec.variant, () -> step.timeout(Duration.ofMillis(spec.timeout())));
        when(spec.participant != null, () -> step.calls(spec.participant));
        when(spec.is(Trait.TRANSACTIONAL), step::transactional);
        when(spec.conditional, () -> step.onlyIf(order -> functions.isWanted(spec, order)));
        when(spec.renamed, () -> step.formerly(spec.id));
        when(spec.retired, step::retired);
    }

    private static void addChild(Saga.Builder<Order> saga, StepSpec spec, Functions functions) {
        Saga.ChildBuilder<Order> step = saga.child(
                spec.name(),
                classOf(spec.child),
                order -> order.child(functions.list(spec, order).get(0)),
                (order, child) -> functions.onResult(spec, child.place(), order, Ending.DONE));
        when(
                spec.is(Trait.CATCHES),
                () -> step.onFailure((order, failure) ->
                        functions.onFailure(spec, spec.units().get(0), order)));
        when(spec.is(Trait.PIVOT), step::pivot);
        when(spec.conditional, () -> step.onlyIf(order -> functions.isWanted(spec, order)));
        when(spec.renamed, () -> step.formerly(spec.id));
        when(spec.retired, step::retired);
    }

    private static void addChildren(Saga.Builder<Order> saga, StepSpec spec, Functions functions) {
        Saga.ChildrenBuilder<Order, Order> step = saga.children(
                spec.name(),
                classOf(spec.child),
                order -> functions.list(spec, order).stream().map(order::child).toList(),
                (order, child) -> functions.onResult(spec, child.place(), order, Ending.DONE));
        step.concurrency(spec.concurrency);
        when(
                spec.is(Trait.CATCHES),
                () -> step.onFailure((order, child, failure) -> functions.onFailure(spec, child.place(), order)));
        when(spec.conditional, () -> step.onlyIf(order -> functions.isWanted(spec, order)));
        when(spec.renamed, () -> step.formerly(spec.id));
        when(spec.retired, step::retired);
    }

    private void addAction(Saga.Builder<Order> saga, StepSpec spec, Functions functions) {
        Saga.Call<Order, Object> action = (order, step) -> world.participants.call(spec, false, order, step);
        Saga.StepBuilder<Order> step = spec.is(Trait.HAS_RESULT)
                ? saga.step(
                        spec.name(),
                        spec.rich ? asFuture(action) : action,
                        (order, result) -> functions.onResult(spec, spec.id, order, result))
                : saga.step(spec.name(), action::call);
        step.retry(policy(spec, spec.attempts)).rejectOn(Participants.Declined.class);
        when(
                spec.kind == Plan.Kind.CONFIRMED,
                () -> step.confirmedBy(
                        spec.signal(),
                        payloadType(spec),
                        waitOf(spec),
                        (order, payload) -> functions.onSignal(spec, spec.id, order, payload)));
        when(
                spec.is(Trait.COMPENSABLE),
                () -> step.compensate(undo(spec)).compensationRetry(policy(spec, spec.undoAttempts)));
        when(spec.variant, () -> step.timeout(Duration.ofMillis(spec.timeout())));
        when(
                spec.is(Trait.CATCHES),
                () -> step.onFailure((order, failure) -> functions.onFailure(spec, spec.id, order)));
        when(
                spec.is(Trait.UNDO_CONFIRMED),
                () -> step.compensationConfirmedBy(
                        Plan.undo(spec.id),
                        payloadType(spec),
                        waitOf(spec),
                        (order, payload) -> functions.onSignal(spec, Plan.undo(spec.id), order, payload)));
        when(
                spec.is(Trait.REPEATS),
                () -> step.repeatUntil(
                        order -> functions.isOver(spec, order),
                        Duration.ofMillis(spec.retryDelay + 1L),
                        waitOf(spec).multipliedBy(2)));
        when(spec.is(Trait.PIVOT), step::pivot);
        when(spec.participant != null, () -> step.calls(spec.participant));
        when(spec.is(Trait.TRANSACTIONAL), step::transactional);
        when(spec.conditional, () -> step.onlyIf(order -> functions.isWanted(spec, order)));
        when(spec.renamed, () -> step.formerly(spec.id));
        when(spec.retired, step::retired);
    }

    private void addWait(Saga.Builder<Order> saga, StepSpec spec, Functions functions) {
        Saga.SignalBuilder<Order> step = saga.awaitSignal(
                spec.name(),
                payloadType(spec),
                waitOf(spec),
                (order, payload) -> functions.onSignal(spec, spec.id, order, payload));
        when(
                spec.is(Trait.COMPENSABLE),
                () -> step.compensate(undo(spec)).compensationRetry(policy(spec, spec.undoAttempts)));
        when(
                spec.is(Trait.UNDO_CONFIRMED),
                () -> step.compensationConfirmedBy(
                        Plan.undo(spec.id),
                        payloadType(spec),
                        waitOf(spec),
                        (order, payload) -> functions.onSignal(spec, Plan.undo(spec.id), order, payload)));
        when(spec.participant != null, () -> step.calls(spec.participant));
        when(spec.is(Trait.TAKES_MANY), () -> step.until(order -> functions.hasAllSignals(spec, order)));
        when(spec.is(Trait.TIMEOUT_AT), () -> step.timeoutAt(order -> functions.timeoutAt(spec, order)));
        when(spec.is(Trait.OUTLASTS_TIMEOUT), () -> step.onTimeout(order -> functions.onTimeout(spec, order)));
        when(spec.conditional, () -> step.onlyIf(order -> functions.isWanted(spec, order)));
        when(spec.renamed, () -> step.formerly(spec.id));
        when(spec.retired, step::retired);
    }

    private void addTimer(Saga.Builder<Order> saga, StepSpec spec, Functions functions) {
        Saga.TimerBuilder<Order> step = spec.variant
                ? saga.sleepUntil(spec.name(), order -> functions.timerEnd(spec, order))
                : saga.sleep(spec.name(), waitOf(spec));
        when(spec.conditional, () -> step.onlyIf(order -> functions.isWanted(spec, order)));
        when(spec.renamed, () -> step.formerly(spec.id));
        when(spec.retired, step::retired);
    }

    private Saga.Action<Order> undo(StepSpec spec) {
        return (order, step) -> world.participants.call(spec, true, order, step);
    }

    private Instant fromNow(int millis) {
        return Instant.ofEpochMilli(world.now() + millis);
    }

    private static Class<?> payloadType(StepSpec spec) {
        return spec.takesReceipt() ? Receipt.class : String.class;
    }

    /** The call's outcome comes in a future, as from an asynchronous client. */
    private static Saga.Call<Order, Object> asFuture(Saga.Call<Order, Object> action) {
        return (order, step) -> {
            try {
                return CompletableFuture.completedFuture(action.call(order, step));
            } catch (Exception | Error thrown) {
                return CompletableFuture.failedFuture(thrown);
            }
        };
    }

    private static RetryPolicy policy(StepSpec spec, int attempts) {
        return spec.variant
                ? RetryPolicy.exponential(attempts, Duration.ofMillis(spec.retryDelay + 1L))
                : RetryPolicy.fixed(attempts, Duration.ofMillis(spec.retryDelay));
    }

    private static Duration waitOf(StepSpec spec) {
        return Duration.ofMillis(spec.waitMillis);
    }

    private static void when(boolean wanted, Runnable option) {
        if (wanted) {
            option.run();
        }
    }
}
