package dev.saga.test;

import dev.saga.Saga;
import dev.saga.internal.definition.SagaModel;
import dev.saga.internal.definition.StepModel;
import dev.saga.internal.engine.platform.AttemptInfo;
import dev.saga.internal.engine.shared.EngineSettings;
import dev.saga.internal.support.Throwables;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Wraps the user's actions and compensations, to record each attempt and to inject its fault. */
final class StepInterceptor {

    private static final int MAX_ATTEMPTS = 10_000;

    /** An action that has returned, with a future that is still open. */
    private record Waiting(Object context, Object result, Future<?> future) {}

    private final KitSetup setup;
    private final ScenarioDriver driver;
    private final StepPaths paths;
    private final ResumingSerializer serializer;
    private final Predicate<String> isDown;
    private final AttemptLog log;
    private final FaultSchedule faults;
    private @Nullable Fault fault;
    private @Nullable Waiting suspended;
    private @Nullable Waiting resumed;
    private @Nullable AssertionError failedAssertion;
    private boolean restartWanted;

    StepInterceptor(
            KitSetup setup,
            ScenarioDriver driver,
            StepPaths paths,
            ResumingSerializer serializer,
            Predicate<String> isDown,
            AttemptLog log,
            FaultSchedule faults) {
        this.isDown = isDown;
        this.paths = paths;
        this.serializer = serializer;
        this.setup = setup;
        this.driver = driver;
        this.log = log;
        this.faults = faults;
    }

    boolean takeRestart() {
        boolean wanted = restartWanted;
        restartWanted = false;
        return wanted;
    }

    void begin(VirtualPlatform.Launch launch) {
        AttemptInfo info = launch.info;
        SagaCall attempt = SagaCall.of(info);
        if (info.attempt() > MAX_ATTEMPTS) {
            throw new AssertionError(
                    "'" + attempt.call() + "' has had 10,000 attempts, and its saga may never end."
                            + " Limit its retries or its fault." + driver.noReply(info),
                    log.ownFailure(info.sagaId(), attempt.call()));
        }
        log.recordBegin(attempt);
        StepPath path = paths.of(info.sagaId(), info.step(), info.item());
        driver.lateCalls.beforeAttempt(launch, path);
        Fault explored = driver.beforeAttempt(info, path);
        Fault met = explored != null ? explored : faults.next(attempt, path);
        if (met != null && met.kind == Fault.Kind.TIMEOUT) {
            launch.hangUntilInterrupted(() -> run(launch, met));
        } else {
            run(launch, met);
        }
    }

    private void run(VirtualPlatform.Launch launch, @Nullable Fault met) {
        fault = met;
        Runnable report = launch.run();
        Waiting waiting = suspended;
        suspended = null;
        resumed = null;
        AttemptInfo info = launch.info;
        boolean died = met != null && met.kind == Fault.Kind.CRASH;
        log.recordEnd(SagaCall.of(info), died);
        if (died) {
            restartWanted = true;
        } else if (waiting != null) {
            launch.waitFor(waiting.future(), () -> {
                resumed = waiting;
                serializer.resume(waiting.context(), () -> run(launch, null));
            });
        } else {
            report.run();
            restartWanted |= driver.restartsAfter(info, paths.of(info.sagaId(), info.step(), info.item()));
        }
        throwFailedAssertion();
    }

    /**
     * Runs an earlier attempt again, with its own context, item and propagated values. Nobody waits for its answer any
     * more, so a rejection is lost like a result.
     */
    void runLate(VirtualPlatform.Launch launch) {
        fault = Fault.lostReply();
        launch.runUnreported();
        throwFailedAssertion();
    }

    private void throwFailedAssertion() {
        AssertionError failed = failedAssertion;
        failedAssertion = null;
        if (failed != null) {
            throw failed;
        }
    }

