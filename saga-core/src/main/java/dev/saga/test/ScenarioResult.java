package dev.saga.test;

import dev.saga.SagaDetails;
import dev.saga.internal.engine.shared.Views;
import dev.saga.test.ScenarioChecks.Problem;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The result of running one scenario. It passed if {@code problem} is null. */
record ScenarioResult(
        Scenario scenario,
        Set<ScenarioDriver.Reached> reached,
        Set<InjectedFault> happened,
        String story,
        @Nullable String problem,
        @Nullable Throwable cause) {

    static ScenarioResult of(SagaTestKit.Trial trial, Sandbox sandbox) {
        sandbox.roundTrips.watch();
        Optional<Problem> thrown = run(trial);
        List<SagaDetails> sagas =
                sandbox.store.rows().stream().map(Views::details).toList();
        Optional<Problem> problem = ScenarioChecks.firstProblem(sandbox, sagas, thrown);
        ScenarioDriver driver = sandbox.driver;
        return new ScenarioResult(
                driver.scenario,
                driver.reached(),
                driver.happened,
                sagas.stream().map(Story::of).collect(Collectors.joining("\n")),
                problem.map(found -> found.words() + driver.lateCalls.cure()).orElse(null),
                problem.map(Problem::cause).or(() -> thrown.map(Problem::cause)).orElse(null));
    }

    private static Optional<Problem> run(SagaTestKit.Trial trial) {
        try {
            trial.run();
            return Optional.empty();
        } catch (Exception | AssertionError thrown) {
            String message = thrown instanceof AssertionError ? thrown.getMessage() : null;
            return Optional.of(new Problem(message == null ? thrown.toString() : message.strip(), thrown));
        }
    }
}
