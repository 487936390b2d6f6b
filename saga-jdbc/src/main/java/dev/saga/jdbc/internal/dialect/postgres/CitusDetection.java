package dev.saga.jdbc.internal.dialect.postgres;

import dev.saga.jdbc.internal.sql.Dialect;
import dev.saga.jdbc.internal.sql.SagaTable;
import dev.saga.jdbc.internal.sql.Session;
import dev.saga.jdbc.internal.sql.StoreSetupException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import javax.sql.DataSource;

/** Asks at start-up whether a PostgreSQL has Citus, and whether that has distributed the sagas. */
public record CitusDetection(DataSource dataSource, Dialect dialect, SagaTable table) {

    void requireUndistributed() throws SQLException {
        if (inTransaction(session -> citusVersion(session).isPresent() && isDistributed(session))) {
            throw new StoreSetupException(
                    "Citus has distributed the table " + table.name() + ", but saga.jdbc.distributed is not true.",
                    "Set saga.jdbc.distributed=true on every node.");
        }
    }

    /** A table that Citus only manages on the coordinator has no colocation. */
    public boolean isDistributed(Session session) throws SQLException {
        return session.exists(
                "SELECT FROM pg_dist_partition WHERE logicalrelid = ?::regclass AND colocationid <> 0", table.name());
    }

    public <T> T inTransaction(Session.Work<T> work) throws SQLException {
        try (Connection connection = dataSource.getConnection()) {
            boolean autoCommit = connection.getAutoCommit();
            connection.setAutoCommit(false);
            try {
                T result = work.run(new Session(connection, dialect));
                connection.commit();
                return result;
            } finally {
                if (!connection.isClosed()) {
                    connection.rollback();
                    connection.setAutoCommit(autoCommit);
                }
            }
        }
    }

    public static Optional<String> citusVersion(Session session) throws SQLException {
        return session
                .query(
                        "SELECT extversion FROM pg_extension WHERE extname = 'citus'",
                        List.of(),
                        row -> row.getString(1))
                .stream()
                .findFirst();
    }
}
