package dev.saga.chaos.servers;

import dev.saga.chaos.rig.Programs;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.util.FileSystemUtils;

/** A database server of the run's own, on loopback, with durable commits and its default timeouts. */
public abstract class Server implements AutoCloseable {

    /** The nodes' user. It may do anything to the application's tables, and nothing to the server. */
    public static final String APPLICATION_USER = "shop";

    /** Below the ports that the system hands out, so that none is taken while its server is down. */
    private static final int FIRST_PORT = Integer.getInteger("chaos.first-port", 21_800);

    private static final int PORTS = 90;

    final Path home = Files.createTempDirectory("saga-chaos-");

    private final Thread cleanUp = new Thread(this::destroy);

    Server() throws IOException {
        Runtime.getRuntime().addShutdownHook(cleanUp);
    }

    /** The one that the property {@code chaos.database} names. */
    public static Server named(String name) throws IOException {
        return switch (name) {
            case "postgresql" -> new Postgres();
            case "mariadb" -> new MariaDb();
            case "citus" -> new Citus();
            default ->
                throw new IllegalArgumentException("chaos.database is postgresql, mariadb or citus, not " + name);
        };
    }

    public abstract void start() throws Exception;

    /** Starts it with no standby. */
    public void startAlone() throws Exception {
        start();
    }

    /** The ports of the server and of its standby, if it has one. */
    public abstract List<Integer> ports();

    public abstract int primaryPort();

    /** The URL for a client that reaches it at these ports. */
    public abstract String url(List<Integer> ports);

    /** The administrator. */
    public abstract String user();

    /** Stops it at once, with no checkpoint. */
    public abstract void crash() throws Exception;

    /** Returns when it has recovered from its log. */
    public abstract void restart() throws Exception;

    /** Ends the nodes' sessions. Those that they open from now on are read-only for as long as they live. */
    public abstract void beginReadOnly();

    /** New sessions may write again. */
    public abstract void endReadOnly();

    /** Lets others read the sagas, and nobody write them, until the connection is closed. */
    public abstract Connection lockSagas() throws SQLException;

    /** How many of the nodes' sessions wait for a table's lock. */
    public abstract int waitingSessions();

    /** Connects to the primary as the administrator, for each statement. */
    JdbcTemplate admin() {
        return new JdbcTemplate(new DriverManagerDataSource(url(List.of(primaryPort())), user(), ""));
    }

    Connection connectAndRun(String sql) throws SQLException {
        Connection connection = DriverManager.getConnection(url(List.of(primaryPort())), user(), "");
        try (Statement statement = connection.createStatement()) {
            connection.setAutoCommit(false);
            statement.execute(sql);
            return connection;
        } catch (SQLException e) {
            connection.close();
            throw e;
        }
    }

    abstract void stopAll() throws IOException, InterruptedException;

    /** Whether the query, sent to the server on this port, has a row. */
    static boolean holds(String url, String user, String sql) {
        try (Connection connection = DriverManager.getConnection(url, user, "");
                Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery(sql)) {
            return rows.next();
        } catch (SQLException away) {
            return false;
        }
    }

    static int freePort(int other) {
        int offset = ThreadLocalRandom.current().nextInt(PORTS);
        return IntStream.range(0, PORTS)
                .map(i -> FIRST_PORT + (offset + i) % PORTS)
                .filter(port -> port != other && isFree(port))
                .findFirst()
                .orElseThrow();
    }

    static Process spawn(ProcessBuilder command, String logName) throws IOException {
        return command.redirectErrorStream(true)
                .redirectOutput(Programs.newLog(logName).toFile())
                .start();
    }

    private static boolean isFree(int port) {
        try (ServerSocket probe = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            return probe.isBound();
        } catch (IOException taken) {
            return false;
        }
    }

    private void destroy() {
        try {
            stopAll();
            FileSystemUtils.deleteRecursively(home);
        } catch (IOException | InterruptedException e) {
            throw new IllegalStateException("Could not clear " + home, e);
        }
    }

    @Override
    public void close() {
        Runtime.getRuntime().removeShutdownHook(cleanUp);
        destroy();
    }
}
