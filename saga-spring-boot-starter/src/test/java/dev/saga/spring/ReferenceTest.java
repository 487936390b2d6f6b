package dev.saga.spring;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import dev.saga.spring.internal.SagaProperties;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.boot.context.properties.bind.DataObjectPropertyName;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Holds the tables of {@code docs/reference.md} to the code. Its metrics are held to a scrape in MonitoringTest. */
class ReferenceTest {

    /** A row that begins with a name; a second cell that is not code, such as "none", gives no second group. */
    private static final Pattern ROW = Pattern.compile("(?m)^\\| `([^`]+)` \\| (?:`([^`]+)` \\|)?");

    @Test
    void everyPropertyIsDescribedAndListedWithItsDefault() throws Exception {
        Path classes = Path.of(SagaProperties.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
        JsonNode metadata = JsonMapper.shared()
                .readTree(classes.resolve("META-INF/spring-configuration-metadata.json"))
                .get("properties");
        Map<String, String> defaults = metadata.valueStream()
                .collect(toMap(
                        property -> property.get("name").asString(),
                        // Boot spells the default access read_only, and binds it either way.
                        property -> property.path("defaultValue").asString("").replace("read_only", "read-only")));

        // Metadata can describe a map, but not the members of its values.
        defaults.remove("saga.participants");
        Stream.of(SagaProperties.Participant.class.getDeclaredConstructors()[0].getParameters())
                .forEach(member -> defaults.put(
                        "saga.participants.<name>." + DataObjectPropertyName.toDashedForm(member.getName()), ""));

        assertThat(metadata.values()).allMatch(property -> property.has("description"));
        assertThat(rows("Properties").stream()
                        .collect(toMap(
                                row -> row.group(1).replace(".<saga-name>", ""),
                                row -> row.group(2) == null ? "" : row.group(2))))
                .containsExactlyInAnyOrderEntriesOf(defaults);
    }

    @Test
    void everyExceptionIsListed() throws IOException {
        List<String> exceptions = ArchitectureTest.CLASSES.stream()
                .filter(type -> type.getPackageName().equals("dev.saga") && type.isAssignableTo(Throwable.class))
                .map(JavaClass::getSimpleName)
                .toList();

        assertThat(rows("Exceptions")).map(row -> row.group(1)).containsAll(exceptions);
    }

    private static List<MatchResult> rows(String heading) throws IOException {
        String page = Files.readString(Path.of("../docs/reference.md"));
        String section = page.substring(page.indexOf("## " + heading)).split("\n## ", 2)[0];
        return ROW.matcher(section).results().toList();
    }
}
