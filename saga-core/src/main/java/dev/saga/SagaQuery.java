package dev.saga;

import dev.saga.internal.definition.FailureFilter;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Which sagas to find. A saga must pass every filter that is set. Immutable: each {@code with} method returns a copy,
 * in which it replaces what an earlier call set. Queries are equal by value.
 */
public final class SagaQuery {

    private static final int MAX_LIMIT = 500;

    private static final Pattern CURSOR = Pattern.compile("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}");
    private static final SagaQuery ALL =
            new SagaQuery(Set.of(), FailureFilter.NONE, null, null, null, null, null, null, null, null, 50);

    private final Set<SagaStatus> statuses;
    private final FailureFilter failure;
    private final Map.@Nullable Entry<String, String> label;
    private final @Nullable String parent;
    private final @Nullable String name;
    private final @Nullable IdempotencyKey key;
    private final @Nullable String id;
    private final @Nullable Instant from;
    private final @Nullable Instant before;
    private final @Nullable String cursor;
    private final int limit;

    private SagaQuery(
            Set<SagaStatus> statuses,
            FailureFilter failure,
            Map.@Nullable Entry<String, String> label,
            @Nullable String parent,
            @Nullable String name,
            @Nullable IdempotencyKey key,
            @Nullable String id,
            @Nullable Instant from,
            @Nullable Instant before,
            @Nullable String cursor,
            int limit) {
        this.statuses = statuses;
        this.failure = failure;
        this.label = label;
        this.parent = parent;
        this.name = name;
        this.key = key;
        this.id = id;
        this.from = from;
        this.before = before;
        this.cursor = cursor;
        this.limit = limit;
    }

    /** Every saga, 50 to a page. */
    public static SagaQuery all() {
        return ALL;
    }

    /** Sagas in any of these statuses; with none given, in any status. */
    public SagaQuery withStatus(SagaStatus... anyOf) {
        return new SagaQuery(
                Set.copyOf(Arrays.asList(anyOf)), failure, label, parent, name, key, id, from, before, cursor, limit);
    }

    /** Sagas with exactly this name. Spaces around it are ignored. */
    public SagaQuery withName(String sagaName) {
        return new SagaQuery(statuses, failure, label, parent, sagaName.strip(), key, id, from, before, cursor, limit);
    }

    /** The saga with exactly this key. */
    public SagaQuery withKey(IdempotencyKey key) {
        return new SagaQuery(
                statuses,
                failure,
                label,
                parent,
                name,
                Objects.requireNonNull(key, "key"),
                id,
                from,
                before,
                cursor,
                limit);
    }

    /** The saga with this id, in any letter case. Spaces around it are ignored; text that is no id finds nothing. */
    public SagaQuery withId(String sagaId) {
        return new SagaQuery(statuses, failure, label, parent, name, key, tidy(sagaId), from, before, cursor, limit);
    }

    /** The children of the saga with this id, which is read as {@link #withId} reads one. */
    public SagaQuery withParent(String sagaId) {
        return new SagaQuery(statuses, failure, label, tidy(sagaId), name, key, id, from, before, cursor, limit);
    }

    /**
     * Sagas that have exactly this value under this label. Spaces around the label's name are ignored.
     *
     * @throws IllegalArgumentException if the query has a label of another name already
     */
    public SagaQuery withLabel(String label, String value) {
        if (this.label != null && !this.label.getKey().equals(label.strip())) {
            throw new IllegalArgumentException("A query takes one label, and this one has '" + this.label.getKey()
                    + "' already. Search by the rarer label, and check the other in SagaExecution.labels().");
        }
        return new SagaQuery(
                statuses, failure, Map.entry(label.strip(), value), parent, name, key, id, from, before, cursor, limit);
    }

    /**
     * Sagas whose failure is at this step. A stuck saga's failures are its incidents, of which one must pass all filters
     * by failure. Any other saga's is why it turned back. Spaces around the name are ignored.
     */
    public SagaQuery withFailureStep(String step) {
        return with(new FailureFilter(step.strip(), failure.compensation(), failure.kind()));
    }

    /** Sagas whose {@linkplain #withFailureStep failure} is a compensation's, or for false is not. */
    public SagaQuery withFailureInCompensation(boolean compensation) {
        return with(new FailureFilter(failure.step(), compensation, failure.kind()));
    }

