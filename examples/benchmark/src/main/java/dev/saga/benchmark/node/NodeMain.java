package dev.saga.benchmark.node;

import static dev.saga.benchmark.node.Protocol.JSON;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.zaxxer.hikari.HikariDataSource;
import dev.saga.benchmark.node.Protocol.Load;
import dev.saga.benchmark.node.Protocol.Request;
import dev.saga.benchmark.node.Protocol.Setup;
import dev.saga.benchmark.node.Protocol.Vitals;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import org.slf4j.LoggerFactory;

/** A measured JVM. It ends when its input does, so it cannot outlive the harness. */
public final class NodeMain {

    private NodeMain() {}

    public static void main(String[] args) {
        try {
            serve(new BufferedReader(new InputStreamReader(System.in, UTF_8)));
            System.exit(0);
        } catch (Throwable failure) {
            LoggerFactory.getLogger(NodeMain.class).error("The node failed", failure);
            System.exit(1);
        }
    }

    private static void serve(BufferedReader input) throws Exception {
        try (Driver driver = start(JSON.readValue(input.readLine(), Setup.class))) {
            reply(vitals(driver, false));
            for (String line = input.readLine(); line != null; line = input.readLine()) {
                Request request = JSON.readValue(line, Request.class);
                Load load = request.load();
                reply(load == null ? vitals(driver, request.collectGarbage()) : Clients.run(driver, load));
            }
        }
    }

    private static Driver start(Setup setup) {
        return switch (setup.contender()) {
            case SAGA, SAGA_METRICS -> new SagaDriver(setup);
            case DBOS -> new DbosDriver(pool(setup), setup.properties());
            case DB_SCHEDULER -> new DbSchedulerDriver(pool(setup));
            case FLOOR -> new FloorDriver(pool(setup));
        };
    }

    /** The pool grows on demand, so the server's count of connections is what the contender needed. */
    private static HikariDataSource pool(Setup setup) {
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl(setup.url());
        pool.setMaximumPoolSize(setup.connections());
        pool.setMinimumIdle(1);
        return pool;
    }

    private static Vitals vitals(Driver driver, boolean collectGarbage) {
        var memory = ManagementFactory.getMemoryMXBean();
        if (collectGarbage) {
            memory.gc();
        }
        int threads = ManagementFactory.getThreadMXBean().getThreadCount();
        return new Vitals(
                threads,
                memory.getHeapMemoryUsage().getUsed(),
                driver.lastSteps(),
                driver.httpPort(),
                Library.locations());
    }

    private static void reply(Object reply) {
        System.out.println(Protocol.REPLY + JSON.writeValueAsString(reply));
    }
}
