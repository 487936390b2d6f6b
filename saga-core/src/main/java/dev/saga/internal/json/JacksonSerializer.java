package dev.saga.internal.json;

import com.fasterxml.jackson.annotation.JsonAutoDetect.Visibility;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSetter;
import dev.saga.internal.json.ClassMapping.Form;
import java.io.Writer;
import java.util.LinkedHashSet;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.TimeZone;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamWriteFeature;
import tools.jackson.core.json.JsonWriteFeature;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JacksonModule;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.SerializationFeature;
import tools.jackson.databind.ValueSerializer;
import tools.jackson.databind.annotation.JsonDeserialize;
import tools.jackson.databind.annotation.JsonSerialize;
import tools.jackson.databind.cfg.DateTimeFeature;
import tools.jackson.databind.cfg.EnumFeature;
import tools.jackson.databind.cfg.JsonNodeFeature;
import tools.jackson.databind.introspect.AnnotatedClass;
import tools.jackson.databind.introspect.AnnotatedField;
import tools.jackson.databind.introspect.DefaultAccessorNamingStrategy;
import tools.jackson.databind.introspect.VisibilityChecker;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.jsonFormatVisitors.JsonFormatVisitorWrapper;
import tools.jackson.databind.module.SimpleModule;
import tools.jackson.databind.ser.bean.BeanSerializerBase;
import tools.jackson.databind.ser.impl.UnknownSerializer;
import tools.jackson.databind.ser.std.ToEmptyObjectSerializer;
import tools.jackson.databind.util.StdDateFormat;

/**
 * Stores with a copy of a mapper. Its modules, mix-ins and visibility rules stay, since the classes may need them. What
 * an application sets for the look of its API is overruled, since it loses data or would strand stored sagas when it
 * changes.
 */
public final class JacksonSerializer implements CheckedSerializer {

    private final JsonMapper mapper;

    public JacksonSerializer(JsonMapper mapper) {
        JsonMapper.Builder builder = mapper.rebuild();
        fixLayout(builder);
        keepValues(builder);
        keepTimes(builder);
        tolerateOtherVersions(builder);
        this.mapper = builder.build();
    }

    /** Shared, because a mapper is slow to warm up. */
    public static JacksonSerializer defaults() {
        return Defaults.INSTANCE;
    }

    /** With the modules that the starter would take from the class path. Shared too. */
    public static JacksonSerializer withClassPathModules() {
        return WithModules.INSTANCE;
    }

    @Override
    public void write(Object value, Writer out) {
        mapper.writeValue(out, value);
    }

    @Override
    public <T> T read(String json, Class<T> type) {
        return mapper.readValue(json, type);
    }

    @Override
    public ClassMapping mapping(Class<?> type) {
        // A visitor is the public way to a mapper's serializers.
        JsonFormatVisitorWrapper.Base visitor = new JsonFormatVisitorWrapper.Base();
        mapper.acceptJsonFormatVisitor(String.class, visitor);
        AnnotatedClass annotated = visitor.getContext().introspectClassAnnotations(type);
        JacksonAnnotations found = new JacksonAnnotations(JsonSerialize.class, JsonDeserialize.class);
        annotated.fields().forEach(field -> found.add(field.getName(), field::getAnnotation));
        annotated.memberMethods().forEach(method -> found.add(method.getName(), method::getAnnotation));
        annotated
                .getConstructors()
                .forEach(each -> found.addParameters(each.getAnnotated(), i -> each.getParameter(i)::getAnnotation));
        return found.mapping(type, form(visitor.getContext(), type), annotated::getAnnotation);
    }

    private static Form form(SerializationContext context, Class<?> type) {
        try {
            ValueSerializer<?> serializer = context.findValueSerializer(type);
            if (serializer instanceof UnknownSerializer || serializer instanceof ToEmptyObjectSerializer) {
                return Form.EMPTY;
            }
            return serializer instanceof BeanSerializerBase ? Form.STANDARD : Form.of(type, serializer.getClass());
        } catch (JacksonException neverWritten) {
            return Form.STANDARD;
        }
    }

    private static void fixLayout(JsonMapper.Builder builder) {
        builder.propertyNamingStrategy(null)
                .enumNamingStrategy(null)
                .enable(MapperFeature.SORT_PROPERTIES_ALPHABETICALLY)
                .enable(JsonWriteFeature.QUOTE_PROPERTY_NAMES, JsonWriteFeature.WRITE_NAN_AS_STRINGS)
                .disable(JsonWriteFeature.WRITE_NUMBERS_AS_STRINGS, JsonWriteFeature.ESCAPE_NON_ASCII)
                .disable(
                        SerializationFeature.INDENT_OUTPUT,
                        SerializationFeature.WRAP_ROOT_VALUE,
                        SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS,
                        SerializationFeature.WRITE_SINGLE_ELEM_ARRAYS_UNWRAPPED,
                        SerializationFeature.CLOSE_CLOSEABLE)
                .disable(DeserializationFeature.UNWRAP_ROOT_VALUE)
                .disable(
                        EnumFeature.WRITE_ENUMS_USING_TO_STRING,
                        EnumFeature.READ_ENUMS_USING_TO_STRING,
                        EnumFeature.WRITE_ENUMS_USING_INDEX,
                        EnumFeature.WRITE_ENUM_KEYS_USING_INDEX,
                        EnumFeature.WRITE_ENUMS_TO_LOWERCASE);
    }

