package dev.saga.chaos.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.saga.chaos.node.Plans;
import dev.saga.chaos.rig.Freeze;
import dev.saga.chaos.servers.Citus;
import dev.saga.chaos.servers.Server;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Every kind of fault, with participants behind a proxy and the guard. The property {@code chaos.sagas} sizes the run. */
@Order(1)
@Tag("processes")
class ChaosTest {

    private static final int FEWEST_SAGAS = 1100;
    private static final int SAGAS_PER_ROUND = 3300;
    private static final Duration WAVE = Duration.ofSeconds(4);

    /** Up to six servers of a cluster share the cores with the nodes. */
    private static final Duration WAVE_ON_CITUS = Duration.ofSeconds(14);

    @Test
    void nothingIsLostDoubledOrLeftHalfDone() throws Exception {
        int sagas = Settings.number("chaos.sagas", FEWEST_SAGAS);
        assertThat(sagas).as("chaos.sagas, so that every fault meets work").isGreaterThanOrEqualTo(FEWEST_SAGAS);
        System.out.println("Chaos run: -Dchaos.sagas=" + sagas + " " + Settings.shared());

        Report report;
        try (Server server = Server.named(Settings.DATABASE)) {
            Random random = new Random(Settings.SEED);
            report = new ChaosRun(
                            server,
                            drawBlows(server, sagas, random),
                            sagas,
                            server instanceof Citus ? WAVE_ON_CITUS : WAVE,
                            random)
                    .run(ChaosRun.Transport.HTTP);
        }
        System.out.println(report);

        report.assertPromisesKept();
        assertThat(report.late(Freeze.SLACK).limit(20)).isEmpty();
        assertThat(report.dealt)
                .filteredOn(dealt -> dealt.blow() != Blow.RANDOM_FREEZE)
                .allSatisfy(blow -> assertThat(report.hits(blow))
                        .as("work that %s hit", blow)
                        .isPositive());
        assertThat(report.killedWrites()).isPositive();
        assertThat(report.hitsBySaga()).containsKey(Plans.CHECKOUT.name());
    }

    /** Each round has every kind of blow once. */
    private static List<Blow> drawBlows(Server server, int sagas, Random random) {
        List<Blow> blows = new ArrayList<>();
        for (int round = 0; round < Math.max(1, sagas / SAGAS_PER_ROUND); round++) {
            Stream.of(Blow.values()).filter(blow -> blow.canFallOn(server)).forEach(blows::add);
        }
        Collections.shuffle(blows, random);
        return blows;
    }
}
