package dev.saga.internal.engine.gate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.saga.internal.engine.shared.EngineSettings;
import dev.saga.internal.participant.Limits;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class OwnShareTest {
    private static final Duration LEASE = Duration.ofSeconds(30);
    private static final Duration OTHER = Duration.ofSeconds(1);

    private final Limits limits = Limits.DEFAULTS.withMaxPerSecond(1);
    private final OwnShare share = new OwnShare(
            1, limits, new EngineSettings(true, 1, Map.of(), LEASE, OTHER, OTHER, OTHER, OTHER, OTHER, Map.of()));
    private final PermitPool pool = new PermitPool("gateway", limits, 0);

    @Test
    void aPermitOutlastsARenewalButNotALapse() {
        renewAt(0);
        Permit permit = pool.issue(false, 0);
        long inTime = LEASE.toNanos() / 2;
        long late = 2 * LEASE.toNanos();

        renewAt(inTime);
        assertThat(share.covers(permit, inTime)).isTrue();

        renewAt(late);
        assertThat(share.covers(permit, late)).isFalse();
        assertThat(share.covers(pool.issue(false, late), late)).isTrue();
    }

    private void renewAt(long nanos) {
        share.adopt(
                share.propose(
                        new OwnShare.Needs(pool.inUse(nanos), 0, 1, false, false), List.of(), nanos / 1_000_000, nanos),
                true);
    }
}
