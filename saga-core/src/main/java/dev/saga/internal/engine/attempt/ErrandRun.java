package dev.saga.internal.engine.attempt;

import dev.saga.internal.engine.platform.Alarm;
import dev.saga.internal.engine.platform.Platform;
import dev.saga.internal.machine.AttemptId;
import dev.saga.internal.machine.Errand;
import dev.saga.internal.machine.Outcome;
import dev.saga.internal.machine.Outcomes;
import dev.saga.internal.store.SagaRow;
import dev.saga.internal.support.Futures;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Runs one {@link Errand}, and reports its outcome. One that takes longer than a lease is given up, and so repeated. */
public final class ErrandRun implements WatchedCall {

    /** Does errands. It is called on a thread that may block, with the row of the saga whose errand it is. */
    public interface Courier {
        CompletableFuture<Outcome> deliver(SagaRow sender, Errand errand);
    }

    private final Platform platform;
    private final Attempt.Owner owner;
    private final AttemptId id;
    private final Errand errand;
    private final long began;
    private final AtomicReference<@Nullable Outcome> outcome = new AtomicReference<>();
    private volatile @Nullable Alarm limit;

    public ErrandRun(Platform platform, Attempt.Owner owner, AttemptId id, Errand errand) {
        this.platform = platform;
        this.owner = owner;
        this.id = id;
        this.errand = errand;
        this.began = platform.nanoTime();
    }

    public void launch(Courier courier, SagaRow sender, Duration lease) {
        limit = new Alarm(
                platform, lease, () -> report(Outcomes.timedOut(step(), "The errand took longer than a lease.")));
        platform.execute(() -> Futures.of(() -> courier.deliver(sender, errand))
                .whenCompleteAsync(
                        (result, error) ->
                                report(error == null ? result : Outcomes.ofErrand(step(), Futures.cause(error))),
                        platform::execute));
    }

    @Override
    public String step() {
        return errand.step();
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

    private void report(Outcome result) {
        outcome.compareAndSet(null, result);
        Alarm.cancel(limit);
        owner.report(id, Objects.requireNonNull(outcome.get()), false);
    }
}
