package dev.saga.internal.machine;

import dev.saga.internal.definition.Families;
import dev.saga.internal.definition.SagaModel;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An attempt that the library makes itself, on the row of another saga. Like any attempt it is stored before it begins
 * and repeated after a crash, so each must be harmless to repeat.
 */
public sealed interface Errand {

    /** The parent's step that it concerns; empty text if none. */
    default String step() {
        return this instanceof InFamily errand ? errand.link().stepName() : "";
    }

    /** An errand between a parent and its child. */
    sealed interface InFamily extends Errand {
        ParentLink link();
    }

    /** What a parent tells its child last. */
    enum Order {
        UNDO,
        /** The parent can no longer turn back, so the child may complete. */
        RELEASE,
        ABANDON
    }

    /**
     * Inserts the child's row, unless its key is taken.
     *
     * @param released whether the parent is past its pivot
     * @param mayHavePivot whether the step is the parent's pivot or follows it
     */
    record Start(
            ParentLink link,
            String sagaName,
            String context,
            Map<String, String> captured,
            @Nullable Turn turn,
            List<String> childTurnNames,
            boolean released,
            boolean mayHavePivot)
            implements InFamily {

        /** Repeats the checks of start-up, since a deploy may have changed the child after the parent stored its shape. */
        public void check(SagaModel<?> child) {
            if (child.hasPivot() && !mayHavePivot) {
                throw Families.pivotTooEarly(link.stepName(), sagaName);
            }
            if (link.depth() > Families.MAX_DEPTH) {
                throw Families.tooDeep(sagaName);
            }
        }
    }

    /** Gives the child an order. If it has no row, an ended one is inserted, so that a late start finds its key taken. */
    record Tell(ParentLink link, String sagaName, String context, Order order) implements InFamily {}

    /** Stores a child's report in its parent's row. */
    record Report(ParentLink link, ChildReport report) implements InFamily {}

    /** Wakes the saga that is now the first in this queue of exclusive sagas, if there is one. */
    record WakeNext(String queue) implements Errand {}
}
