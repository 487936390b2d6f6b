package dev.saga.internal.machine;

import dev.saga.SagaDetails.StepKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Takes the list of a step's items or children from the context, and holds it to its limits. */
final class ItemLists {

    private static final int MAX_ITEMS = 1_000;

    static final int MAX_CHILDREN = 10_000;

    /** The size of a list, in contexts of the largest size. */
    private static final int MAX_LIST_SIZE = 3;

    private ItemLists() {}

    /** Each item's JSON. Whatever is wrong with any of them is thrown here, before the first has run. */
    static <C> List<String> take(BoundDefinition<C> definition, int index, String context, SagaState parent) {
        List<?> items =
                Objects.requireNonNull(definition.model(index).list()).items().apply(definition.read(context));
        String step = "Step '" + definition.shape().nameOf(index) + "' ";
        if (items == null || items.stream().anyMatch(Objects::isNull)) {
            throw new IllegalStateException(
                    step + "got null as its list, or in it. Return an empty list for no items.");
        }
        boolean forEach = definition.model(index).kind() == StepKind.FOR_EACH;
        if (items.size() > (forEach ? MAX_ITEMS : MAX_CHILDREN)) {
            throw new IllegalStateException(step + "has " + items.size() + " items. "
                    + (forEach
                            ? "A forEach takes up to 1,000; use children(...) for more."
                            : "It starts up to 10,000 children; give each child a part of the list."));
        }
        List<String> list = new ArrayList<>(items.size());
        long size = 0;
        for (Object item : items) {
            String json = definition.contexts.write(item, definition.itemType(index));
            size += json.length();
            if (size > MAX_LIST_SIZE * definition.contexts.maxBytes()) {
                throw new IllegalStateException(step + "has a list of over " + MAX_LIST_SIZE
                        + " times saga.max-context-size. List ids, or raise that property.");
            }
            if (!forEach) {
                definition.turns.checkSharesTurn(
                        step, Objects.requireNonNull(definition.model(index).child()), json, parent);
            }
            list.add(json);
        }
        return list;
    }
}
