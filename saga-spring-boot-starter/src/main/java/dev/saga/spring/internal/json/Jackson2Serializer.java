package dev.saga.spring.internal.json;

import com.fasterxml.jackson.annotation.JsonAutoDetect.Visibility;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.Version;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import com.fasterxml.jackson.databind.annotation.JsonSerialize;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.cfg.PackageVersion;
import com.fasterxml.jackson.databind.introspect.AnnotatedClass;
import com.fasterxml.jackson.databind.introspect.VisibilityChecker;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.std.BeanSerializerBase;
import com.fasterxml.jackson.databind.ser.std.ToEmptyObjectSerializer;
import dev.saga.ContextSerializer;
import dev.saga.internal.json.CheckedSerializer;
import dev.saga.internal.json.ClassMapping;
import dev.saga.internal.json.ClassMapping.Form;
import dev.saga.internal.json.ClassPathModules;
import dev.saga.internal.json.JacksonAnnotations;
import dev.saga.internal.json.RecordStyle;
import java.io.IOException;
import java.io.Writer;
import java.lang.reflect.Field;
import java.time.Month;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.springframework.context.ApplicationContext;

/** Writes with the application's Jackson 2 modules the JSON that Jackson 3 would, so that sagas outlive the upgrade. */
public final class Jackson2Serializer implements CheckedSerializer {
    private static final ModuleFilter FILTER =
            new ModuleFilter(argument -> argument instanceof JavaType type ? type.getRawClass() : null);

    private final ObjectMapper mapper;

    private Jackson2Serializer(ObjectMapper mapper) {
        this.mapper = mapper;
    }

    public static ContextSerializer of(ApplicationContext context) {
        Version version = PackageVersion.VERSION;
        if (version.getMinorVersion() < 20) {
            throw JacksonVersions.tooOld(
                    "Saga stores contexts with Jackson 2.20 or later, but this application has " + version + ".");
        }
        JsonMapper.Builder builder = likeJackson3();
        ObjectMapper.findModules(context.getClassLoader()).stream()
                .filter(module -> ClassPathModules.isTaken(module.getClass()))
                .forEach(builder::addModule);
        builder.addModule(new ApplicationModules(context.getBeanProvider(com.fasterxml.jackson.databind.Module.class)
                .orderedStream()
                .toList()));
        builder.addModule(new SimpleModule(Jackson2Serializer.class.getName())
                .addAbstractTypeMapping(Set.class, LinkedHashSet.class)
                .addDeserializer(Month.class, new MonthDeserializer()));
        return new Jackson2Serializer(builder.build());
    }

    @Override
    public void write(Object value, Writer out) throws IOException {
        mapper.writeValue(out, value);
    }

    @Override
    public <T> T read(String json, Class<T> type) throws IOException {
        return mapper.readValue(json, type);
    }

    @Override
    public ClassMapping mapping(Class<?> type) {
        AnnotatedClass annotated =
                mapper.getSerializationConfig().introspectClassAnnotations(type).getClassInfo();
        JacksonAnnotations found = new JacksonAnnotations(JsonSerialize.class, JsonDeserialize.class);
        annotated.fields().forEach(field -> found.add(field.getName(), field::getAnnotation));
        annotated.memberMethods().forEach(method -> found.add(method.getName(), method::getAnnotation));
        annotated
                .getConstructors()
                .forEach(each -> found.addParameters(each.getAnnotated(), i -> each.getParameter(i)::getAnnotation));
        return found.mapping(type, form(mapper, type), annotated::getAnnotation);
    }

    private static Form form(ObjectMapper mapper, Class<?> type) {
        try {
            JsonSerializer<?> serializer =
                    mapper.getSerializerProviderInstance().findValueSerializer(type);
            if (serializer instanceof ToEmptyObjectSerializer) {
                return Form.EMPTY;
            }
            return serializer instanceof BeanSerializerBase ? Form.STANDARD : Form.of(type, serializer.getClass());
        } catch (JsonMappingException neverWritten) {
            return Form.STANDARD;
        }
    }

    private static JsonMapper.Builder likeJackson3() {
        return JsonMapper.builder()
                .visibility(new RecordStyleFields())
                .enable(
                        MapperFeature.USE_STD_BEAN_NAMING,
                        MapperFeature.FIX_FIELD_NAME_UPPER_CASE_PREFIX,
                        MapperFeature.SORT_PROPERTIES_ALPHABETICALLY)
                .disable(MapperFeature.USE_GETTERS_AS_SETTERS)
                .enable(SerializationFeature.WRITE_DATES_WITH_ZONE_ID)
                .disable(
                        SerializationFeature.FAIL_ON_EMPTY_BEANS,
                        SerializationFeature.WRITE_DATES_AS_TIMESTAMPS,
                        SerializationFeature.WRITE_DURATIONS_AS_TIMESTAMPS,
                        SerializationFeature.WRITE_DATES_WITH_CONTEXT_TIME_ZONE)
                .enable(
                        DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS,
                        DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
                .disable(
                        DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES,
                        DeserializationFeature.ACCEPT_FLOAT_AS_INT,
                        DeserializationFeature.ADJUST_DATES_TO_CONTEXT_TIME_ZONE)
                .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES);
    }

    /** Jackson 3 writes January as 1, which Jackson 2 would take for an ordinal, and so for February. */
    private static final class MonthDeserializer extends JsonDeserializer<Month> {
        @Override
        public Month deserialize(JsonParser parser, DeserializationContext context) throws IOException {
            return parser.currentToken().isNumeric() ? Month.of(parser.getIntValue()) : Month.valueOf(parser.getText());
        }
    }

    /** Jackson's default rules, and the fields of {@link RecordStyle}. */
    private static final class RecordStyleFields extends VisibilityChecker.Std {
        private static final long serialVersionUID = 1L;

        RecordStyleFields() {
            super(Visibility.DEFAULT);
        }

        @Override
        public boolean isFieldVisible(Field field) {
            return super.isFieldVisible(field) || RecordStyle.isComponent(field);
        }
    }

    /** Sets up the application's modules through the filter. As in Jackson 2, the first module of each id wins. */
    private static final class ApplicationModules extends SimpleModule {
        private static final long serialVersionUID = 1L;

        private final transient List<com.fasterxml.jackson.databind.Module> modules;

        ApplicationModules(List<com.fasterxml.jackson.databind.Module> modules) {
            this.modules = modules;
        }

        @Override
        public void setupModule(SetupContext context) {
            ObjectMapper mapper = context.getOwner();
            setUp(modules, new HashSet<>(mapper.getRegisteredModuleIds()), FILTER.guard(SetupContext.class, context));
        }

        private static void setUp(
                Iterable<? extends com.fasterxml.jackson.databind.Module> modules,
                Set<Object> ids,
                SetupContext context) {
            for (var module : modules) {
                setUp(module.getDependencies(), ids, context);
                if (module.getTypeId() == null || ids.add(module.getTypeId())) {
                    module.setupModule(context);
                }
            }
        }
    }
}
