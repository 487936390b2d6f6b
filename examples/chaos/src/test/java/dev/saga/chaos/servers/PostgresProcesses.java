package dev.saga.chaos.servers;

import dev.saga.chaos.rig.Programs;
import dev.saga.chaos.rig.Waits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** PostgreSQL servers with their data in one folder, each known by its port. */
final class PostgresProcesses {

    static final String ADMINISTRATOR = "postgres";

    /** PostgreSQL refuses to run as root. */
    private static final boolean ROOT = System.getProperty("user.name").equals("root");

    private final Path home;
    private final List<String> settings;
    private final Map<Integer, Process> running = new ConcurrentHashMap<>();

    PostgresProcesses(Path home, String... settings) {
        this.home = home;
        this.settings = Stream.concat(Stream.of("fsync=on", "synchronous_commit=on"), Stream.of(settings))
                .toList();
    }

    static String urlOf(int port) {
        return "jdbc:postgresql://127.0.0.1:" + port + "/postgres";
    }

    static boolean holdsOn(int port, String sql) {
        return Server.holds(urlOf(port), ADMINISTRATOR, sql);
    }

    /** Starts an empty one. */
    void create(int port) throws IOException, InterruptedException {
        ProcessBuilder initdb = command(
                "initdb",
                "-D",
                data(port),
                "-U",
                ADMINISTRATOR,
                "-A",
                "trust",
                "-E",
                "UTF8",
                "--no-locale",
                "--no-sync");
        if (ROOT) {
            Files.setOwner(
                    home, home.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName(ADMINISTRATOR));
        }
        Programs.run(initdb);
        launch(port);
    }

    void launch(int port) throws IOException {
        ProcessBuilder postgres = command("postgres", "-D", data(port), "-p", "" + port, "-h", "127.0.0.1", "-k", "");
        settings.forEach(setting -> postgres.command().add("--" + setting));
        running.put(port, Server.spawn(postgres, "postgresql"));
        Waits.until("PostgreSQL answers", () -> holdsOn(port, "SELECT 1"));
    }

    /** SIGQUIT is what {@code pg_ctl stop -m immediate} sends. */
    void stop(int port) throws IOException, InterruptedException {
        Process process = running.remove(port);
        if (process != null && process.isAlive()) {
            Programs.signal("QUIT", process);
            process.waitFor();
        }
    }

    void stopAll() throws IOException, InterruptedException {
        for (int port : List.copyOf(running.keySet())) {
            stop(port);
        }
    }

    String data(int port) {
        return home.resolve("data-" + port).toString();
    }

    ProcessBuilder command(String program, String... options) {
        List<String> command = new ArrayList<>();
        if (ROOT) {
            command.addAll(List.of("setpriv", "--reuid=postgres", "--regid=postgres", "--init-groups", "--reset-env"));
        }
        command.add(Programs.find(program).toString());
        command.addAll(List.of(options));
        return new ProcessBuilder(command).directory(home.toFile());
    }
}
