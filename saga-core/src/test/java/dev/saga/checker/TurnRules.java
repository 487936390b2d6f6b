package dev.saga.checker;

import static dev.saga.checker.Story.any;
import static dev.saga.checker.Story.where;

import dev.saga.SagaStatus;
import java.util.List;
import java.util.Map;

/** Exclusive sagas of one queue, each with its children, run one at a time, in order, and without needless gaps. */
record TurnRules(History history, Map<String, Relatives> families, List<Violation> found) {

    /** The longest that a caller's transaction keeps a start from being seen. */
    private static final int UNCOMMITTED = 200;

    void check() {
        for (Ending saga :
                where(history.sagas(), each -> history.shared().queues().containsKey(each.sagaId()))) {
            long began = firstCall(saga);
            for (Ending other : where(
                    rivals(history, saga),
                    rival -> began != Story.NEVER
                            && rival.endedAt() > began + history.timing().clockError())) {
                if (firstCall(other) <= began) {
                    found.add(new Violation(
                            Rule.ONE_TURN_AT_A_TIME, saga.sagaId(), "ran during the turn of " + other.sagaId()));
                } else if (inserted(other) + UNCOMMITTED < inserted(saga)) {
                    found.add(new Violation(Rule.TURNS_IN_ORDER, saga.sagaId(), "overtook " + other.sagaId()));
                }
            }
            where(
                            history.shared().waits(),
                            wait -> wait.sagaId().equals(saga.sagaId())
                                    && wait.participant().isEmpty())
                    .forEach(wait -> checkWoken(saga, wait));
        }
    }

    /** Whether it is rightly left waiting, behind a saga that needs an operator. */
    static boolean waitsBehindStuck(History history, Map<String, Relatives> families, Ending saga) {
        return any(
                rivals(history, saga),
                rival -> rival.status() == SagaStatus.STUCK
                        || (!rival.status().isEnded()
                                && families.get(rival.sagaId()).hasStuckDescendant(rival)));
    }

    private void checkWoken(Ending saga, Shared.Wait wait) {
        List<Ending> ahead = where(rivals(history, saga), rival -> inserted(rival) <= inserted(saga) + UNCOMMITTED);
        long free = Math.max(
                wait.from(), ahead.stream().mapToLong(Ending::endedAt).max().orElse(0));
        // An abandoned saga has ended before it has stopped its children, and may be woken by any node's poll.
        long takes = history.timing().slack()
                + (any(ahead, rival -> rival.status() == SagaStatus.ABANDONED)
                        ? 3 * history.timing().poll()
                        : 0);
        if (free < Story.NEVER
                && history.timing().workersFree()
                && Math.min(wait.to(), Story.NEVER)
                        > Delays.latest(history, free, takes, history.timing().poll() + takes)) {
            found.add(new Violation(Rule.TURN_IS_PASSED_ON, saga.sagaId(), "still waited long after " + free));
        }
    }

    private static List<Ending> rivals(History history, Ending saga) {
        Map<String, String> queues = history.shared().queues();
        return where(
                history.sagas(),
                other -> !other.equals(saga)
                        && queues.containsKey(saga.sagaId())
                        && queues.get(saga.sagaId()).equals(queues.get(other.sagaId())));
    }

    private long firstCall(Ending saga) {
        return families.get(saga.sagaId()).ledger.stream()
                .filter(call -> !call.manual())
                .mapToLong(Call::began)
                .min()
                .orElse(Story.NEVER);
    }

    private long inserted(Ending saga) {
        return history.rowChanges().stream()
                .filter(change -> change.sagaId().equals(saga.sagaId()))
                .findFirst()
                .orElseThrow()
                .at();
    }
}
