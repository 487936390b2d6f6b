package dev.saga.internal.machine;

import dev.saga.SagaDetails.EntryKind;
import java.time.Duration;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** How an attempt ended. */
public sealed interface Outcome {

    /**
     * It returned.
     *
     * @param change from the saga's context as it then stands to the new one; may throw
     */
    record Succeeded(UnaryOperator<String> change) implements Outcome {}

    /** It certainly had no effect, and is not to be retried. */
    record Rejected(Failure failure) implements Outcome {}

    /**
     * It may be retried.
     *
     * @param notCounted whether the fault may be this node's or its database's, so that it uses up no attempt
     */
    record Failed(EntryKind how, Failure failure, boolean inDoubt, Duration retryAfter, boolean notCounted)
            implements Outcome {}

    /** The action returned, and then its result function threw or the new context could not be written. */
    record ResultNotStored(Throwable cause, boolean effectTaken) implements Outcome {}

    /** It was never called, because its context cannot be read. */
    record Unreadable(Throwable cause) implements Outcome {}

    /**
     * The JVM failed, and the node lives on.
     *
     * @param called whether the user's code had begun
     */
    record Crashed(Throwable cause, boolean called) implements Outcome {}

    /** An errand was done. The report is the one that it delivered, or the one that its child answered with. */
    record Answered(@Nullable ChildReport report) implements Outcome {}

    /** An errand must not be done, and only an operator can help. */
    record Refused(Failure failure) implements Outcome {}

    /** The attempt has no result that can be recorded. */
    enum Unknown implements Outcome {
        /** Still running after its timeout and the grace. */
        HUNG,
        /** Its node died, or lost its claim. */
        CRASHED,
        /** Still running when its node shut down. */
        HANDED_OVER,
        /** It had no effect: it was never called, or its transaction was rolled back. */
        WITHDRAWN
    }

    /** How it is labelled in the timeline, in metrics and in traces. */
    default EntryKind kind() {
        if (this instanceof Failed failed) {
            return failed.how();
        }
        if (this instanceof Rejected) {
            return EntryKind.REJECTED;
        }
        return this instanceof Succeeded ? EntryKind.SUCCEEDED : EntryKind.FAILED;
    }
}
