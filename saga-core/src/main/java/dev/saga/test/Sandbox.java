package dev.saga.test;

import dev.saga.ContextSerializer;
import dev.saga.IdempotencyGuard;
import dev.saga.SagaDefinition;
import dev.saga.SagaDetails;
import dev.saga.SagaExecution;
import dev.saga.internal.engine.Engine;
import dev.saga.internal.engine.shared.Definitions;
import dev.saga.internal.engine.shared.EngineSettings;
import dev.saga.internal.engine.shared.Ids;
import dev.saga.internal.engine.shared.Propagators;
import dev.saga.internal.engine.shared.Views;
import dev.saga.internal.guard.DefaultIdempotencyGuard;
import dev.saga.internal.guard.InMemoryGuardStore;
import dev.saga.internal.json.Contexts;
import dev.saga.internal.machine.Machine;
import dev.saga.internal.participant.Limits;
import dev.saga.internal.store.InMemoryStore;
import dev.saga.internal.store.ParticipantRow;
import dev.saga.internal.store.SagaRow;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;

/** One test's environment: an in-memory store, a virtual clock, one engine, and the loop that drives them. */
final class Sandbox {

    static final Duration FOREVER = Duration.ofDays(365_000);

    /**
     * A lease never runs out here. A dead node's sagas are handed over at once instead. Polls come on demand, and the
     * long interval only keeps a claimed saga from reading its row again and again while the clock moves.
     */
    private static final EngineSettings SETTINGS = new EngineSettings(
            true,
            EngineSettings.DEFAULTS.concurrency(),
            Map.of(),
            Duration.ofDays(3650),
            Duration.ofDays(1),
            EngineSettings.DEFAULTS.stepTimeout(),
            EngineSettings.DEFAULTS.grace(),
            EngineSettings.DEFAULTS.orphanTimeout(),
            EngineSettings.DEFAULTS.shutdownTimeout());

    private record Node(Engine engine, VirtualPlatform platform) {}

    final RowChanges changes = new RowChanges();
    final PendingAwaits awaits = new PendingAwaits(sagaId -> details(sagaId).execution());
    final InMemoryStore store = new InMemoryStore(this::now, changes.andThen(awaits::changed));
    final StepPaths paths = new StepPaths(this::details);
    final Replies replies;
    final ScenarioDriver driver;
    final AttemptLog attempts = new AttemptLog();
    final StepInterceptor interceptor;
    final LossRecorder roundTrips;
    final IdempotencyGuard guard;
    private final KitSetup setup;
    private final FaultSchedule schedule;
    private final Contexts contexts;
    private final Random random;
    private final Set<String> startedByTest = new HashSet<>();
    private final long origin = System.currentTimeMillis();
    private long now = origin;
    private Node node;
    private boolean settling;

    Sandbox(KitSetup setup, Scenario scenario, ContextSerializer serializer, long maxContextBytes) {
        this.setup = setup;
        this.random = new Random(scenario.toString().hashCode());
        this.replies = new Replies(setup.replies);
        this.driver = new ScenarioDriver(scenario, this);
        this.roundTrips = new LossRecorder(serializer, setup);
        ResumingSerializer resuming = new ResumingSerializer(roundTrips);
        this.schedule = new FaultSchedule(setup);
        this.interceptor = new StepInterceptor(setup, driver, paths, resuming, this::isDown, attempts, schedule);
        this.contexts = new Contexts(resuming, maxContextBytes);
        // A participant's results are no contexts, so they bypass what watches those.
        this.guard = new DefaultIdempotencyGuard(new InMemoryGuardStore(), new Contexts(serializer, maxContextBytes));
        this.driver.holds.pauseParticipants();
        this.node = boot();
    }

    long now() {
        return now;
    }

    KitSetup setup() {
        return setup;
    }

    Contexts contexts() {
        return contexts;
    }

    Engine engine() {
        return node.engine();
    }

    SagaDetails details(String sagaId) {
        return Views.details(
                store.find(Ids.clean(sagaId)).join().orElseThrow(() -> Ids.notFound(sagaId)), store.sharing());
    }

    List<String> calls(String sagaId) {
        return attempts.calls(sagaId);
    }

    /** Whether it has ended, or it or one of its children needs an operator. */
    boolean isAtRest(String sagaId) {
        return store.find(sagaId).join().filter(row -> row.status().isEnded()).isPresent()
                || changes.stuck().anyMatch(stuck -> paths.isWithin(stuck, sagaId));
    }

    /** Whether the saga waits for the turn of one that needs an operator, or all that is left waits for a resume. */
    boolean awaitsOperator(String sagaId) {
        boolean anyPaused = store.sharing().participants().join().stream().anyMatch(ParticipantRow::paused);
        return (anyPaused && nextDueTime() >= Machine.NEVER)
                || (changes.stuck().findAny().isPresent()
                        && details(sagaId)
                                .turn()
                                .flatMap(SagaDetails.Turn::waitsFor)
                                .filter(this::isAtRest)
                                .isPresent());
    }

