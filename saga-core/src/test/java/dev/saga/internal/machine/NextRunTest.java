package dev.saga.internal.machine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.saga.internal.machine.Machine.Admission;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;

class NextRunTest {
    private static final Duration POLL = Duration.ofMillis(500);

    private final Walk walk = new Walk(Walk.saga().step("charge", Walk.NOTHING).sleep("pause", Duration.ofMinutes(1)));

    @Test
    void aClaimIsKeptWhileAnAttemptRunsAndReleasedForAWait() {
        assertThat(next(Admission.ALL).claim()).isEqualTo(NextRun.Claim.KEEP);

        walk.finish(Walk.SUCCESS);

        assertThat(next(Admission.ALL)).isEqualTo(new NextRun(NextRun.Claim.RELEASE, Walk.START + 60_000));
    }

    @Test
    void aSagaThatAStoppingNodeHandsOverIsDueAtOnce() {
        walk.advance(Map.of(walk.state.running().get(0), Outcome.Unknown.HANDED_OVER), Admission.NONE);

        assertThat(next(Admission.NONE)).isEqualTo(new NextRun(NextRun.Claim.RELEASE, Walk.START));
    }

    @Test
    void aSuspectThatMustWaitForAnotherIsDueAtTheNextPoll() {
        for (int crash = 1; crash <= Crashes.SUSPECT; crash++) {
            Map<AttemptId, Outcome> lost = Outcomes.ofTakeover(walk.state);
            assertThat(Crashes.isSuspect(walk.state, lost)).isEqualTo(crash == Crashes.SUSPECT);
            walk.advance(lost, Admission.NO_SUSPECTS);
        }

        assertThat(next(Admission.NO_SUSPECTS)).isEqualTo(new NextRun(NextRun.Claim.RELEASE, Walk.START + 500));
    }

    @Test
    void aSagaThatThisNodeCannotRunStaysDueSinceItWasFirstDeclined() {
        walk.finish(Walk.SUCCESS);
        for (long now : new long[] {Walk.START + 1, Walk.START + 9}) {
            walk.state = Machine.advance(
                            walk.state, null, Map.of(), Admission.ALL, now, () -> 0, FunctionRunner.DIRECT, Gate.OPEN)
                    .state();
        }

        assertThat(next(Admission.ALL)).isEqualTo(new NextRun(NextRun.Claim.DECLINE, Walk.START + 1));
    }

    private NextRun next(Admission admission) {
        return NextRun.after(walk.state, admission, walk.now, POLL);
    }
}
