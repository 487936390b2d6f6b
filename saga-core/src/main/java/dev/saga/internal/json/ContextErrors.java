package dev.saga.internal.json;

import dev.saga.InvalidSagaContextException;
import dev.saga.internal.support.Throwables;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.exc.InvalidDefinitionException;

/**
 * Builds the exceptions for contexts and payloads that cannot be stored. A serializer's own message may quote the
 * context, so only its type and stack are passed on.
 */
final class ContextErrors {

    private static final int MAX_PATH = 8;
    private static final String ALLOW = " To go on with a warning, set saga.allow-lossy-contexts=true.";

    private ContextErrors() {}

    static InvalidSagaContextException isNull(String what) {
        if (what.equals(Serialization.RESULT)) {
            return new InvalidSagaContextException(
                    "The " + what + " is read from its JSON as null. Return null itself, or a record.", null);
        }
        return new InvalidSagaContextException(
                "The " + what + " is null. Pass an object, and return the context from a step's functions.", null);
    }

    static InvalidSagaContextException tooLarge(String what, Class<?> type, long maxBytes) {
        return new InvalidSagaContextException(
                subject(what, type) + " is over the limit of " + maxBytes + " bytes as JSON."
                        + " Keep large data elsewhere and store its id, or raise saga.max-context-size.",
                what.equals(Serialization.PAYLOAD)
                        ? new BadInput.PayloadTooLarge(maxBytes)
                        : what.equals(Serialization.RESULT) ? null : new BadInput.ContextTooLarge(maxBytes));
    }

    static InvalidSagaContextException tooDeep(String what, Class<?> type) {
        // A map, a list or a JSON tree is as deep as its sender made it. In other classes it is likely a cycle.
        boolean sentSo = what.equals(Serialization.PAYLOAD)
                && (Map.class.isAssignableFrom(type) || Iterable.class.isAssignableFrom(type));
        return new InvalidSagaContextException(
                subject(what, type) + " has a cycle, or is nested over " + Contexts.MAX_DEPTH
                        + " deep. Store ids in place of linked objects.",
                sentSo ? new BadInput.PayloadMismatch(null) : null);
    }

    static InvalidSagaContextException unwritable(String what, Class<?> type, Throwable failure) {
        return new InvalidSagaContextException(
                subject(what, type) + " cannot be written as JSON" + detail(failure)
                        + ". Keep to data with getters or record components, and without a cycle.",
                withoutMessage(failure));
    }

    static InvalidSagaContextException unreadable(String what, Class<?> type, Throwable failure) {
        return new InvalidSagaContextException(
                "The " + what + " cannot be read from its JSON as " + type.getTypeName() + detail(failure)
                        + ". The values must fit that class, and each class in it needs a constructor that the"
                        + " serializer can use, as a record has; a sole parameter needs @JsonProperty.",
                withoutMessage(failure));
    }

    /** Adds the likely reason to a refusal. */
    static InvalidSagaContextException explained(InvalidSagaContextException refusal, Loss reason) {
        return new InvalidSagaContextException(refusal.getMessage() + " " + reason.describe(), refusal.getCause());
    }

    static InvalidSagaContextException lossy(String what, String losses) {
        String readers = what.equals(Serialization.RESULT) ? "repeats" : "steps";
        return new InvalidSagaContextException(
                "The " + what + " would lose data, since " + readers + " get it from its JSON. " + losses + ALLOW,
                null);
    }

    static InvalidSagaContextException unrelated(Class<?> sent, Class<?> type, List<String> missing) {
        return new InvalidSagaContextException(
                subject("payload", sent) + " does not have the shape of " + type.getTypeName()
                        + ": nothing in it fills "
                        + String.join(", ", missing) + ". Send a " + type.getSimpleName()
                        + ", or a map or another class with its properties." + ALLOW,
                new BadInput.PayloadMismatch(null));
    }

    /** Blames an unreadable payload on its sender, unless no JSON at all could be read as the declared class. */
    static InvalidSagaContextException mismatched(InvalidSagaContextException refusal) {
        Throwable cause = refusal.getCause();
        return cause instanceof UnusableClass
                ? refusal
                : new InvalidSagaContextException(
                        String.valueOf(refusal.getMessage()), new BadInput.PayloadMismatch(cause));
    }

    private static String subject(String what, Class<?> type) {
        return "The " + what + " (" + type.getTypeName() + ")";
    }

    private static String detail(Throwable failure) {
        // An InvalidDefinitionException's message names only classes, so it is safe to show.
        String problem = failure instanceof InvalidDefinitionException definition
                ? definition.getOriginalMessage()
                : Throwables.rootCause(failure).getClass().getSimpleName();
        return (failure instanceof JacksonException jackson ? path(jackson) : "") + ": " + problem;
    }

    private static String path(JacksonException failure) {
        StringJoiner path = new StringJoiner(".", " at ", "").setEmptyValue("");
        failure.getPath().stream().limit(MAX_PATH).forEach(step -> path.add(name(step)));
        return path.toString();
    }

    /** A map's keys are data. */
    private static String name(JacksonException.Reference step) {
        Object from = step.from();
        boolean map = from instanceof Map || (from instanceof Class<?> type && Map.class.isAssignableFrom(type));
        return map ? "*" : step.getPropertyName() == null ? String.valueOf(step.getIndex()) : step.getPropertyName();
    }

    private static Throwable withoutMessage(Throwable failure) {
        Throwable root = Throwables.rootCause(failure);
        String message = root.getClass().getName() + " (its message may quote data)";
        // By its simple name, since Jackson 2 has this class too, and may be absent.
        boolean unusable = Throwables.causes(failure)
                .anyMatch(cause ->
                        cause.getClass().getSimpleName().equals(InvalidDefinitionException.class.getSimpleName()));
        Throwable copy = unusable ? new UnusableClass(message) : new RuntimeException(message);
        copy.setStackTrace(root.getStackTrace());
        return copy;
    }

    /** The serializer cannot work with the class, whatever the data. */
    private static final class UnusableClass extends RuntimeException {
        private static final long serialVersionUID = 1L;

        UnusableClass(String message) {
            super(message);
        }
    }
}
