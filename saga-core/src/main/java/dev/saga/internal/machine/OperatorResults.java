package dev.saga.internal.machine;

import dev.saga.internal.json.Contexts;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Converts a result that an operator entered, such as text or a map, to the class that the step's function takes. */
final class OperatorResults {

    private static final Pattern FAILED_CAST = Pattern.compile("class (\\S+) cannot be cast to class (\\S+)");

    private OperatorResults() {}

    /** The declared type is null if the step has none, and the loader is then that of its function. */
    static <C> C apply(
            Function<Object, C> onResult,
            @Nullable Class<?> declared,
            ClassLoader loader,
            Object result,
            Contexts contexts) {
        Class<?> type = declared;
        if (type == null) {
            try {
                return onResult.apply(result);
            } catch (ClassCastException refused) {
                type = inferType(refused, result, loader);
            }
        }
        return onResult.apply(
                type.isInstance(result) ? result : contexts.read(contexts.writePayload(result, declared), type));
    }

    /** Null if the function takes any object, or its failure names no class. */
    static @Nullable Class<?> typeTakenBy(Function<Object, ?> onResult, ClassLoader loader) {
        Object probe = new Object();
        try {
            var unused = onResult.apply(probe);
            return null;
        } catch (ClassCastException refused) {
            return castTarget(refused, probe, loader);
        }
    }

    /**
     * The fallback for a step that does not declare its result's class. That class is erased, and only the function's
     * failed cast names it. The function is free of side effects, so it can be called again.
     */
    private static Class<?> inferType(ClassCastException refused, Object result, ClassLoader loader) {
        boolean typed = result instanceof String || result instanceof Map || result instanceof List;
        Class<?> type = typed ? castTarget(refused, result, loader) : null;
        if (type == null) {
            throw refused;
        }
        return type;
    }

    private static @Nullable Class<?> castTarget(ClassCastException refused, Object value, ClassLoader loader) {
        Matcher cast = FAILED_CAST.matcher(String.valueOf(refused.getMessage()));
        if (!cast.lookingAt() || !cast.group(1).equals(value.getClass().getName())) {
            return null;
        }
        try {
            return Class.forName(cast.group(2), false, loader);
        } catch (ClassNotFoundException unseen) {
            refused.addSuppressed(unseen);
            return null;
        }
    }
}
