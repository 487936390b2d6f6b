package dev.saga.internal.engine.worker;

import dev.saga.internal.definition.StepModel;
import dev.saga.internal.engine.shared.Definitions;
import dev.saga.internal.machine.Shape;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.codec.digest.DigestUtils;

/**
 * Remembers which sagas this node cannot run because it lacks one of their steps, so that its claims skip them. Such a
 * saga's row gets a mark, which is a hash of the steps that it needs. All nodes compute the same mark, so none rewrites
 * another's. This object's monitor guards {@code learned}.
 */
public final class DeclinedMarks {
    /** Marks come from deploys, so there are few; the bound is for a table that says otherwise. */
    private static final int MAX_PER_NAME = 256;

    private final Definitions definitions;
    private final Map<String, Set<Long>> firstReleaseMarks = new ConcurrentHashMap<>();
    private final Map<String, Set<Long>> learned = new HashMap<>();

    public DeclinedMarks(Definitions definitions) {
        this.definitions = definitions;
    }

    /** Returns the mark for a saga with these needs; 0 if this node lacks the name, and so would never ask for it. */
    long decline(String name, String needs) {
        if (definitions.find(name) == null) {
            return 0;
        }
        long mark = hash(needs);
        synchronized (this) {
            Set<Long> marks = learned.computeIfAbsent(name, first -> new LinkedHashSet<>());
            if (marks.add(mark) && marks.size() > MAX_PER_NAME) {
                marks.remove(marks.iterator().next());
            }
        }
        return mark;
    }

    Set<Long> of(String name) {
        Set<Long> marks = new LinkedHashSet<>(firstReleaseMarks.computeIfAbsent(name, this::marksOfFirstRelease));
        synchronized (this) {
            marks.addAll(learned.getOrDefault(name, Set.of()));
        }
        return marks;
    }

    /**
     * Nodes of the first release mark a saga with a hash of their definition instead. They put that mark on every row of
     * format 2, which they cannot read. A node that writes format 2 must claim those rows, so it skips no such mark.
     */
    private Set<Long> marksOfFirstRelease(String name) {
        if (definitions.propagators().any()
                || definitions.names().stream()
                        .anyMatch(each -> Shape.of(definitions.named(each).saga(), Class::getName)
                                        .format()
                                > 1)) {
            return Set.of();
        }
        StringBuilder text = new StringBuilder("1");
        for (StepModel<?> step : definitions.named(name).saga().steps()) {
            text.append('\n')
                    .append(String.join("\t", step.names()))
                    .append('\t')
                    .append(step.kind())
                    .append(step.compensation() != null)
                    .append(step.signal() != null);
        }
        return Set.of(hash(text.toString()));
    }

    private static long hash(String text) {
        return ByteBuffer.wrap(DigestUtils.sha256(text)).getLong() | 1;
    }
}
