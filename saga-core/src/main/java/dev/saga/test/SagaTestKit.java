package dev.saga.test;

import dev.saga.ContextSerializer;
import dev.saga.IdempotencyGuard;
import dev.saga.SagaDefinition;
import dev.saga.SagaManager;
import dev.saga.SagaOperations;
import dev.saga.SagaPropagator;
import dev.saga.internal.json.Contexts;
import dev.saga.internal.json.JacksonSerializer;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * Runs sagas on the real engine, in memory and on a virtual clock. Not thread-safe: steps run on the calling thread,
 * one at a time, and each call returns once all has happened that can without time passing.
 *
 * <p>It needs no test framework. Its checks throw {@link AssertionError}, and one that is thrown inside a step, by a
 * fake for example, fails the test instead of being retried. The worker's settings are the defaults.
 *
 * <p>A future that a step returns gets up to 5 seconds of real time, and 100 ms once that step has let a wait run out.
 * After that its attempt waits on the virtual clock: until a later call finds the future done, or until its timeout.
 */
public final class SagaTestKit {

    /** A test that {@link #explore} runs many times. */
    @FunctionalInterface
    public interface Trial {
        /** Makes fresh fakes, runs the saga to its end, and checks what must hold whatever went wrong. */
        void run() throws Exception;
    }

    private final ContextSerializer serializer;
    private final long maxContextBytes;
    private final SagaManager manager = new KitManager(this::sandbox);
    private final SagaOperations operations = new KitOperations(this::sandbox);
    private final IdempotencyGuard guard = new KitGuard(this::sandbox);
    private final Clock clock =
            ((InstantSource) () -> Instant.ofEpochMilli(sandbox().now())).withZone(ZoneOffset.UTC);
    private Sandbox sandbox;

    /**
     * Stores contexts of up to 1 MB as the default serializer does, and knows these sagas, which may be none yet.
     *
     * @throws dev.saga.SagaDefinitionException if a definition has a mistake
     */
    public SagaTestKit(SagaDefinition<?>... sagas) {
        this(JacksonSerializer.withClassPathModules(), Contexts.DEFAULT_MAX_BYTES, sagas);
    }

    /** Stores contexts with the application's own serializer, and its {@code saga.max-context-size} in bytes. */
    public SagaTestKit(ContextSerializer serializer, long maxContextBytes, SagaDefinition<?>... sagas) {
        this.serializer = serializer;
        this.maxContextBytes = maxContextBytes;
        this.sandbox = fresh(new KitSetup(), Scenario.NOTHING);
        sandbox.deploy(List.of(sagas));
    }

    /** Starts a saga under a fresh key, after a {@link #deploy} of the definition if it is new to the kit. */
    public <C> SagaRun<C> start(SagaDefinition<C> saga, C context) {
        if (!sandbox.setup().has(saga)) {
            deploy(saga);
        }
        @SuppressWarnings("unchecked") // getClass() erases the context's type.
        Class<? extends SagaDefinition<C>> type = (Class<? extends SagaDefinition<C>>) saga.getClass();
        return start(type, context);
    }

    /**
     * Starts a saga that the kit knows, under a fresh key. For a key of your own, use {@link #manager}.
     *
     * @throws IllegalArgumentException if a fault or a reply names a step or a signal that no known saga has
     */
    public <C> SagaRun<C> start(Class<? extends SagaDefinition<C>> saga, C context) {
        return saga(saga, manager.start(saga, context).sagaId());
    }

    /**
     * Takes hold of a saga that the code under test started through {@link #manager}.
     *
     * @throws dev.saga.SagaNotFoundException if there is no such saga of that definition
     */
    public <C> SagaRun<C> saga(Class<? extends SagaDefinition<C>> saga, String sagaId) {
        return new SagaRun<>(sandbox, saga, sagaId);
    }

