package dev.saga.simulation;

import dev.saga.checker.Call;
import dev.saga.checker.Plan;
import dev.saga.checker.Shared;
import dev.saga.internal.engine.shared.Rows;
import dev.saga.internal.machine.Hold;
import dev.saga.internal.machine.SagaState;
import dev.saga.internal.machine.Shape;
import dev.saga.internal.machine.Turn;
import dev.saga.internal.participant.Limits;
import dev.saga.internal.participant.SharedState;
import dev.saga.internal.store.SagaRow;
import dev.saga.internal.store.SharingStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Draws participants with limits, outages and pauses, and exclusive sagas; and writes down what the checker needs of them. */
final class Sharing {
    private static final List<String> PARTICIPANTS = List.of("cards", "stock");

    private record Span(String participant, long from, long to) {}

    private final World world;
    private final Dice dice;
    private final Map<Integer, Map<String, Limits>> limitsByRelease = new HashMap<>();
    private final Map<String, List<Call>> calls = new HashMap<>();
    private final Map<String, List<Shared.Span>> unseen = new HashMap<>();
    private final List<Span> outages = new ArrayList<>();
    private final List<Span> pauses = new ArrayList<>();

    private final Set<String> everDown = new HashSet<>();
    private final Map<String, List<Shared.Wait>> openWaits = new LinkedHashMap<>();
    private final List<Shared.Wait> waits = new ArrayList<>();
    private final Map<String, String> queues = new HashMap<>();

    /** How many of the definitions, from the outermost, are exclusive. A child may be only if all that start it are. */
    private int exclusive;

    private boolean longOutage;

    Sharing(World world) {
        this.world = world;
        this.dice = world.dice;
    }

    /** Children inherit their parent's key as the beginning of their own. */
    static Integer accountOf(Order order) {
        int number = Integer.parseInt(order.key().split("/", 2)[0].substring(1));
        return number % 7 == 0 ? null : number % 3;
    }

    boolean isExclusive(String sagaName) {
        return ShapedBlueprints.NAMES.indexOf(sagaName) < exclusive;
    }

    Map<String, Limits> limitsOf(Release release) {
        return limitsByRelease.getOrDefault(release.number, Map.of());
    }

    /** Gives the steps their participants. A later release may change the limits, or name a participant no more. */
    void draw() {
        exclusive = dice.percent(35) ? dice.between(1, 3) : 0;
        // Trials can be judged only at a participant that answers at once, and in an outage that lasts.
        longOutage = dice.percent(35);
        Map<String, String> byStep = new HashMap<>();
        Map<String, Limits> limits = drawLimits();
        for (Release release : world.releases) {
            String dropped = release.number > 0 && dice.percent(25) ? dice.oneOf(PARTICIPANTS) : "";
            for (StepSpec step : stepsOf(release).toList()) {
                String participant = byStep.computeIfAbsent(
                        step.id, id -> dice.percent(15) ? dropped : PARTICIPANTS.get(dice.percent(75) ? 0 : 1));
                participant = longOutage ? PARTICIPANTS.get(answersByReply(step) ? 1 : 0) : participant;
                boolean makesCalls = step.child == null && (step.acts() || step.is(Plan.Trait.COMPENSABLE));
                step.participant =
                        makesCalls && !participant.isEmpty() && !participant.equals(dropped) ? participant : null;
            }
            limits = release.number > 0 && dice.percent(50) ? drawLimits() : limits;
            limitsByRelease.put(release.number, limits);
            world.trace.add(
                    "release",
                    release.number,
                    "has",
                    limits,
                    "and exclusive",
                    exclusive,
                    "and calls",
                    new TreeMap<>(byStep),
                    "but",
                    dropped);
        }
        if (longOutage) {
            outages.add(new Span(PARTICIPANTS.get(0), world.now(), world.now() + 60_000));
        }
        for (String participant : PARTICIPANTS) {
            if (dice.percent(40)) {
                long from = world.now() + dice.between(0, dice.oneOf(List.of(0, 10_000)));
                outages.add(new Span(participant, from, from + dice.between(1_000, 60_000)));
            }
            if (dice.percent(30)) {
                world.plan(dice.between(1_000, 12_000), () -> pause(participant));
            }
        }
    }

    boolean isDown(String participant) {
        return outages.stream()
                .anyMatch(outage -> outage.participant().equals(participant)
                        && outage.from() <= world.now()
                        && world.now() < outage.to());
    }

    void called(String participant, Call call) {
        calls.computeIfAbsent(participant, first -> new ArrayList<>()).add(call);
    }

    /** An attempt that began then has just died with its node, and its call will never arrive. */
    void neverArrives(String step, long began) {
        world.releases.stream()
                .flatMap(Sharing::stepsOf)
                .filter(spec -> spec.name().equals(step) && spec.participant != null)
                .map(spec -> spec.participant)
                .distinct()
                .forEach(participant -> unseen.computeIfAbsent(participant, first -> new ArrayList<>())
                        .add(new Shared.Span(began, world.now())));
    }

