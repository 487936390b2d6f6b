package dev.saga.jdbc.internal.dialect.citus;

import dev.saga.jdbc.internal.dialect.Versions;
import dev.saga.jdbc.internal.dialect.postgres.CitusDetection;
import dev.saga.jdbc.internal.sql.SagaTable;
import dev.saga.jdbc.internal.sql.Session;
import dev.saga.jdbc.internal.sql.StoreSetupException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import org.springframework.core.io.ClassPathResource;

/** Checks at start-up that the server, the tables and {@code saga.jdbc.distributed} agree, and distributes new tables. */
public record CitusTables(CitusDetection detection) {

    private static final String SCRIPT = "dev/saga/jdbc/migration/citus/V1__distribute.sql";
    private static final String MOVE_IN = "Stop every node, and apply " + SCRIPT
            + " of saga-jdbc's jar as \"Moving in\" in the manual's scale.md describes";
    private static final int OLDEST_VERSION = 13;

    private static final String LACKS_GRANT = """
            SELECT FROM (SELECT ?::text AS schema) ours,
                unnest(ARRAY['.saga_turn_holders', '.saga_two_phase']) AS added,
                unnest(ARRAY['SELECT', 'INSERT', 'DELETE']) AS privilege
            WHERE NOT has_table_privilege(schema || added, privilege)
                OR NOT has_function_privilege(to_regproc(schema || '.saga_run'), 'EXECUTE')""";

    public static StoreSetupException lacksCitus(String reason) {
        return new StoreSetupException(
                "saga.jdbc.distributed is true, but " + reason + ".",
                "Connect to the coordinator of a cluster with Citus " + OLDEST_VERSION
                        + " or later, in a database where"
                        + " CREATE EXTENSION citus has been run. Or remove the property.");
    }

    static void requireCoordinator(Session session) throws SQLException {
        String version =
                CitusDetection.citusVersion(session).orElseThrow(() -> lacksCitus("this database has no Citus"));
        if (!Versions.isAtLeast(version, OLDEST_VERSION)) {
            throw lacksCitus("this database has Citus " + version);
        }
        if (!session.exists("SELECT FROM pg_dist_local_group WHERE groupid = 0")) {
            throw lacksCitus("this server is a worker");
        }
    }

    /** Tables that have sagas are left alone: other nodes may be working on them without the property. */
    void requireDistributed(boolean mayChange) throws SQLException {
        detection.inTransaction(session -> {
            // Nodes that start together take turns, also for different schemas, or Citus deadlocks. The next one's
            // snapshot must be newer than its lock.
            session.execute("SET TRANSACTION ISOLATION LEVEL READ COMMITTED");
            session.exists("SELECT pg_advisory_xact_lock(hashtext(?))", SCRIPT);
            if (detection.isDistributed(session)) {
                requireScriptsFunction(session);
                requireGrants(session);
            } else if (!mayChange || session.exists("SELECT FROM " + table().name() + " LIMIT 1")) {
                throw new StoreSetupException(
                        "saga.jdbc.distributed is true, but the table " + table().name() + " is not distributed, and "
                                + (mayChange ? "has sagas." : "saga.jdbc.initialize-schema is false."),
                        MOVE_IN + ". Or remove the property.");
            } else {
                distribute(session);
            }
            return true;
        });
    }

    private void requireScriptsFunction(Session session) throws SQLException {
        if (!session.exists("SELECT WHERE to_regproc(?) IS NOT NULL", table().schema() + ".saga_run")) {
            throw new StoreSetupException(
                    "The table " + table().name() + " was distributed without this library's script.",
                    "Undo that with undistribute_table(), and restore its keys. " + MOVE_IN + ".");
        }
    }

    private void requireGrants(Session session) throws SQLException {
        if (session.exists(LACKS_GRANT, table().schema())) {
            throw new StoreSetupException(
                    "This user may not use all that " + SCRIPT + " has added to the schema " + table().schema() + ".",
                    "Grant it SELECT, INSERT, UPDATE and DELETE on saga_turn_holders and saga_two_phase, and EXECUTE on saga_run.");
        }
    }

    private void distribute(Session session) {
        try {
            session.exists("SELECT set_config('search_path', ?, true)", table().schema());
            session.execute(new ClassPathResource(SCRIPT, CitusTables.class.getClassLoader())
                    .getContentAsString(StandardCharsets.UTF_8));
        } catch (SQLException e) {
            throw new StoreSetupException(
                    "The table " + table().name() + " could not be distributed: " + e.getMessage(),
                    "Check that every worker is up, that citus_set_coordinator_host() has been called, that the tables were made with citus.use_citus_managed_tables off, and that this"
                            + " user owns those of all of PostgreSQL's scripts. Or have " + SCRIPT
                            + " of saga-jdbc's jar applied by hand.",
                    e);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private SagaTable table() {
        return detection.table();
    }
}
