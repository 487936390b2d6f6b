package dev.saga.internal.participant;

import java.util.function.IntBinaryOperator;

/** A number of permits of each kind: for {@code max-concurrent}, and for {@code max-per-second}. */
public record Permits(int concurrent, int perSecond) {

    public static final Permits NONE = new Permits(0, 0);

    /** Small enough to be added to. */
    static final int UNLIMITED = Integer.MAX_VALUE / 4;

    public static Permits of(int each) {
        return new Permits(each, each);
    }

    /** How many attempts they are enough for. */
    public int attempts() {
        return Math.min(concurrent, perSecond);
    }

    public Permits plus(Permits other) {
        return with(other, Integer::sum);
    }

    /** Never below zero. */
    public Permits minus(Permits other) {
        return with(other, (own, less) -> Math.max(0, own - less));
    }

    public Permits min(Permits other) {
        return with(other, Math::min);
    }

    public Permits max(Permits other) {
        return with(other, Math::max);
    }

    public Permits dividedBy(int divisor) {
        return new Permits(concurrent / divisor, perSecond / divisor);
    }

    /** Whether it has more of either kind, counting only the kinds that these limits limit. */
    public boolean exceeds(Permits other, Permits limits) {
        return (concurrent > other.concurrent && limits.concurrent != UNLIMITED)
                || (perSecond > other.perSecond && limits.perSecond != UNLIMITED);
    }

    /** A copy in which each kind that has no limit is {@code UNLIMITED}. */
    public Permits orUnlimited(Permits limits) {
        return with(limits, (own, limit) -> limit == UNLIMITED ? UNLIMITED : own);
    }

    private Permits with(Permits other, IntBinaryOperator each) {
        return new Permits(each.applyAsInt(concurrent, other.concurrent), each.applyAsInt(perSecond, other.perSecond));
    }
}
