package dev.saga.spring.monitoring;

import java.util.Locale;

/** The tags that meters and observations share. Their values come from definitions and enums, so they are bounded. */
final class MeterTags {
    static final String NAME = "saga.name";
    static final String STEP = "saga.step";
    static final String PARTICIPANT = "saga.participant";
    static final String OUTCOME = "outcome";
    static final String EXCEPTION = "exception";
    static final String NONE = "none";

    private MeterTags() {}

    static String of(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }
}
