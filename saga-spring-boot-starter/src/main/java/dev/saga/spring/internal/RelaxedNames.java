package dev.saga.spring.internal;

import java.util.Collection;
import java.util.List;
import java.util.Locale;

/** Matches a property's key to names. An environment variable loses a name's case and dashes, so those do not count. */
public final class RelaxedNames {

    private RelaxedNames() {}

    /** The name that equals the key, or else all that are like it. */
    public static List<String> meantBy(String key, Collection<String> names) {
        return names.contains(key)
                ? List.of(key)
                : names.stream()
                        .filter(name -> relaxed(name).equals(relaxed(key)))
                        .toList();
    }

    private static String relaxed(String name) {
        return name.replaceAll("[^\\p{L}\\p{N}]", "").toLowerCase(Locale.ROOT);
    }
}
