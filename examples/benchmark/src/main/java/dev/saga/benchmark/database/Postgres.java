package dev.saga.benchmark.database;

import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/** PostgreSQL 13 or later. Its counters are read from a separate database, so reading them adds nothing to them. */
public final class Postgres implements Server {

    private static final String OF_DATABASE =
            " from pg_stat_statements where dbid = (select oid from pg_database where datname = ?)";

    private static final int MOST_RESERVED_WAL_MEGABYTES = 8_192;
    private static final int WAL_FILE_MEGABYTES = 16;

    private final JdbcUrl url;
    private final @Nullable EmbeddedPostgres embedded;
    private final Database control;
    private final SingleConnectionDataSource connection;
    private final JdbcTemplate jdbc;
    private final boolean tracksStatements;

    private Postgres(JdbcUrl url, @Nullable EmbeddedPostgres embedded) {
        this.url = url;
        this.embedded = embedded;
        control = new Database(this, url);
        connection = new SingleConnectionDataSource(control.url().text(), true);
        jdbc = new JdbcTemplate(connection);
        try {
            requireDurableCommits(jdbc);
            tracksStatements = control.count("""
                    select count(*) from pg_settings
                    where name = 'shared_preload_libraries' and setting like '%pg_stat_statements%'""") > 0;
            if (tracksStatements) {
                jdbc.execute("create extension if not exists pg_stat_statements");
            }
        } catch (RuntimeException e) {
            connection.destroy();
            control.close();
            throw e;
        }
    }

    /** Uses a running server, whose user must be allowed to create databases. */
    public static Postgres at(JdbcUrl url) {
        return new Postgres(url, null);
    }

    /** Starts a server on loopback, with its data in the temporary directory. */
    public static Postgres embedded() throws IOException {
        EmbeddedPostgres server = EmbeddedPostgres.builder()
                .setPGStartupWait(Duration.ofMinutes(1))
                .setServerConfig("fsync", "on")
                .setServerConfig("synchronous_commit", "on")
                .setServerConfig("shared_buffers", "1GB")
                .setServerConfig("shared_preload_libraries", "pg_stat_statements")
                // After a checkpoint every page is logged in full once, which would burden whoever ran just then.
                .setServerConfig("checkpoint_timeout", "1d")
                .setServerConfig("max_wal_size", "16GB")
                .setServerConfig("min_wal_size", MOST_RESERVED_WAL_MEGABYTES + "MB")
                .start();
        return new Postgres(JdbcUrl.parse(server.getJdbcUrl("postgres", "postgres")), server);
    }

    private static void requireDurableCommits(JdbcTemplate jdbc) {
        for (String name : List.of("fsync", "synchronous_commit")) {
            if (setting(jdbc, name).equals("off")) {
                throw new IllegalStateException(name + " is off, so commits are not durable. Turn it on.");
            }
        }
    }

    private static String setting(JdbcTemplate jdbc, String name) {
        return Objects.requireNonNull(jdbc.queryForObject("select current_setting(?)", String.class, name));
    }

    @Override
    public String describe() {
        return Stream.of("fsync", "synchronous_commit", "full_page_writes", "shared_buffers", "max_wal_size")
                .map(name -> name + "=" + setting(jdbc, name))
                .collect(Collectors.joining(", ", "PostgreSQL " + setting(jdbc, "server_version") + " (", ")"));
    }

    @Override
    public Database createDatabase() {
        return new Database(this, url);
    }

    @Override
    public Counters counters(String database) {
        return new Counters(
                tracksStatements ? number("select coalesce(sum(calls), 0)" + OF_DATABASE, database) : Double.NaN,
                number("select pg_current_wal_insert_lsn() - '0/0'"),
                Objects.requireNonNull(
                        jdbc.queryForObject("select redo_lsn::text from pg_control_checkpoint()", String.class)));
    }

    @Override
    public int connections(String database) {
        String sql = """
                select count(*) from pg_stat_activity
                where datname = ? and backend_type = 'client backend' and application_name <> ?
                and application_name not like 'citus_internal%'""";
        return (int) number(sql, database, Database.OBSERVER);
    }

    @Override
    public void analyze(Database database) {
        List<String> tables =
                database.jdbc().query("select relid::regclass from pg_stat_user_tables", (row, n) -> row.getString(1));
        database.jdbc().execute("analyze " + String.join(", ", tables));
    }

    @Override
    public String costliestStatements(String database) {
        if (!tracksStatements) {
            return "";
        }
        String sql = "select format(E'%s ms, %s calls, %s rows, %s buffers, %s WAL bytes\\n%s\\n',"
                + " round(total_exec_time), calls, rows, shared_blks_hit + shared_blks_read, wal_bytes, query)"
                + OF_DATABASE + " order by total_exec_time desc limit 15";
        return String.join("\n", jdbc.query(sql, (row, n) -> row.getString(1), database));
    }

    /** The running total of the time in which the database's statements were executed. */
    public double executionMillis(String database) {
        return tracksStatements
                ? number("select coalesce(sum(total_exec_time), 0)" + OF_DATABASE, database)
                : Double.NaN;
    }

    /** The statements that clients have sent, without those inside functions. It needs PostgreSQL 14. */
    double sentStatements(String database) {
        return tracksStatements
                ? number("select coalesce(sum(calls), 0)" + OF_DATABASE + " and toplevel", database)
                : Double.NaN;
    }

    /** The CPU time of the database's present sessions, for a server on this machine. */
    double cpuMillis(String database) {
        return jdbc
                .query("select pid from pg_stat_activity where datname = ?", (row, n) -> row.getLong(1), database)
                .stream()
                .flatMap(pid ->
                        ProcessHandle.of(pid).flatMap(process -> process.info().totalCpuDuration()).stream())
                .mapToDouble(Duration::toMillis)
                .sum();
    }

    /** Writes out what a bulk load left dirty. On a server that others may use, that is left to the server. */
    public void checkpoint() {
        if (embedded != null) {
            jdbc.execute("checkpoint");
        }
    }

    /**
     * Gives the embedded server old WAL files to reuse, as one has that has run for a while. Without checkpoints it
     * would fill each new file with zeros first, and every commit waits for that.
     */
    public void reserveWal(double megabytes) {
        if (embedded != null) {
            for (int made = 0; made < Math.min(megabytes, MOST_RESERVED_WAL_MEGABYTES); made += WAL_FILE_MEGABYTES) {
                // The server does not leave a file that is empty.
                jdbc.execute("select pg_logical_emit_message(true, 'benchmark', ''), pg_switch_wal()");
            }
            checkpoint();
        }
    }

    private double number(String sql, Object... arguments) {
        return Objects.requireNonNull(jdbc.queryForObject(sql, Double.class, arguments));
    }

    @Override
    public void close() {
        try (embedded;
                control) {
            connection.destroy();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
