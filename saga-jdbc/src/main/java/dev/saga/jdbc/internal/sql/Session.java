package dev.saga.jdbc.internal.sql;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Runs statements on one JDBC connection. A {@link UUID} or an {@link Instant} binds on every database. */
public final class Session {

    private final Connection connection;
    private final Dialect dialect;
    private final @Nullable Timeouts timeouts;
    private boolean inTransaction;

    /** On a connection of the application's, whose statements get no timeouts. */
    public Session(Connection connection, Dialect dialect) {
        this(connection, dialect, null);
    }

    /** On one of the store's own connections, which the dialect has configured. */
    public Session(Connection connection, Dialect dialect, @Nullable Timeouts timeouts) {
        this.connection = connection;
        this.dialect = dialect;
        this.timeouts = timeouts;
    }

    public <T> List<T> query(String sql, List<? extends @Nullable Object> args, Reader<T> reader) throws SQLException {
        return query(List.of(), sql, args, reader);
    }

    /**
     * For a query on a table that is mostly empty and sometimes large, whose plan must suit the large one. On the store's
     * own connections only.
     */
    public <T> List<T> queryByIndex(String sql, List<? extends @Nullable Object> args, Reader<T> reader)
            throws SQLException {
        return query(dialect.forcingIndexes(), sql, args, reader);
    }

    /** The settings are statements that are sent before it, in its transaction. */
    public <T> List<T> query(List<String> settings, String sql, List<? extends @Nullable Object> args, Reader<T> reader)
            throws SQLException {
        return send(settings, sql, args, statement -> {
            try (ResultSet results = statement.getResultSet()) {
                List<T> rows = new ArrayList<>();
                while (results.next()) {
                    rows.add(reader.read(results));
                }
                return rows;
            }
        });
    }

    /** Whether the query has a row. */
    public boolean exists(String sql, Object... args) throws SQLException {
        return !query(sql, List.of(args), row -> true).isEmpty();
    }

    /** The database's time in epoch milliseconds. */
    public long now() throws SQLException {
        return query("SELECT " + dialect.millis(dialect.now()), List.of(), row -> row.getLong(1))
                .get(0);
    }

    /** Takes what follows the word INSERT. False if the row's key is taken. */
    public boolean insertIfAbsent(String into, List<? extends @Nullable Object> args) throws SQLException {
        try {
            return update(dialect.insertIfAbsent(into), args) > 0;
        } catch (SQLException e) {
            if (dialect.errors().is(SqlErrors.Kind.DUPLICATE_KEY, e)) {
                return false;
            }
            throw e;
        }
    }

    /** Null on a connection of the application's. */
    public @Nullable Timeouts timeouts() {
        return timeouts;
    }

    /** The same connection without its pool's proxy, which would log the text of an error that breaks it. */
    public Session unwrapped() throws SQLException {
        Session direct = new Session(
                connection.isWrapperFor(Connection.class) ? connection.unwrap(Connection.class) : connection,
                dialect,
                timeouts);
        direct.inTransaction = inTransaction;
        return direct;
    }

    public int update(String sql, List<? extends @Nullable Object> args) throws SQLException {
        return send(List.of(), sql, args, Statement::getUpdateCount);
    }

    /** Tries each kind of write on no row, since one that is refused later would fail the other writes of its batch. */
    public boolean mayWrite(String column, String... tables) throws SQLException {
        try {
            for (String table : tables) {
                update("INSERT INTO " + table + " SELECT * FROM " + table + " WHERE 1 = 0", List.of());
                update("UPDATE " + table + " SET " + column + " = " + column + " WHERE 1 = 0", List.of());
                update("DELETE FROM " + table + " WHERE 1 = 0", List.of());
            }
            return true;
        } catch (SQLException e) {
            if (dialect.errors().is(SqlErrors.Kind.NO_ACCESS, e)) {
                return false;
            }
            throw e;
        }
    }

    public void execute(String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    /**
     * Runs the work in a READ COMMITTED transaction, which the database ends if the node falls silent. On the store's
     * own connections only; it may be nested.
     */
    public <T> T inTransaction(Work<T> work) throws SQLException {
        if (isInTransaction()) {
            return work.run(this);
        }
        T result = rollingBackOnFailure(session -> {
            dialect.begin(connection, timeouts == null ? dialect.timeouts() : timeouts);
            return work.run(this);
        });
        dialect.end(connection, true);
        inTransaction = false;
        return result;
    }

    /** For work whose SQL begins and ends a transaction by itself. If it fails, whatever it left open is rolled back. */
    public <T> T withOwnTransaction(Work<T> work) throws SQLException {
        T result = rollingBackOnFailure(work);
        inTransaction = false;
        return result;
    }

    /** After the work, true means that a transaction could not be ended, and the connection must be closed. */
    public boolean isInTransaction() throws SQLException {
        return inTransaction || !connection.getAutoCommit();
    }

    /** The placeholders for a list of values. */
    public static String placeholders(int count) {
        return String.join(", ", Collections.nCopies(count, "?"));
    }

    /** The same for a list of rows, each in parentheses. */
    public static String placeholderRows(int rows, int width) {
        return String.join(", ", Collections.nCopies(rows, "(" + placeholders(width) + ")"));
    }

    private <T> T send(List<String> settings, String sql, List<? extends @Nullable Object> args, Answer<T> answer)
            throws SQLException {
        List<String> opening = timeouts == null || inTransaction ? List.of() : dialect.openingStatements(timeouts);
        String text = settings.isEmpty()
                ? dialect.statement(sql)
                : String.join("; ", settings) + "; " + dialect.statement(sql);
        if (opening.isEmpty()) {
            return send(text, settings.size(), args, answer);
        }
        String whole = String.join("; ", opening) + "; " + text + "; COMMIT";
        return withOwnTransaction(session -> send(whole, opening.size() + settings.size(), args, answer));
    }

    /** @param before how many statements of the text come before the one that answers */
    private <T> T send(String text, int before, List<? extends @Nullable Object> args, Answer<T> answer)
            throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(text)) {
            int index = 1;
            for (Object arg : args) {
                statement.setObject(index++, arg == null ? null : dialect.toJdbc(arg));
            }
            if (timeouts != null) {
                dialect.limit(statement, timeouts);
            }
            statement.execute();
            for (int i = 0; i < before; i++) {
                statement.getMoreResults();
            }
            return answer.of(statement);
        }
    }

    /** The session counts as in a transaction from here on, until that is known to have ended. */
    private <T> T rollingBackOnFailure(Work<T> work) throws SQLException {
        inTransaction = true;
        try {
            return work.run(this);
        } catch (SQLException | RuntimeException failure) {
            rollBack(failure);
            throw failure;
        }
    }

    private void rollBack(Exception failure) {
        if (failure instanceof SQLException e && dialect.errors().isOutcomeUnknown(e)) {
            return;
        }
        try {
            dialect.end(connection, false);
            inTransaction = false;
        } catch (SQLException alsoFailed) {
            failure.addSuppressed(dialect.errors().withoutValues(alsoFailed));
        }
    }

    private interface Answer<T> {
        T of(PreparedStatement executed) throws SQLException;
    }

    /** Reads the current row. */
    public interface Reader<T> {
        T read(ResultSet row) throws SQLException;
    }

    /** Something to do on one connection. */
    public interface Work<T> {
        T run(Session session) throws SQLException;
    }

    /** Finds a connection for work. */
    public interface Runner {
        <T> T run(Work<T> work) throws SQLException;
    }
}
