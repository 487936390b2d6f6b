package dev.saga.chaos.cases;

import static org.assertj.core.api.Assertions.assertThat;

import dev.saga.SagaStatus;
import dev.saga.chaos.node.Order;
import dev.saga.chaos.node.Response;
import dev.saga.chaos.rig.Freeze;
import dev.saga.chaos.rig.Hold;
import dev.saga.chaos.rig.Node;
import dev.saga.chaos.rig.NodeProcess;
import dev.saga.chaos.rig.Proxy;
import dev.saga.chaos.rig.Waits;
import dev.saga.checker.Fault;
import dev.saga.jdbc.testing.TestDatabase;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ProcessFaultsTest extends Case {

    @ParameterizedTest
    @EnumSource(TestDatabase.class)
    void anotherNodeFinishesWhatAKilledOneBeganWithTheSameKeys(TestDatabase kind) throws Exception {
        open(kind);
        Order declined = newOrder();
        participants.follow(call ->
                call.isAction("ship") && call.order().number() == declined.number() ? Response.REJECT : Response.OK);
        NodeProcess victim = cluster.launch(cluster.spec.withLease(SHORT_LEASE));
        Held compensation = startAndHold(
                victim, declined, call -> call.undo() && call.step().equals("charge"));
        Held step = startAndHold(victim, "reserve");
        Held transaction = startAndHold(victim, "book");

        long at = System.currentTimeMillis();
        victim.signal("KILL");
        victim.awaitExit();
        cluster.record(Fault.Kind.DEATH, victim.name(), at);
        Node heir = cluster.runLocally(cluster.spec);

        assertThat(verdict())
                .isEqualTo(Map.of(
                        declined.key(),
                        SagaStatus.COMPENSATED,
                        "order-1",
                        SagaStatus.COMPLETED,
                        "order-2",
                        SagaStatus.COMPLETED));
        assertThat(attempts(step.sagaId(), "reserve")).containsExactly(victim.name(), heir.name());
        assertThat(attempts(transaction.sagaId(), "book")).containsExactly(victim.name(), heir.name());
        String refund = compensation.hold().await().request().key();
        assertThat(nodesOf(call -> call.key().equals(refund))).containsExactly(victim.name(), heir.name());
    }

    @ParameterizedTest
    @EnumSource(TestDatabase.class)
    void aFrozenNodeThatWakesAfterATakeoverWritesAndBeginsNothing(TestDatabase kind) throws Exception {
        open(kind);
        NodeProcess sleeper = cluster.launch(cluster.spec.withLease(SHORT_LEASE));
        Held step = startAndHold(sleeper, "reserve");
        Held transaction = startAndHold(sleeper, "book");

        long at = System.currentTimeMillis();
        sleeper.signal("STOP");
        // The heir stays in the same steps, so that the sleeper's writes would still fit.
        List<Hold> repeats = List.of(
                participants.hold(call -> call.sagaId().equals(step.sagaId())),
                participants.hold(call -> call.sagaId().equals(transaction.sagaId())));
        Node heir = cluster.runLocally(cluster.spec);
        repeats.forEach(Hold::await);
        step.hold().release();
        transaction.hold().release();
        List<Long> versions = cluster.versions();
        sleeper.signal("CONT");
        Waits.until("the sleeper has let go", () -> sleeper.vitals().busy() == 0);
        cluster.record(Fault.Kind.PAUSE, sleeper.name(), at);

        assertThat(cluster.versions()).isEqualTo(versions);
        repeats.forEach(Hold::release);
        assertAllComplete();
        assertThat(participants.calls(call -> call.node().equals(sleeper.name())))
                .extracting(call -> call.request().step())
                .containsExactly("reserve", "reserve", "book");
        assertThat(attempts(transaction.sagaId(), "book")).containsExactly(sleeper.name(), heir.name());
    }

    /** No lease can free a locked row. The library must bound the lock itself, with the server's default settings. */
    @ParameterizedTest
    @EnumSource(
            value = TestDatabase.class,
            names = {"POSTGRESQL", "MARIADB", "MYSQL", "CITUS"})
    void aNodeThatFallsSilentBeforeItsCommitLosesTheSaga(TestDatabase kind) throws Exception {
        open(kind);
        Proxy proxy = proxy();
        NodeProcess silent = cluster.launch(cluster.spec.withUrl(proxy.url()).withLease(SHORT_LEASE));
        Held transaction = startAndHold(silent, "book");

        long at = System.currentTimeMillis();
        CompletableFuture<Freeze> frozen = new CompletableFuture<>();
        proxy.beforeNextCommit(() -> frozen.complete(Freeze.begin(cluster, silent)));
        transaction.hold().release();
        Freeze freeze = Waits.get(frozen);
        cluster.record(Fault.Kind.DEATH, silent.name(), at);
        Node heir = cluster.runLocally(cluster.spec);

        assertThat(freeze.watch().late(Freeze.SLACK)).isEmpty();
        assertAllComplete();
        assertThat(attempts(transaction.sagaId(), "book"))
                .startsWith(silent.name())
                .endsWith(heir.name());
    }

    /** The answer is more than the sockets hold, so the server is blocked in sending it, and not idle. */
    @ParameterizedTest
    @EnumSource(
            value = TestDatabase.class,
            names = {"POSTGRESQL", "MARIADB", "CITUS"})
    void aNodeThatFreezesWhileAClaimSendsItLargeContextsLosesThem(TestDatabase kind) throws Exception {
        open(kind);
        startLarge(32);
        Proxy proxy = proxy();
        CompletableFuture<NodeProcess> silent = new CompletableFuture<>();
        CompletableFuture<Freeze> frozen = new CompletableFuture<>();
        proxy.inNextLargeAnswer(() -> frozen.complete(Freeze.begin(cluster, silent.join())));

        long at = System.currentTimeMillis();
        // With this much heap, a bound on the claim's bytes does not keep it small.
        silent.complete(cluster.launch(
                cluster.spec.withUrl(proxy.url()).withLease(SHORT_LEASE).withJvmOptions("-Xmx4g")));
        Freeze freeze = Waits.get(frozen);
        cluster.record(Fault.Kind.DEATH, silent.join().name(), at);
        cluster.runLocally(cluster.spec);
        Freeze.Outcome outcome = freeze.watch();
        System.out.println("Frozen in a large claim on " + kind + ": " + outcome);

        // The heir's heap takes a few of them at a time, so only a lock's time is the frozen node's doing.
        assertThat(outcome.late(Freeze.SLACK)).noneMatch(still -> still.cause() == Freeze.Cause.LOCKED);
        assertAllComplete();
    }

    /** The lease outlasts the test, so only a handover can move these sagas. */
    @ParameterizedTest
    @EnumSource(TestDatabase.class)
    void aTerminatedNodeRecordsOrHandsOverItsSteps(TestDatabase kind) throws Exception {
        open(kind);
        NodeProcess leaving = cluster.launch(cluster.spec.withStarter());
        Held quick = startAndHold(leaving, "reserve");
        Held slow = startAndHold(leaving, "insure");

        long at = System.currentTimeMillis();
        leaving.signal("TERM");
        Waits.until("the node is stopping", () -> !leaving.vitals().running());
        quick.hold().release();
        leaving.awaitExit();
        slow.hold().release();
        cluster.record(Fault.Kind.STOP, leaving.name(), at);
        Node heir = cluster.runLocally(cluster.spec);

        assertAllComplete();
        assertThat(attempts(quick.sagaId(), "reserve")).containsExactly(leaving.name());
        assertThat(attempts(quick.sagaId(), "book")).containsExactly(heir.name());
        assertThat(attempts(slow.sagaId(), "insure")).containsExactly(leaving.name(), heir.name());
    }
}
