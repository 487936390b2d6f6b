package dev.saga;

/**
 * A signal was not accepted, because its wait holds too many bytes of signals that are not yet applied. Unlike a
 * signal's other refusals, this one passes: send it again later.
 */
public final class SignalBacklogException extends IllegalStateException {

    private static final long serialVersionUID = 1L;

    /** For the library, and for tests that fake it. */
    public SignalBacklogException(String message) {
        super(message);
    }
}
