package dev.saga.test;

import dev.saga.internal.support.Throwables;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What the attempts of each saga have done, for a test's assertions and the explorer's checks. */
final class AttemptLog {

    private static final System.Logger LOG = System.getLogger("dev.saga.test");

    private final Map<String, List<String>> calls = new HashMap<>();
    private final Map<SagaCall, Throwable> ownFailures = new HashMap<>();
    private final Set<SagaCall> tookEffect = new HashSet<>();
    private final Set<SagaCall> diedLast = new HashSet<>();
    private final Map<String, Throwable> crashes = new HashMap<>();

    List<String> calls(String sagaId) {
        return List.copyOf(calls.getOrDefault(sagaId, List.of()));
    }

    /** What the user's own code last threw. */
    @Nullable
    Throwable ownFailure(String sagaId, Call call) {
        return ownFailures.get(new SagaCall(sagaId, call));
    }

    /** The last error of the JVM that one of the saga's steps threw. */
    @Nullable
    Throwable crash(String sagaId) {
        return crashes.get(sagaId);
    }

    /** Whether its last attempt met {@link Fault#crash()}. */
    boolean diedLast(String sagaId, Call call) {
        return diedLast.contains(new SagaCall(sagaId, call));
    }

    /** Whether the user's own code has ever returned. */
    boolean tookEffect(SagaCall attempt) {
        return tookEffect.contains(attempt);
    }

    void recordBegin(SagaCall attempt) {
        calls.computeIfAbsent(attempt.sagaId(), id -> new ArrayList<>())
                .add(attempt.call().toString());
    }

    void recordEffect(SagaCall attempt) {
        tookEffect.add(attempt);
    }

    void recordFailure(SagaCall attempt, Throwable thrown) {
        Throwable cause = Throwables.unwrap(thrown);
        ownFailures.put(attempt, cause);
        if (Throwables.isCrash(thrown) && crashes.put(attempt.sagaId(), cause) == null) {
            // The saga only gets stuck, and a test that checks its fakes would not say why.
            LOG.log(System.Logger.Level.WARNING, "'" + attempt.call() + "' crashed. " + Story.CRASH_RULE, cause);
        }
    }

    void recordEnd(SagaCall attempt, boolean died) {
        if (died) {
            diedLast.add(attempt);
        } else {
            diedLast.remove(attempt);
        }
    }
}
