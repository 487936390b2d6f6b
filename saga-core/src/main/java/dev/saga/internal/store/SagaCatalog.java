package dev.saga.internal.store;

import dev.saga.SagaCounts;
import dev.saga.SagaQuery;
import dev.saga.SagaStoreException;
import java.util.List;
import java.util.Map;

/**
 * Reads across many sagas, for operators and monitoring; workers never use it. Thread-safe. Every method blocks, and
 * throws {@link SagaStoreException} when the database is away.
 */
public interface SagaCatalog {

    /** The most sagas that are read for one figure of {@link #counts}. */
    int COUNT_CAP = 1_000;

    /** The same for {@link #backlog}, which reads only sagas that need attention and so can afford more. */
    int BACKLOG_CAP = 10_000;

    /**
     * The rows that match all filters but those by failure, by falling id. Their contexts may be left empty.
     *
     * @param limit stands in for the query's own
     */
    List<SagaRow> search(SagaQuery query, int limit);

    /** Counts up to the cap. */
    SagaCounts counts();

    /** Counts everything. */
    SagaCounts exactCounts();

    /** What needs attention at this time, for each name that has a stored saga. */
    Map<String, Backlog> backlog(long now);

    /**
     * What needs attention among the sagas of one name.
     *
     * @param stuck a lower bound once all names together have {@link #BACKLOG_CAP}
     * @param overdueMillis for how long the longest due saga that is not stuck has been due; 0 if none is
     */
    record Backlog(long stuck, long overdueMillis) {}
}
