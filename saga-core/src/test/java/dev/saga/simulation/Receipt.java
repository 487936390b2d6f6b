package dev.saga.simulation;

import java.util.Map;
import java.util.TreeMap;

/**
 * The payload of the signals that take more than text.
 *
 * @param key that of the saga which it is for
 */
public record Receipt(String key, String text, long cents, PaymentMethod method) {

    /** More than a double holds exactly. */
    private static final long CENTS = (1L << 53) + 1;

    /** As the class itself, or as a map of its shape. The order of Map.of would differ between JVMs. */
    static Object draw(Dice dice, String key, String text, PaymentMethod method) {
        return dice.percent(70)
                ? new Receipt(key, text, CENTS, method)
                : new TreeMap<>(Map.of("key", key, "text", text, "cents", CENTS, "method", method.name()));
    }

    /** The text, if the rest has arrived as it was sent. */
    String mark() {
        return cents == CENTS && method != null ? text : "garbled";
    }
}
