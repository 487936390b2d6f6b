package dev.saga.internal.machine;

import dev.saga.SagaDetails.EntryKind;
import dev.saga.SagaDetails.StepKind;
import dev.saga.SagaFailure;
import dev.saga.SagaStatus;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One saga's whole state. Only a {@link TransitionBuilder} changes it, on a copy, so others may share it freely. */
public final class SagaState {

    /** The context as a parallel group's steps see it, once one of them has changed the saga's. */
    record GroupContext(int stage, String context) {}

    /** The step that the last node to claim the saga lacked. The incident opens after the orphan timeout. */
    record Missing(
            int step,
            boolean compensation,
            long since,
            @Nullable OpenIncident incident) {}

    final Shape shape;
    final long startedAt;
    final StepState[] steps;
    final History history = new History();
    String context;
    long deadline;
    int incidentCount;
    long endedAt;

    @Nullable
    SagaStatus ending;

    @Nullable
    Failure failure;

    @Nullable
    GroupContext groupContext;

    @Nullable
    Missing missing;

    /** What the propagators captured at its start, or at that of its outermost parent. */
    Map<String, String> captured = Map.of();

    /** The labels that have a value, in the order of their names. Replaced, and never changed. */
    Map<String, String> labels = Map.of();

    /** Each item's JSON, by the index of its step. Replaced, and never changed. */
    Map<Integer, List<String>> lists = Map.of();

    /** The steps that the last worker found held. Replaced, and never changed. */
    List<Hold> holds = List.of();

    @Nullable
    Turn turn;

    /** The {@code exclusiveBy} names of its family's children when the outermost saga was started. Never changed. */
    List<String> childTurnNames = List.of();

    /** The text of the column {@code context}; null when it has to be written anew. */
    @Nullable
    String contextColumn;

    /** It has run its last step, and waits for its parent or its children. */
    boolean finished;

    @Nullable
    ParentLink parent;

    /** Its parent can no longer turn back. */
    boolean released;

    /** The errand that reports to the parent, or else wakes the next exclusive saga; and the last report delivered. */
    final Progress reporting = new Progress();

    ChildReport.@Nullable Kind reported;

    SagaState(Shape shape, String context, long startedAt) {
        this.shape = shape;
        this.context = context;
        this.startedAt = startedAt;
        this.steps = new StepState[shape.size()];
        Arrays.setAll(steps, i -> new StepState());
    }

    SagaState copy() {
        SagaState copy = new SagaState(shape, context, startedAt);
        for (int i = 0; i < steps.length; i++) {
            copy.steps[i].copyFrom(steps[i]);
        }
        copy.history.copyFrom(history);
        copy.deadline = deadline;
        copy.incidentCount = incidentCount;
        copy.endedAt = endedAt;
        copy.ending = ending;
        copy.failure = failure;
        copy.groupContext = groupContext;
        copy.missing = missing;
        copy.captured = captured;
        copy.labels = labels;
        copy.lists = lists;
        copy.holds = holds;
        copy.turn = turn;
        copy.childTurnNames = childTurnNames;
        copy.contextColumn = contextColumn;
        copy.finished = finished;
        copy.parent = parent;
        copy.released = released;
        copy.reporting.copyFrom(reporting);
        copy.reported = reported;
        return copy;
    }

    public Shape shape() {
        return shape;
    }

    public SagaStatus status() {
        if (ending != null) {
            return ending;
        }
        if (!incidents().isEmpty()) {
            return SagaStatus.STUCK;
        }
        if (failure != null) {
            return SagaStatus.COMPENSATING;
        }
        if (any(step -> isActive(step.action) || isActive(step.undo))) {
            return SagaStatus.EXECUTING;
        }
        if (finished
                || Turns.isWaiting(this)
                || any(step -> step.action.phase == Phase.WAITING
                        || step.action.phase == Phase.CHILD
                        || step.undo.phase == Phase.WAITING)) {
            return SagaStatus.WAITING;
        }
        return steps[0].action.phase == Phase.PENDING && incidentCount == 0 ? SagaStatus.STARTED : SagaStatus.EXECUTING;
    }

    public boolean isEnded() {
        return ending != null;
    }

