package dev.saga.spring.console.internal.view;

import dev.saga.SagaFailure;

/** The runbook's advice for each kind of incident. */
public final class Advice {

    private Advice() {}

    public static String on(SagaFailure.Kind kind) {
        return switch (kind) {
            case EXHAUSTED ->
                "Bring the participant back, then retry. If the saga awaits a reply, a late one frees it unaided.";
            case REJECTED ->
                "The participant refused, and will most likely refuse again. Do it by hand, then mark it as done.";
            case HUNG ->
                "Its effect may yet land. Make sure that it is over before you decide, by restarting its node if need be.";
            case CRASHED -> "This step may be what kills the nodes. Deploy a fix, then retry.";
            case ERROR ->
                "One of the step's functions threw, or what it gave could not be stored. Deploy a fix, then retry.";
            case MISSING_DEFINITION -> "Deploy a node that has it. The saga then resumes unaided.";
            case UNREADABLE -> "Deploy classes that can read the stored data, or mend the row; then retry.";
            case CHILD_ABANDONED ->
                "Some of the child's effects may stand. Put them right by hand, then mark it as done or as without effect.";
            case CANCELLED, DEADLINE -> "Ask the participant what really happened before you decide.";
        };
    }
}
