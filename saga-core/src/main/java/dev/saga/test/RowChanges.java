package dev.saga.test;

import dev.saga.SagaStatus;
import dev.saga.internal.store.SagaRow;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Follows the store's writes, so that the kit's work grows with what changes and not with the number of sagas. */
final class RowChanges implements Consumer<SagaRow> {

    private final Map<String, Integer> startOrder = new HashMap<>();
    private final Map<Integer, SagaRow> unvisited = new TreeMap<>();
    private final Map<String, Long> claims = new LinkedHashMap<>();
    private final Set<String> stuck = new HashSet<>();
    private long count;

    @Override
    public void accept(SagaRow row) {
        count++;
        visitAgain(row);
        if (row.status() == SagaStatus.STUCK) {
            stuck.add(row.id());
        } else {
            stuck.remove(row.id());
        }
        if (row.claim() == SagaRow.UNCLAIMED) {
            claims.remove(row.id());
        } else {
            claims.put(row.id(), row.claim());
        }
    }

    /** The ids of the sagas that are stuck now. */
    Stream<String> stuck() {
        return stuck.stream();
    }

    /** Counts as a change, for something that gives the engine work and changes no saga. */
    void goOn() {
        count++;
    }

    /** How many there have been. */
    long count() {
        return count;
    }

    /** The tokens of the claimed sagas, by id. */
    Map<String, Long> claims() {
        return new LinkedHashMap<>(claims);
    }

    void visitAgain(SagaRow row) {
        unvisited.put(orderOf(row), row);
    }

    /** Visits the rows that changed since their last visit, oldest saga first. A visit that throws does not count. */
    void visit(Consumer<SagaRow> visitor) {
        for (SagaRow row : List.copyOf(unvisited.values())) {
            visitor.accept(row);
            unvisited.remove(orderOf(row), row);
        }
    }

    private int orderOf(SagaRow row) {
        return startOrder.computeIfAbsent(row.id(), id -> startOrder.size());
    }
}
