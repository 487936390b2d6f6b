package dev.saga.spring.internal.json;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.saga.jdbc.internal.sql.StoreSetupException;
import java.util.Objects;
import org.springframework.boot.SpringBootVersion;
import org.springframework.util.ClassUtils;
import tools.jackson.core.Version;
import tools.jackson.databind.cfg.PackageVersion;

/**
 * Checks at start-up that Jackson's annotations are new enough. Jackson 2 and 3 share one jar of annotations, and Boot
 * 3.5 chooses its version with only Jackson 2 in mind. With too old a one, Jackson 3 fails later with an error that
 * names neither.
 */
final class JacksonVersions {

    private JacksonVersions() {}

    static void check() {
        Version databind = PackageVersion.VERSION;
        // Jackson 3.0 needs the annotations of 2.20, which every Boot that manages it has.
        if (databind.getMinorVersion() > 0
                && !ClassUtils.isPresent(
                        "com.fasterxml.jackson.annotation.JsonSerializeAs", PackageVersion.class.getClassLoader())) {
            String found = Objects.requireNonNullElse(
                    JsonProperty.class.getPackage().getImplementationVersion(), "an older one");
            throw tooOld("Saga uses Jackson " + databind
                    + ", which needs jackson-annotations 2.21 or later," + " but this application on Spring Boot "
                    + SpringBootVersion.getVersion() + " has " + found + ".");
        }
    }

    static StoreSetupException tooOld(String description) {
        return new StoreSetupException(
                description,
                "Upgrade Spring Boot; of 3.5, Saga needs 3.5.13 or later. Or raise"
                        + " com.fasterxml.jackson:jackson-bom to 2.21.2: with Boot 3.5's parent POM or its Gradle dependency"
                        + " management, set the property jackson-bom.version.");
    }
}
