package dev.saga.spring.console.internal.page;

import static dev.saga.spring.console.internal.view.Html.el;

import dev.saga.SagaExecution;
import dev.saga.SagaOperations;
import dev.saga.SagaParticipant;
import dev.saga.SagaQuery;
import dev.saga.SagaStatus;
import dev.saga.internal.store.SagaCensus;
import dev.saga.internal.store.SagaCensus.Tally;
import dev.saga.internal.store.SagaCensus.Unfinished;
import dev.saga.spring.console.internal.search.Causes;
import dev.saga.spring.console.internal.view.Advice;
import dev.saga.spring.console.internal.view.ConsoleRequest;
import dev.saga.spring.console.internal.view.Filter;
import dev.saga.spring.console.internal.view.Formats;
import dev.saga.spring.console.internal.view.Html;
import dev.saga.spring.console.internal.view.Layout;
import dev.saga.spring.console.internal.view.Reply;
import dev.saga.spring.console.internal.view.SagaListTable;
import dev.saga.spring.console.internal.view.StatusStyle;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.util.StringUtils;

/** Renders the console's first page, which says whether all is well. */
public record OverviewPage(SagaOperations operations, SagaCensus census, Activity activity) {

    /** Counts of stuck and running sagas stop here. A larger one is shown as "over 10,000". */
    static final int CAP = 10_000;

    private static final int ROWS = 5;
    private static final int CAUSES = 10;
    private static final int PAGES_FOR_CAUSES = 2;
    private static final List<Chart.Fate> ENDINGS = List.of(Chart.Fate.COMPLETED, Chart.Fate.COMPENSATED);

    public Reply show(ConsoleRequest request) {
        List<SagaExecution> latest =
                operations.search(SagaQuery.all().withLimit(ROWS)).sagas();
        if (latest.isEmpty()) {
            return Layout.problem(request, 200, "No sagas yet", "The first one shows up here when it starts.");
        }
        Map<String, Unfinished> unfinished = census.unfinished(CAP + 1);
        long stuck = unfinished.values().stream().mapToLong(Unfinished::stuck).sum();
        long underWay =
                unfinished.values().stream().mapToLong(Unfinished::underWay).sum();
        List<SagaParticipant> troubled = operations.participants().stream()
                .filter(each -> each.state() != SagaParticipant.State.UP)
                .toList();
        String headline = stuck == 0
                ? "Nothing is stuck"
                : StringUtils.capitalize(Formats.capped(stuck, CAP))
                        + (stuck == 1 ? " saga needs you" : " sagas need you");
        SagaStatus mood = stuck > 0 ? SagaStatus.STUCK : troubled.isEmpty() ? SagaStatus.COMPLETED : SagaStatus.WAITING;
        Activity.View view = activity.view();
        return Layout.page(
                request,
                200,
                headline,
                el(
                        "header.title",
                        StatusStyle.of(mood).roundIcon(),
                        el("h1", headline),
                        el("a", Formats.capped(underWay, CAP), " under way")
                                .attr("href", request.linkToList(Filter.NONE.with("status", Filter.UNDER_WAY)))),
                troubled.stream()
                        .map(participant -> warning(request, participant))
                        .toList(),
                stuck == 0 ? null : causes(request),
                el("div.halves", Chart.HOUR.of(request, view), Chart.DAY.of(request, view))
                        .key("charts"),
                Layout.card("By name", null, byName(request, unfinished, view)),
                Layout.card("Latest", seeAll(request, Filter.NONE), SagaListTable.of(request, latest)));
    }

    private static Html warning(ConsoleRequest request, SagaParticipant participant) {
        StatusStyle style = StatusStyle.of(participant.state());
        return el(
                        "p.warning." + style.tone(),
                        style.icon().draw(),
                        el(
                                "span",
                                el("a", participant.name()).attr("href", request.link("participants")),
                                " is ",
                                style.label().toLowerCase(Locale.ROOT),
                                ", and holds ",
                                Formats.count(participant.heldSagas(), "saga"),
                                "."))
                .key(participant.name());
    }

    private Html causes(ConsoleRequest request) {
        Causes causes = Causes.of(operations, SagaQuery.all(), PAGES_FOR_CAUSES);
        List<Html> rows = causes.incidents().entrySet().stream()
                .limit(CAUSES)
                .map(cause -> el(
                        "li",
                        el("strong.bad", Formats.number(cause.getValue())),
                        el(
                                "div",
                                el("a", cause.getKey().describe())
                                        .attr(
                                                "href",
                                                request.linkToList(
                                                        cause.getKey().filter())),
                                el(
                                        "small",
                                        cause.getKey().sagaName(),
                                        " · ",
                                        Advice.on(cause.getKey().kind())))))
                .toList();
        int others = causes.incidents().size() - CAUSES;
        return Layout.card(
                "Incidents by cause",
                seeAll(request, Filter.STUCK),
                el("ul.by-cause", rows),
                others > 0 ? el("p.note", "And ", Formats.count(others, "other cause"), ".") : null,
                causes.complete()
                        ? null
                        : el("p.note", "Of the newest ", Formats.count(causes.sagas(), "stuck saga"), " only."));
    }

    private static Html seeAll(ConsoleRequest request, Filter filter) {
        return el("a", "See all").attr("href", request.linkToList(filter));
    }

    private static Html byName(ConsoleRequest request, Map<String, Unfinished> unfinished, Activity.View view) {
        long first = Chart.DAY.firstMinute(view);
        Optional<List<Tally>> day = view.between(first, view.present() + 1);
        Html rows = el("tbody");
        unfinished.forEach((name, now) -> {
            Filter named = Filter.NONE.with("name", name);
            Filter recent = named.since(Chart.timeOf(first));
            Html row = el(
                    "tr",
                    el("th", el("a", name).attr("href", request.linkToList(named)))
                            .attr("scope", "row"),
                    cell(request, "bad", Formats.capped(now.stuck(), CAP), named.with("status", SagaStatus.STUCK)),
                    cell(request, "busy", Formats.capped(now.underWay(), CAP), named.with("status", Filter.UNDER_WAY)));
            if (day.isPresent()) {
                List<Tally> own = day.get().stream()
                        .filter(tally -> tally.name().equals(name))
                        .toList();
                row.add(cell(request, "all", Formats.number(Chart.total(own)), recent));
                ENDINGS.forEach(fate -> row.add(cell(
                        request,
                        fate.tone,
                        Formats.number(fate.countIn(own)),
                        recent.with("status", fate.statuses()))));
            } else {
                row.add(el("td.muted", "Still counting").attr("colspan", 1 + ENDINGS.size()));
            }
            rows.add(row.key(name));
        });
        List<Html> headings = Stream.of(
                        "Saga",
                        "Stuck now",
                        "Under way now",
                        "Started in the last day",
                        "Of those, completed",
                        "Compensated")
                .map(heading -> el("th", heading).attr("scope", "col"))
                .toList();
        return el("div.scrolls", el("table.counts", el("thead", el("tr", headings)), rows));
    }

    private static Html cell(ConsoleRequest request, String tone, String figure, Filter filter) {
        return el(
                "td",
                figure.equals("0")
                        ? el("span.muted", figure)
                        : el("a." + tone, figure).attr("href", request.linkToList(filter)));
    }
}
