package dev.saga.benchmark.node;

/** The implementations that run the same three durable steps. */
public enum Contender {
    SAGA("saga", "Saga"),
    SAGA_METRICS("saga-metrics", "Saga with metrics"),
    DBOS("dbos", "DBOS Transact"),
    DB_SCHEDULER("db-scheduler", "db-scheduler"),
    FLOOR("floor", "Bare JDBC floor");

    private final String option;
    private final String title;

    Contender(String option, String title) {
        this.option = option;
        this.title = title;
    }

    /** The name in tables and the chart. */
    public String title() {
        return title;
    }

    /** SQL that counts the sagas whose every step is on record. */
    public String countCompleted(Work work) {
        return switch (this) {
            case SAGA, SAGA_METRICS -> "select count(*) from sagas where status = 'COMPLETED'";
            case DBOS -> DbosDriver.countCompleted(work);
            case DB_SCHEDULER -> DbSchedulerDriver.COUNT_COMPLETED;
            case FLOOR -> FloorDriver.COUNT_COMPLETED;
        };
    }

    /** The name on the command line. */
    @Override
    public String toString() {
        return option;
    }
}
