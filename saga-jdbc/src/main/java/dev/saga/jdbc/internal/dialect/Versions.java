package dev.saga.jdbc.internal.dialect;

import java.util.Arrays;
import java.util.regex.Pattern;

/** Compares the versions that servers report. */
public final class Versions {

    private Versions() {}

    public static boolean isAtLeast(String version, int... least) {
        int[] parts = Pattern.compile("\\d{1,9}")
                .matcher(version)
                .results()
                .mapToInt(part -> Integer.parseInt(part.group()))
                .toArray();
        return Arrays.compare(Arrays.copyOf(parts, least.length), least) >= 0;
    }
}
