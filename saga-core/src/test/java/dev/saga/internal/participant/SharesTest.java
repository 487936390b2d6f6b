package dev.saga.internal.participant;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class SharesTest {
    private static final long NOW = 100_000;
    private static final long TURN = 10_000;

    private static Share share(long node, int limit, int taken, int wanted, long since) {
        return new Share(
                node, NOW + 1, 0, Permits.of(limit), Permits.of(taken), Permits.of(wanted), taken > 0, since, false);
    }

    private static int room(Share own, Share... others) {
        return Shares.room(own, List.of(others), NOW, TURN).attempts();
    }

    @Test
    void aNodeMayTakeAllThatNoOtherHasOrWants() {
        assertThat(room(share(1, 10, 0, 10, NOW), share(2, 10, 3, 0, 0))).isEqualTo(7);
    }

    @Test
    void aNodeThatHasAllLeavesAnEvenPartToEachThatWantsIt() {
        assertThat(room(share(1, 9, 9, 9, 0), share(2, 9, 0, 9, NOW), share(3, 9, 0, 1, NOW)))
                .isEqualTo(5);
    }

    @Test
    void withFewerPermitsThanNodesTheyTakeTurns() {
        Share waitsLongest = share(2, 1, 0, 1, 0);
        Share waits = share(3, 1, 0, 1, 1);
        assertThat(room(share(1, 1, 1, 1, NOW - TURN + 1), waitsLongest, waits))
                .as("during its turn")
                .isOne();
        assertThat(room(share(1, 1, 1, 1, NOW - TURN - 1), waitsLongest, waits))
                .as("after it")
                .isZero();

        Share yielded = share(1, 1, 0, 1, NOW);
        assertThat(room(waits, yielded, waitsLongest)).isZero();
        assertThat(room(waitsLongest, yielded, waits)).isOne();
    }

    @Test
    void aNodeWithASmallerLimitGetsWhatTheLargerLeaves() {
        assertThat(room(share(1, 2, 0, 2, NOW), share(2, 10, 5, 10, 0))).isEqualTo(2);
        assertThat(room(share(1, 2, 0, 2, NOW), share(2, 10, 9, 10, 0))).isOne();
    }
}
