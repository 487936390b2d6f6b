package dev.saga.spring.internal.operator;

import dev.saga.Resolution;
import dev.saga.internal.definition.OperatorDecision;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.json.JsonMapper;

/** What an operator may ask of one saga. Bad input is an {@link IllegalArgumentException} that says the cure. */
public enum OperatorAction {
    RETRY,
    SUCCEEDED,
    REJECTED,
    ABANDON,
    CANCEL;

    private static final ObjectReader JSON =
            JsonMapper.shared().readerFor(Object.class).with(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);

    public static OperatorAction parse(@Nullable String text, @Nullable String result) {
        OperatorAction action = OperatorInput.constant(OperatorAction.class, "action", text == null ? "" : text);
        if (result != null && action != SUCCEEDED) {
            throw new IllegalArgumentException("'result' goes only with the action 'succeeded'.");
        }
        return action;
    }

    public Resolution resolution(@Nullable String result) {
        return switch (this) {
            case RETRY -> Resolution.retry();
            case SUCCEEDED -> result == null ? Resolution.succeeded() : Resolution.succeeded(value(result));
            case REJECTED -> Resolution.rejected();
            case ABANDON -> Resolution.abandon();
            case CANCEL -> throw new IllegalArgumentException("A cancel settles no incident.");
        };
    }

    OperatorDecision.Kind kind() {
        return ((OperatorDecision) resolution(null)).kind();
    }

    /** A number stays text, which keeps the zeros of {@code 007}; the step reads it as its own type. */
    private static Object value(String result) {
        String text = OperatorInput.trim(result);
        if (text.isEmpty() || text.equals("null")) {
            throw new IllegalArgumentException("The result is empty. Give it a value, or leave it out.");
        }
        if ("{[\"".indexOf(text.charAt(0)) < 0) {
            return text;
        }
        try {
            return JSON.readValue(text);
        } catch (JacksonException e) {
            // A slip in what was meant as JSON must not be stored as text.
            throw new IllegalArgumentException(
                    "The result is not valid JSON. Check its quotes, commas and brackets.", e);
        }
    }
}
