package dev.saga.spring.internal.operator;

import static dev.saga.spring.internal.operator.OperatorInput.bare;
import static dev.saga.spring.internal.operator.OperatorInput.constant;
import static dev.saga.spring.internal.operator.OperatorInput.knownName;
import static dev.saga.spring.internal.operator.OperatorInput.time;
import static dev.saga.spring.internal.operator.OperatorInput.trim;
import static dev.saga.spring.internal.operator.OperatorInput.unquoted;

import dev.saga.IdempotencyKey;
import dev.saga.SagaFailure;
import dev.saga.SagaOperations;
import dev.saga.SagaQuery;
import dev.saga.SagaStatus;
import dev.saga.internal.engine.shared.Definitions;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/** Reads a query from filters as people type them. A bad one is an {@link IllegalArgumentException}. */
public record Filters(
        SagaOperations operations, Definitions definitions, Supplier<? extends Collection<String>> sagaNames) {

    /** The parameters that {@link #query} reads. */
    public static final List<String> NAMES = List.of(
            "status",
            "name",
            "key",
            "id",
            "parent",
            "label",
            "failureStep",
            "failureInCompensation",
            "failureKind",
            "from",
            "before");

    private enum Flag {
        TRUE,
        FALSE
    }

    /** Blank filters are passed over. Times without an offset are in this zone. */
    public SagaQuery query(Map<String, String> typed, ZoneId zone) {
        SagaQuery query = SagaQuery.all();
        for (String filter : NAMES) {
            String text = typed.getOrDefault(filter, "");
            query = trim(text).isEmpty() ? query : with(query, filter, text, zone);
        }
        return query;
    }

    private SagaQuery with(SagaQuery query, String filter, String text, ZoneId zone) {
        return switch (filter) {
            case "status" ->
                query.withStatus(Arrays.stream(bare(text).split(",", -1))
                        .map(one -> constant(SagaStatus.class, filter, one))
                        .toArray(SagaStatus[]::new));
            case "name" -> query.withName(knownName(bare(text), sagaNames.get()));
            case "key" -> query.withKey(key(text));
            case "id" -> query.withId(bare(text));
            case "parent" -> query.withParent(bare(text));
            case "label" -> withLabel(query, text);
            case "failureStep" -> query.withFailureStep(knownName(bare(text), definitions.stepNames()));
            case "failureInCompensation" ->
                query.withFailureInCompensation(constant(Flag.class, filter, text) == Flag.TRUE);
            case "failureKind" -> query.withFailureKind(constant(SagaFailure.Kind.class, filter, text));
            case "from" -> query.withStartedFrom(time(filter, text, zone));
            default -> query.withStartedBefore(time(filter, text, zone));
        };
    }

    public static SagaQuery paged(SagaQuery query, @Nullable String cursor, @Nullable String limit) {
        SagaQuery resumed = StringUtils.hasText(cursor) ? query.withCursor(bare(cursor)) : query;
        try {
            return StringUtils.hasText(limit) ? resumed.withLimit(Integer.parseInt(bare(limit))) : resumed;
        } catch (NumberFormatException e) {
            throw new IllegalArgumentException("'limit' must be a whole number, such as 50.", e);
        }
    }

    /** A search ignores an empty filter. An action must not, or a script's unset variable would retry every saga. */
    public static void refuseBlank(Map<String, String> typed) {
        if (typed.values().stream().anyMatch(filter -> trim(filter).isEmpty())) {
            throw new IllegalArgumentException("A filter is empty. Give it a value, or leave it out.");
        }
    }

    /** A name has no equals sign, and a value may. As with a key, the value as given has the first say. */
    private SagaQuery withLabel(SagaQuery query, String typed) {
        // Quotes are around the whole unless the name has a pair of its own.
        String nameAsTyped = typed.split("=", 2)[0];
        boolean quotedWhole =
                !unquoted(typed).equals(trim(typed)) && unquoted(nameAsTyped).equals(trim(nameAsTyped));
        String[] parts = (quotedWhole ? unquoted(typed) : typed).split("=", 2);
        if (parts.length < 2 || bare(parts[0]).isEmpty() || trim(parts[1]).isEmpty()) {
            throw new IllegalArgumentException(
                    "'label' must be a label's name, '=' and its value, such as label=order=o-17.");
        }
        String name = knownName(bare(parts[0]), definitions.labelNames());
        String value = parts[1];
        boolean takenAsGiven = unquoted(value).equals(value)
                || !operations
                        .search(SagaQuery.all().withLabel(name, value).withLimit(1))
                        .sagas()
                        .isEmpty();
        return query.withLabel(name, takenAsGiven ? value : unquoted(value));
    }

    /** Spaces and quotes may be part of a key, so the text as given has the first say. */
    private IdempotencyKey key(String typed) {
        if (bare(typed).equals(typed)) {
            return IdempotencyKey.of(typed);
        }
        boolean takenAsGiven = typed.length() <= 255
                && typed.chars().noneMatch(Character::isISOControl)
                && !operations
                        .search(SagaQuery.all().withKey(IdempotencyKey.of(typed)))
                        .sagas()
                        .isEmpty();
        if (takenAsGiven) {
            return IdempotencyKey.of(typed);
        }
        String trimmed = trim(typed);
        return trimmed.startsWith("\"") && trimmed.endsWith("\"")
                ? IdempotencyKey.fromHeader(trimmed)
                : IdempotencyKey.of(bare(typed));
    }
}
