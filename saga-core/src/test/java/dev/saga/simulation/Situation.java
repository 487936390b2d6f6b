package dev.saga.simulation;

import dev.saga.checker.History;
import dev.saga.checker.RowChange;
import dev.saga.checker.Worker;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Rare moments that the seeds must reach, besides every status, reason, reply, answer, fault and change. */
enum Situation {
    NO_FAULT,
    WORKERS_SCARCE,
    PARALLEL_GROUP,
    STALE_WRITE_REFUSED,
    WRITE_MET_A_LOCK,
    COMMIT_AFTER_LOST_ANSWER,
    CALLER_COMMITTED,
    CALLER_ROLLED_BACK,
    TRANSACTIONAL_STEP_ROLLED_BACK,
    LATE_CALL_REFUSED,
    REPEAT_ABSORBED,
    ATTEMPT_OUTLASTED_LEASE,
    ATTEMPT_INTERRUPTED,
    SIGNAL_RACED_TIMEOUT,
    DOUBLE_CLICK,
    RESUMED_WITH_DEFINITION,
    CONTEXT_UNREADABLE,
    PAYLOAD_UNREADABLE,
    ERROR_ESCAPED_A_TASK,
    FAR_BEHIND_WHILE_A_NODE_LACKS_IT,
    TWO_RELEASES_LACK_IT,
    TAKEOVER_AMID_FAULTS,
    SIGNAL_AFTER_REJECTION,
    CHILD_STOPPED_BEFORE_ITS_START,
    AWAIT_ANSWERED,
    AWAIT_FAILED,
    HELD_IN_THE_TABLE,
    HELD_BESIDE_AN_ATTEMPT,
    PARTICIPANT_DOWN,
    PARTICIPANT_PAUSED,
    WAITED_FOR_A_TURN;

    /** Those that show only in the run as a whole. */
    static Set<Situation> foundIn(History history) {
        Set<Situation> found = EnumSet.noneOf(Situation.class);
        Map<String, RowChange> last = new HashMap<>();
        for (RowChange change : history.rowChanges()) {
            RowChange before = last.put(change.sagaId(), change);
            if (before == null || change.kind() != RowChange.Kind.CLAIM) {
                continue;
            }
            List<Worker> live = history.workers().stream()
                    .filter(worker -> worker.from() <= change.at() && worker.to() >= change.at())
                    .toList();
            List<Worker> lacking = live.stream()
                    .filter(worker -> !worker.canRun().contains(change.sagaId()))
                    .toList();
            if (change.at() - before.dueAt() > Cluster.ORPHAN_TIMEOUT * 3 / 2
                    && !lacking.isEmpty()
                    && lacking.size() < live.size()) {
                found.add(FAR_BEHIND_WHILE_A_NODE_LACKS_IT);
            }
            if (lacking.size() == live.size()
                    && lacking.stream().map(Worker::canRun).distinct().count() > 1) {
                found.add(TWO_RELEASES_LACK_IT);
            }
            if (before.claimed()
                    && history.timing().workersFree()
                    && faultsBetween(history, before.at(), change.at()) > 2) {
                found.add(TAKEOVER_AMID_FAULTS);
            }
        }
        return found;
    }

    private static long faultsBetween(History history, long from, long to) {
        return history.faults().stream()
                .filter(fault -> fault.from() <= to && fault.to() >= from)
                .count();
    }
}
