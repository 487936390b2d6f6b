package dev.saga.spring.internal.operator;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads values as people type and paste them, alike for the console and the endpoint. A bad one is an {@link
 * IllegalArgumentException} that says the cure.
 */
public final class OperatorInput {

    private static final Pattern QUOTED = Pattern.compile("[\"'`“‘](.*)[\"'`”’][,;]?");
    private static final Pattern MARGINS = Pattern.compile("^[\\h\\v]+|(?<![\\h\\v])[\\h\\v]+$");

    private static final DateTimeFormatter TIME = new DateTimeFormatterBuilder()
            .parseCaseInsensitive()
            .appendValue(ChronoField.YEAR, 4)
            .appendPattern("-MM-dd")
            .optionalStart()
            .appendLiteral('T')
            .append(DateTimeFormatter.ISO_LOCAL_TIME)
            .optionalEnd()
            .appendPattern("[XXX][ VV]")
            .parseDefaulting(ChronoField.HOUR_OF_DAY, 0)
            .toFormatter(Locale.ROOT)
            .withResolverStyle(ResolverStyle.STRICT);

    private OperatorInput() {}

    /** Unlike {@code strip()}, takes the no-break spaces that come along from chats and tickets. */
    public static String trim(String text) {
        return MARGINS.matcher(text).replaceAll("");
    }

    /** The text without the spaces and the one pair of quotes around it. Spaces inside the quotes stay. */
    public static String unquoted(String text) {
        String trimmed = trim(text);
        Matcher quoted = QUOTED.matcher(trimmed);
        return quoted.matches() ? quoted.group(1) : trimmed;
    }

    /** The text without quotes, and without spaces on either side of them. */
    public static String bare(String text) {
        return trim(unquoted(text));
    }

    public static <E extends Enum<E>> E constant(Class<E> type, String parameter, String text) {
        List<E> constants = List.of(type.getEnumConstants());
        return constants.stream()
                .filter(constant -> constant.name().equalsIgnoreCase(bare(text)))
                .findFirst()
                .orElseThrow(
                        () -> new IllegalArgumentException("'" + parameter + "' must be one of " + constants + "."));
    }

    /** The one known name that differs only in letter case; failing that, the name as typed. */
    public static String knownName(String typed, Collection<String> known) {
        List<String> alike = known.stream().filter(typed::equalsIgnoreCase).toList();
        return alike.size() == 1 ? alike.get(0) : typed;
    }

    /** A day or a time, in this zone unless it names an offset or a zone. */
    public static Instant time(String parameter, String text, ZoneId zone) {
        // A space stands for the T, or for an offset's plus sign that the address did not encode.
        String iso = bare(text)
                .replaceFirst("^(\\d{4}-\\d\\d-\\d\\d) (?=\\d)", "$1T")
                .replaceFirst(" (\\d\\d:\\d\\d)$", "+$1");
        try {
            return ZonedDateTime.parse(iso, TIME.withZone(zone)).toInstant();
        } catch (DateTimeException e) {
            throw new IllegalArgumentException(
                    "'" + parameter + "' must look like 2030-01-31, 2030-01-31T14:05 (both " + zone
                            + ") or 2030-01-31T14:05:00+01:00.",
                    e);
        }
    }
}
