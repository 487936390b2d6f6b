package dev.saga.spring.test;

import dev.saga.SagaDefinition;
import dev.saga.SagaParticipant;
import dev.saga.SagaPropagator;
import dev.saga.spring.internal.BeanNames;
import dev.saga.spring.internal.ParticipantLimits;
import dev.saga.spring.internal.SagaProperties;
import dev.saga.test.SagaTestKit;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.context.ApplicationContext;
import org.springframework.test.context.junit.jupiter.SpringExtension;

/** Gives each test a kit that knows the context's definitions, propagators and limits, and nothing of earlier tests. */
final class KitResetExtension implements BeforeEachCallback {

    @Override
    public void beforeEach(ExtensionContext test) {
        ApplicationContext context = SpringExtension.getApplicationContext(test);
        SagaDefinition<?>[] sagas = BeanNames.of(context, SagaDefinition.class).stream()
                .map(context::getBean)
                // A saga is started by its class, which an interface proxy hides.
                .map(bean ->
                        (SagaDefinition<?>) Objects.requireNonNullElse(AopProxyUtils.getSingletonTarget(bean), bean))
                .toArray(SagaDefinition<?>[]::new);
        SagaPropagator[] propagators =
                context.getBeanProvider(SagaPropagator.class).orderedStream().toArray(SagaPropagator[]::new);
        SagaTestKit kit = context.getBean(SagaTestKit.class)
                .reset()
                .propagate(propagators)
                .deploy(sagas);
        Set<String> called = kit.operations().participants().stream()
                .map(SagaParticipant::name)
                .collect(Collectors.toSet());
        new ParticipantLimits(context.getBean(SagaProperties.class).participants(), () -> called)
                .forEach((participant, limits) -> {
                    kit.maxOutage(participant, limits.maxOutage());
                    Optional.ofNullable(limits.maxConcurrent()).ifPresent(most -> kit.maxConcurrent(participant, most));
                    Optional.ofNullable(limits.maxPerSecond()).ifPresent(most -> kit.maxPerSecond(participant, most));
                });
    }
}
