package dev.saga.internal.machine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.saga.Resolution;
import dev.saga.RetryPolicy;
import dev.saga.Saga;
import dev.saga.SagaStatus;
import dev.saga.StepRejectedException;
import dev.saga.internal.definition.OperatorDecision;
import java.io.IOException;
import java.lang.reflect.Field;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** The expected texts here are a stored format: rows that hold them exist, so they never change. */
class StoredFormatTest {
    private static final Pattern FIELD = Pattern.compile("\"(\\w+)\":");
    private static final Duration HOUR = Duration.ofHours(1);
    private static final String AWKWARD = "\"\\\n\0😀\uD800é:";

    private static Saga.Builder<String> everything() {
        return Walk.saga()
                .deadline(Duration.ofDays(2))
                .step("reserve", Walk.NOTHING)
                .compensate(Walk.NOTHING)
                .transactional()
                .compensationRetry(RetryPolicy.none())
                .parallel(group -> group.step("a:b", Walk.NOTHING)
                        .compensate(Walk.NOTHING)
                        .step("charge", Walk.NOTHING)
                        .confirmedBy("charged", String.class, HOUR, (context, reply) -> reply))
                .sleep("cool-off", HOUR)
                .onlyIf(context -> 1 / (context.length() % 3) > 0)
                .awaitSignal("approved", String.class, HOUR, (context, reply) -> reply)
                .compensate(Walk.NOTHING)
                .step("ship", Walk.NOTHING)
                .pivot()
                .step("mail", Walk.NOTHING);
    }

    private static Saga.Builder<String> withMessages() {
        return Walk.saga()
                .label("length", String::length)
                .label("awkward", context -> context.length() % 2 == 0 ? null : "\"\\\n😀é:")
                .step("charge", Walk.NOTHING)
                .confirmedBy("charged", String.class, HOUR, (context, reply) -> reply)
                .compensate(Walk.NOTHING)
                .compensationConfirmedBy("refunded", String.class, HOUR, (context, reply) -> reply)
                .awaitSignal("paid", String.class, HOUR, (context, reply) -> reply)
                .until(context -> context.length() > 7)
                .timeoutAt(context -> Instant.ofEpochMilli(Walk.START).plus(HOUR.multipliedBy(context.length())))
                .compensate(Walk.NOTHING)
                .compensationConfirmedBy("repaid", String.class, HOUR, (context, reply) -> reply)
                .firstOf(group -> group.awaitSignal("approved", String.class, HOUR, (context, reply) -> reply)
                        .sleep("lapse", HOUR))
                .step("ship", Walk.NOTHING);
    }

    @Test
    void aShapeWithMessages() {
        assertThat(new Walk(withMessages()).definition.shape().text()).isEqualTo("""
                [["cl:charge","charged","refunded"],["wcna:paid",null,"repaid"],"wx:approved","tgx:lapse",":ship"]""");
    }

    @Test
    void aShape() {
        assertThat(new Walk(everything()).definition.shape().text())
                .isEqualTo(
                        "[\"c:reserve\",\"c:a:b\",[\"g:charge\",\"charged\"],\"t:cool-off\",\"wc:approved\",\"p:ship\",\":mail\"]");
    }

    @Test
    void aSagaOnItsWay() {
        Walk walk = new Walk(
                Walk.saga().step("a", Walk.NOTHING).step("b", Walk.NOTHING).step("c", Walk.NOTHING));
        walk.now += 7;
        walk.finish(Walk.SUCCESS);

        assertThat(StateWriter.write(walk.state)).isEqualTo("{\"v\":1,\"p\":[\"D1\",\"R1\"],\"h\":[[7,0,0]]}");
    }

