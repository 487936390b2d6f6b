package dev.saga.checker;

import static dev.saga.checker.Story.any;
import static dev.saga.checker.Story.where;

import dev.saga.SagaStatus;
import dev.saga.checker.Answer.Await;
import java.util.List;

/** A caller of awaitAsync learns a status that the saga had meanwhile, once it has settled or the time is up. */
final class AwaitRules {
    private AwaitRules() {}

    static void check(Story story) {
        for (Await await : story.answers(Await.class)) {
            checkTruth(story, await);
            checkPrompt(story, await);
        }
    }

    private static void checkTruth(Story story, Await await) {
        if (await.status() == null) {
            if (await.answered() != Long.MAX_VALUE && !struck(story, await, await.answered())) {
                story.report(Rule.AWAIT_IS_TRUE, await + " failed without a fault");
            }
            return;
        }
        // A write may be announced late, and one in a caller's transaction is not yet there for others to read.
        long from = struck(story, await, await.answered()) ? 0 : await.sent() - story.timing.slack();
        if (!hadStatus(story, await.status(), from, await.answered())) {
            story.report(Rule.AWAIT_IS_TRUE, await + " tells of a status that the saga did not have");
        }
        // A node that freezes after its stop is still stopped when it thaws.
        long since = story.faults.stream()
                .filter(fault -> fault.kind() == Fault.Kind.PAUSE
                        && fault.hits(await.node())
                        && fault.overlaps(await.sent() - story.timing.slack(), await.answered()))
                .mapToLong(Fault::from)
                .reduce(await.sent(), Math::min);
        boolean stopped = any(
                story.faults,
                fault -> fault.kind() == Fault.Kind.STOP
                        && fault.hits(await.node())
                        && fault.overlaps(since, await.answered()));
        if (!isSettled(await.status()) && await.answered() < await.sent() + await.timeout() && !stopped) {
            story.report(Rule.AWAIT_IS_TRUE, await + " gave up before its timeout");
        }
    }

    private static void checkPrompt(Story story, Await await) {
        long timeout = await.sent() + await.timeout();
        long noticed = Math.max(settledForGood(story), await.sent()) + story.timing.poll();
        long due = Math.min(timeout, noticed) + story.timing.slack();
        if (await.answered() > due && !struck(story, await, due)) {
            story.report(Rule.AWAIT_IS_PROMPT, await + " was not answered by " + due);
        }
        if (await.answered() == Long.MAX_VALUE) {
            story.report(Rule.AWAIT_IS_PROMPT, await + " was never answered");
        }
    }

    private static boolean hadStatus(Story story, SagaStatus status, long from, long to) {
        List<Snapshot> snapshots = where(story.snapshots, snapshot -> snapshot.at() <= to);
        int first = Math.max(where(snapshots, snapshot -> snapshot.at() < from).size() - 1, 0);
        return any(snapshots.subList(first, snapshots.size()), snapshot -> snapshot.status() == status);
    }

    /** A poll may miss an incident that is soon over. */
    private static long settledForGood(Story story) {
        long since = Story.NEVER;
        for (Snapshot snapshot : story.snapshots) {
            since = isSettled(snapshot.status()) ? Math.min(since, snapshot.at()) : Story.NEVER;
        }
        return since;
    }

    private static boolean isSettled(SagaStatus status) {
        return status.isEnded() || status == SagaStatus.STUCK;
    }

    private static boolean struck(Story story, Await await, long until) {
        return any(
                story.faults,
                fault -> fault.hits(await.node()) && fault.overlaps(await.sent() - story.timing.slack(), until));
    }
}
