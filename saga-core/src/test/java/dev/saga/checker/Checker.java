package dev.saga.checker;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Holds a {@link History} to every {@link Rule}. */
public final class Checker {

    private Checker() {}

    /** Returns what is wrong, in a repeatable order; empty if all is well. */
    public static List<Violation> check(History history) {
        List<Violation> found = new ArrayList<>();
        StartRules.check(history, found);
        Map<String, List<Call>> calls = bySaga(history.ledger(), Call::sagaId);
        Map<String, List<Answer>> answers = bySaga(history.answers(), Answer::sagaId);
        Map<String, Relatives> families = Relatives.bySaga(history);
        for (Ending saga : history.sagas()) {
            Story story = new Story(
                    saga,
                    calls.getOrDefault(saga.sagaId(), List.of()),
                    answers.getOrDefault(saga.sagaId(), List.of()),
                    history,
                    found);
            calls.remove(saga.sagaId());
            ClaimRules.check(story);
            KeyRules.check(story);
            LabelRules.check(story);
            AwaitRules.check(story);
            Relatives relatives = families.get(saga.sagaId());
            if (relatives.isShaped(saga)) {
                new ShapeRules(story, relatives).check();
                FamilyRules.check(story, relatives, TurnRules.waitsBehindStuck(history, families, saga));
                PayloadRules.check(story);
                WaitRules.check(story);
                FirstOfRules.check(story);
                UndoReplyRules.check(story);
                continue;
            }
            ClaimRules.checkWrites(story);
            EndRules.check(story);
            EffectRules.check(story);
            OrderRules.check(story);
            AttemptRules.check(story);
            SignalRules.check(story);
            TimeRules.check(story);
        }
        history.shared()
                .participants()
                .forEach(participant -> new ParticipantRules(history, participant, found).check());
        new TurnRules(history, families, found).check();
        calls.keySet().forEach(id -> found.add(new Violation(Rule.NOTHING_LOST, id, "ran, but is not stored")));
        return found;
    }

    private static <T> Map<String, List<T>> bySaga(List<T> items, Function<T, String> sagaId) {
        return items.stream()
                .filter(item -> sagaId.apply(item) != null)
                .collect(groupingBy(sagaId, LinkedHashMap::new, toList()));
    }
}
