package dev.saga.sharing;

import dev.saga.Saga;
import dev.saga.SagaDefinition;
import dev.saga.SagaParticipant;
import dev.saga.StepContext;
import dev.saga.test.SagaRun;
import dev.saga.test.SagaTestKit;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** A participant that keeps a record of its calls, on a kit's clock. */
final class Gateway {
    static final String NAME = "gateway";

    record Call(Instant at, String what) {}

    final List<Call> calls = new ArrayList<>();

    /** Whose calls fail, by their context. */
    Predicate<String> fails = order -> false;

    private final SagaTestKit kit;

    Gateway(SagaTestKit kit) {
        this.kit = kit;
    }

    void call(String order, StepContext step) throws IOException {
        calls.add(new Call(kit.clock().instant(), (step.cause().isPresent() ? "undo " : "") + order));
        if (fails.test(order)) {
            throw new IOException("Connection reset");
        }
    }

    /** A saga whose first step, "charge", calls it. */
    Saga.StepBuilder<String> charge(String sagaName) {
        return Saga.named(sagaName, String.class)
                .step("charge", this::call)
                .compensate(this::call)
                .calls(NAME);
    }

    List<String> seen() {
        return calls.stream().map(Call::what).toList();
    }

    SagaParticipant status() {
        return kit.operations().participants().get(0);
    }

    List<SagaRun<String>> start(SagaDefinition<String> saga, String prefix, int count) {
        return IntStream.range(0, count)
                .mapToObj(i -> kit.start(saga, prefix + i))
                .toList();
    }
}
