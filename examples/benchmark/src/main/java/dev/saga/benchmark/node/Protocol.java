package dev.saga.benchmark.node;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/** The lines of JSON that the harness writes to a node's standard input, and reads from its output. */
public final class Protocol {

    /** Marks a reply, because the JVM itself may write to standard output too. */
    public static final String REPLY = "@reply ";

    public static final JsonMapper JSON = JsonMapper.builder().build();

    private Protocol() {}

    /**
     * The first line. The node answers with its {@link Vitals} once it is ready.
     *
     * @param connections the most that the node may open, in all its pools
     * @param properties Spring properties for this library, and those that {@link DbosDriver} names
     */
    public record Setup(Contender contender, String url, int connections, Map<String, String> properties) {}

    /** Every later line. With a load, the answer is its {@link Outcome}; without one, the {@link Vitals}. */
    public record Request(@Nullable Load load, boolean collectGarbage) {}

    /** Clients that each repeat the work, until the time is up or they have together reached the limit. */
    public record Load(Work work, int clients, double seconds, long limit) {}

    /** All the work that a load began, and the time until the last of it had ended. */
    public record Outcome(long count, double seconds, double p50Millis, double p99Millis) {}

    /**
     * A node's state.
     *
     * @param lastSteps how often the last of three no-op steps has run
     * @param httpPort 0 if the node serves no pages
     * @param library where the node loads this library from
     */
    public record Vitals(int threads, long heapBytes, long lastSteps, int httpPort, List<Path> library) {}
}
