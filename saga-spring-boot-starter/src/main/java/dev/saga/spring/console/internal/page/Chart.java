package dev.saga.spring.console.internal.page;

import static dev.saga.spring.console.internal.view.Html.el;

import dev.saga.SagaStatus;
import dev.saga.internal.store.SagaCensus;
import dev.saga.internal.store.SagaCensus.Tally;
import dev.saga.spring.console.internal.view.ConsoleRequest;
import dev.saga.spring.console.internal.view.Filter;
import dev.saga.spring.console.internal.view.Formats;
import dev.saga.spring.console.internal.view.Html;
import dev.saga.spring.console.internal.view.Layout;
import dev.saga.spring.console.internal.view.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Renders the sagas that were started in a span of time as bars, each divided by what has become of them. */
public record Chart(String title, int bars, int minutesPerBar) {

    static final Chart HOUR = new Chart("Last hour", 60, 1);
    static final Chart DAY = new Chart("Last day", 48, 30);

    private static final int BAR_WIDTH = 10;
    private static final int HEIGHT = 100;

    /** So that one stuck saga among thousands is seen. */
    private static final double THINNEST = 2;

    private static final Duration NOTABLE_LAG = Duration.ofMinutes(1);

    /** What has become of a saga. The bars are stacked in this order. */
    enum Fate {
        COMPLETED("good"),
        COMPENSATED("undo"),
        ABANDONED("idle"),
        UNDER_WAY("busy"),
        STUCK("bad");

        final String tone;

        Fate(String tone) {
            this.tone = tone;
        }

        String statuses() {
            return this == UNDER_WAY ? Filter.UNDER_WAY : name();
        }

        long countIn(List<Tally> tallies) {
            return total(
                    tallies.stream().filter(tally -> of(tally.status()) == this).toList());
        }

        private static Fate of(SagaStatus status) {
            return status.isEnded() || status == SagaStatus.STUCK ? valueOf(status.name()) : UNDER_WAY;
        }
    }

    public static long total(List<Tally> tallies) {
        return tallies.stream().mapToLong(Tally::count).sum();
    }

    static Instant timeOf(long minute) {
        return Instant.ofEpochMilli(minute * SagaCensus.MINUTE_MILLIS);
    }

    /** Bars begin at round times, so that they stay as they are from one view to the next. */
    long firstMinute(Activity.View view) {
        return (view.present() / minutesPerBar - bars + 1) * minutesPerBar;
    }

    Html of(ConsoleRequest request, Activity.View view) {
        long first = firstMinute(view);
        Times times = request.times();
        List<Optional<List<Tally>>> figures = IntStream.range(0, bars)
                .mapToObj(bar -> view.between(startOf(first, bar), startOf(first, bar + 1)))
                .toList();
        long highest = figures.stream()
                .flatMap(Optional::stream)
                .mapToLong(Chart::total)
                .max()
                .orElse(0);
        Html plot = el("svg.plot")
                .attr("viewBox", "0 0 " + bars * BAR_WIDTH + " " + HEIGHT)
                .attr("preserveAspectRatio", "none")
                .attr("aria-hidden", true);
        for (int bar = 0; bar < bars; bar++) {
            plot.add(bar(request, bar, startOf(first, bar), figures.get(bar), highest));
        }
        Duration lag = view.lagSince(first);
        return Layout.card(
                        title,
                        el(
                                "span.muted",
                                "By start, since ",
                                times.day(timeOf(first)).isBefore(times.day(timeOf(view.present())))
                                        ? "yesterday "
                                        : null,
                                times.minute(timeOf(first)),
                                " ",
                                times.zone(),
                                lag.compareTo(NOTABLE_LAG) < 0 ? null : " · up to " + Formats.duration(lag) + " old"),
                        view.between(first, view.present() + 1)
                                .map(all -> legend(request, Filter.NONE.since(timeOf(first)), all))
                                .orElseGet(
                                        () -> el("p.legend.muted", "Still counting. Each refresh goes further back.")),
                        el(
                                "div.chart",
                                el(
                                        "small",
                                        "Highest: ",
                                        Formats.number(highest),
                                        minutesPerBar == 1 ? " a minute" : " in " + minutesPerBar + " minutes"),
                                plot,
                                el(
                                        "div.axis",
                                        IntStream.range(0, 4)
                                                .mapToObj(quarter -> el(
                                                        "span",
                                                        times.minute(timeOf(startOf(first, quarter * bars / 4)))))
                                                .toList())))
                .attr("data-chart", title);
    }

    private long startOf(long first, int bar) {
        return first + (long) bar * minutesPerBar;
    }

    private Html bar(ConsoleRequest request, int index, long start, Optional<List<Tally>> figures, long highest) {
        String when = request.times().minute(timeOf(start));
        if (figures.isEmpty()) {
            return el("g", el("title", when, ": not counted yet"), box("uncounted", index, 0, HEIGHT));
        }
        List<Tally> tallies = figures.get();
        String parts = Stream.of(Fate.values())
                .filter(fate -> fate.countIn(tallies) > 0)
                .map(fate -> ", " + Formats.number(fate.countIn(tallies)) + " "
                        + Formats.words(fate).toLowerCase(Locale.ROOT))
                .collect(Collectors.joining());
        Html bar = el(
                tallies.isEmpty() ? "g" : "a",
                el("title", when, ": ", Formats.number(total(tallies)), " started", parts),
                box("slot", index, 0, HEIGHT));
        double top = HEIGHT;
        for (Fate fate : Fate.values()) {
            if (fate.countIn(tallies) > 0) {
                double height = Math.max(THINNEST, (HEIGHT - 4 * THINNEST) * fate.countIn(tallies) / highest);
                top -= height;
                bar.add(box(fate.tone, index, top, height));
            }
        }
        return tallies.isEmpty()
                ? bar
                : bar.attr(
                                "href",
                                request.linkToList(Filter.NONE.between(timeOf(start), timeOf(start + minutesPerBar))))
                        .attr("tabindex", -1);
    }

    private static Html box(String style, int index, double top, double height) {
        return el("rect." + style)
                .attr("x", index * BAR_WIDTH + 1)
                .attr("width", BAR_WIDTH - 2)
                .attr("y", (float) top)
                .attr("height", (float) height);
    }

    private static Html legend(ConsoleRequest request, Filter span, List<Tally> all) {
        Html legend = el("div.legend", figure(request, "Started", "all", total(all), span));
        for (Fate fate : Fate.values()) {
            legend.add(figure(
                    request, Formats.words(fate), fate.tone, fate.countIn(all), span.with("status", fate.statuses())));
        }
        return legend;
    }

    private static Html figure(ConsoleRequest request, String label, String tone, long count, Filter filter) {
        return el("a.figure." + tone, el("span", label), el("strong", Formats.number(count)))
                .attr("href", request.linkToList(filter));
    }
}