    /**
     * Restarts the node with these definitions, each in place of the one of its name or class. Sagas in flight go on,
     * as they do after a real deploy.
     *
     * @throws dev.saga.SagaDefinitionException if a definition has a mistake
     * @throws IllegalArgumentException if two of them are of one class
     */
    public SagaTestKit deploy(SagaDefinition<?>... sagas) {
        sandbox.deploy(List.of(sagas));
        return this;
    }

    /**
     * Uses these propagators, in this order and in place of any earlier ones. They restore and close on the test's own
     * thread, so one whose {@code close} clears a thread-local also clears what the test had put there.
     */
    public SagaTestKit propagate(SagaPropagator... propagators) {
        sandbox.setup().propagators = List.of(propagators);
        return this;
    }

    /**
     * Makes the next attempts of a step's action meet these faults, one after another, in every saga that has the step.
     * Replaces its earlier faults, so a call without any lets it work again.
     *
     * <p>Each item of a {@code forEach} meets them on its own. {@code "reserve[1]"} names one item, from 0, {@code
     * "invoice/issue"} a step of the child that the step {@code invoice} starts, and {@code "payouts[2]/transfer"} a
     * step of one of several children. Where two names fit an attempt, the longer one counts.
     *
     * @throws IllegalArgumentException if no known saga has the step; before the first start, that start throws it
     */
    public SagaTestKit inject(String step, Fault... faults) {
        sandbox.inject(new Call(step, false), List.of(faults));
        return this;
    }

    /** Like {@link #inject}, for the step's compensation. */
    public SagaTestKit injectIntoCompensation(String step, Fault... faults) {
        sandbox.inject(new Call(step, true), List.of(faults));
        return this;
    }

    /**
     * Sends this signal to every saga as soon as it waits for it, or one of its compensations does. Replaces the signal's
     * earlier payloads. A wait with {@code until} gets it once. Of a {@code firstOf}, the first declared member that has
     * a payload wins.
     */
    public SagaTestKit whenAwaiting(String signal, Object payload) {
        sandbox.reply(signal, List.of(Objects.requireNonNull(payload, "payload")));
        return this;
    }

    /**
     * Like {@link #whenAwaiting(String, Object)}, with payloads that each saga gets in order. A wait with {@code until}
     * gets each once, for as long as it is open. Any other gets the next whenever it waits again, as a command that is
     * sent again does, and after the last that one again.
     */
    public SagaTestKit whenAwaiting(String signal, Object first, Object... later) {
        List<Object> payloads = new ArrayList<>(List.of(later));
        payloads.add(0, Objects.requireNonNull(first, "first"));
        sandbox.reply(signal, payloads);
        return this;
    }

    /**
     * Takes a participant down from now, for so much virtual time. Meanwhile every attempt that calls it is unavailable,
     * and the step's code is not called. Zero brings it back at once.
     *
     * @throws IllegalArgumentException if the duration is negative, or if no known step calls the participant; before the
     *     first start, that start throws it
     */
    public SagaTestKit takeDown(String participant, Duration duration) {
        sandbox.takeDown(participant, duration);
        return this;
    }

    /** Sets the participant's {@code max-concurrent}. Like any change of a setting, it restarts the node. */
    public SagaTestKit maxConcurrent(String participant, int attempts) {
        sandbox.limit(participant, limits -> limits.withMaxConcurrent(attempts));
        return this;
    }

    /** Sets the participant's {@code max-per-second}, and restarts the node. */
    public SagaTestKit maxPerSecond(String participant, double attempts) {
        sandbox.limit(participant, limits -> limits.withMaxPerSecond(attempts));
        return this;
    }

    /** Sets the participant's {@code max-outage}, and restarts the node. */
    public SagaTestKit maxOutage(String participant, Duration duration) {
        sandbox.limit(participant, limits -> limits.withMaxOutage(duration));
        return this;
    }

    /**
     * Tells {@link #explore} that fields of this name, a cache for one, are meant to be lost when they are stored. It
     * also lets a start go on without them, which production does only for a transient or ignored field.
     */
    public SagaTestKit allowUnstored(String field) {
        sandbox.setup().unstoredFields.add(field);
        return this;
    }

