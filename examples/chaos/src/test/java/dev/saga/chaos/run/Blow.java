package dev.saga.chaos.run;

import dev.saga.chaos.servers.Citus;
import dev.saga.chaos.servers.Postgres;
import dev.saga.chaos.servers.Server;
import dev.saga.checker.Fault;

/** The kinds of fault. */
enum Blow {
    KILL("kill -9"),
    FREEZE("SIGSTOP in a call"),
    RANDOM_FREEZE("SIGSTOP at a random moment"),
    TERMINATE("SIGTERM"),
    LARGE_CONTEXTS("large contexts on a small heap", "sagas"),
    CUT("connections cut after COMMIT", "answers lost"),
    READ_ONLY("read-only spell", "read-only sessions that the pools kept"),
    TABLE_LOCK("table lock", "most sessions that waited"),
    RESTART("database crash and restart"),
    FAILOVER("failover to the standby"),
    WORKER_RESTART("worker crash and restart"),
    REBALANCE("new worker and rebalance", "shards moved under load");

    static final String CALLS_IN_FLIGHT = "calls in flight";

    final String title;

    /** What is counted to show that the blow met work. */
    final String unit;

    Blow(String title) {
        this(title, CALLS_IN_FLIGHT);
    }

    Blow(String title, String unit) {
        this.title = title;
        this.unit = unit;
    }

    boolean canFallOn(Server server) {
        return switch (this) {
            case FAILOVER -> server instanceof Postgres;
            case WORKER_RESTART, REBALANCE -> server instanceof Citus;
            default -> true;
        };
    }

    /**
     * One that was dealt to a node, or to {@link Fault#EVERY_NODE}.
     *
     * @param count in the blow's unit; calls in flight are counted later, from the ledger
     */
    record Dealt(Blow blow, String node, long at, int count) {}
}
