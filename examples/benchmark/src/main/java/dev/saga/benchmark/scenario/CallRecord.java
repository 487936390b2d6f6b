package dev.saga.benchmark.scenario;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** A participant's own record of the calls of all nodes: their beginnings and their ends, each in order. Microseconds. */
final class CallRecord {
    private static final long SECOND = 1_000_000;

    private final long[] began;
    private final long[] ended;

    /** Each line is one call's beginning and end. */
    CallRecord(List<String> lines) {
        began = column(lines, 0);
        ended = column(lines, 1);
    }

    static CallRecord read(List<Path> files) throws IOException {
        List<String> lines = new ArrayList<>();
        for (Path file : files) {
            lines.addAll(Files.readAllLines(file));
        }
        return new CallRecord(lines);
    }

    long firstCall() {
        return began[0];
    }

    int mostAtOnce() {
        return most(ended, 0);
    }

    /** In any second, wherever it begins. */
    int mostInASecond() {
        return most(began, SECOND);
    }

    double meanAtOnce(long from, long to) {
        return (double) (timeSince(began, from, to) - timeSince(ended, from, to)) / (to - from);
    }

    double perSecond(long from, long to) {
        return (double) Arrays.stream(began)
                        .filter(time -> time >= from && time < to)
                        .count()
                * SECOND
                / (to - from);
    }

    /** The most calls that had begun and were not over, where each is over so long after its time in the array. */
    private int most(long[] over, long after) {
        int most = 0;
        for (int call = 0, gone = 0; call < began.length; call++) {
            while (gone < call && over[gone] + after <= began[call]) {
                gone++;
            }
            most = Math.max(most, call + 1 - gone);
        }
        return most;
    }

    /** The sum, over all times, of the part of the span that comes after each. */
    private static long timeSince(long[] times, long from, long to) {
        return Arrays.stream(times)
                .map(time -> to - Math.max(from, Math.min(time, to)))
                .sum();
    }

    private static long[] column(List<String> lines, int index) {
        return lines.stream()
                .mapToLong(line -> Long.parseLong(line.split(" ", -1)[index]))
                .sorted()
                .toArray();
    }
}
