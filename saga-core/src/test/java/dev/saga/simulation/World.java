package dev.saga.simulation;

import dev.saga.checker.Answer;
import dev.saga.checker.Fault;
import dev.saga.checker.FunctionFailure;
import dev.saga.internal.engine.shared.Views;
import dev.saga.internal.json.Contexts;
import dev.saga.internal.json.JacksonSerializer;
import dev.saga.internal.store.SagaRow;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** All the parts of one run, and what they write down for the checker. */
final class World {
    static final Contexts CONTEXTS = new Contexts(JacksonSerializer.defaults(), Contexts.DEFAULT_MAX_BYTES);

    /** This seed and all below it draw messages. */
    static final long FIRST_WITH_MESSAGES = -401;

    /** From this seed down, every second one also draws participants and exclusive sagas. */
    static final long FIRST_WITH_SHARING = -1_001;

    final Agenda agenda = new Agenda();

    /** Whether the run draws items, children, fallbacks and rounds, as all negative seeds do. */
    final boolean shaped;

    /** Whether it also draws confirmed undos, until, timeoutAt, firstOf, message keys, labels and awaitAsync. */
    final boolean messages;

    /** Whether it also draws participants and exclusive sagas, and so starts more sagas. */
    final boolean shared;

    final Dice dice;
    final Trace trace;
    final Database database;
    final Cluster cluster;
    final Mischief mischief;
    final Participants participants;
    final Callers callers;
    final Broker broker;
    final Operators operators;
    final Sharing sharing;
    final Witness witness = new Witness(this);

    final List<Release> releases = new ArrayList<>();
    final List<Answer> answers = new ArrayList<>();
    final List<Fault> faults = new ArrayList<>();
    final List<FunctionFailure> functionFailures = new ArrayList<>();
    /** What went wrong besides the checker's rules, such as an exception that escaped the engine. */
    final List<String> complaints = new ArrayList<>();
    /** The situations that this run came to. */
    final Set<Object> reached = new HashSet<>();
    /** How many requests, attempts and planned acts are still open. */
    int unfinished;

    /** Whether a thread hangs, and so the agenda is being run from within its call. */
    boolean threadBlocked;

    World(long seed, Consumer<String> reader) {
        shaped = seed < 0;
        messages = seed <= FIRST_WITH_MESSAGES;
        shared = seed <= FIRST_WITH_SHARING && seed % 2 != 0;
        dice = new Dice(seed);
        trace = new Trace(agenda, reader);
        database = new Database(this);
        mischief = new Mischief(this);
        cluster = new Cluster(this);
        participants = new Participants(this);
        callers = new Callers(this);
        broker = new Broker(this);
        operators = new Operators(this);
        sharing = new Sharing(this);
    }

    long now() {
        return agenda.now();
    }

    /** Plans an act that the run must not end without. */
    void plan(long millis, Runnable act) {
        unfinished++;
        agenda.after(millis, () -> {
            unfinished--;
            act.run();
        });
    }

    void reached(Object situation) {
        reached.add(situation);
    }

    void fault(Fault.Kind kind, String node, long from, long to) {
        faults.add(new Fault(kind, node, from, to));
        reached(kind);
        trace.add("FAULT", kind, "on", node, "for", to - from, "ms");
    }

    void functionFailed(Node node, String key, String step, FunctionFailure.Kind kind, long millis) {
        functionFailures.add(new FunctionFailure(database.idOf(key), step, kind, now(), now() + millis));
        reached(kind);
        trace.add(node.name, "FUNCTION", kind, "in", key, step, "for", millis, "ms");
    }

    void answer(Answer answer) {
        answers.add(answer);
        trace.add(answer);
    }

    static Order order(SagaRow row) {
        return CONTEXTS.read(row.context().startsWith("[") ? Views.context(row) : row.context(), Order.class);
    }

    Blueprint blueprint(SagaRow row, Order order) {
        return database.releasesOfChildren
                .getOrDefault(row.id(), releases.get(order.release()))
                .blueprint(row.name());
    }
}