    void stored(String participant, String state) {
        if (SharedState.parse(state).outage().isDown() && everDown.add(participant)) {
            world.reached(Situation.PARTICIPANT_DOWN);
        }
    }

    /** Notes every change of a saga's row, its claim or its due time. */
    void changed(SagaRow row) {
        openWaits
                .getOrDefault(row.id(), List.of())
                .forEach(wait ->
                        waits.add(new Shared.Wait(wait.sagaId(), wait.participant(), wait.from(), world.now())));
        SagaState state = stateOf(row);
        Optional<Turn> turn = state.turn().filter(own -> own.standing() != Turn.Standing.SHARED);
        turn.ifPresent(own -> queues.put(row.id(), own.queue()));
        Stream<String> awaited = Stream.concat(
                state.holds().stream().map(Hold::participant),
                turn.filter(own -> own.standing() == Turn.Standing.WAITING).map(own -> "").stream());
        boolean rests = row.claim() == SagaRow.UNCLAIMED && row.dueAt() > world.now();
        openWaits.put(
                row.id(),
                awaited.distinct()
                        .filter(each -> rests)
                        .map(each -> new Shared.Wait(row.id(), each, world.now(), Long.MAX_VALUE))
                        .toList());
        openWaits
                .get(row.id())
                .forEach(wait -> world.reached(
                        wait.participant().isEmpty() ? Situation.WAITED_FOR_A_TURN : Situation.HELD_IN_THE_TABLE));
        if (row.claim() != SagaRow.UNCLAIMED
                && !state.holds().isEmpty()
                && !state.running().isEmpty()) {
            world.reached(Situation.HELD_BESIDE_AN_ATTEMPT);
        }
    }

    static SagaState stateOf(SagaRow row) {
        return Rows.state(Shape.parse(row.shape()), row);
    }

    boolean holdsSagas() {
        return !world.database.table.sharing().held().join().isEmpty();
    }

    Shared log() {
        List<Shared.Participant> participants = new ArrayList<>();
        for (String name : PARTICIPANTS) {
            List<Limits> limits = world.releases.stream()
                    .map(release -> limitsOf(release).get(name))
                    .toList();
            boolean replies = world.releases.stream()
                    .flatMap(Sharing::stepsOf)
                    .anyMatch(step -> name.equals(step.participant) && answersByReply(step));
            List<Shared.Span> paused = pauses.stream()
                    .filter(pause -> pause.participant().equals(name))
                    .map(pause -> new Shared.Span(pause.from(), pause.to()))
                    .toList();
            participants.add(new Shared.Participant(
                    name,
                    limits,
                    replies,
                    everDown.contains(name),
                    calls.getOrDefault(name, List.of()),
                    paused,
                    unseen.getOrDefault(name, List.of())));
        }
        return new Shared(
                participants,
                Stream.concat(waits.stream(), openWaits.values().stream().flatMap(List::stream))
                        .toList(),
                queues);
    }

    /** As an operator on a node without workers does, so that the workers learn of it by their polls alone. */
    private void pause(String participant) {
        SharingStore store = world.database.table.sharing();
        if (store.setPaused(participant, true, "operator", "Maintenance.").join()) {
            long from = world.now();
            world.reached(Situation.PARTICIPANT_PAUSED);
            world.trace.add(participant, "is paused");
            world.plan(dice.between(1, 20_000), () -> {
                store.setPaused(participant, false, "operator", "Done.").join();
                world.trace.add(participant, "is resumed");
                pauses.add(new Span(participant, from, world.now()));
            });
        }
    }

    private Map<String, Limits> drawLimits() {
        Map<String, Limits> all = new TreeMap<>();
        for (String participant : PARTICIPANTS) {
            Limits limits = Limits.DEFAULTS.withMaxOutage(
                    Duration.ofSeconds(longOutage ? 120 : dice.oneOf(List.of(0, 20, 120, 120))));
            limits = dice.percent(60) ? limits.withMaxConcurrent(dice.oneOf(List.of(1, 1, 2, 3, 8))) : limits;
            all.put(
                    participant,
                    dice.percent(40) ? limits.withMaxPerSecond(dice.oneOf(List.of(0.5, 1.0, 2.5, 4.0, 20.0))) : limits);
        }
        return all;
    }

    private static boolean answersByReply(StepSpec step) {
        return step.kind == Plan.Kind.CONFIRMED || step.is(Plan.Trait.UNDO_CONFIRMED);
    }

    private static Stream<StepSpec> stepsOf(Release release) {
        return release.blueprints.stream()
                .flatMap(blueprint -> blueprint.stages().stream())
                .flatMap(List::stream);
    }
}
