package dev.saga.spring.internal.operator;

import dev.saga.SagaDetails;
import dev.saga.spring.masking.ContextMasker;
import dev.saga.spring.masking.ContextValue;
import dev.saga.spring.masking.ShowValues;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.json.JsonMapper;

/** Turns a stored context into what an operator may see of it. Thread-safe. */
public final class MaskedContexts {

    /** Stands for a stored context that is not JSON. Its text cannot be masked, so none of it is shown. */
    public static final String UNREADABLE = "(the stored context is not readable JSON)";

    private static final Log LOG = LogFactory.getLog(MaskedContexts.class);
    private static final ObjectReader JSON =
            JsonMapper.shared().readerFor(Object.class).with(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);

    private final ShowValues showValues;
    private final List<ContextMasker> maskers;
    private final AtomicBoolean failureLogged = new AtomicBoolean();

    /** The maskers apply in the order given. */
    public MaskedContexts(ShowValues showValues, List<ContextMasker> maskers) {
        this.showValues = showValues;
        this.maskers = List.copyOf(maskers);
    }

    /** Whether a caller sees values, given whether they count as authorized. */
    public boolean showsValues(boolean authorized) {
        return showValues == ShowValues.ALWAYS || (showValues == ShowValues.WHEN_AUTHORIZED && authorized);
    }

    /** The context as plain maps, lists and values, which any JSON library can write. Nulls stay null. */
    public @Nullable Object mask(String sagaName, String contextJson, boolean authorized) {
        Object context;
        try {
            context = JSON.readValue(contextJson);
        } catch (JacksonException e) {
            return UNREADABLE;
        }
        return context == null ? null : walk(new Node(sagaName, "", List.of(), context), showsValues(authorized));
    }

    /** What the propagators captured, masked as a context with these fields would be. */
    public Object mask(String sagaName, Map<String, String> captured, boolean authorized) {
        return walk(new Node(sagaName, "", List.of(), captured), showsValues(authorized));
    }

    /**
     * A result that an operator gave. Maskers know a value by its place in the context, so where there are any, a value of the result is shown only if the masked context shows it too.
     */
    public @Nullable Object maskResult(SagaDetails saga, String resultJson, boolean authorized) {
        String name = saga.execution().sagaName();
        if (maskers.isEmpty()) {
            return mask(name, resultJson, authorized);
        }
        Set<String> visible =
                valuesOf(mask(name, saga.contextJson(), authorized)).collect(Collectors.toSet());
        ContextMasker unlessVisible =
                value -> visible.contains(value.value().toString()) ? value.value() : ContextMasker.HIDDEN;
        return new MaskedContexts(showValues, List.of(unlessVisible)).mask(name, resultJson, authorized);
    }

    private static Stream<String> valuesOf(@Nullable Object json) {
        if (json instanceof Map<?, ?> fields) {
            return fields.values().stream().flatMap(MaskedContexts::valuesOf);
        }
        return json instanceof List<?> items
                ? items.stream().flatMap(MaskedContexts::valuesOf)
                : Stream.ofNullable(json).map(Object::toString);
    }

    private Object walk(Node node, boolean shown) {
        if (node.value() instanceof Map<?, ?> fields) {
            Map<String, @Nullable Object> masked = new LinkedHashMap<>();
            fields.forEach((key, value) -> {
                String name = String.valueOf(key);
                masked.put(name, value == null ? null : walk(node.field(name, value), shown));
            });
            return masked;
        }
        if (node.value() instanceof List<?> items) {
            List<@Nullable Object> masked = new ArrayList<>();
            for (Object item : items) {
                masked.add(item == null ? null : walk(node.item(masked.size(), item), shown));
            }
            return masked;
        }
        return shown ? throughMaskers(node) : ContextMasker.HIDDEN;
    }

    private Object throughMaskers(Node leaf) {
        Object value = leaf.value();
        for (ContextMasker masker : maskers) {
            try {
                value = masker.mask(new Node(leaf.sagaName(), leaf.path(), leaf.fields(), value));
            } catch (RuntimeException e) {
                // Once, since pages refresh; and without the message, which may quote the value.
                if (failureLogged.compareAndSet(false, true)) {
                    LOG.warn(masker.getClass().getName() + " threw "
                            + e.getClass().getName() + ". Values that a ContextMasker fails on are hidden.");
                }
                return ContextMasker.HIDDEN;
            }
            if (value == null) {
                return ContextMasker.HIDDEN;
            }
        }
        return value instanceof Number || value instanceof Boolean ? value : value.toString();
    }

    private record Node(String sagaName, String path, List<String> fields, Object value) implements ContextValue {

        Node field(String name, Object child) {
            List<String> deeper = new ArrayList<>(fields);
            deeper.add(name);
            return new Node(sagaName, path.isEmpty() ? name : path + "." + name, List.copyOf(deeper), child);
        }

        Node item(int index, Object child) {
            return new Node(sagaName, path + "[" + index + "]", fields, child);
        }
    }
}
