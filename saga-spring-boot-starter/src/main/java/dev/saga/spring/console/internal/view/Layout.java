package dev.saga.spring.console.internal.view;

import static dev.saga.spring.console.internal.view.Html.el;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Renders the frame of every page: head, navigation and footer. A refresh replaces only the inside of {@code main}. */
public final class Layout {

    private Layout() {}

    public static Reply page(ConsoleRequest request, int status, String title, @Nullable Object... content) {
        Html head = el(
                "head",
                el("meta").attr("charset", "utf-8"),
                el("meta").attr("name", "viewport").attr("content", "width=device-width, initial-scale=1"),
                el("title", title, " · Saga console"),
                el("link").attr("rel", "icon").attr("href", request.link("assets/icon.svg")),
                el("link").attr("rel", "stylesheet").attr("href", request.link("assets/console.css")),
                el("script").attr("src", request.link("assets/console.js")));
        Html body = el(
                        "body",
                        el("a.skip", "Skip to the content").attr("href", "#main"),
                        bar(request),
                        el("p.trouble").attr("id", "trouble").attr("role", "alert"),
                        el("main", content)
                                .add(footer(request))
                                .attr("id", "main")
                                .attr("tabindex", -1),
                        el("p.toast").attr("id", "toast").attr("role", "status"))
                .attr("data-refresh", request.settings().refreshInterval().toMillis())
                .attr("data-zone", request.times().zone());
        return Reply.page(status, el("html", head, body).attr("lang", "en"));
    }

    public static Reply problem(ConsoleRequest request, int status, String title, String advice) {
        return page(
                request, status, title, el("section.card.empty", Icon.SEARCH.draw(), el("h1", title), el("p", advice)));
    }

    public static Html card(String title, @Nullable Html aside, @Nullable Object... content) {
        return el("section.card", el("header", el("h2", title), aside))
                .add(content)
                .key(title);
    }

    public static Html fact(String name, Object value) {
        return el("div", el("dt", name), el("dd", value));
    }

    public static Html copyButton(String what, String value) {
        return el("button.plain", Icon.COPY.draw())
                .attr("data-copy", what)
                .attr("value", value)
                .attr("aria-label", "Copy the " + what);
    }

    public static List<Html> paragraphs(List<String> sentences) {
        return sentences.stream().map(sentence -> el("p", sentence)).toList();
    }

    public static List<Html> hidden(Map<String, String> fields) {
        return fields.entrySet().stream()
                .map(field -> el("input")
                        .attr("type", "hidden")
                        .attr("name", field.getKey())
                        .attr("value", field.getValue()))
                .toList();
    }

    private static Html bar(ConsoleRequest request) {
        Html logo = el("img").attr("src", request.link("assets/icon.svg")).attr("alt", "");
        Html box = el("input")
                .attr("id", "search")
                .attr("name", "q")
                .attr("type", "search")
                .attr("value", request.parameter("q"))
                .attr("placeholder", "An id, a key or a label's value")
                .attr("aria-label", "A saga's id, idempotency key or label")
                .attr("autocomplete", "off")
                .attr("spellcheck", false);
        boolean refreshes = !request.settings().refreshInterval().isZero();
        return el(
                "header.bar",
                el("a.brand", logo, "Saga").attr("href", request.link("")),
                el(
                        "nav",
                        tab(request, "Overview", ""),
                        tab(request, "Sagas", "sagas"),
                        tab(request, "Participants", "participants")),
                el("form.search", Icon.SEARCH.draw(), box, el("kbd", "/").attr("aria-hidden", true))
                        .attr("role", "search")
                        .attr("action", request.link("sagas")),
                el(
                        "div.tools",
                        refreshes
                                ? el("button.live", "Live").attr("id", "live").attr("title", "Pause or resume")
                                : null,
                        el("button.plain", Icon.THEME.draw())
                                .attr("id", "theme")
                                .attr("aria-label", "Switch between light and dark")));
    }

    private static Html tab(ConsoleRequest request, String label, String path) {
        boolean current =
                path.isEmpty() ? request.path().isEmpty() : request.path().startsWith(path);
        return el("a", label).attr("href", request.link(path)).attr("aria-current", current ? "page" : null);
    }

    private static Html footer(ConsoleRequest request) {
        return el(
                        "footer.foot",
                        el(
                                "span",
                                "You act as ",
                                el("b", request.actor()),
                                request.settings().openToAnyone() ? ". This console is open to anyone." : ".",
                                " As of ",
                                request.times().full(Instant.now()).attr("id", "as-of"),
                                "."),
                        el(
                                "span.keys",
                                el("kbd", "/"),
                                " search ",
                                el("kbd", "j"),
                                el("kbd", "k"),
                                " next and previous saga"))
                .key("foot");
    }
}
