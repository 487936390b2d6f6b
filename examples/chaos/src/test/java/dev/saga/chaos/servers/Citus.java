package dev.saga.chaos.servers;

import static dev.saga.chaos.servers.PostgresProcesses.urlOf;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.saga.chaos.rig.Programs;
import dev.saga.jdbc.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.BooleanSupplier;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** A Citus coordinator that begins with two workers. No server has a standby. */
public final class Citus extends PostgresFamily {

    private static final int FIRST_WORKERS = 2;

    private final int coordinator = freePort(0);
    private final List<Integer> workers = new ArrayList<>();

    /** Until a recovery, the rows of a commit that a crash has cut short stay locked. */
    Citus() throws IOException {
        super(
                "max_connections=400",
                "wal_level=logical",
                "shared_preload_libraries=citus",
                "citus.enable_statistics_collection=off",
                "citus.recover_2pc_interval=1s");
    }

    @Override
    public void start() throws Exception {
        String libraries = Programs.run(
                        new ProcessBuilder(Programs.find("pg_config").toString(), "--pkglibdir"))
                .strip();
        assumeTrue(Files.exists(Path.of(libraries, "citus.so")), "Citus is not installed in " + libraries);
        create(coordinator);
        admin().queryForList("SELECT citus_set_coordinator_host('127.0.0.1', ?)", coordinator);
        for (int i = 0; i < FIRST_WORKERS; i++) {
            addWorker();
        }
        createApplicationUser();
    }

    @Override
    public List<Integer> ports() {
        return List.of(coordinator);
    }

    @Override
    public int primaryPort() {
        return coordinator;
    }

    /** Citus turns TLS on, and the proxies must read the protocol. */
    @Override
    public String url(List<Integer> at) {
        return urlOf(at.get(0)) + "?sslmode=disable&" + TestDatabase.DISTRIBUTED;
    }

    @Override
    public void restart() throws Exception {
        processes.launch(coordinator);
    }

    /** The nodes' batches wait at the workers. */
    @Override
    public int waitingSessions() {
        return admin().queryForObject(
                        "SELECT COUNT(*) FROM citus_stat_activity WHERE usename = ? AND wait_event = 'relation'",
                        Integer.class,
                        APPLICATION_USER);
    }

    /** Stops a worker at once, with no checkpoint, and returns when it has recovered from its log. */
    public void crashWorker(Random random, Runnable whileDown) throws Exception {
        int worker = workers.get(random.nextInt(workers.size()));
        processes.stop(worker);
        whileDown.run();
        processes.launch(worker);
    }

    public void addWorker() throws Exception {
        int worker = freePort(coordinator);
        create(worker);
        admin().queryForList("SELECT citus_add_node('127.0.0.1', ?)", worker);
        workers.add(worker);
    }

    /** Moves shards until the workers have about as many each, and returns how many moves ended while this held. */
    public int rebalance(BooleanSupplier counts) {
        int counted = 0;
        while (!admin().queryForList(
                        "SELECT * FROM get_rebalance_table_shards_plan(rebalance_strategy => 'by_shard_count')")
                .isEmpty()) {
            admin().execute(
                            "SELECT rebalance_table_shards(rebalance_strategy => 'by_shard_count', max_shard_moves => 1)");
            counted += counts.getAsBoolean() ? 1 : 0;
        }
        return counted;
    }

    private void create(int port) throws Exception {
        processes.create(port);
        new JdbcTemplate(new DriverManagerDataSource(urlOf(port), user(), "")).execute("CREATE EXTENSION citus");
    }
}
