package dev.saga.spring.internal.json;

import static dev.saga.jdbc.internal.schema.DefinitionRecords.ANY_FIELD;

import com.fasterxml.jackson.annotation.JsonAlias;
import java.lang.reflect.Modifier;
import java.util.Collections;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ReflectionUtils;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.BeanProperty;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.jsonFormatVisitors.JsonAnyFormatVisitor;
import tools.jackson.databind.jsonFormatVisitors.JsonFormatVisitorWrapper;
import tools.jackson.databind.jsonFormatVisitors.JsonMapFormatVisitor;
import tools.jackson.databind.jsonFormatVisitors.JsonObjectFormatVisitor;

/**
 * Lists the names under which a context's fields may be stored. It errs towards more names, because two applications
 * whose lists have none in common are refused.
 */
public final class ContextFields {
    /** Stands in for the fields of text, a number, a list or an empty class, so that two such contexts match. */
    private static final String NO_FIELDS = "(no fields)";

    private final JsonMapper mapper = new JsonMapper();

    public Set<String> of(Class<?> type) {
        Set<String> names = new HashSet<>();
        collect(type, names);
        return names.isEmpty() ? Set.of(NO_FIELDS) : names;
    }

    private void collect(Class<?> type, Set<String> names) {
        if (type.isSealed()) {
            for (Class<?> variant : type.getPermittedSubclasses()) {
                collect(variant, names);
            }
        } else if (type == Object.class || (Modifier.isAbstract(type.getModifiers()) && !type.isArray())) {
            names.add(ANY_FIELD);
        } else {
            try {
                mapper.acceptJsonFormatVisitor(type, new Properties(names));
            } catch (JacksonException needsTheApplicationsSerializer) {
                names.add(ANY_FIELD);
            }
        }
    }

    /** The application's serializer may see fields that a plain mapper does not. */
    private static void addDeclared(Class<?> type, Set<String> names) {
        ReflectionUtils.doWithFields(
                type,
                field -> {
                    names.add(field.getName());
                    JsonAlias alias = field.getAnnotation(JsonAlias.class);
                    if (alias != null) {
                        Collections.addAll(names, alias.value());
                    }
                },
                field -> !field.isSynthetic() && (field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0);
    }

    /** Takes the properties of the outermost JSON object. */
    private static final class Properties extends JsonFormatVisitorWrapper.Base {
        private final Set<String> names;

        Properties(Set<String> names) {
            this.names = names;
        }

        @Override
        public JsonObjectFormatVisitor expectObjectFormat(JavaType type) {
            addDeclared(type.getRawClass(), names);
            return new JsonObjectFormatVisitor.Base(getContext()) {
                @Override
                public void property(BeanProperty property) {
                    names.add(property.getName());
                }

                @Override
                public void optionalProperty(BeanProperty property) {
                    property(property);
                }
            };
        }

        @Override
        public @Nullable JsonMapFormatVisitor expectMapFormat(JavaType type) {
            names.add(ANY_FIELD);
            return null;
        }

        @Override
        public @Nullable JsonAnyFormatVisitor expectAnyFormat(JavaType type) {
            names.add(ANY_FIELD);
            return null;
        }
    }
}
