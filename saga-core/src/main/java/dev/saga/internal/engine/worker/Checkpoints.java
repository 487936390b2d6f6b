package dev.saga.internal.engine.worker;

import dev.saga.SagaStatus;
import dev.saga.internal.engine.platform.Platform;
import dev.saga.internal.engine.shared.BoundDefinitions;
import dev.saga.internal.engine.shared.EngineSettings;
import dev.saga.internal.engine.shared.QueueRows;
import dev.saga.internal.engine.shared.Rows;
import dev.saga.internal.machine.Machine;
import dev.saga.internal.machine.NextRun;
import dev.saga.internal.machine.Transition;
import dev.saga.internal.machine.UnreadableRows;
import dev.saga.internal.store.SagaRow;
import dev.saga.internal.store.Schedule;
import dev.saga.internal.store.SideRows;
import dev.saga.internal.store.Update;
import dev.saga.internal.support.EngineLog;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Reads a claimed row for the machine, and turns what the machine decides into a {@link Checkpoint}. */
public record Checkpoints(
        BoundDefinitions definitions, DeclinedMarks declined, Platform platform, EngineSettings settings) {

    /** @param mayBeQueued false if the saga is known to be in no participant's queue */
    Checkpoint of(
            SagaRow row, Transition next, Lease lease, Machine.Admission admission, boolean mayBeQueued, long now) {
        long nanos = platform.nanoTime();
        long leaseNanos = settings.lease().toNanos();
        NextRun run = NextRun.after(next.state(), admission, now, settings.pollInterval());
        Schedule schedule = switch (run.claim()) {
            // A renewal changes an indexed column, so it is left out while the lease is young.
            case KEEP -> lease.endsWithin(nanos, leaseNanos / 2) ? new Schedule.Renew(settings.lease()) : Rows.KEEP;
            case RELEASE -> new Schedule.Release(run.dueAt(), 0);
            case DECLINE ->
                new Schedule.Release(
                        run.dueAt(), declined.decline(row.name(), next.state().needs()));
        };
        Update update = Rows.update(row, next, schedule);
        if (!update.side().holds().isEmpty() || !next.state().holds().isEmpty()) {
            List<SideRows.Hold> holds =
                    new ArrayList<>(mayBeQueued ? update.side().holds() : List.of());
            if (schedule instanceof Schedule.Release) {
                holds.addAll(QueueRows.entered(row.name(), next.state()));
            }
            update = update.with(
                    update.side().withQueues(row.key(), holds, update.side().turn()));
        }
        return new Checkpoint(update, next, now, nanos + leaseNanos);
    }

    /** For a row that this node cannot read or write. */
    Checkpoint setAside(SagaRow row, boolean orphan, long now) {
        Optional<String> unknown = UnreadableRows.laterFeature(row.shape(), Rows.columns(row));
        Schedule schedule = new Schedule.Release(Machine.NEVER, 0);
        if (unknown.isPresent()) {
            EngineLog.info("Saga " + row.id() + " is left to a node with a later release of Saga.");
            schedule = new Schedule.Release(now, declined.decline(row.name(), unknown.get()));
        } else {
            definitions.logDamage(row);
        }
        SagaStatus status = UnreadableRows.statusWhenSetAside(unknown.isPresent(), row.status(), orphan);
        return new Checkpoint(Rows.restatus(row, status, schedule), null, now, 0);
    }
}
