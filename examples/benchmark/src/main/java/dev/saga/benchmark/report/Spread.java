package dev.saga.benchmark.report;

import java.util.stream.DoubleStream;

/** The median and the range of some figures; NaN if there are none. */
public record Spread(double median, double min, double max) {

    /** Leaves out what is not a finite number. */
    public static Spread of(DoubleStream figures) {
        double[] sorted = figures.filter(Double::isFinite).sorted().toArray();
        int count = sorted.length;
        if (count == 0) {
            return of(Double.NaN);
        }
        return new Spread((sorted[(count - 1) / 2] + sorted[count / 2]) / 2, sorted[0], sorted[count - 1]);
    }

    /** A figure that was taken once. */
    public static Spread of(double figure) {
        return new Spread(figure, figure, figure);
    }

    /** For a positive factor. */
    public Spread times(double factor) {
        return new Spread(median * factor, min * factor, max * factor);
    }

    @Override
    public String toString() {
        String range = min < max ? " (" + Figures.format(min) + " to " + Figures.format(max) + ")" : "";
        return Figures.format(median) + range;
    }
}
