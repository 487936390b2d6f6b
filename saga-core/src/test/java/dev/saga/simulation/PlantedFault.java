package dev.saga.simulation;

import dev.saga.checker.Rule;

/** Mistakes that an engine could make: the rule that must catch each, and the change to the source that makes it. */
enum PlantedFault {
    NO_FENCING(
            Rule.NO_ATTEMPT_TWICE,
            "store/InMemoryStore",
            "|| row.claim() != update.claim() || row.version() != update.version()",
            ""),
    NO_FENCING_OF_TRANSACTIONAL_STEPS(
            Rule.EFFECT_ONCE,
            "engine/attempt/StepTransactions",
            "row.claim() != attempt.claim || !state.isRunning(attempt.id)",
            "false"),
    FRESH_KEY_PER_ATTEMPT(
            Rule.ONE_KEY_PER_STEP,
            "engine/attempt/AttemptContext",
            "direction + info.step()",
            "direction + info.step() + info.attempt()"),
    STEP_IN_DOUBT_LEFT_UNCOMPENSATED(
            Rule.COMPENSATED_IS_UNDONE, "machine/Backward", "Phase.DONE || step.doubt", "Phase.DONE"),
    REJECTED_STEP_COMPENSATED(
            Rule.NO_NEEDLESS_UNDO,
            "machine/Backward",
            "Phase.DONE || step.doubt",
            "Phase.DONE || step.doubt || step.action.attempts > 0"),
    UNDO_IN_FORWARD_ORDER(
            Rule.REVERSE_ORDER,
            "machine/Backward",
            "int i = state.shape.forwardSize() - 1; i >= 0; i--",
            "int i = 0; i < state.shape.forwardSize(); i++"),
    COMPENSATION_PAST_THE_PIVOT(
            Rule.NO_UNDO_PAST_PIVOT, "machine/TransitionBuilder", "shape.isPastPivot(at.step()) ||", ""),
    RESOLUTION_APPLIED_TWICE(Rule.RESOLVED_ONCE, "machine/Resolutions", "open.number() == number", "true"),
    EARLY_SIGNAL_DROPPED(
            Rule.ACCEPTED_SIGNAL_KEPT,
            "machine/Signals",
            "step.signalled = true; step.payload = payload;",
            "step.signalled = true; step.payload = step.action.phase == Phase.PENDING ? null : payload;"),
    USED_SIGNAL_CALLED_TOO_LATE(
            Rule.REFUSED_SIGNAL_UNUSED,
            "machine/Signals",
            "return SignalOutcome.ACCEPTED;",
            "return SignalOutcome.TOO_LATE;"),
    SIGNAL_WAKES_NOBODY(Rule.PROMPT, "engine/command/SagaUpdates", "Math.min(now, row.dueAt())", "row.dueAt()"),
    CANCEL_TRUE_PAST_THE_PIVOT(
            Rule.CANCEL_HOLDS,
            "machine/Cancellation",
            "pivotHasBegun(next.state)) { return false;",
            "pivotHasBegun(next.state)) { return !next.state.isEnded();"),
    DEADLINE_FORGOTTEN(Rule.DEADLINE_HOLDS, "machine/Machine", "state.deadline = deadline;", ""),
    TIMER_ENDS_EARLY(
            Rule.NEVER_EARLY,
            "machine/Waits",
            "timerEnd(at.step(), context, next.now)",
            "timerEnd(at.step(), context, next.now) - 50"),
    CONDITION_IGNORED(
            Rule.SKIPPED_NEVER_RUNS,
            "machine/BoundDefinition",
            "condition == null || condition.test(read(context))",
            "true"),
    NEXT_STAGE_BEGUN_TOO_SOON(
            Rule.FORWARD_ORDER,
            "machine/Forward",
            "next.shape.endOfStage(first)",
            "next.shape.endOfStage(Math.min(first + 1, state.steps.length - 1))"),
    GROUP_SEES_SIBLINGS_RESULTS(
            Rule.CONTEXT_AS_STORED,
            "machine/TransitionBuilder",
            "state.groupContext = new SagaState.GroupContext(stage, state.context);",
            ""),
    LEASE_NEVER_RENEWED(
            Rule.NO_ATTEMPT_TWICE,
            "engine/worker/Leases",
            "saga -> saga.lease.endsWithin(now, nanos)",
            "saga -> false"),
    FIRST_LEASE_TOO_LONG(
            Rule.TAKEOVER,
            "engine/command/Starts",
            "insert(row, side, lease)",
            "insert(row, side, lease.multipliedBy(2))"),
    LOST_ATTEMPT_TAKEN_FOR_DONE(
            Rule.COMPLETED_IS_DONE,
            "machine/Outcomes",
            "Outcome.Unknown.CRASHED",
            "new Outcome.Succeeded(context -> context)"),
    DOUBT_NOT_TOLD(Rule.DOUBT_IS_TOLD, "engine/attempt/Invocation", "state.inDoubt(id)", "false"),
    OUTAGE_USES_UP_RETRIES(Rule.STATED_REASON, "machine/Outcomes", "storeFailed || stopping", "stopping"),
    RETRY_NEVER_DUE(
            Rule.EVERY_SAGA_ENDS,
            "machine/SagaState",
            "progress.phase == Phase.READY || progress.phase == Phase.WAITING",
            "progress.phase == Phase.WAITING"),
    FINGERPRINTS_NOT_COMPARED(
            Rule.ONE_SAGA_PER_KEY,
            "engine/command/Starts",
            "!existing.fingerprint().equals(wanted.fingerprint())",
            "false"),
    FAILED_INSERT_ACKNOWLEDGED(
            Rule.NOTHING_LOST,
            "engine/command/Starts",
            "return CompletableFuture.failedFuture(error);",
            "return CompletableFuture.completedFuture(Optional.<SagaRow>empty());"),
    CRASH_TAKEN_FOR_A_VERDICT(
            Rule.UNDONE_FOR_CAUSE, "machine/TransitionBuilder", "Throwables.isCrash(thrown)", "false"),
    LIVE_NODES_IGNORED(
            Rule.NO_NEEDLESS_INCIDENT,
            "engine/worker/Orphans",
            "LiveNode other : live",
            "LiveNode other : List.<LiveNode>of()"),
    FUNCTIONS_NOT_TIMED(Rule.HANG_IS_NOTICED, "engine/attempt/FunctionWatch", "this::hang", "() -> {}"),
    DECLINED_SAGA_TAKEN_AGAIN(
            Rule.NO_IDLE_WRITES,
            "engine/worker/DeclinedMarks",
            "marks.addAll(learned.getOrDefault(name, Set.of()));",
            ""),
    PAYMENT_AFTER_DECLINE_CALLED_DUPLICATE(
            Rule.DUPLICATE_IS_TRUE,
            "machine/Signals",
            "return Throwables.unwrap(thrown) instanceof StepRejectedException;",
            "return false;"),
    // From here on they show only in items, children, fallbacks and rounds.
    CHILD_KEY_DIFFERS_AT_EACH_START(
            Rule.CHILD_ONCE,
            "engine/command/Starts",
            "errand.link().childKey(), null,",
            "errand.link().childKey() + now % 1000, null,"),
    CHILD_COMPLETES_ON_ITS_OWN(
            Rule.CHILD_FOLLOWS_PARENT,
            "machine/Children",
            "(state.parent == null || state.released) && !anyOpen(state)",
            "!anyOpen(state)"),
    RUNNING_CHILD_FORGOTTEN(
            Rule.CHILD_FOLLOWS_PARENT,
            "machine/Children",
            "return child.action.attempts > 0 &&",
            "return child.action.attempts > 0 && child.action.phase != Phase.FAILED &&"),
    CAUGHT_WITHOUT_ITS_UNDO(Rule.CAUGHT_IS_UNDONE, "machine/Fallbacks", "Backward.isOwed(next.state, at)", "false"),
    CONCURRENCY_IGNORED(Rule.WITHIN_CONCURRENCY, "machine/Items", "i < run.to() && due.size() < free", "i < run.to()"),
    STUCK_ITEM_KEEPS_ITS_PLACE(
            Rule.ITEMS_UNDONE_INDEPENDENTLY,
            "machine/Items",
            "each.undo.isUnderWay() && !each.stalled",
            "each.undo.isUnderWay() || each.undo.phase == Phase.STUCK"),
    NO_PAUSE_BETWEEN_ROUNDS(Rule.ROUNDS_AS_DECLARED, "machine/Rounds", ".every())", ".every().dividedBy(2))"),
    CLEANUP_FORGOTTEN(Rule.CLEANUP_RUNS_LAST, "machine/Backward", "shape.kind() == StepKind.ON_COMPENSATED ||", ""),
    ITEMS_SHARE_A_KEY(Rule.ONE_KEY_PER_STEP, "engine/attempt/AttemptContext", "+ info.item().getAsInt()", ""),
    // From here on they show only in messages and labels.
    SENT_UNDO_TAKEN_FOR_DONE(
            Rule.UNDO_IS_CONFIRMED,
            "machine/Attempts",
            "undo && next.shape.step(at.step()).undoSignal() != null",
            "false"),
    EARLIER_UNDO_OVERTAKES_A_REPLY(
            Rule.UNDO_WAITS_FOR_REPLY,
            "machine/Backward",
            "int i = state.shape.forwardSize() - 1; i >= 0; i--) { if (isPending(state, i)",
            "int i = state.shape.forwardSize() - 1; i >= 0; i--) { if (isPending(state, i) && (i == 0 || state.steps[i].undo.phase != Phase.WAITING)"),
    REPLY_TAKEN_BEFORE_ITS_UNDO(Rule.NO_REPLY_BEFORE_UNDO, "machine/UndoReplies", "|| step.undo.attempts == 0", ""),
    UNDO_SENT_AGAIN_AT_ONCE(
            Rule.NEVER_EARLY,
            "machine/UndoReplies",
            "signalTimeout(at.step(), true)",
            "signalTimeout(at.step(), true).dividedBy(2)"),
    PAST_LIMIT_KEEPS_A_SAGA_DUE(Rule.NO_IDLE_WRITES, "machine/SagaState", "undo || step.limit == 0", "step.limit == 0"),
    SIGNAL_QUEUED_TWICE(
            Rule.SIGNAL_APPLIED_ONCE, "machine/ManySignals", "Stream.of(payload)", "Stream.of(payload, payload)"),
    NEWEST_SIGNAL_QUEUED_FIRST(
            Rule.SIGNALS_IN_ORDER,
            "machine/ManySignals",
            "step.queued.stream(), Stream.of(payload)",
            "Stream.of(payload), step.queued.stream()"),
    QUEUED_SIGNAL_DROPPED(Rule.ACCEPTED_SIGNAL_KEPT, "machine/ManySignals", "step.queued = queued;", ""),
    INSTALMENTS_NOT_REFUNDED(Rule.UNDO_SEES_EVERY_SIGNAL, "machine/Backward", "|| step.applied > 0", ""),
    FIRST_SIGNAL_ENDS_THE_WAIT(
            Rule.WAITS_UNTIL_SATISFIED,
            "machine/ManySignals",
            "if (!next.call(",
            "if (step.applied == 0 && !next.call("),
    TIMEOUT_AT_COMES_EARLY(
            Rule.TIMEOUT_ON_TIME,
            "machine/BoundDefinition",
            "Machine.NEVER : dueTime(at)",
            "Machine.NEVER : dueTime(at) - 200"),
    TIMEOUT_AT_IGNORED(Rule.TIMEOUT_ON_TIME, "machine/Waits", "next.shape.step(at.step()).hasTimeoutAt()", "false"),
    LOSERS_LEFT_OPEN(Rule.ONE_WINNER, "machine/Signals", "FirstOf.skipAllBut(next, at.step());", ""),
    MESSAGE_KEY_NOT_RECORDED(
            Rule.MESSAGE_COUNTS_ONCE, "engine/command/Commands", "decision.recording(row, message)", "decision"),
    MESSAGE_KEYS_FORGOTTEN_AT_THE_END(
            Rule.REDELIVERY_IS_DUPLICATE,
            "engine/command/Commands",
            "message != null && updates",
            "message != null && !row.status().isEnded() && updates"),
    SECOND_PAYMENT_CALLED_DUPLICATE(
            Rule.NEW_KEY_IS_NO_DUPLICATE, "machine/Machine", "newMessage && outcome", "false && outcome"),
    LABEL_OUTLIVES_ITS_VALUE(
            Rule.LABELS_FOLLOW_CONTEXT,
            "machine/BoundDefinition",
            "labels.keySet().removeAll(saga.labels().names());",
            ""),
    AWAIT_ANSWERED_BY_ANY_POLL(
            Rule.AWAIT_IS_TRUE, "engine/event/AsyncWaits", "read(waits, true)", "read(waits, false)"),
    AWAIT_POLLS_ONCE(
            Rule.AWAIT_IS_PROMPT, "engine/event/AsyncWaits", "pending.isEmpty() && poll != null", "poll != null"),
    // From here on they show only in participants and exclusive sagas.
    OTHER_NODES_PERMITS_IGNORED(
            Rule.WITHIN_MAX_CONCURRENT, "participant/Shares", "Share other : others", "Share other : List.<Share>of()"),
    PERMITS_NEVER_COOL_DOWN(
            Rule.WITHIN_MAX_PER_SECOND, "engine/gate/PermitPool", "if (coolDownNanos > 0)", "if (false)"),
    PAUSE_NEVER_READ(Rule.PAUSE_HOLDS, "engine/gate/PauseView", "? row.paused() : paused", "? false : paused"),
    NO_PAUSE_BETWEEN_TRIALS(Rule.ONE_TRIAL_AT_A_TIME, "participant/Outage", "now + pause", "now"),
    TRIALS_COUNTED(Rule.TRIALS_USE_NO_ATTEMPT, "machine/Attempts", "&& !ofOutage", ""),
    DEAD_NODE_KEEPS_ITS_PERMITS(
            Rule.PERMITS_COME_BACK, "participant/SharedState", "share.until() > now", "share.until() > now - 200_000"),
    TURN_LEFT_BEFORE_THE_UNDO(
            Rule.ONE_TURN_AT_A_TIME,
            "machine/Turns",
            "state.isEnded() &&",
            "(state.isEnded() || state.failure != null) &&"),
    NEWEST_TAKES_THE_TURN(
            Rule.TURNS_IN_ORDER,
            "store/InMemorySharing",
            ".iterator().next()",
            ".stream().reduce((a, b) -> b).orElseThrow()"),
    NEXT_SAGA_NOT_WOKEN(Rule.TURN_IS_PASSED_ON, "machine/Turns", "&& state.turn.awaited()", "&& false");

    final Rule caughtBy;
    final String file;
    final String right;
    final String wrong;

    PlantedFault(Rule caughtBy, String file, String right, String wrong) {
        this.caughtBy = caughtBy;
        this.file = file;
        this.right = right;
        this.wrong = wrong;
    }

    boolean needsShapes() {
        return compareTo(CHILD_KEY_DIFFERS_AT_EACH_START) >= 0;
    }

    boolean needsSharing() {
        return compareTo(OTHER_NODES_PERMITS_IGNORED) >= 0;
    }
}
