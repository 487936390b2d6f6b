package dev.saga.checker;

import java.util.List;

/**
 * All that is known of a run.
 *
 * @param ledger in the order in which the calls took effect at the participants
 * @param rowChanges in the order in which the database made them
 * @param snapshots in that order too
 */
public record History(
        List<Ending> sagas,
        List<Call> ledger,
        List<Answer> answers,
        List<Fault> faults,
        Timing timing,
        List<FunctionFailure> functionFailures,
        List<Worker> workers,
        List<RowChange> rowChanges,
        List<Link> links,
        List<Snapshot> snapshots,
        Shared shared) {
    /** A run in which nobody read the sagas after each write. */
    public History(
            List<Ending> sagas,
            List<Call> ledger,
            List<Answer> answers,
            List<Fault> faults,
            Timing timing,
            List<FunctionFailure> functionFailures,
            List<Worker> workers,
            List<RowChange> rowChanges,
            List<Link> links) {
        this(
                sagas,
                ledger,
                answers,
                faults,
                timing,
                functionFailures,
                workers,
                rowChanges,
                links,
                List.of(),
                Shared.NOTHING);
    }

    /** A run that was watched only from outside, and in which no function failed. */
    public History(List<Ending> sagas, List<Call> ledger, List<Answer> answers, List<Fault> faults, Timing timing) {
        this(sagas, ledger, answers, faults, timing, List.of(), List.of(), List.of(), List.of());
    }

    /**
     * What the rules about time allow, in milliseconds.
     *
     * @param slack the longest that the store's round trips and scheduling may delay a healthy node's next move
     * @param clockError how far the times in this history may be from the store's clock
     * @param workersFree whether a live node always had a free worker; if not, no saga is held to be prompt
     */
    public record Timing(long lease, long poll, long slack, long clockError, boolean workersFree) {}
}
