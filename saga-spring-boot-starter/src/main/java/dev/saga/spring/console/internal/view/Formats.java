package dev.saga.spring.console.internal.view;

import static dev.saga.spring.console.internal.view.Html.el;

import dev.saga.Incident;
import dev.saga.SagaFailure;
import dev.saga.spring.internal.operator.OperatorInput;
import java.time.Duration;
import java.util.Locale;
import java.util.OptionalInt;
import org.springframework.util.StringUtils;

/** Formats numbers, durations and failures for the console. */
public final class Formats {

    private Formats() {}

    public static String count(long number, String noun) {
        return number(number) + " " + noun + (number == 1 ? "" : "s");
    }

    public static String number(long number) {
        return String.format(Locale.ROOT, "%,d", number);
    }

    /** A figure that was counted no further than one past the cap. */
    public static String capped(long number, int cap) {
        return number > cap ? "over " + number(cap) : number(number);
    }

    public static String words(Enum<?> constant) {
        return StringUtils.capitalize(constant.name().toLowerCase(Locale.ROOT).replace('_', ' '));
    }

    /** Quotes show the spaces at either end of a key or a value. */
    public static String visible(String text) {
        return OperatorInput.trim(text).equals(text) ? text : '“' + text + '”';
    }

    public static String duration(Duration span) {
        if (span.toSeconds() < 1) {
            return Math.max(0, span.toMillis()) + " ms";
        }
        if (span.toSeconds() < 120) {
            return span.toSeconds() + " s";
        }
        if (span.toMinutes() < 120) {
            return span.plusSeconds(30).toMinutes() + " min";
        }
        return span.toHours() < 48
                ? span.plusMinutes(30).toHours() + " h"
                : count(span.plusHours(12).toDays(), "day");
    }

    /** The words that follow the name of what failed. */
    public static String verb(SagaFailure.Kind kind) {
        return switch (kind) {
            case REJECTED -> "was rejected";
            case EXHAUSTED -> "ran out of attempts";
            case CANCELLED -> "was cancelled";
            case DEADLINE -> "passed its deadline";
            case ERROR -> "failed";
            case HUNG -> "hangs, and may yet take effect";
            case CRASHED -> "lost one node after another";
            case MISSING_DEFINITION -> "is defined on no node";
            case CHILD_ABANDONED -> "has a child that was abandoned";
            case UNREADABLE -> "has data that cannot be read";
        };
    }

    /** A step's name, with the index of one of its items. */
    public static String step(String name, OptionalInt item) {
        return item.isPresent() ? name + "[" + item.getAsInt() + "]" : name;
    }

    public static Html subject(Incident incident) {
        return subject(step(incident.step(), incident.item()), incident.compensation());
    }

    /** What a sentence is about: a step, its compensation, or with no step the saga. */
    public static Html subject(String step, boolean compensation) {
        return step.isEmpty() ? el("span", "The saga") : el("span", compensation ? "Undoing " : null, el("b", step));
    }
}
