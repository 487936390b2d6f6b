package dev.saga.test;

import dev.saga.SagaDetails;
import dev.saga.internal.store.ParticipantRow;
import dev.saga.internal.store.SharingStore;
import dev.saga.test.InjectedFault.Kind;
import dev.saga.test.InjectedFault.Point;

/** Plays a scenario's faults that concern participants and turns. */
record ScenarioHolds(ScenarioDriver driver, Sandbox sandbox) {
    private static final String ACTOR = "the test kit";

    /** Before the scenario's node starts. */
    void pauseParticipants() {
        SharingStore store = sandbox.store.sharing();
        for (InjectedFault injected : driver.scenario.faults()) {
            if (injected.kind().point == Point.PARTICIPANT) {
                store.replaceState(
                                injected.name(),
                                0,
                                ParticipantRow.absent(injected.name()).state())
                        .join();
                store.setPaused(injected.name(), true, ACTOR, "A scenario of explore.")
                        .join();
            }
        }
    }

    void attend(SagaDetails saga) {
        String sagaId = saga.execution().sagaId();
        for (SagaDetails.Hold hold : saga.holds()) {
            boolean cancels = firstTime(Kind.CANCEL_HELD, hold.participant());
            if (cancels) {
                driver.cancel(sagaId);
            }
            if (cancels || firstTime(Kind.PAUSED, hold.participant())) {
                new KitOperations(() -> sandbox).resume(hold.participant(), ACTOR, "It has held a saga.");

                sandbox.changes.goOn();
            }
        }
        saga.turn().filter(turn -> turn.waitsFor().isPresent()).ifPresent(turn -> {
            driver.reachShared(Point.TURN, turn.name());
            if (firstTime(Kind.CANCEL_QUEUED, turn.name())) {
                driver.cancel(sagaId);
            }
        });
    }

    private boolean firstTime(Kind kind, String name) {
        InjectedFault injected = new InjectedFault(kind, name);
        return driver.scenario.faults().contains(injected) && driver.happened.add(injected);
    }
}
