package dev.saga.internal.support;

import java.util.List;
import java.util.stream.IntStream;

/** What the JDK's lists lack. */
public final class Lists {

    private Lists() {}

    /** Views of the list in order, each of this size but for the last. */
    public static <T> List<List<T>> partition(List<T> all, int size) {
        return IntStream.iterate(0, from -> from < all.size(), from -> from + size)
                .mapToObj(from -> all.subList(from, Math.min(from + size, all.size())))
                .toList();
    }
}
