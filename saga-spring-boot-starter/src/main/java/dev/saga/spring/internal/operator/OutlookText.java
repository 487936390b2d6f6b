package dev.saga.spring.internal.operator;

import dev.saga.SagaStatus;
import dev.saga.internal.machine.Outlook;
import dev.saga.internal.machine.Outlook.Part;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** Puts an {@link Outlook} into sentences, which hold both before a decision and after it. */
final class OutlookText {

    static final String ABANDONED = "The saga ends abandoned, and nothing more runs.";

    private static final int ITEMS_NAMED = 3;

    private OutlookText() {}

    static List<String> of(Outlook outlook) {
        List<String> sentences = new ArrayList<>();
        say(sentences, "Under way: ", outlook.status().isEnded() ? List.of() : outlook.running());
        say(sentences, "Runs next: ", outlook.begins());
        say(sentences, "Held while its participant is paused or down: ", outlook.held());
        outlook.asks()
                .ifPresent(step -> sentences.add(
                        "What follows depends on a function of " + step + ", such as its condition or its fallback."));
        if (outlook.lacksDefinition()) {
            sentences.add(
                    "This node lacks a step that the saga needs. Unless another node has it, the saga does not move.");
        }
        boolean idle = outlook.begins().isEmpty()
                && outlook.held().isEmpty()
                && outlook.asks().isEmpty()
                && outlook.running().isEmpty();
        say(
                sentences,
                idle && outlook.turnedBack()
                        ? "Nothing is undone until an operator decides about "
                        : "An operator has yet to decide about ",
                outlook.stuck());
        if (!outlook.undoes().isEmpty()) {
            sentences.add("To be undone, in this order: "
                    + outlook.undoes().stream()
                            .map(OutlookText::name)
                            .distinct()
                            .collect(Collectors.joining(", ")) + ".");
        }
        switch (outlook.status()) {
            case COMPLETED -> sentences.add("The saga ends completed.");
            case COMPENSATED -> sentences.add("The saga ends compensated.");
            case ABANDONED -> sentences.add(ABANDONED);
            case WAITING -> sentences.add("The saga waits.");
            case STARTED, EXECUTING, COMPENSATING, STUCK -> {}
        }
        sentences.addAll(leftovers(outlook));
        return sentences.isEmpty()
                ? List.of(outlook.turnedBack() ? "The saga goes on turning back." : "The saga goes on.")
                : sentences;
    }

    /** What the saga leaves at its participants. */
    static List<String> leftovers(Outlook outlook) {
        List<String> sentences = new ArrayList<>();
        say(
                sentences,
                "Took effect, and is not undone: ",
                outlook.stands().stream().filter(part -> !part.inDoubt()).toList());
        say(
                sentences,
                "May be in effect, and is not undone: ",
                outlook.stands().stream().filter(Part::inDoubt).toList());
        return sentences.isEmpty() && outlook.status() == SagaStatus.ABANDONED
                ? List.of("No step has left an effect.")
                : sentences;
    }

    private static void say(List<String> sentences, String lead, List<Part> parts) {
        if (!parts.isEmpty()) {
            sentences.add(parts.stream()
                    .map(part -> (part.compensation() ? "undoing " : "") + name(part))
                    .collect(Collectors.joining(", ", lead, ".")));
        }
    }

    private static String name(Part part) {
        if (part.items().size() > ITEMS_NAMED) {
            return String.format(
                    Locale.ROOT, "%s (%,d items)", part.step(), part.items().size());
        }
        return part.items().isEmpty() ? part.step() : part.step() + part.items();
    }
}
