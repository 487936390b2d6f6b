package dev.saga.checker;

import java.util.HashMap;
import java.util.Map;

/** The index of labels follows the stored context, in the same write. */
public final class LabelRules {
    /** A label that changes with every mark. */
    public static final String PROGRESS = "progress";

    /** A label that comes, goes and comes again. */
    public static final String REFERENCE = "reference";

    /** Stands for the step in a {@link FunctionFailure} of a label's function. */
    public static final String FUNCTION = "label";

    private LabelRules() {}

    /** The value that a label takes from these marks; null for none. */
    public static String valueOf(String label, Map<String, String> marks) {
        if (label.equals(PROGRESS)) {
            return String.valueOf(String.join("", marks.values()).length());
        }
        return marks.size() % 3 == 0 ? null : "ref-" + marks.size();
    }

    /** A label that the writing node does not declare stays as it was. */
    static void check(Story story) {
        Map<String, String> expected = new HashMap<>();
        Snapshot previous = null;
        for (Snapshot snapshot : story.snapshots) {
            if (previous == null || !snapshot.marks().equals(previous.marks())) {
                for (String label : snapshot.declared()) {
                    boolean unable = addedButUnable(story, label, previous, snapshot);
                    expected.compute(label, (name, old) -> unable ? null : valueOf(name, snapshot.marks()));
                }
            }
            previous = snapshot;
            if (!expected.equals(snapshot.indexed())) {
                story.report(Rule.LABELS_FOLLOW_CONTEXT, "is found by " + snapshot.indexed() + ", not by " + expected);
                return;
            }
        }
    }

    /** A label that a deploy has added, or brought back, has no value while its function cannot cope with the saga's context. */
    private static boolean addedButUnable(Story story, String label, Snapshot previous, Snapshot snapshot) {
        return previous != null
                && label.equals(PROGRESS)
                && !valueOf(label, previous.marks()).equals(previous.indexed().get(label))
                && !snapshot.indexed().containsKey(label)
                && Story.any(
                        story.functionFailures,
                        failure -> failure.step().equals(FUNCTION)
                                && failure.kind() == FunctionFailure.Kind.THREW
                                && failure.from() <= snapshot.at());
    }
}
