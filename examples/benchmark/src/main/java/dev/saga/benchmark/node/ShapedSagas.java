package dev.saga.benchmark.node;

import dev.saga.Saga;
import dev.saga.SagaDefinition;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.context.annotation.Import;

/** The sagas with lists, children and rounds. A node has them only on request, since a release's jars lack them. */
public final class ShapedSagas {

    /** The property that gives a node the children. */
    public static final String CHILDREN = "benchmark.children";

    /** The property that gives a node the other sagas. It needs the children too. */
    public static final String PARENTS = "benchmark.parents";

    /** How many children each parent of {@link Work#START_PARENT} waits for. */
    public static final int SIGNALLED_CHILDREN = 10;

    /** The number of items, children or rounds. Public, as a line is, because DBOS reaches it by reflection. */
    public record Batch(int size) {
        List<Line> lines() {
            return IntStream.range(0, size)
                    .mapToObj(i -> new Line(Order.freshKey(), 4990))
                    .toList();
        }
    }

    /** An item, or the context of a child. */
    public record Line(String id, long amountInCents) {}

    /** When the last child ran its last step, and how much later its parent ran the next. */
    record Timing(long finishedAt, long delayMillis) {}

    private ShapedSagas() {}

    static final class Items implements SagaDefinition<Batch> {
        @Override
        public Saga<Batch> define() {
            return Saga.named("items", Batch.class)
                    .forEach("reserve", Line.class, Batch::lines, (batch, line, step) -> {})
                    .compensate((batch, line, step) -> {})
                    .build();
        }
    }

    static final class Child implements SagaDefinition<Line> {
        @Override
        public Saga<Line> define() {
            return Saga.named("child", Line.class)
                    .step("pay", (line, step) -> {})
                    .compensate((line, step) -> {})
                    .build();
        }
    }

    static final class Parent implements SagaDefinition<Batch> {
        @Override
        public Saga<Batch> define() {
            return Saga.named("parent", Batch.class)
                    .children("payouts", Child.class, Batch::lines)
                    .build();
        }
    }

    static final class SignalledChild implements SagaDefinition<Timing> {
        @Override
        public Saga<Timing> define() {
            return Saga.named("signalled-child", Timing.class)
                    .awaitSignal("go", String.class, Duration.ofDays(1), (timing, go) -> timing)
                    .step("finish", (timing, step) -> System.currentTimeMillis(), (timing, now) -> new Timing(now, 0))
                    .build();
        }
    }

    static final class TimedParent implements SagaDefinition<Timing> {
        @Override
        public Saga<Timing> define() {
            return Saga.named("timed-parent", Timing.class)
                    .children(
                            "children",
                            SignalledChild.class,
                            timing -> Collections.nCopies(SIGNALLED_CHILDREN, timing),
                            (timing, child) -> child.finishedAt() > timing.finishedAt() ? child : timing)
                    .step(
                            "go-on",
                            (timing, step) -> System.currentTimeMillis(),
                            (timing, now) -> new Timing(timing.finishedAt(), now - timing.finishedAt()))
                    .build();
        }
    }

    static final class DailyPoll implements SagaDefinition<Batch> {
        @Override
        public Saga<Batch> define() {
            return Saga.named("daily-poll", Batch.class)
                    .step("track", (batch, step) -> {})
                    .repeatUntil(batch -> false, Duration.ofDays(1), Duration.ofDays(30))
                    .build();
        }
    }

    static final class QuickPoll implements SagaDefinition<Batch> {
        @Override
        public Saga<Batch> define() {
            return Saga.named("quick-poll", Batch.class)
                    .step("track", (batch, step) -> batch.size() - 1, (batch, left) -> new Batch(left))
                    .repeatUntil(batch -> batch.size() == 0, Duration.ofMillis(1), Duration.ofDays(1))
                    .build();
        }
    }

    @ConditionalOnProperty(CHILDREN)
    @Import({Child.class, SignalledChild.class})
    static class Children {}

    @ConditionalOnProperty(PARENTS)
    @Import({Items.class, Parent.class, TimedParent.class, DailyPoll.class, QuickPoll.class})
    static class Parents {}
}
