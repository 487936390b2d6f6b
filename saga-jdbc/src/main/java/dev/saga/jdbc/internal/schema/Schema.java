package dev.saga.jdbc.internal.schema;

import dev.saga.jdbc.internal.sql.Dialect;
import dev.saga.jdbc.internal.sql.QueueTables;
import dev.saga.jdbc.internal.sql.SagaTable;
import dev.saga.jdbc.internal.sql.Session;
import dev.saga.jdbc.internal.sql.SideTables;
import dev.saga.jdbc.internal.sql.StoreSetupException;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.sql.DataSource;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.flywaydb.core.api.FlywayException;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;

/**
 * Finds out which {@link Migration}s the sagas' schema has, and has the others applied if that is allowed. Only the
 * first is needed to run. Thread-safe.
 */
public final class Schema {
    private static final Log log = LogFactory.getLog(Schema.class);
    private static final String DROPPED =
            Migrator.HISTORY + " lists them, so they were dropped, or other tables have their names";

    private final Dialect dialect;
    private final String name;
    private final String quote;
    private final boolean upperCase;
    private final SagaTable sagas;
    private final Set<Migration> applied = ConcurrentHashMap.newKeySet();
    private final AtomicBoolean warned = new AtomicBoolean();

    public Schema(Connection connection, Dialect dialect, @Nullable String configured) throws SQLException {
        DatabaseMetaData database = connection.getMetaData();
        this.dialect = dialect;
        this.name = configured == null || configured.isBlank()
                ? dialect.currentSchema(connection)
                : asStored(configured.strip(), database);
        if (name == null || name.isEmpty()) {
            throw new StoreSetupException(
                    "The sagas' DataSource has no current schema or database.",
                    "Name one that exists in the JDBC URL, or set saga.jdbc.schema.");
        }
        this.quote = database.getIdentifierQuoteString();
        this.upperCase = database.storesUpperCaseIdentifiers();
        this.sagas = new SagaTable(
                quoted(name),
                table("sagas"),
                new SideTables(
                        table("saga_labels"),
                        table("saga_messages"),
                        new QueueTables(table("saga_holds"), table("saga_turns"), dialect),
                        dialect),
                dialect);
    }

    /** Checks and migrates the tables. Throws a StoreSetupException if {@code sagas} is missing or is not ours. */
    public SagaTable prepare(DataSource dataSource, boolean initialize) throws SQLException {
        String obstacle = "saga.jdbc.initialize-schema is false";
        if (hasSagasTable(dataSource)) {
            obstacle = initialize ? upgrade(dataSource) : obstacle;
        } else if (initialize) {
            obstacle = create(dataSource);
        } else {
            throw new StoreSetupException(
                    "The table " + sagas.name() + " does not exist, or this user may not see it.",
                    "Apply the SQL in " + Migration.folder(dialect)
                            + " of saga-jdbc's jar, or set saga.jdbc.initialize-schema=true.");
        }
        dialect.checkTables(dataSource, sagas, initialize);
        List<String> missing = inspect(dataSource, this::missingScripts);
        if (!missing.isEmpty()) {
            warnOnce("The schema " + name + " lacks tables of this release, or this user may not see them: " + obstacle
                    + ". Apply " + String.join(" and ", missing) + " of saga-jdbc's jar, and grant this user SELECT,"
                    + " INSERT, UPDATE and DELETE on the new tables.");
        }
        return sagas;
    }

    /** Looks again while the answer is no, so that a script that is applied by hand needs no restart. */
    public boolean has(Session session, Migration migration) throws SQLException {
        if (applied.contains(migration)) {
            return true;
        }
        for (Migration.Table table : migration.tables()) {
            if (!columns(session, inStoredCase(table.name())).containsAll(table.columns())) {
                return false;
            }
        }
        applied.add(migration);
        return true;
    }

    /** The error for a feature, such as "Labels", that cannot do without this migration. */
    public StoreSetupException lacks(Migration migration, String feature) {
        return new StoreSetupException(
                feature + " need tables that the schema " + name + " lacks, or that this user may not use.",
                "Apply " + migration.script(dialect)
                        + " of saga-jdbc's jar, and grant this user SELECT, INSERT, UPDATE and DELETE on the new tables.");
    }

    /** A table's name for SQL, with its schema. */
    public String table(String table) {
        return quoted(name) + "." + inStoredCase(table);
    }

    /** Says why the tables of later migrations cannot be used. A node says so once, whatever the reasons. */
    void warnOnce(String causeAndCure) {
        if (!warned.getAndSet(true)) {
            log.warn(
                    causeAndCure
                            + " Sagas run meanwhile. Without saga_nodes and saga_definitions, do not share the schema with another application. Without saga_labels and saga_messages, labels and message keys are refused, and so are the guard, calls and exclusiveBy without their tables.");
        }
    }

