package dev.saga.internal.engine.shared;

import dev.saga.Saga;
import dev.saga.SagaDefinitionException;
import dev.saga.internal.definition.Families;
import dev.saga.internal.definition.SagaModel;
import dev.saga.internal.machine.Shape;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The saga definitions of this node, by name and by class. They are collected on first use, so that a definition may
 * depend on the manager.
 */
public final class Definitions {

    /**
     * Supplies all sagas by their definition's class, or only those that one call needs. While an application starts, a
     * definition may depend on the very bean that makes the call.
     */
    public interface Source {

        Map<Class<?>, Saga<?>> all();

        /** The saga of exactly this class, or else those of its subtypes. */
        default Map<Class<?>, Saga<?>> ofType(Class<?> type) {
            return all();
        }

        /** The saga of this name, unless there is none or it cannot be defined yet. */
        default Map<Class<?>, Saga<?>> named(String name) {
            return all();
        }
    }

    /** One definition, and the class that declares it. */
    public record Definition(Class<?> declaredBy, SagaModel<?> saga) {}

    private record Index(Map<String, Definition> byName, Map<Class<?>, Definition> byClass) {}

    private final Source source;
    private final Propagators propagators;
    private final Map<String, Shape> shapes = new ConcurrentHashMap<>();
    private volatile @Nullable Index index;

    /** Gathers only the saga that is asked for, until {@link #check} or {@link #names} has gathered all. */
    public Definitions(Source source, Propagators propagators) {
        this.source = source;
        this.propagators = propagators;
    }

    /** For a node without propagators. */
    public Definitions(Source source) {
        this(source, Propagators.NONE);
    }

    public Propagators propagators() {
        return propagators;
    }

    /** Gathers the definitions now, to report their mistakes early. */
    public void check() {
        index().byName().values().forEach(this::shapeOf);
    }

    /** The shape of the sagas that it starts. The first call also checks how its children are nested. */
    public Shape shapeOf(Definition definition) {
        SagaModel<?> saga = definition.saga();
        Shape shape = shapes.get(saga.name());
        if (shape == null) {
            new Families(this::child).check(saga);
            shape = Shape.of(saga, type -> child(type).name());
            shapes.put(saga.name(), shape);
        }
        return shape;
    }

    public SagaModel<?> child(Class<?> type) {
        return declaredBy(type).saga();
    }

    /** Whether it, or a child at any depth, has a transactional step. */
    public boolean hasTransactionalStep(SagaModel<?> saga) {
        return saga.steps().stream()
                .anyMatch(step -> step.transactional()
                        || (step.child() != null && !step.retired() && hasTransactionalStep(child(step.child()))));
    }

    /** In alphabetical order. */
    public Set<String> names() {
        return Collections.unmodifiableSet(index().byName().keySet());
    }

    /** The participants that steps call, each with the names of the sagas that do, in alphabetical order. */
    public Map<String, Set<String>> participants() {
        Map<String, Set<String>> callers = new TreeMap<>();
        index().byName()
                .forEach((name, definition) -> definition
                        .saga()
                        .participants()
                        .forEach(participant -> callers.computeIfAbsent(participant, first -> new TreeSet<>())
                                .add(name)));
        return callers;
    }

    /** The names of all labels, in alphabetical order. */
    public Set<String> labelNames() {
        Set<String> labels = new TreeSet<>();
        index().byName()
                .values()
                .forEach(definition -> labels.addAll(definition.saga().labels().names()));
        return labels;
    }

    /** The names of all steps, in alphabetical order. */
    public Set<String> stepNames() {
        Set<String> steps = new TreeSet<>();
        index().byName()
                .values()
                .forEach(definition -> definition.saga().steps().forEach(step -> steps.addAll(step.names())));
        return steps;
    }

    public @Nullable Definition find(String name) {
        Index known = index == null ? gather(source.named(name)) : index();
        return known.byName().get(name);
    }

    public Definition named(String name) {
        Definition definition = find(name);
        if (definition == null) {
            throw new SagaDefinitionException("No saga is named '" + name + "'.", "Use one of " + names() + ".");
        }
        return definition;
    }

    public Definition declaredBy(Class<?> type) {
        Index known = index == null ? gather(source.ofType(type)) : index();
        Definition exact = known.byClass().get(type);
        if (exact != null) {
            return exact;
        }
        List<Definition> subtypes = known.byName().values().stream()
                .filter(definition -> type.isAssignableFrom(definition.declaredBy()))
                .toList();
        if (subtypes.size() == 1) {
            return subtypes.get(0);
        }
        throw subtypes.isEmpty()
                ? new SagaDefinitionException(
                        "The saga class " + type.getName() + " is not a bean.",
                        "Annotate it with @Component in a scanned package, or declare it with @Bean.")
                : new SagaDefinitionException(
                        "Several sagas are of the type " + type.getName() + ".", "Pass the class of the one you mean.");
    }

    private Index index() {
        Index present = index;
        if (present == null) {
            // No lock: the source creates beans, and so takes the container's locks. A race only gathers twice.
            present = gather(source.all());
            index = present;
        }
        return present;
    }

    private static Index gather(Map<Class<?>, Saga<?>> sagas) {
        Index index = new Index(new TreeMap<>(), new HashMap<>());
        sagas.forEach((type, saga) -> {
            SagaModel<?> model = SagaModel.of(saga);
            Definition definition = new Definition(type, model);
            Definition other = index.byName().put(model.name(), definition);
            if (other != null) {
                throw new SagaDefinitionException(
                        "Two sagas are named '" + model.name() + "': "
                                + other.declaredBy().getName() + " and " + type.getName() + ".",
                        "Give each its own name in Saga.named(...).");
            }
            index.byClass().put(type, definition);
        });
        return index;
    }
}
