package dev.saga.chaos.servers;

import static dev.saga.chaos.servers.PostgresProcesses.holdsOn;
import static dev.saga.chaos.servers.PostgresProcesses.urlOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.saga.chaos.rig.Programs;
import dev.saga.chaos.rig.Waits;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.stream.Collectors;
import org.springframework.util.FileSystemUtils;

/** A PostgreSQL primary and its synchronous standby, which swap roles at each failover. */
public final class Postgres extends PostgresFamily {

    private volatile int primary = freePort(0);
    private int standby = freePort(primary);
    private final List<Integer> ports = List.of(primary, standby);

    Postgres() throws IOException {
        super("max_connections=200", "wal_keep_size=256MB", "wal_retrieve_retry_interval=200ms");
    }

    @Override
    public void start() throws Exception {
        startAlone();
        addStandby();
    }

    @Override
    public void startAlone() throws Exception {
        processes.create(primary);
        createApplicationUser();
    }

    @Override
    public int primaryPort() {
        return primary;
    }

    @Override
    public List<Integer> ports() {
        return ports;
    }

    @Override
    public String url(List<Integer> at) {
        String choice = at.size() > 1 ? "?targetServerType=primary" : "";
        return at.stream()
                .map(port -> "127.0.0.1:" + port)
                .collect(Collectors.joining(",", "jdbc:postgresql://", "/postgres" + choice));
    }

    @Override
    public void restart() throws Exception {
        processes.launch(primary);
        awaitSynchronous();
    }

    /** After a crash: promotes the standby, and builds a new one where the primary was. */
    public void failOver() throws Exception {
        assertThat(holdsOn(standby, "SELECT 1 WHERE pg_promote()"))
                .as("the standby was promoted")
                .isTrue();
        int old = primary;
        primary = standby;
        standby = old;
        FileSystemUtils.deleteRecursively(Path.of(processes.data(standby)));
        addStandby();
    }

    /** The copy is made before the primary is told to wait for a standby, so a promoted one commits at once. */
    private void addStandby() throws Exception {
        Programs.run(processes.command(
                "pg_basebackup",
                "-h",
                "127.0.0.1",
                "-p",
                "" + primary,
                "-U",
                user(),
                "-D",
                processes.data(standby),
                "--write-recovery-conf",
                "--checkpoint=fast",
                "--no-sync"));
        processes.launch(standby);
        try (Connection connection = DriverManager.getConnection(urlOf(primary), user(), "");
                Statement statement = connection.createStatement()) {
            statement.execute("ALTER SYSTEM SET synchronous_standby_names = '*'");
            statement.execute("SELECT pg_reload_conf()");
        }
        awaitSynchronous();
    }

    /** Also until the standby has all that was committed without it. */
    private void awaitSynchronous() throws SQLException {
        Waits.until(
                "the standby is synchronous",
                () -> holdsOn(primary, "SELECT 1 FROM pg_stat_replication WHERE sync_state = 'sync'"));
        try (Connection connection = DriverManager.getConnection(urlOf(primary), user(), "");
                Statement statement = connection.createStatement()) {
            statement.execute("DROP TABLE IF EXISTS replicated; CREATE TABLE replicated ()");
        }
    }
}