    /** Creates all tables, and returns the reason to log if some are still missing. */
    private String create(DataSource dataSource) throws SQLException {
        try {
            migrate(dataSource);
        } catch (FlywayException e) {
            if (hasSagasTable(dataSource)) {
                return failed(e);
            }
            throw new StoreSetupException(
                    "The table " + sagas.name() + " could not be created: " + e.getMessage(),
                    cureFor(e)
                            .orElse("Let this user create tables there, or have the SQL in " + Migration.folder(dialect)
                                    + " of saga-jdbc's jar applied by hand."),
                    e);
        }
        if (!hasSagasTable(dataSource)) {
            throw new StoreSetupException(
                    "The table " + sagas.name() + " is missing, although " + Migrator.HISTORY
                            + " says that it was created.",
                    "Restore it, or drop " + Migrator.HISTORY + " to start with an empty one.");
        }
        return DROPPED;
    }

    /**
     * Applies later migrations, and returns the reason to log if tables are still missing. Nothing here stops an
     * application that can run.
     */
    private String upgrade(DataSource dataSource) {
        // Flyway quotes the names of its table and columns.
        String history = quoted(name) + "." + quoted(Migrator.HISTORY);
        String recorded = "SELECT " + quoted("version") + " FROM " + history + " WHERE " + quoted("success") + " AND "
                + quoted("version") + " IS NOT NULL";
        try {
            if (inspect(dataSource, session -> columns(session, Migrator.HISTORY))
                    .isEmpty()) {
                return "it shows no " + Migrator.HISTORY + ", so its tables are taken to be made by hand";
            }
            if (!Migration.areAllIn(
                    inspect(dataSource, session -> session.query(recorded, List.of(), row -> row.getString(1))))) {
                // This changes nothing, but is refused to a user who may not create tables, and by a read-only server.
                // Flyway would log errors for each try, and leave its failure in the history.
                inspect(
                        dataSource,
                        session -> session.update(
                                "CREATE TABLE IF NOT EXISTS " + history + " (n INT PRIMARY KEY)", List.of()));
                migrate(dataSource);
            }
            return DROPPED;
        } catch (SQLException | FlywayException e) {
            return failed(e);
        }
    }

    private void migrate(DataSource dataSource) throws SQLException {
        new Migrator(dataSource, dialect, name).migrate(() -> hasSagasTable(dataSource));
    }

    private Optional<String> cureFor(FlywayException e) {
        return NestedExceptionUtils.getMostSpecificCause(e) instanceof SQLException cause
                ? dialect.errors().cureFor(cause)
                : Optional.empty();
    }

    private static String failed(Exception e) {
        Throwable cause = NestedExceptionUtils.getMostSpecificCause(e);
        return "they could not be created ("
                + String.valueOf(cause.getMessage()).lines().findFirst().orElse("") + ")";
    }

    private List<String> missingScripts(Session session) throws SQLException {
        List<String> scripts = new ArrayList<>();
        for (Migration migration : Migration.values()) {
            if (!has(session, migration)) {
                scripts.add(migration.script(dialect));
            }
        }
        return scripts;
    }

    private boolean hasSagasTable(DataSource dataSource) throws SQLException {
        Migration.Table table = Migration.SAGAS.tables().get(0);
        List<String> found = inspect(dataSource, session -> columns(session, inStoredCase(table.name())));
        List<String> lacking = table.columns().stream()
                .filter(column -> !found.contains(column))
                .toList();
        if (found.isEmpty() || lacking.isEmpty()) {
            return !found.isEmpty();
        }
        throw new StoreSetupException(
                "The table " + sagas.name() + " is not this library's: it lacks the columns " + lacking
                        + ". It was left as it is.",
                "Set saga.jdbc.schema to another schema, where the library can have its own table.");
    }

    /** Empty if there is no such table. */
    private List<String> columns(Session session, String table) throws SQLException {
        return session.query(
                "SELECT COLUMN_NAME FROM INFORMATION_SCHEMA.COLUMNS WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ?",
                List.of(name, table),
                row -> row.getString(1).toLowerCase(Locale.ROOT));
    }

    /** Runs work that changes nothing, on a connection that may be the application's. */
    private <T> T inspect(DataSource dataSource, Session.Work<T> work) throws SQLException {
        try (Connection connection = dataSource.getConnection()) {
            try {
                return work.run(new Session(connection, dialect));
            } finally {
                if (!connection.isClosed() && !connection.getAutoCommit()) {
                    connection.rollback();
                }
            }
        }
    }

    private String quoted(String identifier) {
        return quote + identifier.replace(quote, quote + quote) + quote;
    }

    private String inStoredCase(String table) {
        return upperCase ? table.toUpperCase(Locale.ROOT) : table;
    }

    /** Reads a name as SQL does: exactly if it is quoted, else in the database's own case. */
    private static String asStored(String name, DatabaseMetaData database) throws SQLException {
        if (name.matches("\".+\"|`.+`")) {
            return name.substring(1, name.length() - 1);
        }
        if (database.storesUpperCaseIdentifiers()) {
            return name.toUpperCase(Locale.ROOT);
        }
        return database.storesLowerCaseIdentifiers() ? name.toLowerCase(Locale.ROOT) : name;
    }
}
