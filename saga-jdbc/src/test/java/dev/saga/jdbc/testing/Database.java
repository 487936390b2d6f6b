package dev.saga.jdbc.testing;

import com.zaxxer.hikari.HikariDataSource;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.jdbc.core.JdbcTemplate;

/** An empty schema or database of one test's own. Closing it closes its pools and drops it. */
public final class Database implements AutoCloseable {
    private final String serverUrl;
    private final String url;
    private final String drop;
    private final List<HikariDataSource> pools = new CopyOnWriteArrayList<>();

    private Database(String serverUrl, String url, String drop) {
        this.serverUrl = serverUrl;
        this.url = url;
        this.drop = drop;
    }

    static Database inMemory(String name) {
        String url = "jdbc:h2:mem:" + name + ";DB_CLOSE_DELAY=-1";
        return new Database(url, url, "SHUTDOWN");
    }

    static Database schemaOn(String serverUrl, String name) {
        String url = with(serverUrl, "currentSchema=" + name);
        Database database = new Database(serverUrl, url, "DROP SCHEMA " + name + " CASCADE");
        database.onServer("CREATE SCHEMA " + name);
        return database;
    }

    static Database databaseOn(String serverUrl, String name) {
        String url = serverUrl.replaceFirst("(//[^/?]*)(/[^?]*)?", "$1/" + name);
        String force = url.startsWith("jdbc:postgresql:") ? " WITH (FORCE)" : "";
        Database database = new Database(serverUrl, url, "DROP DATABASE " + name + force);
        database.onServer("CREATE DATABASE " + name);
        return database;
    }

    /**
     * Starts the container of a {@code jdbc:tc:} URL for as long as the JVM lives, and returns its ordinary URL.
     * Testcontainers would start another container for each schema's URL.
     */
    static String inContainer(String containerUrl) {
        try (Connection connection =
                DriverManager.getConnection(with(containerUrl, "TC_DAEMON=true"), "test", "test")) {
            return connection.getMetaData().getURL().replaceFirst("\\?.*", "") + "?user=test&password=test";
        } catch (SQLException e) {
            throw new IllegalStateException("Could not start " + containerUrl, e);
        }
    }

    /** A new database on the same PostgreSQL server, with no extension, and with a schema of this one's name. */
    public Database plainSibling() {
        String schema = parameter("currentSchema", "");
        Database sibling = databaseOn(with(serverUrl, "currentSchema=" + schema), schema);
        new JdbcTemplate(sibling.pool(1)).execute("CREATE SCHEMA " + schema);
        return sibling;
    }

    public String url() {
        return url;
    }

    public String username() {
        return parameter("user", url.startsWith("jdbc:h2:") ? "sa" : System.getProperty("user.name"));
    }

    public String password() {
        return parameter("password", "");
    }

    /** A pool that starts at first use, so that its settings can still be changed. */
    public HikariDataSource pool(int size) {
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl(url);
        pool.setUsername(username());
        pool.setPassword(password());
        pool.setMaximumPoolSize(size);
        pool.setMinimumIdle(1);
        pools.add(pool);
        return pool;
    }

    @Override
    public void close() {
        pools.forEach(HikariDataSource::close);
        // Citus deadlocks when it drops two such schemas at once.
        synchronized (TestDatabase.isDistributed(url) ? Database.class : this) {
            onServer(drop);
        }
    }

    private void onServer(String sql) {
        try (Connection connection = DriverManager.getConnection(serverUrl, username(), password());
                Statement statement = connection.createStatement()) {
            statement.execute(sql);
        } catch (SQLException e) {
            throw new IllegalStateException("Could not run " + sql, e);
        }
    }

    private String parameter(String name, String otherwise) {
        Matcher matcher = Pattern.compile("[?&]" + name + "=([^&]*)").matcher(url);
        return matcher.find() ? URLDecoder.decode(matcher.group(1), StandardCharsets.UTF_8) : otherwise;
    }

    static String with(String url, String parameter) {
        return url + (url.contains("?") ? "&" : "?") + parameter;
    }
}
