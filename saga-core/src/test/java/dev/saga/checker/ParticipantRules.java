package dev.saga.checker;

import static dev.saga.checker.Story.any;
import static dev.saga.checker.Story.where;

import dev.saga.SagaFailure;
import dev.saga.SagaStatus;
import dev.saga.checker.Call.Reply;
import dev.saga.internal.participant.Limits;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** What one participant may see: no more calls than its limits, a pause or an outage allow, and no needless idleness. */
record ParticipantRules(History history, Shared.Participant participant, List<Violation> found) {
    private static final int FAILURES_IN_A_ROW = 10;
    private static final int SHORTEST_TRIAL_PAUSE = 1_000;
    private static final int LONGEST_TRIAL_PAUSE = 30_000;

    void check() {
        for (Call call : participant.calls()) {
            checkConcurrency(call);
            checkRate(call);
            checkPause(call);
        }
        if (history.faults().stream().allMatch(fault -> fault.kind() == Fault.Kind.LOCK)
                && !participant.answersByReply()
                && !any(participant.calls(), this::isAbandoned)) {
            checkTrials(where(participant.calls(), this::mustBeTrial));
        }
        if (history.timing().workersFree()) {
            where(history.shared().waits(), wait -> wait.participant().equals(participant.name()))
                    .forEach(this::checkServed);
        }
    }

    /** A fault excuses only the calls of the node that it hit. */
    private void checkConcurrency(Call call) {
        int limit = participant.limits().stream()
                .mapToInt(limits -> limits.permits().concurrent())
                .max()
                .orElseThrow();
        List<Call> running = where(
                participant.calls(),
                other -> other.began() <= call.began()
                        && other.ended() > call.began()
                        && !isDisturbed(other)
                        && !isAbandoned(other));
        if (running.size() > limit) {
            report(Rule.WITHIN_MAX_CONCURRENT, call, running + " ran at once, with a limit of " + limit);
        }
    }

    /** No fault excuses this one. */
    private void checkRate(Call call) {
        Limits largest = participant.limits().stream()
                .max(Comparator.comparingInt(limits -> limits.permits().perSecond()))
                .orElseThrow();
        long window = participant.limits().stream()
                        .mapToLong(Limits::coolDownNanos)
                        .min()
                        .orElseThrow()
                / 1_000_000;
        List<Call> begun = where(
                participant.calls(),
                other -> other.began() <= call.began()
                        && other.began()
                                > call.began() - window + history.timing().clockError());
        if (begun.size() > largest.permits().perSecond()) {
            report(Rule.WITHIN_MAX_PER_SECOND, call, begun + " began within " + window + " ms");
        }
    }

    private void checkPause(Call call) {
        if (!isDisturbed(call)
                && history.functionFailures().stream().noneMatch(ParticipantRules::takesTime)
                && any(
                        participant.pauses(),
                        pause -> call.began() > pause.from() + notice() && call.began() < pause.to())) {
            report(Rule.PAUSE_HOLDS, call, call + " began during a pause");
        }
    }

    private void checkTrials(List<Call> trials) {
        for (Call trial : trials) {
            for (Call earlier : where(
                    trials,
                    other -> !other.equals(trial)
                            && other.began() <= trial.began()
                            && lastAnswerBy(other) == lastAnswerBy(trial))) {
                if (trial.began() + history.timing().clockError() < earlier.ended() + SHORTEST_TRIAL_PAUSE) {
                    report(Rule.ONE_TRIAL_AT_A_TIME, trial, trial + " came too soon after " + earlier);
                }
            }
        }
        where(history.sagas(), saga -> saga.failure() != null && saga.failure().kind() == SagaFailure.Kind.EXHAUSTED)
                .forEach(saga -> checkExhausted(saga, trials));
    }

    private void checkExhausted(Ending saga, List<Call> trials) {
        List<Plan.Step> steps = where(
                saga.plan().steps(),
                step -> step.shaping().of().equals(saga.failure().step()));
        List<Call> failed = where(
                participant.calls(),
                call -> call.sagaId().equals(saga.sagaId())
                        && !call.undo()
                        && hasFailed(call)
                        && any(steps, step -> call.step().split("#", 2)[0].equals(step.name())));
        long mostCounted = failed.stream()
                .filter(call -> !trials.contains(call))
                .collect(Collectors.groupingBy(Call::step, Collectors.counting()))
                .values()
                .stream()
                .reduce(0L, Math::max);
        if (!failed.isEmpty() && mostCounted < steps.get(0).attempts()) {
            report(Rule.TRIALS_USE_NO_ATTEMPT, failed.get(0), "ran out of attempts after " + failed);
        }
    }

