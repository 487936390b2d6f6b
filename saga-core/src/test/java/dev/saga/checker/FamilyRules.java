package dev.saga.checker;

import static dev.saga.checker.Story.any;
import static dev.saga.checker.Story.where;

import dev.saga.SagaStatus;
import dev.saga.checker.Plan.Step;
import dev.saga.checker.Plan.Trait;
import java.util.List;
import java.util.Optional;

/** How a saga's ending fits those of its parent and its children. */
final class FamilyRules {
    private FamilyRules() {}

    static void check(Story story, Relatives relatives, boolean waitsBehindStuck) {
        Ending saga = story.saga;
        Optional<Ending> parent = relatives.parentOf(saga);
        boolean waitsForParent = saga.status() == SagaStatus.WAITING
                && parent.filter(it -> !it.status().isEnded()).isPresent();
        if (saga.status() == SagaStatus.STUCK
                ? saga.incidents().isEmpty()
                : !saga.status().isEnded()
                        && !waitsForParent
                        && !waitsBehindStuck
                        && !relatives.hasStuckDescendant(saga)) {
            story.report(
                    Rule.EVERY_SAGA_ENDS, "is left " + saga.status() + ", and neither it nor a child has an incident");
        }
        if (any(story.answers(Answer.Seen.class), seen -> seen.status().isEnded() && seen.status() != saga.status())) {
            story.report(Rule.EVERY_SAGA_ENDS, "had another ending before " + saga.status());
        }
        if (saga.status() == SagaStatus.ABANDONED
                && !any(story.resolutions(), resolve -> resolve.verdict() == Answer.Verdict.ABANDON)
                && parent.filter(it -> it.status() == SagaStatus.ABANDONED).isEmpty()) {
            story.report(Rule.STATED_REASON, "is abandoned, though no operator asked for it");
        }
        if (saga.status() == SagaStatus.COMPLETED
                && any(story.answers(Answer.Cancel.class), cancel -> cancel.result() == Answer.Result.YES)) {
            story.report(Rule.CANCEL_HOLDS, "is completed, though a cancel answered true");
        }
        where(story.steps, step -> step.is(Trait.CHILD)).forEach(step -> checkChildren(story, step, relatives));
    }

    private static void checkChildren(Story story, Step step, Relatives relatives) {
        Ending parent = story.saga;
        List<Ending> children = relatives.childrenOf(parent, step);
        long retries = where(story.resolutions(), resolve -> resolve.verdict() == Answer.Verdict.RETRY)
                .size();
        if (children.size() > retries + 1
                || where(children, child -> child.status() != SagaStatus.COMPENSATED)
                                .size()
                        > 1) {
            story.report(Rule.CHILD_ONCE, step.name() + " has " + children.size() + " children");
        }
        for (Ending child : children) {
            boolean outlives = parent.status() == SagaStatus.ABANDONED
                    ? !child.status().isEnded()
                    : parent.status().isEnded() && child.endedAt() - story.timing.clockError() > parent.endedAt();
            boolean stays = (child.status() == SagaStatus.COMPLETED && parent.failure() != null)
                    || (child.status() == SagaStatus.ABANDONED && parent.status() == SagaStatus.COMPENSATED);
            if ((outlives || stays)
                    && !(relatives.settledByHand(parent, step) && child.status().isEnded())) {
                story.report(
                        Rule.CHILD_FOLLOWS_PARENT,
                        "is " + parent.status() + ", and its child " + child.sagaId() + " is " + child.status());
            }
        }
    }
}