    void deploy(List<SagaDefinition<?>> definitions) {
        setup.deploy(definitions);
        restart();
        settle();
    }

    void inject(Call call, List<Fault> faults) {
        setup.faults.put(call, faults);
        schedule.countAfresh(call);
        checkNamesOnceStarted();
    }

    void takeDown(String participant, Duration duration) {
        if (duration.isNegative()) {
            throw new IllegalArgumentException("A participant cannot be down for " + duration + ". Use zero or more.");
        }
        setup.downUntil.put(participant, Duration.ofMillis(plus(now, duration) - origin));
        checkNamesOnceStarted();
    }

    void limit(String participant, UnaryOperator<Limits> change) {
        setup.limits.put(participant, change.apply(setup.limits.getOrDefault(participant, Limits.DEFAULTS)));
        checkNamesOnceStarted();
        restart();
        settle();
    }

    private boolean isDown(String participant) {
        return now - origin
                < setup.downUntil.getOrDefault(participant, Duration.ZERO).toMillis();
    }

    void reply(String signal, List<Object> payloads) {
        if (setup.replies.put(signal, payloads) == null) {
            visitAllAgain();
        }
        checkNamesOnceStarted();
        // A wait for many signals may still be open after the earlier payloads.
        replies.rewind(signal).forEach(sagaId -> store.find(sagaId).join().ifPresent(changes::visitAgain));
        settle();
    }

    void visitAllAgain() {
        store.rows().forEach(changes::visitAgain);
    }

    void started(SagaExecution saga) {
        if (!settling && !saga.idempotent()) {
            startedByTest.add(saga.sagaId());
        }
    }

    /** False for a saga that another saga started. */
    boolean isStartedByTest(SagaRow row) {
        return startedByTest.contains(row.id());
    }

    /** Runs all that needs no time to pass. Called from inside a step, it leaves that to the call under way. */
    void settle() {
        if (settling) {
            return;
        }
        do {
            runEngine();
        } while (awaits.answerNext(now));
    }

    private void runEngine() {
        settling = true;
        try {
            long before;
            do {
                before = changes.count();
                node.platform().poll();
                drain();
                driver.whenIdle();
            } while (changes.count() != before);
        } finally {
            settling = false;
        }
    }

    /** Jumps from one due time to the next, until the duration has passed or the condition holds. */
    void advance(Duration duration, BooleanSupplier until) {
        if (duration.isNegative()) {
            throw new IllegalArgumentException("The clock only moves forward, but the duration is " + duration + ".");
        }
        if (settling) {
            throw new IllegalStateException("A step cannot move the kit's clock or await a saga. Use a signal.");
        }
        long end = plus(now, duration);
        settle();
        while (now < end && !until.getAsBoolean()) {
            now = Math.min(end, Math.min(nextDueTime(), awaits.nextTimeout()));
            settle();
        }
    }

    static long plus(long millis, Duration duration) {
        return millis + (duration.compareTo(FOREVER) > 0 ? FOREVER : duration).toMillis();
    }

    private long nextDueTime() {
        long next =
                Math.min(node.platform().nextTimer(), store.nextDueAfter(now).orElse(Long.MAX_VALUE));
        // One that is due and was not taken lacks its definition, and gets stuck after the orphan timeout.
        long orphanTimeout = SETTINGS.orphanTimeout().toMillis() + 1;
        long overdue = store.nextDueAfter(now - orphanTimeout).orElse(Long.MAX_VALUE);
        return overdue <= now ? Math.min(next, overdue + orphanTimeout) : next;
    }

    private void drain() {
        while (true) {
            if (node.platform().runTask()) {
                continue;
            }
            if (interceptor.takeRestart()) {
                restart();
                continue;
            }
            VirtualPlatform.Launch launch = node.platform().nextLaunch();
            if (launch == null) {
                return;
            }
            interceptor.begin(launch);
        }
    }

    private void restart() {
        store.renew(changes.claims(), Duration.ZERO).join();
        node = boot();
    }

    private Node boot() {
        Definitions definitions =
                new Definitions(interceptor::interceptedSagas, new Propagators(() -> setup.propagators));
        if (new NameCheck(setup).unknownChild().isEmpty()) {
            // A child may be deployed after its parent, and a start asks for it.
            definitions.check();
        }
        VirtualPlatform platform = new VirtualPlatform(this::now, random);
        Engine engine = new Engine(
                store, definitions, contexts, SETTINGS.withParticipants(Map.copyOf(setup.limits)), platform, List.of());
        engine.start();
        return new Node(engine, platform);
    }

    /** Before the first start, a saga that has the name may still be added. */
    private void checkNamesOnceStarted() {
        if (changes.count() > 0) {
            new NameCheck(setup).check();
        }
    }
}
