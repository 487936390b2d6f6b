package dev.saga.internal.engine.attempt;

import dev.saga.internal.engine.event.Warnings;
import dev.saga.internal.engine.platform.Alarm;
import dev.saga.internal.engine.platform.Platform;
import dev.saga.internal.engine.shared.EngineSettings;
import dev.saga.internal.machine.BoundDefinition;
import dev.saga.internal.machine.Crashes;
import dev.saga.internal.machine.FunctionGivenUp;
import dev.saga.internal.machine.FunctionRunner;
import dev.saga.internal.machine.TransitionAborted;
import dev.saga.internal.store.SagaRow;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Puts a time limit on one saga's conditions and other functions, which run on the thread that computes its transition.
 * A function is given up if it outlasts its step's timeout and the grace, or keeps crashing. The transition is then
 * computed again without it, and leaves the step stuck.
 */
public final class FunctionWatch implements FunctionRunner {
    private final Platform platform;
    private final EngineSettings settings;
    private final Warnings warnings;
    private final String sagaId;
    private final String sagaName;
    private final BoundDefinition<?> definition;
    private final Runnable onHang;
    private final Map<Integer, FunctionGivenUp> givenUp = new ConcurrentHashMap<>();
    private volatile @Nullable Call current;
    private final Map<Integer, Integer> crashesByStep = new ConcurrentHashMap<>();

    /** After a hang, {@code onHang} runs on another thread, and the hung one gets a {@link TransitionAborted}. */
    public FunctionWatch(
            Platform platform,
            EngineSettings settings,
            Warnings warnings,
            SagaRow row,
            BoundDefinition<?> definition,
            Runnable onHang) {
        this.platform = platform;
        this.settings = settings;
        this.warnings = warnings;
        this.sagaId = row.id();
        this.sagaName = row.name();
        this.definition = definition;
        this.onHang = onHang;
    }

    @Override
    public <T> T run(int step, Supplier<T> function) {
        FunctionGivenUp earlier = givenUp.get(step);
        if (earlier != null) {
            throw earlier;
        }
        return platform.callInterruptibly(thread -> new Call(step, thread).make(function));
    }

    /** Counts a crash, and returns how long to wait before the function is asked again. */
    public Duration crashed(int step, Throwable crash) {
        int crashes = crashesByStep.merge(step, 1, Integer::sum);
        if (crashes >= Crashes.LIMIT) {
            givenUp.put(step, FunctionGivenUp.crashed(crash));
        }
        warnings.stepFailed(
                sagaId,
                sagaName,
                definition.shape().nameOf(step),
                crash.getClass().getName());
        return crashes == Crashes.LIMIT ? Duration.ZERO : Crashes.pauseAfter(crashes);
    }

    /** Once a transition is durable, an operator's retry may ask any function again. */
    public void reset() {
        givenUp.clear();
        crashesByStep.clear();
    }

    public @Nullable WatchedCall current() {
        return current;
    }

    private final class Call implements WatchedCall {
        private final int index;
        private final Platform.Handle thread;
        private final long began = platform.nanoTime();
        private final AtomicBoolean over = new AtomicBoolean();
        private volatile @Nullable Alarm limit;

        Call(int index, Platform.Handle thread) {
            this.index = index;
            this.thread = thread;
        }

        <T> T make(Supplier<T> function) {

            T answer;
            try {
                current = this;
                limit = new Alarm(platform, settings.limitOf(definition.model(index)), this::hang);
                answer = function.get();
            } catch (Throwable thrown) {
                end();
                throw thrown;
            }
            end();
            return answer;
        }

        private void end() {
            boolean inTime = over.compareAndSet(false, true);
            if (inTime) {
                current = null;
            }
            Alarm.cancel(limit);

            if (!inTime) {
                throw new TransitionAborted(index, null);
            }
        }

        private void hang() {
            if (over.compareAndSet(false, true)) {
                current = null;
                givenUp.put(index, FunctionGivenUp.hung());
                thread.cancel();
                onHang.run();
            }
        }

        @Override
        public String step() {
            return definition.shape().nameOf(index);
        }

        @Override
        public long began() {
            return began;
        }

        @Override
        public void recover(long now) {
            Alarm alarm = limit;
            if (alarm != null) {
                alarm.repeatIfLate(now);
            }
        }
    }
}
