package dev.saga.spring.console.internal.view;

import static dev.saga.spring.console.internal.view.Html.el;

import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Locale;

/** Renders times in the viewer's zone. */
public record Times(ZoneId zone) {

    static final Times UTC = new Times(ZoneId.of("UTC"));

    private static final DateTimeFormatter FULL = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss VV", Locale.ROOT);
    private static final DateTimeFormatter PRECISE = DateTimeFormatter.ofPattern("HH:mm:ss.SSS", Locale.ROOT);
    private static final DateTimeFormatter MINUTE = DateTimeFormatter.ofPattern("HH:mm", Locale.ROOT);

    /** UTC stands in for a zone that this JVM does not know. Each page names the zone that it uses. */
    public static Times in(String zone) {
        try {
            return zone.isEmpty() ? UTC : new Times(ZoneId.of(zone));
        } catch (DateTimeException unknown) {
            return UTC;
        }
    }

    String text(Instant time) {
        return FULL.format(time.atZone(zone));
    }

    public Html full(Instant time) {
        return el("time", text(time)).attr("datetime", time);
    }

    public Html precise(Instant time) {
        return el("time", PRECISE.format(time.atZone(zone)))
                .attr("datetime", time)
                .attr("title", time);
    }

    public String minute(Instant time) {
        return MINUTE.format(time.atZone(zone));
    }

    public LocalDate day(Instant time) {
        return LocalDate.ofInstant(time, zone);
    }

    /** As a date-and-time field takes it. */
    public String field(Instant time) {
        return time.atZone(zone).toLocalDateTime().toString();
    }

    public Html fromNow(Instant time) {
        Duration ahead = Duration.between(Instant.now(), time);
        String span = Formats.duration(ahead.abs());
        String text = ahead.isNegative() ? span + " ago" : "in " + span;
        return el("time", ahead.abs().toSeconds() == 0 ? "just now" : text)
                .attr("datetime", time)
                .attr("title", text(time));
    }
}