    /** Whether every node must have known of an outage when the call began. */
    private boolean mustBeTrial(Call call) {
        long answered = lastAnswerBy(call) + history.timing().clockError();
        List<Call> failed = where(
                participant.calls(),
                other -> hasFailed(other) && other.ended() > answered && other.ended() < call.began() - 2 * notice());
        failed.sort(Comparator.comparingLong(Call::ended));
        return failed.size() >= FAILURES_IN_A_ROW
                && failed.stream()
                                .limit(FAILURES_IN_A_ROW - 1)
                                .skip(1)
                                .map(Call::sagaId)
                                .distinct()
                                .count()
                        > 1
                && history.functionFailures().stream().noneMatch(ParticipantRules::takesTime)
                && call.ended() + notice()
                        < failed.get(0).ended()
                                + participant.limits().get(0).maxOutage().toMillis();
    }

    private long lastAnswerBy(Call call) {
        return participant.calls().stream()
                .filter(other -> !hasFailed(other) && other.reply() != Reply.CRASHED && other.ended() <= call.began())
                .mapToLong(Call::ended)
                .max()
                .orElse(0);
    }

    /** Looks at each stretch of the wait in which the participant had no call and no pause. */
    private void checkServed(Shared.Wait wait) {
        long end = Math.min(wait.to(), Story.NEVER);
        List<Shared.Span> occupied = Stream.concat(participant.pauses().stream(), participant.unseenAttempts().stream())
                .toList();
        LongStream idleFrom = LongStream.concat(
                LongStream.of(wait.from()),
                LongStream.concat(
                        participant.calls().stream().mapToLong(Call::ended),
                        occupied.stream().mapToLong(Shared.Span::to)));
        idleFrom.filter(from -> from >= wait.from() && from < end).forEach(from -> {
            // A live node may first have to learn that another wants its permit.
            long limit = Delays.latest(history, from, history.timing().poll() + longestLull(), longestLull());
            boolean busy = any(participant.calls(), call -> call.began() <= limit && call.ended() > from)
                    || any(occupied, span -> span.from() <= limit && span.to() > from);
            if (end > limit && !busy) {
                found.add(new Violation(
                        Rule.PERMITS_COME_BACK,
                        wait.sagaId(),
                        "was held from " + from + " until after " + limit + ", while " + participant.name()
                                + " had no call"));
            }
        });
    }

    /** From when a permit is free until it is used. */
    private long longestLull() {
        long coolDown = participant.limits().stream()
                        .mapToLong(Limits::coolDownNanos)
                        .max()
                        .orElseThrow()
                / 1_000_000;
        return notice() + coolDown + (participant.wasDown() ? LONGEST_TRIAL_PAUSE : 0);
    }

    private long notice() {
        return history.timing().poll() + history.timing().slack();
    }

    private boolean isDisturbed(Call call) {
        return any(
                history.faults(),
                fault -> fault.hits(call.node())
                        && fault.overlaps(
                                call.began() - history.timing().lease(),
                                call.ended() + history.timing().slack()));
    }

    /** An abandoned saga's attempts are interrupted, and nobody waits for them to end. */
    private boolean isAbandoned(Call call) {
        return any(
                history.sagas(),
                saga -> saga.sagaId().equals(call.sagaId())
                        && saga.status() == SagaStatus.ABANDONED
                        && saga.endedAt() <= call.ended() + history.timing().slack());
    }

    private static boolean takesTime(FunctionFailure failure) {
        return failure.to() > failure.from();
    }

    private static boolean hasFailed(Call call) {
        return call.reply() == Reply.FAILED || call.reply() == Reply.UNAVAILABLE;
    }

    private void report(Rule rule, Call call, String detail) {
        found.add(new Violation(rule, call.sagaId(), participant.name() + ": " + detail));
    }
}
