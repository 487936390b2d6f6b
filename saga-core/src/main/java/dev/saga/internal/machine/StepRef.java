package dev.saga.internal.machine;

/**
 * Points at what has attempts of its own: a step, or one item of a step that has a list. A child is such an item.
 *
 * @param step the step's index, or negative for the saga as a whole
 * @param item the item's index, or negative for the step itself
 */
public record StepRef(int step, int item) {
    static final StepRef WHOLE_SAGA = of(-1);

    public static StepRef of(int step) {
        return new StepRef(step, -1);
    }

    public boolean isWholeSaga() {
        return step < 0;
    }

    public boolean isItem() {
        return item >= 0;
    }
}
