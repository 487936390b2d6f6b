package dev.saga.benchmark.database;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Objects;
import java.util.Properties;
import java.util.concurrent.ThreadLocalRandom;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** A database that the benchmark made for itself. It touches no other. */
public final class Database implements AutoCloseable {

    /** Tells the harness's own connections from those of the nodes. */
    static final String OBSERVER = "benchmark-observer";

    private final Server server;
    private final JdbcUrl serverUrl;
    private final JdbcUrl url;
    private final JdbcTemplate jdbc;

    Database(Server server, JdbcUrl serverUrl) {
        this.server = server;
        this.serverUrl = serverUrl;
        url = serverUrl.withDatabase(
                "saga_benchmark_" + Long.toHexString(ThreadLocalRandom.current().nextLong()));
        jdbc = new JdbcTemplate(unpooled(url));
        new JdbcTemplate(unpooled(serverUrl)).execute("create database " + name());
    }

    static DriverManagerDataSource unpooled(JdbcUrl url) {
        Properties properties = new Properties();
        properties.setProperty("ApplicationName", OBSERVER);
        return new DriverManagerDataSource(url.text(), properties);
    }

    public String name() {
        return url.database();
    }

    public Server server() {
        return server;
    }

    public Server.Counters counters() {
        return server.counters(name());
    }

    public JdbcUrl url() {
        return url;
    }

    /** Opens a connection for each call, so the harness holds none while it measures. */
    public JdbcTemplate jdbc() {
        return jdbc;
    }

    public long count(String sql) {
        return Objects.requireNonNull(jdbc.queryForObject(sql, Long.class));
    }

    public Connection connect() throws SQLException {
        return unpooled(url).getConnection();
    }

    /** A connection whose transaction holds a snapshot until it is closed. */
    public Connection openSnapshot() throws SQLException {
        Connection reader = connect();
        reader.setAutoCommit(false);
        reader.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
        try (Statement statement = reader.createStatement()) {
            statement.execute("select from sagas limit 1");
        }
        return reader;
    }

    @Override
    public void close() {
        new JdbcTemplate(unpooled(serverUrl))
                .execute("drop database " + name() + (url.isPostgres() ? " with (force)" : ""));
    }
}
