package dev.saga.internal.machine;

/** The refusals of a signal that are its sender's to act on. A web layer tells them from other exceptions by class. */
public final class SignalRefusals {

    private SignalRefusals() {}

    /** The saga awaits no signal of that name. */
    public static final class UnknownName extends IllegalArgumentException {
        private static final long serialVersionUID = 1L;

        UnknownName(String message) {
            super(message);
        }
    }

    /** The wait has taken as many signals as it ever will. */
    public static final class OverLimit extends IllegalStateException {
        private static final long serialVersionUID = 1L;

        OverLimit(String message) {
            super(message);
        }
    }
}
