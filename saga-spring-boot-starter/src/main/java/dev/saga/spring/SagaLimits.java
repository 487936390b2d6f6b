package dev.saga.spring;

import dev.saga.spring.internal.RelaxedNames;
import java.util.AbstractMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.util.function.SingletonSupplier;

/**
 * Matches the keys of {@code saga.worker.limits} to the sagas' names. Matched on first use, because the names are not
 * known when the engine is made.
 */
final class SagaLimits extends AbstractMap<String, Integer> {
    private static final Log log = LogFactory.getLog(SagaLimits.class);

    private final SingletonSupplier<Map<String, Integer>> limits;

    SagaLimits(Map<String, Integer> configured, Supplier<Set<String>> sagaNames) {
        this.limits = SingletonSupplier.of(() -> configured.isEmpty() ? Map.of() : match(configured, sagaNames.get()));
    }

    @Override
    public Set<Entry<String, Integer>> entrySet() {
        return limits.obtain().entrySet();
    }

    private static Map<String, Integer> match(Map<String, Integer> configured, Set<String> sagaNames) {
        Map<String, Integer> limits = new HashMap<>();
        // Boot lists the keys of the stronger property source first.
        configured.forEach((key, limit) -> {
            List<String> meant = RelaxedNames.meantBy(key, sagaNames);
            if (meant.isEmpty()) {
                // No error: nodes with different sagas may share their configuration.
                log.warn("saga.worker.limits." + key + " has no effect, as this node's sagas are " + sagaNames);
            }
            meant.forEach(name -> limits.putIfAbsent(name, limit));
        });
        return Map.copyOf(limits);
    }
}
