package dev.saga.spring.console.internal.view;

import dev.saga.SagaQuery;
import dev.saga.SagaStatus;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** A list's filters, as its address carries them. Times are in UTC, so that a link means the same to everyone. */
public record Filter(Map<String, String> parameters) {

    public static final Filter NONE = new Filter(Map.of());
    public static final Filter STUCK = NONE.with("status", SagaStatus.STUCK);
    public static final String UNDER_WAY = "STARTED,EXECUTING,WAITING,COMPENSATING";

    public static Filter of(SagaQuery query) {
        return NONE.with(
                        "status",
                        query.statuses().stream().sorted().map(Enum::name).collect(Collectors.joining(",")))
                .withAny("name", query.name())
                .withAny("key", query.key().map(key -> key.value()))
                .withAny("id", query.id())
                .withAny("parent", query.parent())
                .withAny(
                        "label",
                        query.labels().entrySet().stream()
                                .findAny()
                                .map(label -> label.getKey() + "=" + label.getValue()))
                .withAny("failureStep", query.failureStep())
                .withAny("failureInCompensation", query.failureInCompensation())
                .withAny("failureKind", query.failureKind())
                .withAny("from", query.startedFrom().map(Times.UTC::field))
                .withAny("before", query.startedBefore().map(Times.UTC::field));
    }

    /** Empty text removes the filter. */
    public Filter with(String name, Object value) {
        Map<String, String> changed = new LinkedHashMap<>(parameters);
        changed.put(name, value.toString());
        changed.values().removeIf(String::isEmpty);
        return new Filter(changed);
    }

    public Filter since(Instant time) {
        return with("from", Times.UTC.field(time)).with("before", "");
    }

    public Filter between(Instant from, Instant before) {
        return since(from).with("before", Times.UTC.field(before));
    }

    public String get(String name) {
        return parameters.getOrDefault(name, "");
    }

    private Filter withAny(String name, Optional<?> value) {
        return value.isPresent() ? with(name, value.get()) : this;
    }
}
