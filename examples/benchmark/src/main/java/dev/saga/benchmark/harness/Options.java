package dev.saga.benchmark.harness;

import dev.saga.benchmark.database.JdbcUrl;
import dev.saga.benchmark.node.Contender;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The command line's options; their descriptions are the help text. */
public final class Options {

    @Option(names = "--contenders", split = ",", description = "For compare, any of: ${COMPLETION-CANDIDATES}.")
    public List<Contender> contenders = List.of(Contender.values());

    @Option(names = "--clients", split = ",", description = "The client counts of compare, mysql and citus.")
    public List<Integer> clients = List.of(1, 32, 256);

    @Option(names = "--load", description = "The client count of the other scenarios.")
    public int load = 32;

    @Option(names = "--rounds", description = "How often each figure is taken.")
    public int rounds = 3;

    @Option(names = "--warm-up", description = "Seconds of load before a JVM is measured.")
    public double warmUp = 15;

    @Option(names = "--seconds", description = "Seconds of each measurement.")
    public double seconds = 3;

    @Option(names = "--connections", description = "The most connections that a node opens, in all its pools.")
    public int connections = 32;

    @Option(names = "--large", description = "Sagas in large-table and labels (against a tenth as many) and in drain.")
    public int large = 1_000_000;

    @Option(names = "--waiting", description = "Sagas in waiting, rounds and held; await-async and turns take a tenth.")
    public int waiting = 100_000;

    @Option(names = "--snapshot-seconds", description = "How long snapshot keeps its snapshot open.")
    public double snapshotSeconds = 20;

    @Option(names = "--url", description = "A PostgreSQL's JDBC URL, with user and password. Else one is started.")
    public @Nullable JdbcUrl url;

    @Option(names = "--mysql-url", description = "A MySQL's or MariaDB's JDBC URL, with user and password.")
    public @Nullable JdbcUrl mysqlUrl;

    @Option(names = "--citus-url", description = "The same for the coordinator of a Citus cluster with four workers.")
    public @Nullable JdbcUrl citusUrl;

    @Option(names = "--release", description = "For release: the folder that .ci/release-jars prints.")
    public @Nullable Path release;

    @Option(names = "--jvm-option", description = "For every measured JVM; {node} becomes its name. Repeatable.")
    public List<String> jvmOptions = new ArrayList<>();

    @Option(names = "--property", description = "A Spring property for this library's nodes. Repeatable.")
    public Map<String, String> properties = new LinkedHashMap<>();

    @Option(names = "--output", description = "The folder for results.md, throughput.svg and the nodes' logs.")
    public Path output = ClassPath.buildDirectory().resolve("results");

    @Spec(Spec.Target.MIXEE)
    CommandSpec command = CommandSpec.create();

    /** Refuses values with which a run would fail later, or mean nothing. */
    public void check() {
        require(
                Collections.min(clients) > 0 && load > 0 && rounds > 0,
                "--clients, --load and --rounds need 1 or more");
        require(Set.copyOf(clients).size() == clients.size(), "--clients names a count twice");
        require(Set.copyOf(contenders).size() == contenders.size(), "--contenders names one twice");
        require(seconds > 0 && snapshotSeconds > 0, "--seconds and --snapshot-seconds need more than 0");
        require(warmUp >= 0, "--warm-up needs 0 or more");
        require(connections >= 10, "--connections needs 10 or more");
        require(large >= 100 && waiting > 0, "--large needs 100 or more, and --waiting 1 or more");
        require(url == null || url.isPostgres(), "--url is for PostgreSQL; use --mysql-url");
        require(citusUrl == null || citusUrl.isPostgres(), "--citus-url is for PostgreSQL with Citus");
        require(mysqlUrl == null || !mysqlUrl.isPostgres(), "--mysql-url is for MySQL or MariaDB; use --url");
        require(
                release == null || Files.isDirectory(release),
                "--release needs a folder of jars; .ci/release-jars <commit> builds one");
    }

    private void require(boolean condition, String message) {
        if (!condition) {
            throw new ParameterException(command.commandLine(), message);
        }
    }
}
