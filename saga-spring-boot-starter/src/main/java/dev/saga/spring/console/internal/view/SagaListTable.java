package dev.saga.spring.console.internal.view;

import static dev.saga.spring.console.internal.view.Html.el;

import dev.saga.Incident;
import dev.saga.SagaExecution;
import dev.saga.SagaFailure;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Renders a table of sagas, one to a row. */
public final class SagaListTable {

    private SagaListTable() {}

    public static Html of(ConsoleRequest request, List<SagaExecution> sagas) {
        List<Html> headings = Stream.of("Status", "Key", "What happened", "Started")
                .map(heading -> el("th", heading).attr("scope", "col"))
                .toList();
        return el(
                "table.sagas",
                el("thead", el("tr", headings)),
                el("tbody", sagas.stream().map(saga -> row(request, saga)).toList()));
    }

    private static Html row(ConsoleRequest request, SagaExecution saga) {
        Html link =
                el("a.row-link", Formats.visible(saga.key().value())).attr("href", request.linkToSaga(saga.sagaId()));
        return el(
                        "tr",
                        el("td", StatusStyle.of(saga.status()).badge()),
                        el(
                                "td",
                                el(
                                        "span.copyable",
                                        link,
                                        Layout.copyButton("key", saga.key().value())),
                                el("small", saga.sagaName()),
                                labels(request, saga)),
                        el("td", summary(saga)),
                        el("td", request.times().fromNow(saga.startedAt())))
                .key(saga.sagaId());
    }

    /** Each label links to the list of sagas with the same value. */
    public static @Nullable Html labels(ConsoleRequest request, SagaExecution saga) {
        return saga.labels().isEmpty()
                ? null
                : el(
                        "span.labels",
                        saga.labels().entrySet().stream()
                                .map(label -> el("a", label.getKey(), "=", el("b", Formats.visible(label.getValue())))
                                        .attr(
                                                "href",
                                                request.linkToList(Filter.NONE.with(
                                                        "label", label.getKey() + "=" + label.getValue()))))
                                .toList());
    }

    private static @Nullable Html summary(SagaExecution saga) {
        if (!saga.incidents().isEmpty()) {
            Incident incident = saga.incidents().get(0);
            return failure(Formats.step(incident.step(), incident.item()), incident.compensation(), incident.failure())
                    .add(
                            saga.incidents().size() == 1
                                    ? null
                                    : el(
                                            "small",
                                            "and ",
                                            Formats.count(saga.incidents().size() - 1, "other incident")));
        }
        return saga.failure()
                .map(failure -> failure(failure.step().orElse(""), false, failure))
                .or(() -> saga.endedAt()
                        .map(end -> el(
                                "span.muted",
                                "Ended after ",
                                Formats.duration(Duration.between(saga.startedAt(), end)))))
                .orElse(null);
    }

    private static Html failure(String step, boolean compensation, SagaFailure failure) {
        return el(
                "div",
                Formats.subject(step, compensation),
                " ",
                Formats.verb(failure.kind()),
                el("small", failure.message()));
    }
}
