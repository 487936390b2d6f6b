package dev.saga.chaos.node;

import dev.saga.jdbc.testing.TestDatabase;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/**
 * How a node is set up.
 *
 * @param clockSkew how far its wall clock is set ahead
 * @param jvm for a node in a process of its own
 * @param participantsUrl where its steps call over HTTP; empty if they call over the standard streams
 */
public record NodeSpec(
        String url,
        String user,
        String password,
        Kind kind,
        boolean workers,
        Duration lease,
        Duration clockSkew,
        Jvm jvm,
        String participantsUrl)
        implements Serializable {

    public static final Duration POLL = Duration.ofMillis(250);
    static final Duration SHUTDOWN_TIMEOUT = Duration.ofSeconds(5);

    public enum Kind {
        /** A Spring Boot application. */
        STARTER,
        /** The engine and the store alone, which start much sooner. */
        BARE,
        /** A bare node on a {@link StoppingStore}. */
        STOPPING
    }

    /** Of two options that set the same thing, the later holds. */
    public record Jvm(String home, List<String> options) implements Serializable {}

    /** A bare node whose lease outlasts any test. */
    public static NodeSpec of(String url, String user, String password) {
        Jvm jvm = new Jvm(System.getProperty("java.home"), List.of("-Xmx384m", "-Duser.timezone=UTC"));
        return new NodeSpec(url, user, password, Kind.BARE, true, Duration.ofMinutes(4), Duration.ZERO, jvm, "");
    }

    public boolean distributed() {
        return TestDatabase.isDistributed(url);
    }

    public NodeSpec withUrl(String other) {
        return new NodeSpec(other, user, password, kind, workers, lease, clockSkew, jvm, participantsUrl);
    }

    public NodeSpec withUser(String other) {
        return new NodeSpec(url, other, password, kind, workers, lease, clockSkew, jvm, participantsUrl);
    }

    public NodeSpec withParticipantsAt(String other) {
        return new NodeSpec(url, user, password, kind, workers, lease, clockSkew, jvm, other);
    }

    public NodeSpec withStarter() {
        return new NodeSpec(url, user, password, Kind.STARTER, workers, lease, clockSkew, jvm, participantsUrl);
    }

    public NodeSpec stoppingAtWrites() {
        return new NodeSpec(url, user, password, Kind.STOPPING, workers, lease, clockSkew, jvm, participantsUrl);
    }

    public NodeSpec withoutWorkers() {
        return new NodeSpec(url, user, password, kind, false, lease, clockSkew, jvm, participantsUrl);
    }

    public NodeSpec withLease(Duration other) {
        return new NodeSpec(url, user, password, kind, workers, other, clockSkew, jvm, participantsUrl);
    }

    public NodeSpec withClock(Duration skew, String zone) {
        return new NodeSpec(url, user, password, kind, workers, lease, skew, jvm, participantsUrl)
                .withJvmOptions("-Duser.timezone=" + zone);
    }

    /** With the collector that servers get by default, which gives a large array whole regions of the heap. */
    public NodeSpec withHeap(int megabytes) {
        return withJvmOptions("-Xmx" + megabytes + "m", "-XX:-UseSerialGC", "-XX:+UseG1GC");
    }

    public NodeSpec withJavaHome(String home) {
        return new NodeSpec(
                url, user, password, kind, workers, lease, clockSkew, new Jvm(home, jvm.options()), participantsUrl);
    }

    public NodeSpec withJvmOptions(String... more) {
        List<String> all =
                Stream.concat(jvm.options().stream(), Stream.of(more)).toList();
        return new NodeSpec(
                url, user, password, kind, workers, lease, clockSkew, new Jvm(jvm.home(), all), participantsUrl);
    }
}
