package dev.saga.test;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One thing that goes wrong in a scenario, at the step or signal of this name.
 *
 * @param count after how many signals, for a kind whose words have a {@code #}; 0 for any other
 */
record InjectedFault(Kind kind, String name, int count) {

    /** More than a retry policy is likely to allow, and yet an end for one that never gives up. */
    static final int ALWAYS = 200;

    enum Point {
        ACTION,
        COMPENSATION,
        LATE_CALL,
        WAIT,
        SIGNAL,
        SOME_SIGNALS,
        UNKEYED_SIGNAL,
        UNDO_REPLY,
        PARTICIPANT,
        TURN
    }

    /** Users paste these words into {@code replay}, so they should not change. */
    enum Kind {
        REJECTED(Point.ACTION, "'%' is rejected"),
        UNAVAILABLE_ONCE(Point.ACTION, "'%' is unavailable once"),
        UNAVAILABLE(Point.ACTION, "'%' is unavailable every time"),
        FAILS_ONCE(Point.ACTION, "'%' fails before its effect once"),
        FAILS(Point.ACTION, "'%' fails before its effect every time"),
        TIMES_OUT(Point.ACTION, "'%' times out every time"),
        LOSES_REPLY_ONCE(Point.ACTION, "'%' takes effect and loses its reply once"),
        LOSES_REPLY(Point.ACTION, "'%' takes effect and loses its reply every time"),
        LOSES_REPLY_THEN_REJECTED(Point.ACTION, "'%' takes effect and loses its reply, and its retry is rejected"),
        LOSES_REPLY_THEN_CANCELLED(
                Point.ACTION, "'%' takes effect and loses its reply, and a cancel comes before its retry"),
        REPEATED(Point.ACTION, "'%' is repeated, as the node dies before recording it"),
        RESTART_AFTER(Point.ACTION, "the node restarts after '%'"),
        CANCEL_DURING(Point.ACTION, "a cancel comes during '%'"),
        COMPENSATION_REPEATED(Point.COMPENSATION, "the compensation of '%' is repeated"),
        ARRIVES_LATE(Point.LATE_CALL, "a call of '%' arrives after its compensation"),
        CANCEL_WAITING(Point.WAIT, "a cancel comes while '%' waits"),
        WITHHELD(Point.SIGNAL, "the signal '%' does not come in time"),
        ONLY_SOME(Point.SOME_SIGNALS, "'%' gets only # of its signals in time"),
        CANCEL_AFTER_SOME(Point.SOME_SIGNALS, "a cancel comes when '%' has # of its signals"),
        UNKEYED_TWICE(Point.UNKEYED_SIGNAL, "the first signal '%' is delivered twice, and has no message key"),
        UNDO_REPLY_LATE(Point.UNDO_REPLY, "the first reply to the compensation of '%' comes after its timeout"),
        UNDO_REPLIES_LATE(Point.UNDO_REPLY, "no reply to the compensation of '%' comes until the saga is stuck"),
        UNDO_REPLY_TWICE(Point.UNDO_REPLY, "the reply to the compensation of '%' is delivered twice"),
        PAUSED(Point.PARTICIPANT, "the participant '%' is paused until it holds a saga"),
        CANCEL_HELD(Point.PARTICIPANT, "a cancel comes while the participant '%' holds a saga"),
        CANCEL_QUEUED(Point.TURN, "a cancel comes while a saga waits for its turn of '%'");

        final Point point;
        final String before;
        final String after;

        Kind(Point point, String words) {
            this.point = point;
            this.before = words.substring(0, words.indexOf('%'));
            this.after = words.substring(words.indexOf('%') + 1);
        }

        private Optional<InjectedFault> parse(String words) {
            String pattern =
                    Pattern.quote(before) + "(.+)" + Pattern.quote(after).replace("#", "\\E(\\d{1,4})\\Q");
            Matcher match = Pattern.compile(pattern, Pattern.DOTALL).matcher(words);
            if (!match.matches()) {
                return Optional.empty();
            }
            int count = match.groupCount() > 1 ? Integer.parseInt(match.group(2)) : 0;
            return Optional.of(new InjectedFault(this, match.group(1), count));
        }
    }

    InjectedFault(Kind kind, String name) {
        this(kind, name, 0);
    }

    static List<InjectedFault> at(Point point, String name, int count) {
        return Arrays.stream(Kind.values())
                .filter(kind -> kind.point == point)
                .map(kind -> new InjectedFault(kind, name, count))
                .toList();
    }

    static Optional<InjectedFault> parse(String words) {
        return Arrays.stream(Kind.values())
                .flatMap(kind -> kind.parse(words).stream())
                .findFirst();
    }

    List<Fault> faults() {
        return switch (kind) {
            case REJECTED -> List.of(Fault.rejected());
            case UNAVAILABLE_ONCE -> List.of(Fault.unavailable().times(1));
            case UNAVAILABLE -> List.of(Fault.unavailable().times(ALWAYS));
            case FAILS_ONCE -> List.of(Fault.failure().times(1));
            case FAILS -> List.of(Fault.failure().times(ALWAYS));
            case TIMES_OUT -> List.of(Fault.timeout().times(ALWAYS));
            case LOSES_REPLY_ONCE, LOSES_REPLY_THEN_CANCELLED ->
                List.of(Fault.lostReply().times(1));
            case LOSES_REPLY -> List.of(Fault.lostReply().times(ALWAYS));
            case LOSES_REPLY_THEN_REJECTED -> List.of(Fault.lostReply().times(1), Fault.rejected());
            case REPEATED, COMPENSATION_REPEATED -> List.of(Fault.crash().times(1));
            case RESTART_AFTER,
                    CANCEL_DURING,
                    ARRIVES_LATE,
                    CANCEL_WAITING,
                    WITHHELD,
                    ONLY_SOME,
                    CANCEL_AFTER_SOME,
                    UNKEYED_TWICE,
                    UNDO_REPLY_LATE,
                    UNDO_REPLIES_LATE,
                    UNDO_REPLY_TWICE,
                    PAUSED,
                    CANCEL_HELD,
                    CANCEL_QUEUED -> List.of();
        };
    }

    @Override
    public String toString() {
        return kind.before + name + kind.after.replace("#", Integer.toString(count));
    }
}
