package dev.saga.internal.store;

import dev.saga.SagaStatus;
import java.util.List;
import java.util.Map;

/** What the console reads across many sagas, beside a search. Its methods behave as those of {@link SagaCatalog}. */
public interface SagaCensus {

    long MINUTE_MILLIS = 60_000;

    /** The names that have a stored saga, sorted. */
    List<String> names();

    /** The labels under which a saga has this value, sorted. */
    List<String> labelsWith(String value);

    /** The first sagas in the participant's queue. Their contexts are empty. */
    List<SagaRow> heldBy(String participant, int limit);

    /** By name, for those that have a stored saga. Each figure stops at the limit. */
    Map<String, Unfinished> unfinished(int limit);

    /** Counts the newest sagas, up to the limit, that were started from one minute of the epoch to before another. */
    List<Tally> tally(long fromMinute, long beforeMinute, int limit);

    /** How many sagas of one name have not ended. */
    record Unfinished(long stuck, long underWay) {}

    /** How many of the sagas of one name that were started in one minute have this status now. */
    record Tally(long minute, String name, SagaStatus status, long count) {}
}
