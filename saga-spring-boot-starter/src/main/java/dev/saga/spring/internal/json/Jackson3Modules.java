package dev.saga.spring.internal.json;

import dev.saga.ContextSerializer;
import dev.saga.internal.json.ClassPathModules;
import dev.saga.internal.json.JacksonSerializer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.context.ApplicationContext;
import tools.jackson.databind.JacksonModule;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.cfg.MapperBuilder;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.module.SimpleModule;

/** Gives a fresh Jackson 3 mapper the application's modules, and nothing else of its configuration. */
final class Jackson3Modules {
    private static final ModuleFilter FILTER =
            new ModuleFilter(argument -> argument instanceof JavaType type ? type.getRawClass() : null);

    private Jackson3Modules() {}

    static ContextSerializer serializer(ApplicationContext context) {
        List<JacksonModule> onClassPath = MapperBuilder.findModules(context.getClassLoader());
        List<JacksonModule> trusted = onClassPath.stream()
                .filter(module -> ClassPathModules.isTaken(module.getClass()))
                .toList();
        Stream<JacksonModule> addedInCode = Stream.ofNullable(
                        context.getBeanProvider(JsonMapper.class).getIfUnique())
                .flatMap(mapper -> mapper.registeredModules().stream())
                .filter(module -> onClassPath.stream().noneMatch(found -> found.getClass() == module.getClass()));
        List<JacksonModule> own = Stream.concat(
                        addedInCode,
                        context.getBeanProvider(JacksonModule.class).orderedStream())
                .distinct()
                .toList();
        return trusted.isEmpty() && own.isEmpty()
                ? JacksonSerializer.defaults()
                : new JacksonSerializer(
                        JsonMapper.builder().addModule(filtering(trusted, own)).build());
    }

    /** One module that sets up all the others, in Jackson's own order, and the application's through the filter. */
    private static JacksonModule filtering(List<JacksonModule> trusted, List<JacksonModule> own) {
        List<JacksonModule> unfiltered = new ArrayList<>();
        List<JacksonModule> all = new ArrayList<>();
        JsonMapper.builder()
                .addModules(trusted)
                .withModules(unfiltered::add)
                .addModules(own)
                .withModules(all::add);
        unfiltered.removeAll(own);
        return new SimpleModule(Jackson3Modules.class.getName()) {
            @Override
            public void setupModule(SetupContext context) {
                all.forEach(module -> module.setupModule(
                        unfiltered.contains(module) ? context : FILTER.guard(SetupContext.class, context)));
            }
        };
    }
}