    @Test
    void aLongSagaThatGoesWellStaysShort() {
        Saga.Builder<String> saga = Walk.saga();
        for (int i = 0; i < 1_000; i++) {
            saga.step("step-" + i, Walk.NOTHING);
        }
        Walk walk = new Walk(saga);
        for (int i = 0; i < 900; i++) {
            walk.finish(Walk.SUCCESS);
        }

        assertThat(StateWriter.write(walk.state))
                .startsWith("{\"v\":1,\"p\":[\"D1*900\",\"R1\"],\"dropped\":888,\"h\":[[0,0,888],")
                .hasSizeLessThan(200);
    }

    @Test
    void itemsAreWrittenAsRunsAndTheirListBesideTheContext() {
        Walk walk = new Walk(Walk.saga()
                .forEach("a", Integer.class, context -> Collections.nCopies(1_000, 7), (context, item, step) -> {})
                .compensate((context, item, step) -> {}));
        walk.advanceTo(walk.now);
        for (int i = 0; i < 900; i++) {
            walk.finish(Walk.SUCCESS);
        }
        walk.finish(walk.thrown(new StepRejectedException("no")));
        walk.finish(Walk.SUCCESS);

        assertThat(walk.definition.shape().text()).isEqualTo("[\"ec:a\"]");
        assertThat(walk.state.contextColumn()).isEqualTo("[\"c\",[0" + ",7".repeat(1_000) + "]]");
        assertThat(StateWriter.write(walk.state))
                .startsWith(
                        "{\"v\":2,\"p\":[{\"do\":\"F1\",\"stopped\":true,\"items\":[\"D1*898\",\"D1/R1\",\"D1/D1\",\"F1\",\"P0*99\"]}],");
    }

    @Test
    void aRowGrowsWithItsRoundsOnlyByDigits() {
        Walk walk = new Walk(
                Walk.saga().step("a", Walk.NOTHING).repeatUntil(context -> false, HOUR, Duration.ofDays(1_000)));
        List<String> withoutDigits = new ArrayList<>();
        for (int round = 1; round <= 10_000; round++) {
            walk.advanceTo(Math.max(walk.now, walk.state.running().isEmpty() ? walk.state.nextWake() : 0));
            walk.finish(Walk.SUCCESS);
            if (round == 10 || round == 10_000) {
                withoutDigits.add(StateWriter.write(walk.state).replaceAll("\\d+", "0"));
            }
        }
        assertThat(withoutDigits)
                .hasSize(2)
                .containsOnly(
                        "{\"v\":0,\"p\":[{\"do\":{\"at\":\"W0\",\"wake\":0},\"round\":0,\"until\":0}],\"dropped\":0,\"h\":[[0,0,0]]}");
    }

    @Test
    void aStuckSaga() {
        Walk walk = new Walk(Walk.saga().step("a", Walk.NOTHING).compensate(Walk.NOTHING));
        walk.apply(Machine.cancel(walk.state, "ops", "why", walk.now));
        walk.finish(walk.thrown(new IOException("lost")));
        walk.finish(walk.thrown(new StepRejectedException("E1", "no")));

        assertThat(StateWriter.write(walk.state)).isEqualTo("""
                {"v":1,"p":[{"do":"F1","undo":{"at":"S1","incident":1,"failure":{"kind":"REJECTED","step":"a","code":"E1",\
                "type":"dev.saga.StepRejectedException","message":"no"}},"doubt":true,"stopped":true}],"incidents":1,\
                "failure":{"kind":"CANCELLED","type":"Cancel","message":"why"},\
                "h":[[0,9,-1,{"message":"why","actor":"ops"}],[0,3,0,{"attempt":1,"message":"IOException: lost"}],\
                [0,1,0,{"attempt":1,"undo":true,"message":"StepRejectedException: no"}],\
                [0,11,0,{"attempt":1,"undo":true,"message":"StepRejectedException: no"}]]}""");
    }

    @Test
    void everyStateThatRandomEventsReachIsReadBackWhole() throws Exception {
        walkAtRandom(everything(), List.of("charged", "approved"));
    }

    @Test
    void soIsEveryStateWithMessagesAndLabels() throws Exception {
        assertThat(walkAtRandom(withMessages(), List.of("charged", "refunded", "paid", "paid", "repaid", "approved")))
                .contains("labels", "queued", "accepted", "applied", "until", "undoSignalled", "undoPayload");
    }

