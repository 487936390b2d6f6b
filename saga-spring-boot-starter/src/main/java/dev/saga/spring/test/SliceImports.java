package dev.saga.spring.test;

import dev.saga.spring.internal.json.SerializerConfiguration;
import java.util.stream.Stream;
import org.springframework.context.annotation.DeferredImportSelector;
import org.springframework.core.type.AnnotationMetadata;
import org.springframework.util.ClassUtils;

/** The slice's configuration, deferred so that it gives way to the test's own beans. */
final class SliceImports implements DeferredImportSelector {

    @Override
    public String[] selectImports(AnnotationMetadata test) {
        Stream<String> jackson = Stream.of(
                        "org.springframework.boot.jackson.autoconfigure.JacksonAutoConfiguration",
                        "org.springframework.boot.jackson2.autoconfigure.Jackson2AutoConfiguration",
                        "org.springframework.boot.autoconfigure.jackson.JacksonAutoConfiguration")
                .filter(name -> ClassUtils.isPresent(name, null));
        // The very serializer that production uses.
        return Stream.concat(jackson, Stream.of(SerializerConfiguration.class.getName(), KitBeans.class.getName()))
                .toArray(String[]::new);
    }
}
