package dev.saga.internal.definition;

import dev.saga.InvalidSagaContextException;
import dev.saga.internal.json.BadInput;
import dev.saga.internal.support.Throwables;
import java.math.BigDecimal;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A saga's labels: how each takes its value from the context, and which values are allowed. */
public final class Labels<C> {

    public static final int MAX_PER_SAGA = 8;
    private static final int MAX_LENGTH = 255;

    private final Map<String, Function<? super C, ? extends @Nullable Object>> functions;

    Labels(Map<String, Function<? super C, ? extends @Nullable Object>> functions) {
        this.functions = Collections.unmodifiableMap(new LinkedHashMap<>(functions));
    }

    public Set<String> names() {
        return functions.keySet();
    }

    /**
     * The plain text of each label that has a value. One that cannot be taken from the saga's earlier context either
     * has none: a deploy has added it, and that must not turn a saga back.
     *
     * @throws InvalidSagaContextException if a function throws, or returns what cannot be a label
     */
    public Map<String, String> of(C context, Supplier<Optional<C>> earlier) {
        Map<String, String> values = new TreeMap<>();
        for (String name : names()) {
            try {
                valueOf(name, context).ifPresent(value -> values.put(name, value));
            } catch (InvalidSagaContextException refused) {
                if (earlier.get().filter(before -> refuses(name, before)).isEmpty()) {
                    throw refused;
                }
            }
        }
        return values;
    }

    private boolean refuses(String name, C context) {
        try {
            var unused = valueOf(name, context);
            return false;
        } catch (InvalidSagaContextException refused) {
            return true;
        }
    }

    private Optional<String> valueOf(String name, C context) {
        return valueOf("label", name, Objects.requireNonNull(functions.get(name)), context);
    }

    /** The plain text that a function gives for a label, or for something that follows a label's rules. */
    static <C> Optional<String> valueOf(
            String kind, String name, Function<? super C, ? extends @Nullable Object> function, C context) {
        String what = kind + " '" + name + "'";
        Object value;
        try {
            value = function.apply(context);
        } catch (RuntimeException e) {
            Throwables.rethrowCrash(e);
            throw new InvalidSagaContextException(
                    "The function of the " + what + " threw " + e.getClass().getName()
                            + ". Let it return null while the context has no value.",
                    e);
        }
        Optional<?> present = value instanceof Optional<?> optional ? optional : Optional.ofNullable(value);
        return present.map(given -> checked(what, name, text(what, given)));
    }

    /** Whether every database can store the text as a label, and so be asked for it. */
    public static boolean isStorable(String text) {
        return text.length() <= 2 * MAX_LENGTH
                && text.codePointCount(0, text.length()) <= MAX_LENGTH
                && text.codePoints().noneMatch(c -> c == 0 || Character.getType(c) == Character.SURROGATE);
    }

    private static String text(String what, Object value) {
        if (value instanceof Enum<?> constant) {
            return constant.name();
        }
        if (value instanceof BigDecimal decimal) {
            // One with a huge exponent would fill the heap with zeros.
            return Math.abs((long) decimal.scale()) > MAX_LENGTH ? "0".repeat(MAX_LENGTH + 1) : decimal.toPlainString();
        }
        if ((value instanceof Double || value instanceof Float) && Double.isFinite(((Number) value).doubleValue())) {
            return text(what, new BigDecimal(value.toString()));
        }
        if (value instanceof CharSequence
                || value instanceof Character
                || value instanceof Number
                || value instanceof UUID) {
            return value.toString();
        }
        throw new InvalidSagaContextException(
                "The " + what + " is a " + value.getClass().getName() + ". Return text, a number, an enum or a UUID.",
                null);
    }

    private static String checked(String what, String name, String text) {
        if (!isStorable(text)) {
            throw new InvalidSagaContextException(
                    "The " + what + " has over " + MAX_LENGTH
                            + " characters, a NUL or a broken surrogate. Use a shorter value, such as an id.",
                    new BadInput.UnstorableLabel(name, MAX_LENGTH));
        }
        return text;
    }
}