    /** Whether it has ended, and has no errand left. */
    public boolean hasNoWorkLeft() {
        return ending != null && !Children.owesReport(this) && !Turns.owesWakeUp(this) && !Children.anyOpen(this);
    }

    public long startedAt() {
        return startedAt;
    }

    public long endedAt() {
        return endedAt;
    }

    public String context() {
        return context;
    }

    /** The text of the column {@code context}, which also holds the lists. */
    public String contextColumn() {
        if (lists.isEmpty()) {
            return context;
        }
        // A race only computes the same text twice.
        String text = contextColumn == null ? new StoredContext(context, lists).text() : contextColumn;
        contextColumn = text;
        return text;
    }

    /** The item's JSON; null for a step. */
    public @Nullable String itemJson(StepRef at) {
        return at.isItem() ? Objects.requireNonNull(lists.get(at.step())).get(at.item()) : null;
    }

    public Map<String, String> captured() {
        return Collections.unmodifiableMap(captured);
    }

    public Map<String, String> labels() {
        return Collections.unmodifiableMap(labels);
    }

    public List<Hold> holds() {
        return holds;
    }

    public Optional<Turn> turn() {
        return Optional.ofNullable(turn);
    }

    public Optional<ParentLink> parent() {
        return Optional.ofNullable(parent);
    }

    /** Why a compensation runs: its own step's failure if that is being caught, and else the saga's. */
    public Optional<SagaFailure> causeOf(AttemptId attempt) {
        Failure caught = at(attempt.at()).caught;
        return attempt.compensation() ? Optional.ofNullable(caught != null ? caught : failure) : Optional.empty();
    }

    /** The context that an attempt or a condition of this step is given. */
    public String contextFor(int step, boolean compensation) {
        GroupContext group = groupContext;
        // A later round must see what the earlier ones have stored.
        return !compensation
                        && steps[step].round == 0
                        && group != null
                        && group.stage() == shape.step(step).stage()
                ? group.context()
                : context;
    }

    public Optional<SagaFailure> failure() {
        return Optional.ofNullable(failure);
    }

    public boolean inDoubt(AttemptId attempt) {
        StepState step = at(attempt.at());
        boolean hasAction = shape.step(attempt.step()).kind() != StepKind.ON_COMPENSATED;
        // A wait that takes many signals may fail with all of them in the context.
        return (attempt.compensation() && !shape.step(attempt.step()).takesMany())
                ? hasAction && step.action.phase != Phase.DONE
                : step.doubt;
    }

    public List<OpenIncident> incidents() {
        if (ending != null || incidentCount == 0) {
            return List.of();
        }
        List<OpenIncident> open = new ArrayList<>();
        if (missing != null && missing.incident() != null) {
            open.add(missing.incident());
        }
        for (StepRef at : where(step -> step.action.incident != null || step.undo.incident != null)) {
            open.add(Objects.requireNonNull(
                    at(at).action.incident != null ? at(at).action.incident : at(at).undo.incident));
        }
        return open;
    }

    /** The attempts and errands whose beginning is on record, and whose outcome is not. */
    public List<AttemptId> running() {
        List<AttemptId> running = new ArrayList<>(1);
        for (StepRef at : where(step -> step.action.phase == Phase.RUNNING || step.undo.phase == Phase.RUNNING)) {
            StepState step = at(at);
            boolean undo = step.undo.phase == Phase.RUNNING;
            AttemptId attempt = new AttemptId(at, step.round, undo, step.progress(undo).attempts);
            if (isRunning(attempt)) {
                running.add(attempt);
            }
        }
        if (reporting.phase == Phase.RUNNING) {
            running.add(new AttemptId(StepRef.WHOLE_SAGA, 0, false, reporting.attempts));
        }
        return running;
    }

    /** Once the saga has ended, only its report to its parent and its orders to its children still count. */
    public boolean isRunning(AttemptId attempt) {
        if (attempt.at().isWholeSaga()) {
            return reporting.phase == Phase.RUNNING && reporting.attempts == attempt.number();
        }
        StepState step = at(attempt.at());
        Progress progress = step.progress(attempt.compensation());
        return (ending == null || (attempt.compensation() && isErrand(attempt)))
                && step.round == attempt.round()
                && progress.phase == Phase.RUNNING
                && progress.attempts == attempt.number();
    }

