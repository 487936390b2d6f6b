package dev.saga.test;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Says which of the faults that a test has injected an attempt meets. It counts the attempts of each saga apart. */
final class FaultSchedule {

    private final KitSetup setup;
    private final Map<Call, Map<SagaCall, Integer>> sinceInjection = new HashMap<>();

    FaultSchedule(KitSetup setup) {
        this.setup = setup;
    }

    void countAfresh(Call call) {
        sinceInjection.remove(call);
    }

    /** Counts the attempt, and returns its fault. Of several names that fit it, the longest applies. */
    @Nullable
    Fault next(SagaCall attempt, StepPath path) {
        return setup.faults.entrySet().stream()
                .filter(target ->
                        target.getKey().compensation() == attempt.call().compensation()
                                && path.isNamedBy(target.getKey().step()))
                .max(Comparator.comparingInt(target -> target.getKey().step().length()))
                .map(target -> nth(
                        target.getValue(),
                        sinceInjection
                                .computeIfAbsent(target.getKey(), any -> new HashMap<>())
                                .merge(attempt, 1, Integer::sum)))
                .orElse(null);
    }

    /** The fault of the nth attempt, from 1. */
    static @Nullable Fault nth(List<Fault> faults, int attempt) {
        long covered = 0;
        for (Fault next : faults) {
            covered += next.times;
            if (attempt <= covered) {
                return next;
            }
        }
        return null;
    }
}
