package dev.saga.internal.machine;

import java.lang.invoke.MethodType;
import java.lang.reflect.RecordComponent;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.Collection;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Says in an operator's words what to enter for a class. */
final class ResultTypes {

    private static final Map<Class<?>, String> SCALARS = Map.ofEntries(
            Map.entry(String.class, "text"),
            Map.entry(Boolean.class, "true or false"),
            Map.entry(Byte.class, "a whole number"),
            Map.entry(Short.class, "a whole number"),
            Map.entry(Integer.class, "a whole number"),
            Map.entry(Long.class, "a whole number"),
            Map.entry(BigInteger.class, "a whole number"),
            Map.entry(Float.class, "a number"),
            Map.entry(Double.class, "a number"),
            Map.entry(BigDecimal.class, "a number"),
            Map.entry(UUID.class, "a UUID"),
            Map.entry(LocalDate.class, "a day such as 2030-01-31"),
            Map.entry(Instant.class, "a time such as 2030-01-31T14:05:00Z"));

    private ResultTypes() {}

    static String describe(@Nullable Class<?> type) {
        if (type == null || type == Object.class) {
            return "what its action returns: text, a number or JSON";
        }
        return type.isRecord()
                ? Arrays.stream(type.getRecordComponents())
                        .map(ResultTypes::field)
                        .collect(Collectors.joining(", ", "JSON of the form {", "}"))
                : briefly(type);
    }

    private static String field(RecordComponent field) {
        return '"' + field.getName() + "\": "
                + briefly(MethodType.methodType(field.getType()).wrap().returnType());
    }

    private static String briefly(Class<?> type) {
        if (type.isEnum()) {
            return "one of "
                    + Arrays.stream(type.getEnumConstants())
                            .map(constant -> ((Enum<?>) constant).name())
                            .collect(Collectors.joining(" | "));
        }
        return type.isArray() || Collection.class.isAssignableFrom(type)
                ? "a JSON array"
                : SCALARS.getOrDefault(type, "JSON for " + type.getSimpleName());
    }
}
