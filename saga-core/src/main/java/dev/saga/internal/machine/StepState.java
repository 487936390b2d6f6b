package dev.saga.internal.machine;

import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The stored state of one step or item: its action, its compensation and its signal. For a child, the action starts it,
 * and {@code undo} delivers the parent's {@link Errand.Order}.
 */
final class StepState {
    final Progress action = new Progress();
    final Progress undo = new Progress();

    /** The action may have taken effect, and its success is not stored. */
    boolean doubt;

    /** Its condition threw or hung, so an operator's retry evaluates it again. */
    boolean conditionFailed;

    /** A signal was accepted and not rejected, so any other is a duplicate. */
    boolean signalled;

    /** The saga turned back while it waited, so it has not failed by itself. */
    boolean stopped;

    /** The accepted signal, until it has been used. */
    @Nullable
    String payload;

    /** The accepted signals that follow {@link #payload}, oldest first. Replaced, and never changed. */
    List<String> queued = List.of();

    /** How many signals a wait that takes many has accepted, and how many of them it has applied. */
    int accepted;

    int applied;

    /** A reply to its compensation was accepted and not rejected, so any other is a duplicate. */
    boolean undoSignalled;

    /** The accepted reply to its compensation, until it has been used. */
    @Nullable
    String undoPayload;

    /** From 0: the round of a step that repeats, or how often a child was replaced. */
    int round;

    /** When a step that repeats, or a wait that takes many signals, times out at the latest; 0 until it begins. */
    long limit;

    /** Its participant has delayed the present round, which therefore runs to its end even past the limit. */
    boolean delayed;

    /** The failure that {@code onFailure} gets, once the step's own compensation has run. */
    @Nullable
    Failure caught;

    /** A child's report, until it has been used. */
    @Nullable
    ChildReport report;

    /** The child has been stuck, so it takes no place among those that run, or are undone, at a time. */
    boolean stalled;

    /** Null until the step has taken its list. */
    @Nullable
    ItemStates items;

    Progress progress(boolean compensation) {
        return compensation ? undo : action;
    }

    boolean isFinished() {
        return action.phase == Phase.DONE || action.phase == Phase.SKIPPED || action.phase == Phase.CAUGHT;
    }

    void copyFrom(StepState other) {
        action.copyFrom(other.action);
        undo.copyFrom(other.undo);
        doubt = other.doubt;
        conditionFailed = other.conditionFailed;
        signalled = other.signalled;
        stopped = other.stopped;
        payload = other.payload;
        queued = other.queued;
        accepted = other.accepted;
        applied = other.applied;
        undoSignalled = other.undoSignalled;
        undoPayload = other.undoPayload;
        round = other.round;
        limit = other.limit;
        delayed = other.delayed;
        caught = other.caught;
        report = other.report;
        stalled = other.stalled;
        items = other.items == null ? null : other.items.copy();
    }

    /** Drops the signal that was to be used next. Another takes its place, if one is queued. */
    void dropPayload() {
        payload = queued.isEmpty() ? null : queued.get(0);
        queued = queued.isEmpty() ? queued : queued.subList(1, queued.size());
    }

    int itemCount() {
        return items == null ? 0 : items.size();
    }

    StepState item(int index) {
        return Objects.requireNonNull(items).get(index);
    }

    Collection<ItemStates.Run> itemRuns() {
        return items == null ? List.of() : items.runs();
    }

    /** Whether it, or one of its items, passes the test. */
    boolean any(Predicate<StepState> test) {
        return test.test(this) || anyItem(test);
    }

    boolean anyItem(Predicate<StepState> test) {
        return items != null && items.runs().stream().anyMatch(run -> test.test(run.state()));
    }

    /** Whether the phases and the attempts of its two directions are all that there is to it. */
    boolean isPlain() {
        return action.isPlain()
                && undo.isPlain()
                && !doubt
                && !conditionFailed
                && !signalled
                && !stopped
                && accepted == 0
                && applied == 0
                && !undoSignalled
                && round == 0
                && limit == 0
                && !delayed
                && caught == null
                && report == null
                && !stalled
                && items == null;
    }

    /** Whether both are plain, and equal. */
    boolean isLike(StepState other) {
        return action.phase == other.action.phase
                && undo.phase == other.undo.phase
                && action.attempts == other.action.attempts
                && undo.attempts == other.undo.attempts
                && isPlain()
                && other.isPlain();
    }
}