    /** Returns the names of the fields that were written. */
    private static Set<String> walkAtRandom(Saga.Builder<String> saga, List<String> signals) throws Exception {
        Set<String> written = new HashSet<>();
        long seed = Long.getLong("saga.test.seed", 20261226);
        System.out.println("StoredFormatTest seed: " + seed);
        Random random = new Random(seed);
        Set<SagaStatus> reached = new HashSet<>();
        for (int round = 0; round < 120; round++) {
            Walk walk = new Walk(saga);
            Shape parsed = Shape.parse(walk.definition.shape().text());
            for (int events = 0; events < 40; events++) {
                SagaState state = walk.state;
                reached.add(state.status());
                FIELD.matcher(StateWriter.write(state)).results().forEach(field -> written.add(field.group(1)));
                SagaState read = StateReader.read(
                        parsed,
                        new StateReader.Columns(
                                StateWriter.write(state),
                                state.context,
                                state.status(),
                                state.startedAt,
                                state.endedAt));
                assertThat(fields(read)).as("seed %d", seed).isEqualTo(fields(state));
                if (state.isEnded()) {
                    break;
                }
                happen(walk, random, signals);
            }
        }
        assertThat(reached).containsExactlyInAnyOrder(SagaStatus.values());
        return written;
    }

    /** By reflection, so that a field which the format forgets fails this test. */
    private static Object fields(Object value) throws IllegalAccessException {
        List<Object> parts = new ArrayList<>();
        if (value instanceof StepState[] steps) {
            for (StepState step : steps) {
                parts.add(fields(step));
            }
        } else if (value == null
                || value instanceof Record
                || value instanceof Enum
                || value.getClass().getPackage() != Walk.class.getPackage()) {
            return value;
        } else {
            for (Field field : value.getClass().getDeclaredFields()) {
                field.setAccessible(true);
                parts.add(fields(field.get(value)));
            }
        }
        return parts;
    }

    private static void happen(Walk walk, Random random, List<String> signals) {
        SagaState state = walk.state;
        int dice = random.nextInt(40);
        if (dice == 0) {
            walk.apply(Machine.cancel(state, AWKWARD, AWKWARD, walk.now));
        } else if (dice == 1) {
            walk.state = Machine.advance(
                            state,
                            null,
                            Map.of(),
                            Machine.Admission.ORPHANED,
                            walk.now,
                            () -> 0,
                            FunctionRunner.DIRECT,
                            Gate.OPEN)
                    .state();
        } else if (dice == 2 && state.history.entries.isEmpty()) {
            walk.state = Machine.start(walk.definition, state.context, Map.of(), Map.of(), walk.now, 0, null, null);
        } else if (dice < 12) {
            walk.signal(signals.get(random.nextInt(signals.size())), "r".repeat(dice));
        } else if (!state.incidents().isEmpty()) {
            Resolution resolution = dice < 20 ? Resolution.abandon() : Resolution.retry();
            walk.apply(Machine.resolve(
                    state,
                    walk.definition,
                    state.incidents().get(0).number(),
                    (OperatorDecision) resolution.because(AWKWARD),
                    walk.now,
                    FunctionRunner.DIRECT));
        } else if (state.running().isEmpty()) {
            walk.advanceTo(Math.max(walk.now, Math.min(state.nextWake(), walk.now + HOUR.toMillis())));
        } else {
            walk.finish(
                    switch (dice) {
                        case 12 -> walk.thrown(new StepRejectedException(AWKWARD, AWKWARD));
                        case 13, 14, 15 -> walk.thrown(new IOException(AWKWARD));
                        case 16 -> Outcome.Unknown.CRASHED;
                        case 17 -> Outcome.Unknown.HUNG;
                        default -> new Outcome.Succeeded(context -> "\"" + "c".repeat(dice) + "\"");
                    });
        }
    }
}