    /** Sagas whose {@linkplain #withFailureStep failure} is of this kind. */
    public SagaQuery withFailureKind(SagaFailure.Kind kind) {
        return with(new FailureFilter(failure.step(), failure.compensation(), Objects.requireNonNull(kind, "kind")));
    }

    /** Sagas started at this time or later. */
    public SagaQuery withStartedFrom(Instant time) {
        return new SagaQuery(
                statuses,
                failure,
                label,
                parent,
                name,
                key,
                id,
                Objects.requireNonNull(time, "time"),
                before,
                cursor,
                limit);
    }

    /** Sagas started before this time. */
    public SagaQuery withStartedBefore(Instant time) {
        return new SagaQuery(
                statuses,
                failure,
                label,
                parent,
                name,
                key,
                id,
                from,
                Objects.requireNonNull(time, "time"),
                cursor,
                limit);
    }

    /**
     * Goes on after the page that gave this cursor.
     *
     * @throws IllegalArgumentException if it is not a value of {@link SagaPage#nextCursor()}
     */
    public SagaQuery withCursor(String nextCursor) {
        String tidied = tidy(nextCursor);
        if (!CURSOR.matcher(tidied).matches()) {
            throw new IllegalArgumentException(
                    "The cursor is malformed. Pass the next cursor of the previous page, or none for the first page.");
        }
        return new SagaQuery(statuses, failure, label, parent, name, key, id, from, before, tidied, limit);
    }

    /**
     * At most this many sagas to a page.
     *
     * @throws IllegalArgumentException unless it is from 1 to 500
     */
    public SagaQuery withLimit(int limit) {
        if (limit < 1 || limit > MAX_LIMIT) {
            throw new IllegalArgumentException("The limit must be from 1 to " + MAX_LIMIT + ", but is " + limit
                    + ". Use the cursor to read more.");
        }
        return new SagaQuery(statuses, failure, label, parent, name, key, id, from, before, cursor, limit);
    }

    /** The statuses that pass; empty if all do. */
    public Set<SagaStatus> statuses() {
        return statuses;
    }

    /** The name to find, if set. */
    public Optional<String> name() {
        return Optional.ofNullable(name);
    }

    /** The key to find, if set. */
    public Optional<IdempotencyKey> key() {
        return Optional.ofNullable(key);
    }

    /** The id to find, in lower case, if set. */
    public Optional<String> id() {
        return Optional.ofNullable(id);
    }

    /** The id of the parent whose children to find, in lower case, if set. */
    public Optional<String> parent() {
        return Optional.ofNullable(parent);
    }

    /** The values to find, by the names of their labels. It has at most one. */
    public Map<String, String> labels() {
        return label == null ? Map.of() : Map.ofEntries(label);
    }

    /** The step of the failure to find, if set. */
    public Optional<String> failureStep() {
        return Optional.ofNullable(failure.step());
    }

    /** Whether the failure to find is a compensation's, if set. */
    public Optional<Boolean> failureInCompensation() {
        return Optional.ofNullable(failure.compensation());
    }

    /** The kind of the failure to find, if set. */
    public Optional<SagaFailure.Kind> failureKind() {
        return Optional.ofNullable(failure.kind());
    }

    /** The earliest start that passes, if set. */
    public Optional<Instant> startedFrom() {
        return Optional.ofNullable(from);
    }

    /** The earliest start that is too late, if set. */
    public Optional<Instant> startedBefore() {
        return Optional.ofNullable(before);
    }

    /** Where to go on; empty for the first page. */
    public Optional<String> cursor() {
        return Optional.ofNullable(cursor);
    }

    /** The most sagas to a page. */
    public int limit() {
        return limit;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof SagaQuery query && parts().equals(query.parts());
    }

    @Override
    public int hashCode() {
        return parts().hashCode();
    }

    private SagaQuery with(FailureFilter other) {
        return new SagaQuery(statuses, other, label, parent, name, key, id, from, before, cursor, limit);
    }

    private List<Object> parts() {
        return List.of(
                statuses,
                failure,
                labels(),
                parent(),
                name(),
                key(),
                id(),
                startedFrom(),
                startedBefore(),
                cursor(),
                limit);
    }

    private static String tidy(String text) {
        return text.strip().toLowerCase(Locale.ROOT);
    }
}
