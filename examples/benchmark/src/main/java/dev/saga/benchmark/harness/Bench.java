package dev.saga.benchmark.harness;

import dev.saga.benchmark.database.Database;
import dev.saga.benchmark.database.Postgres;
import dev.saga.benchmark.node.Protocol.Setup;
import dev.saga.benchmark.node.Protocol.Vitals;
import dev.saga.benchmark.report.Figures;
import dev.saga.benchmark.report.Report;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** What a scenario works with. For one thread. */
public final class Bench {

    /** A fixed heap; the compiler and the collector are the JVM's defaults. */
    private static final List<String> JVM_OPTIONS = List.of("-Xms1g", "-Xmx1g", "-XX:+ExitOnOutOfMemoryError");

    private static final int DEFAULT_CONCURRENCY = 64;

    private final long began = System.nanoTime();
    private final Options options;
    private final Postgres postgres;
    private final Report report;
    private String scenario = "";
    private int nodes;

    public Bench(Options options, Postgres postgres) {
        this.options = options;
        this.postgres = postgres;
        report = new Report(setting());
    }

    public Options options() {
        return options;
    }

    public Postgres postgres() {
        return postgres;
    }

    public Report report() {
        return report;
    }

    public void begin(String name) {
        scenario = name;
        nodes = 0;
        progress("begins");
    }

    public void progress(String message) {
        long seconds = TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - began);
        System.out.printf(Locale.ROOT, "%2d:%02d [%s] %s%n", seconds / 60, seconds % 60, scenario, message);
    }

    /** Starts a fresh JVM, and returns when its contender is ready. */
    public Node start(NodeSpec spec, Database database) throws IOException {
        String name = scenario + "-" + ++nodes + "-" + spec.contender();
        List<String> jvmOptions = new ArrayList<>(JVM_OPTIONS);
        options.jvmOptions.forEach(option -> jvmOptions.add(option.replace("{node}", name)));
        jvmOptions.addAll(spec.jvmOptions());
        Map<String, String> properties = new HashMap<>(Map.of("saga.worker.concurrency", "" + concurrency()));
        properties.putAll(options.properties);
        properties.putAll(spec.properties());
        String url = Objects.requireNonNullElse(spec.via(), database.url()).text();

        NodeProcess process = new NodeProcess(ClassPath.of(spec), jvmOptions, options.output.resolve(name + ".log"));
        process.send(new Setup(spec.contender(), url, options.connections, properties));
        process.receive(Vitals.class);
        progress(name + " is ready");
        return new Node(this, spec.contender(), process, database);
    }

    /** Lets a measurement's time pass. */
    public static void pause(double seconds) throws InterruptedException {
        TimeUnit.MICROSECONDS.sleep((long) (seconds * 1e6));
    }

    /** Looks ten times a second, and fails after a minute. */
    public static void await(String what, Callable<Boolean> condition) throws Exception {
        long began = System.nanoTime();
        while (!condition.call()) {
            if (System.nanoTime() - began > TimeUnit.MINUTES.toNanos(1)) {
                throw new TimeoutException("Waited a minute for " + what);
            }
            pause(0.1);
        }
    }

    /** A worker for each client, beside the quarter that the library may keep for other saga names. */
    private int concurrency() {
        return Math.max(DEFAULT_CONCURRENCY, Math.max(options.load, Collections.max(options.clients)) * 3 / 2);
    }

    private String setting() {
        return String.format(
                Locale.ROOT,
                "%s. Java %s on %s %s, %d processors; JVM options %s%s. At most %d connections a node;"
                        + " saga.worker.concurrency=%d%s. Medians of %d rounds of %s s, with their range, after %s s of"
                        + " warm-up; ratios are taken within a round.",
                postgres.describe(),
                Runtime.version(),
                System.getProperty("os.name"),
                System.getProperty("os.arch"),
                Runtime.getRuntime().availableProcessors(),
                String.join(" ", JVM_OPTIONS),
                options.jvmOptions.isEmpty() ? "" : " " + String.join(" ", options.jvmOptions),
                options.connections,
                concurrency(),
                options.properties.isEmpty() ? "" : ", overridden by " + options.properties,
                options.rounds,
                Figures.format(options.seconds),
                Figures.format(options.warmUp));
    }
}