    /** Whether the library makes this attempt itself; see {@link Errand}. */
    public boolean isErrand(AttemptId attempt) {
        return attempt.at().isWholeSaga() || shape.step(attempt.step()).isChild();
    }

    /** Whether this running attempt commits together with its record. */
    public boolean isTransactional(AttemptId attempt) {
        return !isErrand(attempt) && at(attempt.at()).progress(attempt.compensation()).atomic;
    }

    /** When time alone gives the saga something to do. */
    public long nextWake() {
        long wake = Cancellation.deadlineHolds(this) ? deadline : Machine.NEVER;
        if (Turns.isWaiting(this)) {
            return wake;
        }
        for (StepRef at : where(step -> isTimed(step.undo.phase == Phase.PENDING ? step.action : step.undo))) {
            StepState step = at(at);
            boolean undo = step.undo.phase != Phase.PENDING;
            boolean held = step.progress(undo).phase == Phase.READY && Holds.isHeld(this, at.step(), undo);
            if (!held && (ending == null || (undo && shape.step(at.step()).isChild()))) {
                wake = Math.min(wake, step.progress(undo).wakeAt);
                // The limit is the action's. It may have passed long before a compensation waits.
                wake = undo || step.limit == 0 || step.delayed ? wake : Math.min(wake, step.limit);
            }
        }
        return isTimed(reporting) ? Math.min(wake, reporting.wakeAt) : wake;
    }

    /** Whether a timer, a signal, a child or an operator could give the saga something to do while attempts run. */
    public boolean canWakeWhileRunning() {
        return isTimed(reporting) || any(step -> awaitsOthers(step.action) || awaitsOthers(step.undo));
    }

    /** A text that lists the steps which the saga may still need. Its hash is the mark of a declined saga. */
    public String needs() {
        return MissingDefinitions.needs(this);
    }

    /** The entry of the cancel that turned the saga back; null if none did. Any other cancel was only noted. */
    @Nullable
    HistoryEntry effectiveCancel() {
        return failure == null || failure.kind() != SagaFailure.Kind.CANCELLED
                ? null
                : history.entries.stream()
                        .filter(entry -> entry.kind() == EntryKind.CANCELLED)
                        .findFirst()
                        .orElse(null);
    }

    /** The first step that is not finished, or the number of steps that go forward. */
    int firstUnfinished() {
        int index = 0;
        while (index < shape.forwardSize() && steps[index].isFinished()) {
            index++;
        }
        return index;
    }

    /** For reading only; {@link TransitionBuilder#step} gives one that may be changed. */
    StepState at(StepRef at) {
        return at.isItem() ? steps[at.step()].item(at.item()) : steps[at.step()];
    }

    /** Whether a step or an item passes the test. */
    boolean any(Predicate<StepState> test) {
        for (StepState step : steps) {
            if (step.any(test)) {
                return true;
            }
        }
        return false;
    }

    /** The steps and items that pass the test, in order. */
    List<StepRef> where(Predicate<StepState> test) {
        return where(0, steps.length, test);
    }

    /** The same, among the steps from one index to before another. */
    List<StepRef> where(int from, int to, Predicate<StepState> test) {
        List<StepRef> found = new ArrayList<>(1);
        for (int i = from; i < to; i++) {
            if (test.test(steps[i])) {
                found.add(StepRef.of(i));
            }
            for (ItemStates.Run run : steps[i].itemRuns()) {
                boolean passes = test.test(run.state());
                for (int item = run.from(); passes && item < run.to(); item++) {
                    found.add(new StepRef(i, item));
                }
            }
        }
        return found;
    }

    private static boolean isActive(Progress progress) {
        return progress.phase == Phase.RUNNING || progress.phase == Phase.READY || progress.phase == Phase.ASKING;
    }

    private static boolean isTimed(Progress progress) {
        return progress.phase == Phase.READY || progress.phase == Phase.WAITING;
    }

    private static boolean awaitsOthers(Progress progress) {
        return isTimed(progress) || progress.phase == Phase.STUCK || progress.phase == Phase.CHILD;
    }
}