    Map<Class<?>, Saga<?>> interceptedSagas() {
        Map<Class<?>, Saga<?>> sagas = new LinkedHashMap<>();
        for (KitSetup.Deployed saga : setup.sagas) {
            if (sagas.put(saga.definition().getClass(), intercepted(saga.model())) != null) {
                throw new IllegalArgumentException(
                        "Two definitions are of " + saga.definition().getClass()
                                + ", and a saga is started by its class. Give each a class of its own.");
            }
        }
        return sagas;
    }

    private <C> SagaModel<C> intercepted(SagaModel<C> saga) {
        List<StepModel<C>> steps = saga.steps().stream().map(this::intercepted).toList();
        return new SagaModel<>(
                saga.name(),
                saga.contextType(),
                steps,
                saga.fingerprint(),
                saga.deadline(),
                saga.compensatesInParallel(),
                saga.labels(),
                saga.exclusivity());
    }

    @SuppressWarnings("NullAway") // It overlooks that the type argument of the call is nullable.
    private <C> StepModel<C> intercepted(StepModel<C> model) {
        return model.intercepted(
                action -> (context, step) -> around(
                        model,
                        SagaCall.of(step, false),
                        () -> act(model, step.name(), context, () -> action.call(context, step))),
                compensation -> (context, step) -> {
                    boolean effect = log.tookEffect(SagaCall.of(step, false));
                    StepPath path = paths.of(step.sagaId(), step.name(), step.item());
                    driver.compensating(path, step.inDoubt(), effect);
                    around(model, SagaCall.of(step, true), () -> {
                        compensation.run(context, step);
                        return step;
                    });
                    // A transactional attempt that is given up can no longer commit.
                    if (model.action() != null && !model.transactional()) {
                        driver.lateCalls.compensated(step, path, effect);
                    }
                });
    }

    /** Calls the action and waits for its future. If that stays open, the attempt is unwound, to be resumed later. */
    private @Nullable Object act(StepModel<?> model, String step, Object context, Callable<@Nullable Object> action)
            throws Exception {
        Waiting earlier = resumed;
        if (earlier != null) {
            if (earlier.future().isDone()) {
                earlier.future().get();
            }
            return earlier.result();
        }
        Object result = action.call();
        Object pending = result instanceof CompletionStage<?> stage ? stage.toCompletableFuture() : result;
        Duration timeout = Objects.requireNonNullElse(model.timeout(), EngineSettings.DEFAULTS.stepTimeout());
        if (result != null
                && pending instanceof Future<?> future
                && !setup.futures.await(new Call(step, false), future, timeout)) {
            // Under a fault the attempt fails anyway.
            suspended = fault == null ? new Waiting(context, result, future) : null;
            throw new StillOpen();
        }
        return result;
    }

    private @Nullable Object around(StepModel<?> model, SagaCall attempt, Callable<@Nullable Object> code)
            throws Exception {
        String participant = model.participant();
        if (participant != null) {
            driver.reachShared(InjectedFault.Point.PARTICIPANT, participant);
        }
        Fault met = resumed == null && participant != null && isDown.test(participant) ? Fault.unavailable() : fault;
        if (met == null) {
            return own(attempt, code);
        }
        Exception injected = met.exception.get();
        if ((met.kind == Fault.Kind.AFTER_EFFECT || met.kind == Fault.Kind.CRASH) && !model.transactional()) {
            try {
                own(attempt, code);
            } catch (Exception lostWithTheReply) {
                injected.addSuppressed(lostWithTheReply);
            }
        }
        throw injected;
    }

    private @Nullable Object own(SagaCall attempt, Callable<@Nullable Object> code) throws Exception {
        try {
            Object result = code.call();
            log.recordEffect(attempt);
            return result;
        } catch (StillOpen unwound) {
            throw unwound;
        } catch (Exception | Error thrown) {
            failedAssertion = Throwables.unwrap(thrown) instanceof AssertionError assertion ? assertion : null;
            log.recordFailure(attempt, thrown);
            throw thrown;
        }
    }

    /** Unwinds an attempt whose future has not completed. */
    private static final class StillOpen extends Exception {
        private static final long serialVersionUID = 1L;

        StillOpen() {
            super("The step's future did not complete.");
        }
    }
}
