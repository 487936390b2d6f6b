package dev.saga.internal.engine.gate;

import java.util.function.BooleanSupplier;

/** The right to one attempt. Its participant's gate guards its fields, and tells permits apart by identity. */
public final class Permit {
    final String participant;
    final boolean trial;
    final long number;
    final long issuedAt;

    boolean begun;

    /** When it counts against the rate no more, once its attempt has begun. */
    long coolAt;

    /** Whether a saga still has it. Only an OutOfMemoryError makes that false before the permit is returned. */
    volatile BooleanSupplier isKept = () -> false;

    Permit(String participant, boolean trial, long number, long issuedAt) {
        this.participant = participant;
        this.trial = trial;
        this.number = number;
        this.issuedAt = issuedAt;
    }
}
