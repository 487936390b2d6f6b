package dev.saga.chaos.servers;

import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;

/** What a PostgreSQL with a standby and a Citus cluster have in common. */
abstract class PostgresFamily extends Server {

    final PostgresProcesses processes;

    PostgresFamily(String... settings) throws IOException {
        processes = new PostgresProcesses(home, settings);
    }

    @Override
    public String user() {
        return PostgresProcesses.ADMINISTRATOR;
    }

    @Override
    public void crash() throws Exception {
        processes.stop(primaryPort());
    }

    void createApplicationUser() {
        admin().execute("CREATE ROLE " + APPLICATION_USER + " LOGIN IN ROLE " + user());
    }

    @Override
    public void beginReadOnly() {
        admin().execute("ALTER ROLE " + APPLICATION_USER + " SET default_transaction_read_only = on");
        admin().queryForList(
                        "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = ?", APPLICATION_USER);
    }

    @Override
    public void endReadOnly() {
        admin().execute("ALTER ROLE " + APPLICATION_USER + " RESET default_transaction_read_only");
    }

    @Override
    public Connection lockSagas() throws SQLException {
        return connectAndRun("LOCK TABLE sagas IN SHARE MODE");
    }

    @Override
    public int waitingSessions() {
        return admin().queryForObject(
                        "SELECT COUNT(*) FROM pg_stat_activity WHERE usename = ? AND wait_event = 'relation'",
                        Integer.class,
                        APPLICATION_USER);
    }

    @Override
    void stopAll() throws IOException, InterruptedException {
        processes.stopAll();
    }
}
