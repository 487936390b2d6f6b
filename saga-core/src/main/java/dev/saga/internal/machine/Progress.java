package dev.saga.internal.machine;

import org.jspecify.annotations.Nullable;

/** How far one direction of a step has come: its action, or its compensation. */
final class Progress {
    Phase phase = Phase.PENDING;

    /** Attempts begun, ever. */
    int attempts;

    /** Failures that count against the retry policy, since an operator last gave fresh attempts. */
    int failures;

    /** Attempts in a row whose node died. */
    int crashes;

    /** Whether the running attempt commits together with its record, and so cannot be left in doubt. */
    boolean atomic;

    /** Whether the attempt that runs, or whose reply is awaited, is a trial of a participant that is down. */
    boolean trial;

    long wakeAt;

    @Nullable
    OpenIncident incident;

    void enter(Phase next) {
        enter(next, 0);
    }

    void enter(Phase next, long wakeAt) {
        this.phase = next;
        this.wakeAt = wakeAt;
        atomic = false;
        trial &= next == Phase.WAITING;
        incident = null;
        if (next == Phase.DONE || next == Phase.FAILED || next == Phase.CHILD) {
            failures = 0;
            crashes = 0;
        }
    }

    void copyFrom(Progress other) {
        phase = other.phase;
        attempts = other.attempts;
        failures = other.failures;
        crashes = other.crashes;
        atomic = other.atomic;
        trial = other.trial;
        wakeAt = other.wakeAt;
        incident = other.incident;
    }

    /** Whether an attempt runs or is to come, or a child is at work. */
    boolean isUnderWay() {
        return phase == Phase.READY || phase == Phase.RUNNING || phase == Phase.CHILD;
    }

    /** Whether its phase and its attempts are all that there is to it. */
    boolean isPlain() {
        return failures == 0 && crashes == 0 && !atomic && !trial && wakeAt == 0 && incident == null;
    }
}
