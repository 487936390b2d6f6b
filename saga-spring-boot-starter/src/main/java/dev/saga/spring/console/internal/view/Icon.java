package dev.saga.spring.console.internal.view;

import static dev.saga.spring.console.internal.view.Html.el;

/** The console's SVG icons, 16 by 16. Each status has one, so that colour is never the only sign. */
public enum Icon {
    CHECK("M3 8.5l3.2 3.2L13 4.8"),
    CROSS("M4 4l8 8M12 4l-8 8"),
    UNDO("M5.5 2.5l-3 3 3 3M2.5 5.5h7a3.75 3.75 0 010 7.5H6"),
    RETRY("M13.3 9a5.4 5.4 0 11-1.5-4.8L13.5 6M13.5 2.3V6H9.8"),
    CLOCK("M8 2a6 6 0 100 12A6 6 0 008 2zM8 5v3.2l2 1.3"),
    ALERT("M8 2.2l6.3 11H1.7zM8 6.7v2.6M8 11.3v.1"),
    PLAY("M5 3.2v9.6L12.6 8z"),
    DOT("M8 5a3 3 0 100 6 3 3 0 000-6z"),
    SKIP("M3.5 4l4 4-4 4M8.5 4l4 4-4 4"),
    STOP("M8 2a6 6 0 100 12A6 6 0 008 2zM3.8 3.8l8.4 8.4"),
    SIGNAL("M9 1.8L3.5 9h4L7 14.2 12.5 7h-4z"),
    PERSON("M8 2.5a2.6 2.6 0 100 5.2 2.6 2.6 0 000-5.2zM3 13.7c.5-2.4 2.5-3.5 5-3.5s4.5 1.1 5 3.5"),
    FLAG("M4 14V2.5h8.5L10.5 5.5l2 3H4"),
    COPY("M6 6h7.5v7.5H6zM10 3.5v-1H2.5V10h1"),
    SEARCH("M7 2.5a4.5 4.5 0 100 9 4.5 4.5 0 000-9zM10.4 10.4L14 14"),
    THEME("M13.5 9.6A5.8 5.8 0 016.4 2.5a5.8 5.8 0 107.1 7.1z");

    private final String path;

    Icon(String path) {
        this.path = path;
    }

    public Html draw() {
        return el("svg.icon", el("path").attr("d", path))
                .attr("viewBox", "0 0 16 16")
                .attr("aria-hidden", true);
    }
}
