package dev.saga.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.saga.checker.Rule;
import java.nio.file.Path;
import java.util.OptionalLong;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Shows that the simulation and the checker can fail, within the seeds that every build runs on the sound engine. */
class PlantedFaultsTest {

    @ParameterizedTest
    @EnabledIfSystemProperty(
            named = "saga.simulation.planted-faults",
            matches = "true",
            disabledReason = "Each fault compiles the patched source, which .ci/run asks for.")
    @Execution(ExecutionMode.CONCURRENT)
    @EnumSource
    void theCheckerCatches(PlantedFault fault, @TempDir Path scratch) throws Exception {
        try (PatchedLibrary library = PatchedLibrary.with(fault, scratch)) {
            @SuppressWarnings("unchecked") // It is Hunt, from another class loader.
            var hunt = (BiFunction<String, Integer, OptionalLong>)
                    library.loadClass(Hunt.class.getName()).getConstructor().newInstance();

            OptionalLong seed = hunt.apply(
                    fault.caughtBy.name(),
                    fault.needsSharing()
                            ? -SimulationTest.NEGATIVE_SEEDS
                            : fault.needsShapes() ? -SimulationTest.SHAPED_SEEDS : SimulationTest.DEFAULT_SEEDS);

            assertThat(seed)
                    .as("a seed in which %s breaks %s", fault, fault.caughtBy)
                    .isPresent();
            System.out.println(fault + " breaks " + fault.caughtBy + " at seed " + seed.getAsLong());
        }
    }

    @Test
    void everyRuleHasAFaultToCatch() {
        assertThat(Stream.of(PlantedFault.values()).map(fault -> fault.caughtBy))
                .contains(Rule.values());
    }
}
