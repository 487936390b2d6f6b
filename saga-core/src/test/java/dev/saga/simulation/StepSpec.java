package dev.saga.simulation;

import dev.saga.StepContext;
import dev.saga.checker.Plan;
import dev.saga.checker.Plan.Kind;
import dev.saga.checker.Plan.Trait;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** One step of a generated definition. Its id stays the same when a release renames it. */
final class StepSpec {
    static final int OWN_TIMEOUT = 2_000;
    private static final String RENAMED = "-renamed";

    final String id;
    final Kind kind;
    final Set<Trait> traits = EnumSet.noneOf(Trait.class);
    int attempts;
    int undoAttempts;
    int waitMillis;
    int retryDelay;
    boolean conditional;
    /** Whether it uses the second form of its options: a doubling delay, its own timeout, a timer's instant. */
    boolean variant;

    /** Whether its signal is a {@link Receipt} rather than text, or its action returns a future. */
    boolean rich;

    boolean renamed;
    boolean retired;

    /** The length of its list, if it has one. */
    int items;

    int concurrency = 1;

    /** How many rounds or signals its condition asks for. */
    int rounds;

    /** The name of the saga that it starts, if it is a child. A list of one is then drawn as a single child. */
    String child;

    /** Null unless it names one. */
    String participant;

    StepSpec(String id, Kind kind) {
        this.id = id;
        this.kind = kind;
    }

    static String idOf(String name) {
        return name.replace(RENAMED, "");
    }

    String name() {
        return renamed ? id + RENAMED : id;
    }

    String signal() {
        return kind == Kind.SIGNAL ? name() : id + "-reply";
    }

    boolean is(Trait trait) {
        return traits.contains(trait);
    }

    boolean acts() {
        return kind == Kind.ACTION || kind == Kind.CONFIRMED;
    }

    int timeout() {
        return variant && acts() ? OWN_TIMEOUT : Cluster.STEP_TIMEOUT;
    }

    Object payload(Dice dice, String key, String text, PaymentMethod method) {
        return takesReceipt() ? Receipt.draw(dice, key, text, method) : text;
    }

    boolean takesReceipt() {
        return rich && kind != Kind.ACTION;
    }

    /** Whether a node with this step can do all that the other may need. */
    boolean covers(StepSpec other) {
        return id.equals(other.id)
                && (renamed || !other.renamed)
                && (is(Trait.TAKES_MANY) || !other.is(Trait.TAKES_MANY))
                && (is(Trait.UNDO_CONFIRMED) || !other.is(Trait.UNDO_CONFIRMED))
                && (is(Trait.COMPENSABLE) || !other.is(Trait.COMPENSABLE));
    }

    StepSpec copy() {
        StepSpec copy = new StepSpec(id, kind);
        copy.traits.addAll(traits);
        copy.attempts = attempts;
        copy.undoAttempts = undoAttempts;
        copy.waitMillis = waitMillis;
        copy.retryDelay = retryDelay;
        copy.conditional = conditional;
        copy.variant = variant;
        copy.rich = rich;
        copy.renamed = renamed;
        copy.retired = retired;
        copy.items = items;
        copy.concurrency = concurrency;
        copy.rounds = rounds;
        copy.child = child;
        return copy;
    }

    boolean hasList() {
        return is(Trait.ITEM) || is(Trait.CHILD);
    }

    /** Its name in the ledger, or those of its items. */
    List<String> units() {
        return hasList()
                ? IntStream.range(0, items).mapToObj(i -> Plan.item(id, i)).toList()
                : List.of(id);
    }

    /** The ledger's name for the item or the round that is being attempted. */
    String unit(StepContext step) {
        return is(Trait.REPEATS)
                ? Plan.round(id, step.round())
                : step.item().isPresent() ? Plan.item(id, step.item().getAsInt()) : id;
    }

    List<Plan.Step> planned(int stage, boolean skipped, Blueprint blueprint, boolean shares) {
        Set<Trait> all = EnumSet.copyOf(traits);
        if (skipped) {
            all.add(Trait.SKIPPED);
        }
        if (!blueprint.labels().isEmpty()) {
            all.add(Trait.LABELLED);
        }
        if (shares) {
            all.add(Trait.SHARES);
        }
        if (blueprint.compensatesInParallel()) {
            all.add(Trait.INDEPENDENT);
        }
        Plan.Shaping shaping = new Plan.Shaping(id, concurrency, rounds, retryDelay + 1L);
        // An empty list still has a condition and a function, which the plan must know of.
        return hasList() && items == 0
                ? List.of(new Plan.Step(
                        id,
                        stage,
                        kind,
                        Set.of(Trait.ITEM, Trait.SKIPPED),
                        attempts,
                        undoAttempts,
                        waitMillis,
                        shaping))
                : units().stream()
                        .map(name -> new Plan.Step(name, stage, kind, all, attempts, undoAttempts, waitMillis, shaping))
                        .toList();
    }

    @Override
    public String toString() {
        return name() + " " + kind + traits + (acts() ? " attempts " + attempts : "")
                + (kind == Kind.ACTION && !is(Trait.UNDO_CONFIRMED) ? "" : " waits " + waitMillis)
                + (hasList() ? " items " + items + " by " + concurrency + " of " + child : "")
                + (is(Trait.TAKES_MANY) ? " until " + rounds : "") + (conditional ? " conditional" : "")
                + (retired ? " retired" : "");
    }
}
