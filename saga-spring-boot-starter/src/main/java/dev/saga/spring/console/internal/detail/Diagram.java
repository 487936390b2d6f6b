package dev.saga.spring.console.internal.detail;

import static dev.saga.spring.console.internal.view.Html.el;

import dev.saga.SagaDetails;
import dev.saga.SagaDetails.Item;
import dev.saga.SagaDetails.Step;
import dev.saga.SagaDetails.StepKind;
import dev.saga.SagaDetails.StepStatus;
import dev.saga.spring.console.internal.view.ConsoleRequest;
import dev.saga.spring.console.internal.view.Formats;
import dev.saga.spring.console.internal.view.Html;
import dev.saga.spring.console.internal.view.Icon;
import dev.saga.spring.console.internal.view.StatusStyle;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Renders a saga's steps as a chain, with parallel ones side by side. As a list, it wraps and can be read aloud. */
final class Diagram {

    private Diagram() {}

    static Html of(ConsoleRequest request, SagaDetails details) {
        if (details.steps().isEmpty()) {
            return el("p.empty", "The stored steps cannot be read.");
        }
        var stages = details.steps().stream()
                // An onCompensated step is shown only once the saga has turned back.
                .filter(step -> step.kind() != StepKind.ON_COMPENSATED
                        || details.execution().failure().isPresent())
                .collect(Collectors.groupingBy(Step::stage, TreeMap::new, Collectors.toList()));
        return el(
                "ol.diagram",
                stages.values().stream()
                        .map(stage -> stage(request, details, stage))
                        .toList());
    }

    static List<String> attempts(int attempts, int undoAttempts, boolean inDoubt) {
        return Stream.of(
                        attempts > 1 ? Formats.count(attempts, "attempt") : "",
                        undoAttempts > 1 ? Formats.count(undoAttempts, "undo attempt") : "",
                        inDoubt ? "may have taken effect" : "")
                .filter(note -> !note.isEmpty())
                .toList();
    }

    private static Html stage(ConsoleRequest request, SagaDetails details, List<Step> steps) {
        if (steps.size() == 1) {
            return el("li", step(request, details, steps.get(0)));
        }
        List<Html> branches = steps.stream()
                .map(step -> el("li", step(request, details, step)))
                .toList();
        return steps.get(0).firstOf()
                ? el("li", el("ul.parallel.first-of", branches).attr("aria-label", "The first of"))
                : el("li", el("ul.parallel", branches).attr("aria-label", "In parallel"));
    }

    private static Html step(ConsoleRequest request, SagaDetails details, Step step) {
        StatusStyle style = StatusStyle.of(step.status(), step.stopped());
        List<String> notes = notes(step);
        return el(
                        "div.step." + style.tone() + "."
                                + (step.stopped()
                                        ? "stopped"
                                        : step.status().name().toLowerCase(Locale.ROOT)),
                        step.pivot() ? el("span.pivot", Icon.FLAG.draw(), "Point of no return") : null,
                        style.roundIcon(),
                        el(
                                "div",
                                el("b", step.name()),
                                el("span.state", state(details, step, style)),
                                notes.isEmpty() ? null : el("small", String.join(" · ", notes)),
                                items(request, details, step)))
                .attr("data-step", step.name());
    }

    private static String state(SagaDetails details, Step step, StatusStyle style) {
        if (details.execution().incidents().stream()
                .anyMatch(incident -> incident.compensation() && incident.step().equals(step.name()))) {
            return "Stuck undoing";
        }
        if (details.holds().stream().anyMatch(hold -> hold.step().equals(step.name()))
                && step.status() != StepStatus.STUCK) {
            return "Held";
        }
        return step.kind() == StepKind.ON_COMPENSATED && step.status() == StepStatus.COMPENSATED
                ? "Done"
                : style.label();
    }

    private static List<Html> items(ConsoleRequest request, SagaDetails details, Step step) {
        if (step.items().isEmpty()) {
            return List.of();
        }
        if (step.kind() == StepKind.CHILD) {
            return ItemsPanel.linkToChild(request, details, step, step.items().get(0))
                    .map(link -> el("a", "Open the child").attr("href", link))
                    .stream()
                    .toList();
        }
        Map<StepStatus, Long> counts = step.items().stream()
                .filter(item -> !item.stopped())
                .collect(Collectors.groupingBy(
                        Item::status, () -> new EnumMap<>(StepStatus.class), Collectors.counting()));
        long done = counts.getOrDefault(StepStatus.DONE, 0L);
        String others = Stream.of(StepStatus.STUCK, StepStatus.FAILED, StepStatus.CAUGHT, StepStatus.COMPENSATED)
                .filter(counts::containsKey)
                .map(status -> ", " + Formats.number(counts.getOrDefault(status, 0L)) + " "
                        + (status == StepStatus.CAUGHT
                                ? "caught"
                                : StatusStyle.of(status, false).label().toLowerCase(Locale.ROOT)))
                .collect(Collectors.joining());
        return List.of(
                el("progress")
                        .attr("value", done)
                        .attr("max", step.items().size())
                        .attr("aria-hidden", true),
                el(
                                "a",
                                Formats.number(done),
                                " of ",
                                Formats.number(step.items().size()),
                                " done",
                                others)
                        .attr("href", ItemsPanel.link(request, details, step, 1)));
    }

    private static List<String> notes(Step step) {
        List<String> notes = new ArrayList<>();
        if (step.kind() != StepKind.ACTION) {
            notes.add(Formats.words(step.kind()).toLowerCase(Locale.ROOT)
                    + step.childSaga().map(name -> ": " + name).orElse(""));
        }
        step.rounds().ifPresent(rounds -> notes.add(Formats.count(rounds, "round")));
        step.acceptedSignals().ifPresent(signals -> notes.add(Formats.count(signals, "signal")));
        boolean cutOff = step.stopped()
                && step.status() == StepStatus.RUNNING
                && step.items().isEmpty();
        notes.addAll(attempts(
                step.attempts(),
                step.compensationAttempts(),
                (step.inDoubt() || cutOff) && step.status() != StepStatus.COMPENSATED));
        return notes;
    }
}
