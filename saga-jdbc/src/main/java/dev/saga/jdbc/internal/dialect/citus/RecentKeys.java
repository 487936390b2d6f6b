package dev.saga.jdbc.internal.dialect.citus;

import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The keys of the sagas that this node has lately worked with, by their ids. A saga's key never changes, so an entry
 * is never wrong. This object's monitor guards {@code keys}.
 */
final class RecentKeys {

    /** About 5 MB with keys of a usual length. */
    private static final int CAPACITY = 25_000;

    private final Map<String, String> keys = new LinkedHashMap<>(16, 0.75f, true);

    synchronized void remember(String id, String key) {
        keys.put(id, key);
        if (keys.size() > CAPACITY) {
            keys.remove(keys.keySet().iterator().next());
        }
    }

    synchronized @Nullable String find(String id) {
        return keys.get(id);
    }
}
