package dev.saga.internal.engine.shared;

import dev.saga.SagaDetails;
import dev.saga.SagaDetails.EntryKind;
import dev.saga.internal.definition.OperatorDecision;
import dev.saga.internal.machine.HistoryEntry;
import dev.saga.internal.machine.StateView;
import dev.saga.internal.store.SagaRow;
import dev.saga.internal.support.StorableText;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Operators' decisions about a row that could not be read or written. Its state must stay as it is, so they are members
 * of the column {@code trace}, where every release passes over names that it does not know.
 */
public final class RowDecisions {

    private static final String PREFIX = "saga.decision.";
    private static final Pattern TIME = Pattern.compile("\\d{1,15}");

    private RowDecisions() {}

    /** The row's column {@code trace}, with this decision added. */
    public static String adding(SagaRow row, OperatorDecision decision, long now) {
        Map<String, String> members = new LinkedHashMap<>(Rows.readTrace(row.trace()));
        String name = PREFIX + row.version();
        members.put(name, Long.toString(now));
        members.put(name + ".kind", decision.kind().name());
        Optional.ofNullable(decision.actor())
                .ifPresent(actor -> members.put(name + ".actor", StorableText.storable(actor, HistoryEntry.MAX_ACTOR)));
        Optional.ofNullable(decision.reason())
                .ifPresent(reason ->
                        members.put(name + ".reason", StorableText.storable(reason, HistoryEntry.MAX_MESSAGE)));
        return Objects.requireNonNull(Rows.writeTrace(members));
    }

    /** The column {@code trace} for a child of this row's saga. */
    public static @Nullable String without(SagaRow row) {
        Map<String, String> members = new LinkedHashMap<>(Rows.readTrace(row.trace()));
        return members.keySet().removeIf(name -> name.startsWith(PREFIX)) ? Rows.writeTrace(members) : row.trace();
    }

    /** The timeline, with the row's decisions in their places. */
    static List<SagaDetails.Entry> merge(List<SagaDetails.Entry> timeline, SagaRow row) {
        List<SagaDetails.Entry> merged = new ArrayList<>(timeline);
        Map<String, String> members = Rows.readTrace(row.trace());
        members.forEach((name, time) -> {
            String kind = members.get(name + ".kind");
            if (name.startsWith(PREFIX)
                    && kind != null
                    && TIME.matcher(String.valueOf(time)).matches()) {
                SagaDetails.Entry entry = StateView.entry(
                        Long.parseLong(time),
                        kind.equals(OperatorDecision.Kind.ABANDON.name())
                                ? EntryKind.ABANDONED
                                : EntryKind.RESOLVED_RETRY,
                        members.get(name + ".reason"),
                        members.get(name + ".actor"));
                merged.add(
                        (int) merged.stream()
                                .takeWhile(earlier -> earlier.kind() != EntryKind.COMPLETED
                                        && earlier.kind() != EntryKind.COMPENSATED
                                        && !earlier.at().isAfter(entry.at()))
                                .count(),
                        entry);
            }
        });
        return List.copyOf(merged);
    }
}