    private static void keepValues(JsonMapper.Builder builder) {
        // A set that is read back in its stored order is written the same again, so it does not look changed.
        SimpleModule storage = new SimpleModule(JacksonSerializer.class.getName())
                .addAbstractTypeMapping(Set.class, LinkedHashSet.class);
        builder.addModule(storage)
                // Otherwise geteMail() and get3ds() are no getters, and their fields are silently lost.
                .accessorNaming(new DefaultAccessorNamingStrategy.Provider().withFirstCharAcceptance(true, true))
                .changeDefaultVisibility(
                        rules -> rules.equals(VisibilityChecker.defaultInstance()) ? new RecordStyleFields() : rules)
                .changeDefaultPropertyInclusion(
                        any -> JsonInclude.Value.construct(JsonInclude.Include.ALWAYS, JsonInclude.Include.ALWAYS))
                .changeDefaultNullHandling(any -> JsonSetter.Value.empty())
                .enable(MapperFeature.ALLOW_FINAL_FIELDS_AS_MUTATORS)
                .enable(SerializationFeature.WRITE_EMPTY_JSON_ARRAYS, SerializationFeature.FAIL_ON_SELF_REFERENCES)
                .disable(SerializationFeature.FAIL_ON_EMPTY_BEANS)
                .enable(
                        DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS,
                        DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
                .disable(
                        DeserializationFeature.ACCEPT_FLOAT_AS_INT,
                        DeserializationFeature.ACCEPT_EMPTY_STRING_AS_NULL_OBJECT,
                        DeserializationFeature.ACCEPT_EMPTY_ARRAY_AS_NULL_OBJECT)
                .enable(DeserializationFeature.FAIL_ON_INVALID_SUBTYPE)
                .disable(
                        EnumFeature.READ_UNKNOWN_ENUM_VALUES_AS_NULL,
                        EnumFeature.READ_UNKNOWN_ENUM_VALUES_USING_DEFAULT_VALUE)
                .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
                .disable(StreamWriteFeature.WRITE_BIGDECIMAL_AS_PLAIN);
    }

    private static void keepTimes(JsonMapper.Builder builder) {
        builder.defaultDateFormat(new StdDateFormat())
                .defaultTimeZone(TimeZone.getTimeZone("UTC"))
                .enable(DateTimeFeature.WRITE_DATES_WITH_ZONE_ID)
                .disable(
                        DateTimeFeature.ADJUST_DATES_TO_CONTEXT_TIME_ZONE,
                        DateTimeFeature.WRITE_DATES_WITH_CONTEXT_TIME_ZONE,
                        DateTimeFeature.WRITE_DATES_AS_TIMESTAMPS,
                        DateTimeFeature.WRITE_DATE_KEYS_AS_TIMESTAMPS,
                        DateTimeFeature.WRITE_DURATIONS_AS_TIMESTAMPS);
    }

    /** During a deploy a stored context may have more fields than its class, or fewer. */
    private static void tolerateOtherVersions(JsonMapper.Builder builder) {
        builder.disable(
                DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES,
                DeserializationFeature.FAIL_ON_IGNORED_PROPERTIES,
                DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES,
                DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES,
                DeserializationFeature.FAIL_ON_NULL_CREATOR_PROPERTIES);
    }

    /** Jackson's default rules, and the fields of {@link RecordStyle}. */
    private static final class RecordStyleFields extends VisibilityChecker {
        private static final long serialVersionUID = 1L;

        RecordStyleFields() {
            super(Visibility.DEFAULT);
        }

        @Override
        public boolean isFieldVisible(AnnotatedField field) {
            return super.isFieldVisible(field) || RecordStyle.isComponent(field.getAnnotated());
        }
    }

    private static final class Defaults {
        static final JacksonSerializer INSTANCE = new JacksonSerializer(new JsonMapper());
    }

    private static final class WithModules {
        static final JacksonSerializer INSTANCE = new JacksonSerializer(JsonMapper.builder()
                .addModules(ServiceLoader.load(JacksonModule.class).stream()
                        .filter(module -> ClassPathModules.isTaken(module.type()))
                        .map(ServiceLoader.Provider::get)
                        .toList())
                .build());
    }
}
