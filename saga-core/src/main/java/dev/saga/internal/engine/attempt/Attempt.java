package dev.saga.internal.engine.attempt;

import dev.saga.internal.engine.platform.Alarm;
import dev.saga.internal.engine.platform.Platform;
import dev.saga.internal.engine.shared.EngineSettings;
import dev.saga.internal.machine.AttemptId;
import dev.saga.internal.machine.Outcome;
import dev.saga.internal.machine.Outcomes.Interruption;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs one attempt on a thread, enforces its timeout and the grace, and reports its outcome exactly once. */
public final class Attempt implements WatchedCall {
    /** The claimed saga that launched an attempt. */
    public interface Owner {
        /** Asked on the attempt's thread at the last moment, since the node may have been frozen past its lease. */
        boolean mayBeginAttempt(AttemptId attempt);

        /** Called on a thread that may block. A transactional attempt may have written the row. */
        void report(AttemptId attempt, Outcome outcome, boolean transactional);
    }

    private final Platform platform;
    private final EngineSettings settings;
    private final Owner owner;
    private final Invocation<?> invocation;
    private final Supplier<Outcome> body;
    private final long began;
    private final AtomicReference<@Nullable Outcome> outcome = new AtomicReference<>();
    private volatile Platform.@Nullable Handle thread;
    private volatile @Nullable Alarm timeout;
    private volatile @Nullable Alarm grace;

    Attempt(Platform platform, EngineSettings settings, Owner owner, Invocation<?> invocation, Supplier<Outcome> body) {
        this.platform = platform;
        this.settings = settings;
        this.owner = owner;
        this.invocation = invocation;
        this.body = body;
        this.began = platform.nanoTime();
    }

    public void launch() {
        thread = platform.<Outcome>launch(
                () -> owner.mayBeginAttempt(invocation.id) ? Optional.empty() : Optional.of(Outcome.Unknown.WITHDRAWN),
                invocation.info,
                this::call,
                this::report);
        if (invocation.interruption.get() != Interruption.NONE) {
            // The interrupt came before the thread was known.
            interrupt();
        }
        timeout = new Alarm(platform, settings.timeoutOf(invocation.model), this::timeOut);
        cancelAlarmsIfOver();
    }

    public void interrupt() {
        invocation.interruption.compareAndSet(Interruption.NONE, Interruption.HANDOVER);
        Platform.Handle known = thread;
        if (known != null) {
            known.cancel();
        }
    }

    /** Reports it as still running, so that another node can repeat it at once. */
    public void handOver() {
        report(Outcome.Unknown.HANDED_OVER);
    }

    /** Interrupts it, and reports nothing. */
    public void abandon() {
        if (outcome.compareAndSet(null, Outcome.Unknown.HANDED_OVER)) {
            cancelAlarmsIfOver();
            interrupt();
        }
    }

    @Override
    public String step() {
        return invocation.info.step();
    }

    @Override
    public long began() {
        return began;
    }

    @Override
    public void recover(long now) {
        Outcome known = outcome.get();
        Alarm pending = grace != null ? grace : timeout;
        if (known != null) {
            platform.execute(() -> owner.report(invocation.id, known, invocation.model.transactional()));
        } else if (pending != null) {
            pending.repeatIfLate(now);
        }
    }

    private Outcome call() {
        try {
            return body.get();
        } catch (Throwable noHeapForAnOutcome) {
            return Outcome.Unknown.CRASHED;
        }
    }

    private void timeOut() {
        if (outcome.get() == null && grace == null) {
            invocation.interruption.set(Interruption.TIMEOUT);
            interrupt();
            grace = new Alarm(platform, settings.grace(), () -> report(Outcome.Unknown.HUNG));
            cancelAlarmsIfOver();
        }
    }

    private void report(Outcome result) {
        if (outcome.compareAndSet(null, result)) {
            cancelAlarmsIfOver();
            owner.report(invocation.id, result, invocation.model.transactional());
        }
    }

    private void cancelAlarmsIfOver() {
        if (outcome.get() != null) {
            Alarm.cancel(timeout);
            Alarm.cancel(grace);
        }
    }
}
