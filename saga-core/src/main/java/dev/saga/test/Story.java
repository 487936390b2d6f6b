package dev.saga.test;

import dev.saga.Incident;
import dev.saga.SagaDetails;
import dev.saga.SagaDetails.EntryKind;
import dev.saga.SagaDetails.StepStatus;
import dev.saga.SagaExecution;
import dev.saga.SagaFailure;
import dev.saga.internal.machine.Crashes;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;

/** Formats a saga's timeline as text, for the message of a failed test. */
final class Story {

    static final String CRASH_RULE =
            "An error of the JVM, such as NoClassDefFoundError or StackOverflowError, is a crash"
                    + " and no failure of the step: nothing is undone, and " + Crashes.LIMIT
                    + " in a row leave the saga STUCK.";

    private Story() {}

    static String of(SagaDetails details) {
        SagaExecution saga = details.execution();
        StringBuilder story = new StringBuilder("Saga '" + saga.sagaName() + "' is " + saga.status() + ":");
        if (details.droppedEntries() > 0) {
            story.append("\n  (").append(details.droppedEntries()).append(" lines are left out)");
        }
        for (SagaDetails.Entry entry : details.timeline()) {
            String time =
                    Duration.between(saga.startedAt(), entry.at()).toString().substring(2);
            story.append(String.format(Locale.ROOT, "\n  %12s  ", "+" + time.toLowerCase(Locale.ROOT)));
            entry.step()
                    .ifPresent(step -> story.append(new Call(step, entry.item(), entry.compensation()))
                            .append(entry.attempt() > 1 ? ", attempt " + entry.attempt() : "")
                            .append(": "));
            story.append(entry.step()
                    .flatMap(name -> stepOf(details, name))
                    .flatMap(step -> signalWords(entry, step))
                    .orElseGet(
                            () -> entry.kind().name().toLowerCase(Locale.ROOT).replace('_', ' ')));
            entry.message().ifPresent(message -> story.append(" - ").append(message));
        }
        if (saga.incidents().stream().anyMatch(incident -> incident.failure().kind() == SagaFailure.Kind.CRASHED)) {
            story.append('\n').append(CRASH_RULE);
        }
        details.holds()
                .forEach(hold -> story.append("\n'" + new Call(hold.step(), hold.compensation())
                        + "' is held for the participant '" + hold.participant() + "'."));
        details.turn()
                .flatMap(SagaDetails.Turn::waitsFor)
                .ifPresent(other -> story.append("\nIt waits for its turn, which saga " + other + " has."));
        for (SagaDetails.Step step : details.steps()) {
            if (!saga.status().isEnded()
                    && (step.status() == StepStatus.COMPENSATION_SENT || wentUnanswered(saga, step))) {
                story.append('\n').append(noReply(step));
            }
        }
        return story.toString();
    }

    /** Whether its compensation is stuck because the last attempt got no reply. */
    static boolean wentUnanswered(SagaExecution saga, SagaDetails.Step step) {
        return step.compensationSignal().isPresent()
                && saga.incidents().stream()
                        .filter(incident ->
                                incident.compensation() && incident.step().equals(step.name()))
                        .map(Incident::failure)
                        .anyMatch(failure -> failure.type().equals("Timeout")
                                && failure.message()
                                        .contains(
                                                "'" + step.compensationSignal().get() + "'"));
    }

    static String noReply(SagaDetails.Step step) {
        String signal = step.compensationSignal().orElseThrow();
        return "The compensation of '" + step.name() + "' has had no reply. Give one with kit.whenAwaiting(\"" + signal
                + "\", reply), or let the fake answer each attempt through kit.manager().signal.";
    }

    static Optional<SagaDetails.Step> stepOf(SagaDetails details, String name) {
        return details.steps().stream().filter(step -> step.name().equals(name)).findFirst();
    }

    /** For the entries whose kind alone would mislead: one of many signals does not make its wait succeed. */
    private static Optional<String> signalWords(SagaDetails.Entry entry, SagaDetails.Step step) {
        if (entry.compensation()) {
            return step.compensationSignal().map(signal -> switch (entry.kind()) {
                case SENT -> "sent, and awaits '" + signal + "'";
                case SIGNALLED -> "got the reply '" + signal + "'";
                case SUCCEEDED -> "confirmed";
                default -> null;
            });
        }
        if (entry.kind() == EntryKind.SUCCEEDED && step.acceptedSignals().isPresent()) {
            return Optional.of("applied a signal");
        }
        return Optional.of("skipped, as another member of its firstOf won")
                .filter(words -> entry.kind() == EntryKind.SKIPPED && step.firstOf());
    }
}
