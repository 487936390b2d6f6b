package dev.saga.benchmark.database;

import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.springframework.jdbc.core.JdbcTemplate;

/** The coordinator of a Citus cluster and some of its workers. Each database is made on all of them. */
public final class Citus implements Server {

    /** A server's running totals. Its statements are also those inside functions, which were not sent to it. */
    public record Totals(double statements, double sentStatements, double logBytes, double cpuMillis) {

        public Totals minus(Totals earlier) {
            return new Totals(
                    statements - earlier.statements,
                    sentStatements - earlier.sentStatements,
                    logBytes - earlier.logBytes,
                    cpuMillis - earlier.cpuMillis);
        }
    }

    private final List<JdbcUrl> urls = new ArrayList<>();
    private final List<Postgres> servers = new ArrayList<>();
    private final List<String> databases = new ArrayList<>();

    /** Uses the first so many workers. With none, its databases are plain ones on the coordinator's server. */
    public Citus(JdbcUrl coordinator, int workers) {
        urls.add(coordinator);
        urls.addAll(on(coordinator)
                .query(
                        "select nodename, nodeport from citus_get_active_worker_nodes() as w (nodename, nodeport) order by 1, 2 limit ?",
                        (row, n) -> coordinator.withHost(row.getString(1) + ":" + row.getInt(2)),
                        workers));
        if (urls.size() <= workers) {
            throw new IllegalStateException("--citus-url needs a cluster of " + workers + " workers or more");
        }
        urls.forEach(url -> servers.add(Postgres.at(url)));
    }

    @Override
    public String describe() {
        return "Citus " + on(urls.get(0)).queryForObject("show citus.version", String.class) + " on "
                + servers.get(0).describe();
    }

    @Override
    public Database createDatabase() {
        Database database = new Database(this, urls.get(0));
        databases.add(database.name());
        workers().forEach(worker -> on(worker).execute("create database " + database.name()));
        for (JdbcUrl url : urls) {
            on(url).execute("alter database " + database.name() + " set pg_stat_statements.track = 'all'");
        }
        if (!workers().isEmpty()) {
            urls.forEach(url -> on(url.withDatabase(database.name())).execute("create extension citus"));
            for (JdbcUrl url : urls) {
                String function = url.equals(urls.get(0)) ? "citus_set_coordinator_host" : "citus_add_node";
                database.jdbc()
                        .queryForList(
                                "select " + function + "(?, ?)",
                                url.address().getHostString(),
                                url.address().getPort());
            }
        }
        return database;
    }

    /** The coordinator's come first. */
    public List<Totals> totals(String database) {
        return IntStream.range(0, servers.size())
                .mapToObj(i -> {
                    Postgres server = servers.get(i);
                    Counters counters = server.counters(database);
                    InetAddress address = urls.get(i).address().getAddress();
                    return new Totals(
                            counters.statements(),
                            server.sentStatements(database),
                            counters.logBytes(),
                            address != null && address.isLoopbackAddress() ? server.cpuMillis(database) : Double.NaN);
                })
                .toList();
    }

    @Override
    public Counters counters(String database) {
        return servers.stream()
                .map(server -> server.counters(database))
                .reduce((one, other) -> new Counters(
                        one.statements() + other.statements(),
                        one.logBytes() + other.logBytes(),
                        one.lastCheckpoint() + other.lastCheckpoint()))
                .orElseThrow();
    }

    @Override
    public int connections(String database) {
        return servers.get(0).connections(database);
    }

    @Override
    public void analyze(Database database) {
        servers.get(0).analyze(database);
    }

    @Override
    public String costliestStatements(String database) {
        return servers.get(0).costliestStatements(database) + "\nOf the last server:\n\n"
                + servers.get(servers.size() - 1).costliestStatements(database);
    }

    @Override
    public void close() {
        for (JdbcUrl worker : workers()) {
            databases.forEach(database -> on(worker).execute("drop database if exists " + database + " with (force)"));
        }
        servers.forEach(Postgres::close);
    }

    private List<JdbcUrl> workers() {
        return urls.subList(1, urls.size());
    }

    private static JdbcTemplate on(JdbcUrl url) {
        return new JdbcTemplate(Database.unpooled(url));
    }
}
