package dev.saga.spring.console.internal.detail;

import static dev.saga.spring.console.internal.view.Html.el;

import dev.saga.IdempotencyKey;
import dev.saga.SagaDetails;
import dev.saga.SagaExecution;
import dev.saga.SagaOperations;
import dev.saga.SagaQuery;
import dev.saga.SagaStatus;
import dev.saga.internal.machine.Prospects;
import dev.saga.spring.console.internal.view.ConsoleRequest;
import dev.saga.spring.console.internal.view.Filter;
import dev.saga.spring.console.internal.view.Html;
import dev.saga.spring.console.internal.view.Layout;
import dev.saga.spring.console.internal.view.SagaListTable;
import dev.saga.spring.internal.operator.Forecast;
import dev.saga.spring.internal.operator.OperatorCommands;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The stuck sagas that hold a parent up.
 *
 * @param direct the newest of its own children that are stuck
 * @param deeper some of those further down, by the key of its child that waits for them
 */
record StuckChildren(String parentId, List<SagaExecution> direct, Map<String, List<SagaExecution>> deeper) {

    private static final int READ = 500;
    private static final int SHOWN = 5;

    static StuckChildren of(OperatorCommands commands, SagaDetails details, Forecast forecast) {
        String id = details.execution().sagaId();
        if (details.execution().status().isEnded()
                || details.steps().stream()
                        .noneMatch(step ->
                                step.childSaga().isPresent() && !step.items().isEmpty())) {
            return new StuckChildren(id, List.of(), Map.of());
        }
        List<SagaExecution> direct = stuckUnder(commands.operations(), id);
        return new StuckChildren(id, direct, direct.size() < SHOWN ? behind(commands, forecast) : Map.of());
    }

    Set<String> keys() {
        return direct.stream().map(child -> child.key().value()).collect(Collectors.toSet());
    }

    @Nullable
    Html card(ConsoleRequest request) {
        List<SagaExecution> shown = Stream.concat(
                        direct.stream(), deeper.values().stream().flatMap(List::stream))
                .limit(SHOWN)
                .toList();
        Html all = el("a", "See all").attr("href", request.linkToList(Filter.STUCK.with("parent", parentId)));
        return shown.isEmpty()
                ? null
                : Layout.card(
                                "It waits for a stuck child",
                                direct.size() > SHOWN ? all : null,
                                SagaListTable.of(request, shown))
                        .attr("id", "stuck-children");
    }

    private static List<SagaExecution> stuckUnder(SagaOperations operations, String parentId) {
        return operations
                .search(SagaQuery.all()
                        .withParent(parentId)
                        .withStatus(SagaStatus.STUCK)
                        .withLimit(READ))
                .sagas();
    }

    /** Follows the children that have told their parent of being held up. Families are only a few levels deep. */
    private static Map<String, List<SagaExecution>> behind(OperatorCommands commands, Forecast parent) {
        Prospects prospects = parent.prospects();
        List<String> stalled = prospects == null
                ? List.of()
                : prospects.stalledChildren(parent.saga().sagaId());
        Map<String, List<SagaExecution>> found = new LinkedHashMap<>();
        for (String key : stalled.subList(0, Math.min(stalled.size(), 2 * SHOWN))) {
            for (SagaExecution child : commands.operations()
                    .search(SagaQuery.all().withKey(IdempotencyKey.of(key)))
                    .sagas()) {
                if (found.size() < SHOWN && child.status() != SagaStatus.STUCK) {
                    List<SagaExecution> below = new ArrayList<>(stuckUnder(commands.operations(), child.sagaId()));
                    commands.forecast(child.sagaId())
                            .ifPresent(waiting ->
                                    behind(commands, waiting).values().forEach(below::addAll));
                    if (!below.isEmpty()) {
                        found.put(key, below);
                    }
                }
            }
        }
        return found;
    }
}
