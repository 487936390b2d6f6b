package dev.saga.spring.internal;

import dev.saga.SagaDefinitionException;
import dev.saga.internal.participant.Limits;
import java.util.AbstractMap;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.BindException;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.UnboundConfigurationPropertiesException;
import org.springframework.boot.context.properties.bind.handler.NoUnboundElementsBindHandler;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;
import org.springframework.boot.context.properties.source.UnboundElementsSourceFilter;
import org.springframework.core.env.Environment;
import org.springframework.util.function.SingletonSupplier;

/**
 * The {@code saga.participants} properties, by the names that steps give to {@code calls}. Matched on first use, because
 * those names are not known when the engine is made.
 */
public final class ParticipantLimits extends AbstractMap<String, Limits> {
    private static final String PREFIX = "saga.participants";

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
        try {
            Binder.get(environment)
                    .bind(
                            PREFIX,
                            Bindable.mapOf(String.class, SagaProperties.Participant.class),
                            new NoUnboundElementsBindHandler(BindHandler.DEFAULT, new UnboundElementsSourceFilter()));
        } catch (BindException e) {
            if (!(e.getCause() instanceof UnboundConfigurationPropertiesException unbound)) {
                throw e;
            }
            ConfigurationProperty first =
                    unbound.getUnboundProperties().iterator().next();
            throw new InvalidConfigurationPropertyValueException(
                    first.getName().toString(),
                    first.getValue(),
                    "A participant has max-concurrent, max-per-second and max-outage. Write a name with dots as "
                            + PREFIX + "[a.b].");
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
        Map<String, Limits> limits = new HashMap<>();
        // Boot lists the keys of the stronger property source first.
        configured.forEach((key, given) ->
                RelaxedNames.meantBy(key, called).forEach(name -> limits.putIfAbsent(name, limitsOf(key, given))));
        return Map.copyOf(limits);
    }
}
