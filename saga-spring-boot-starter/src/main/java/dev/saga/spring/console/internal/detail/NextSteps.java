package dev.saga.spring.console.internal.detail;

import static dev.saga.spring.console.internal.view.Html.el;

import dev.saga.SagaDetails;
import dev.saga.SagaDetails.Step;
import dev.saga.SagaDetails.StepStatus;
import dev.saga.spring.console.internal.view.ConsoleRequest;
import dev.saga.spring.console.internal.view.Formats;
import dev.saga.spring.console.internal.view.Html;
import dev.saga.spring.console.internal.view.Times;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Renders what an unfinished saga is doing or waiting for. */
final class NextSteps {

    private NextSteps() {}

    static Html of(ConsoleRequest request, SagaDetails details) {
        Set<String> held = new HashSet<>();
        List<Html> lines = new ArrayList<>();
        details.turn()
                .ifPresent(turn -> turn.waitsFor()
                        .ifPresent(first -> lines.add(el(
                                "p",
                                "It waits for its turn in ",
                                el("b", turn.name()),
                                ", behind ",
                                el("a", "another saga").attr("href", request.linkToSaga(first)),
                                "."))));
        for (SagaDetails.Hold hold : details.holds()) {
            held.add(hold.step());
            lines.add(el(
                    "p",
                    Formats.subject(hold.step(), hold.compensation()),
                    " is held for ",
                    el("a", hold.participant()).attr("href", request.link("participants")),
                    "; that began ",
                    request.times().fromNow(hold.since()),
                    "."));
        }
        details.steps().stream()
                .filter(step -> !held.contains(step.name()))
                .map(step -> line(request.times(), step))
                .filter(Objects::nonNull)
                .forEach(lines::add);
        if (!lines.isEmpty()) {
            return el("div", lines);
        }
        return el(
                "p",
                switch (details.execution().status()) {
                    case STUCK -> "An operator decides.";
                    case WAITING ->
                        details.turn().isPresent() && details.steps().get(0).status() == StepStatus.PENDING
                                ? "Its turn has come."
                                : "It has run its steps, and waits for its parent or its children.";
                    default -> "A free worker takes it up.";
                });
    }

    private static @Nullable Html line(Times times, Step step) {
        Html name = el("b", step.name());
        Html when = step.wakesAt().map(times::fromNow).orElse(null);
        if (!step.items().isEmpty() && (step.status() == StepStatus.RUNNING || step.status() == StepStatus.WAITING)) {
            return el(
                    "p", name, step.childSaga().isPresent() ? " waits for its children." : " works through its items.");
        }
        if (step.rounds().isPresent() && step.status() == StepStatus.WAITING) {
            return el("p", "The next round of ", name, " begins ", when == null ? "shortly" : when, ".");
        }
        return switch (step.status()) {
            case RUNNING -> el("p", "Attempt ", step.attempts(), " of ", name, " is running.");
            case RETRYING -> el("p", name, " is tried again ", when == null ? "shortly" : when, ".");
            case COMPENSATING ->
                when == null
                        ? el("p", name, " is being undone.")
                        : el("p", "Undoing ", name, " is tried again ", when, ".");
            case WAITING ->
                step.signal()
                        .map(signal -> el(
                                "p",
                                signal.equals(step.name()) ? "The saga" : name,
                                " waits for the signal ",
                                el("code", signal),
                                when == null ? null : el("span", ", and times out ", when),
                                "."))
                        .orElseGet(() -> el("p", "The timer ", name, " ends ", when == null ? "shortly" : when, "."));
            case COMPENSATION_SENT ->
                el(
                        "p",
                        "The undo of ",
                        name,
                        " waits for the signal ",
                        el("b", step.compensationSignal().orElse("")),
                        ".");
            case STUCK -> el("p", "An operator decides about ", name, ".");
            case PENDING, SKIPPED, DONE, FAILED, COMPENSATED, CAUGHT -> null;
        };
    }
}
