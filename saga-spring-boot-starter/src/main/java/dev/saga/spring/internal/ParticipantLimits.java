package dev.saga.spring.internal;

import dev.saga.SagaDefinitionException;
import dev.saga.internal.participant.Limits;
import java.util.AbstractMap;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.core.env.Environment;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.util.function.SingletonSupplier;

/**
 * The {@code saga.participants} properties, by the names that steps give to {@code calls}. Matched on first use, because
 * those names are not known when the engine is made.
 */
public final class ParticipantLimits extends AbstractMap<String, Limits> {
    private static final String PREFIX = "saga.participants";
    private static final Set<String> SETTINGS = Set.of("maxconcurrent", "maxpersecond", "maxoutage");

    /** The elements of a property's name that come before are the prefix and the participant. */
    private static final int FIRST_OF_SETTING = 3;

    private final SingletonSupplier<Map<String, Limits>> limits;

    public ParticipantLimits(Map<String, SagaProperties.Participant> configured, Supplier<Set<String>> called) {
        this.limits = SingletonSupplier.of(() -> configured.isEmpty() ? Map.of() : match(configured, called.get()));
    }

    @Override
    public Set<Entry<String, Limits>> entrySet() {
        return limits.obtain().entrySet();
    }

    /** Refuses a limit that would silently not apply: one for a participant that no step calls, or a misspelt one. */
    public static void check(
            Map<String, SagaProperties.Participant> configured, Set<String> called, Environment environment) {
        for (ConfigurationPropertySource source : ConfigurationPropertySources.get(environment)) {
            if (source instanceof IterableConfigurationPropertySource names) {
                boolean variables = source.getUnderlyingSource() instanceof SystemEnvironmentPropertySource;
                names.stream()
                        .filter(ConfigurationPropertyName.of(PREFIX)::isAncestorOf)
                        .forEach(name -> requireSetting(name, variables));
            }
        }
        for (String key : configured.keySet()) {
            if (RelaxedNames.meantBy(key, called).isEmpty()) {
                throw new SagaDefinitionException(
                        PREFIX + "." + key + " sets limits, but no step calls a participant of that name.",
                        "Add calls(\"" + key + "\") to the steps that it is meant for, or remove the properties."
                                + (called.isEmpty() ? "" : " The steps call " + called + "."));
            }
        }
    }

    /** In a variable, an underscore may also stand for a dash of the setting's name. */
    private static void requireSetting(ConfigurationPropertyName name, boolean variable) {
        String setting = IntStream.range(FIRST_OF_SETTING, name.getNumberOfElements())
                .mapToObj(i -> name.getElement(i, ConfigurationPropertyName.Form.UNIFORM))
                .collect(Collectors.joining(variable ? "" : "."));
        if (!SETTINGS.contains(setting)) {
            throw new InvalidConfigurationPropertyValueException(
                    name.toString(),
                    null,
                    "A participant has max-concurrent, max-per-second and max-outage. Write a name with dots as "
                            + PREFIX + "[a.b], and in an environment variable without its punctuation.");
        }
    }

    /** Throws what Boot's failure analyzer shows for a value out of range. */
    static Limits limitsOf(String key, SagaProperties.Participant given) {
        String prefix = PREFIX + "." + key;
        Limits limits = with(Limits.DEFAULTS, prefix + ".max-outage", given.maxOutage(), Limits::withMaxOutage);
        limits = with(limits, prefix + ".max-concurrent", given.maxConcurrent(), Limits::withMaxConcurrent);
        return with(limits, prefix + ".max-per-second", given.maxPerSecond(), Limits::withMaxPerSecond);
    }

    private static <T> Limits with(
            Limits limits, String property, @Nullable T value, BiFunction<Limits, T, Limits> change) {
        try {
            return value == null ? limits : change.apply(limits, value);
        } catch (IllegalArgumentException outOfRange) {
            throw new InvalidConfigurationPropertyValueException(property, value, outOfRange.getMessage());
        }
    }

    private static Map<String, Limits> match(Map<String, SagaProperties.Participant> configured, Set<String> called) {
        Map<String, SagaProperties.Participant> merged = new HashMap<>();
        // Boot lists the keys of the stronger property source first.
        configured.forEach((key, given) -> RelaxedNames.meantBy(key, called)
                .forEach(name -> merged.merge(name, given, SagaProperties.Participant::orElse)));
        Map<String, Limits> limits = new HashMap<>();
        merged.forEach((name, given) -> limits.put(name, limitsOf(name, given)));
        return Map.copyOf(limits);
    }
}