    /**
     * Tells {@link #explore} to also try calls that arrive after their own compensation. Once an action in doubt has been
     * undone, its code runs with the key, context and item of its first attempt. What it returns or throws is ignored, but
     * for an {@link AssertionError}, so the trial must check what its fakes hold. Transactional steps are left out.
     *
     * @see #guard
     */
    public SagaTestKit tryLateCalls() {
        sandbox.setup().triesLateCalls = true;
        return this;
    }

    /**
     * Moves the clock, and runs what comes due on the way, each at its own time.
     *
     * @throws IllegalArgumentException if the duration is negative
     * @throws IllegalStateException if a step calls it
     */
    public SagaTestKit advance(Duration duration) {
        sandbox.advance(duration, () -> false);
        return this;
    }

    /**
     * Runs the trial once without a fault, and then once for each way in which the steps that it reaches can go wrong.
     * It goes into children, and of a list it tries the first, the middle and the last item. Each run has no sagas and
     * no guarded keys yet, and the definitions, propagators, faults and replies that the kit has now. Where a
     * scenario's fault leaves a saga stuck, at or after its pivot, the fault is lifted and the step retried, as an
     * operator would. Each member of a {@code firstOf} whose signal the trial gives wins in turn, and then none does.
     * Each participant is paused until it holds a saga, with and without a cancel then.
     *
     * <p>Besides the trial's own checks, a scenario fails if a compensation never succeeds or is never confirmed, a
     * result function throws, an error of the JVM leaves a saga stuck, or a field of the context does not come back
     * from JSON as it was. The trial must run the sagas that it starts to their end; one that a step starts may go on
     * waiting.
     *
     * @return the scenarios that were run, in plain words
     * @throws AssertionError naming the scenarios that failed, with the story of the first
     */
    public List<String> explore(Trial trial) {
        return explorer(trial).explore();
    }

    /**
     * Runs one scenario of {@link #explore} alone.
     *
     * @param scenario its words, as a failure prints them
     * @throws AssertionError if it fails, or if the trial never reaches a step that it names
     * @throws IllegalArgumentException if the words are no scenario
     */
    public void replay(String scenario, Trial trial) {
        explorer(trial).replay(Scenario.parse(scenario));
    }

    /** Forgets everything but the definitions and the propagators, and sets the clock to the present. */
    public SagaTestKit reset() {
        KitSetup setup = new KitSetup();
        setup.sagas.addAll(sandbox.setup().sagas);
        setup.propagators = sandbox.setup().propagators;

        sandbox = fresh(setup, Scenario.NOTHING);
        return this;
    }

    /**
     * The manager to give to the code under test and to fakes. Its {@code await} moves the virtual clock. So do {@code
     * join} and {@code get} on the future of its {@code awaitAsync}, and on the stages that this future's methods return.
     */
    public SagaManager manager() {
        return manager;
    }

    /** The operator's view of the kit's sagas. */
    public SagaOperations operations() {
        return operations;
    }

    /**
     * A guard for fakes and for the code under test. Its keys are in memory, and each scenario of {@link #explore} and each
     * {@link #reset} begins with none, also for a fake that has kept it. It stores results with the kit's serializer and
     * size limit. It has no transactions, so what a work did before it threw stays.
     */
    public IdempotencyGuard guard() {
        return guard;
    }

    /** The virtual clock, in UTC. It begins at the present, and moves only when the test moves it. */
    public Clock clock() {
        return clock;
    }

    private Explorer explorer(Trial trial) {
        Sandbox outer = sandbox;
        return new Explorer(scenario -> {
            Sandbox inner = fresh(outer.setup().copy(), scenario);
            sandbox = inner;
            try {
                return ScenarioResult.of(trial, inner);
            } finally {
                sandbox = outer;
            }
        });
    }

    private Sandbox fresh(KitSetup setup, Scenario scenario) {
        return new Sandbox(setup, scenario, serializer, maxContextBytes);
    }

    private Sandbox sandbox() {
        return sandbox;
    }
}
