package dev.saga;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;

/**
 * A service that steps name with {@code calls}, as it stood when it was read. Immutable. Only the library implements
 * it.
 */
public interface SagaParticipant {

    /** The name that the steps give it. */
    String name();

    /** Whether it is being called. */
    State state();

    /** When its present outage was noticed; also while it is paused. */
    Optional<Instant> downSince();

    /** The latest pause or resume. */
    Optional<Decision> lastDecision();

    /** Its attempts that are running, on all nodes. Those of other nodes are up to a poll old. */
    int callsUnderWay();

    /** How many sagas wait for it without a worker. */
    long heldSagas();

    /** Since when it has held the saga that it has held longest. */
    Optional<Instant> heldSince();

    /** This node's {@code max-concurrent} for it. */
    OptionalInt maxConcurrent();

    /** This node's {@code max-per-second} for it. */
    OptionalDouble maxPerSecond();

    /** This node's {@code max-outage} for it. */
    Duration maxOutage();

    /** Whether a participant is being called. It may gain constants. */
    enum State {
        /** It is called, within its limits. */
        UP,
        /** Its calls keep failing. Until its {@code max-outage} has passed, it gets only trials. */
        DOWN,
        /** An operator has paused it, and it gets no calls. */
        PAUSED
    }

    /** An operator's pause or resume. Only the library implements it. */
    interface Decision {

        /** When, by the database's clock. */
        Instant at();

        /** Who, cut to 100 characters. */
        String actor();

        /** Why, cut to 300 characters. */
        String reason();
    }
}
