package dev.saga.internal.engine;

import dev.saga.Incident;
import dev.saga.Resolution;
import dev.saga.SagaCounts;
import dev.saga.SagaDetails;
import dev.saga.SagaExecution;
import dev.saga.SagaOperations;
import dev.saga.SagaPage;
import dev.saga.SagaParticipant;
import dev.saga.SagaQuery;
import dev.saga.SagaStatus;
import dev.saga.internal.definition.FailureFilter;
import dev.saga.internal.definition.OperatorDecision;
import dev.saga.internal.engine.shared.Ids;
import dev.saga.internal.engine.shared.Views;
import dev.saga.internal.store.SagaCatalog;
import dev.saga.internal.store.SagaRow;
import dev.saga.internal.support.Futures;
import java.util.List;
import java.util.Optional;

/** The operator's blocking API: changes go through the engine, searches and counts to the catalog. */
public record DefaultSagaOperations(Engine engine, SagaCatalog catalog) implements SagaOperations {

    @Override
    public boolean resolve(String incidentId, Resolution resolution) {
        if (resolution instanceof OperatorDecision decision && decision.kind() == OperatorDecision.Kind.ABANDON) {
            Ids.parseIncident(incidentId)
                    .filter(Ids.IncidentRef::ofRow)
                    .flatMap(incident -> details(incident.sagaId()))
                    .map(SagaDetails::execution)
                    .filter(saga ->
                            saga.incidents().stream().anyMatch(open -> open.id().equals(Ids.clean(incidentId))))
                    .ifPresent(this::abandonRelatives);
        }
        return Futures.join(engine.commands().resolve(incidentId, resolution));
    }

    /** First, so that a failure leaves the incident open and the call can be repeated. */
    private void abandonRelatives(SagaExecution saga) {
        List<SagaRow> children = catalog.search(SagaQuery.all().withParent(saga.sagaId()), Integer.MAX_VALUE);
        engine.errands.abandonRelatives(saga.key().value(), children);
    }

    @Override
    public boolean cancel(String sagaId, String actor, String reason) {
        return Futures.join(engine.commands().cancel(sagaId, actor, reason));
    }

    @Override
    public Optional<SagaDetails> details(String sagaId) {
        return Futures.join(engine.store().find(Ids.clean(sagaId)))
                .map(row -> Views.details(row, engine.store().sharing()));
    }

    @Override
    public SagaPage search(SagaQuery query) {
        return new Searches(catalog).page(query);
    }

    @Override
    public SagaCounts counts() {
        return catalog.counts();
    }

    @Override
    public SagaCounts exactCounts() {
        return catalog.exactCounts();
    }

    @Override
    public int retryAll(SagaQuery query, String actor, String reason) {
        if (!query.statuses().isEmpty() && !query.statuses().contains(SagaStatus.STUCK)) {
            return 0;
        }
        Resolution retry = Resolution.retry().by(actor).because(reason);
        FailureFilter picked = FailureFilter.of(query);
        int retried = 0;
        // The cursor only moves towards older sagas, so one that gets stuck again is not met twice.
        Optional<SagaQuery> next = Optional.of(query.withStatus(SagaStatus.STUCK));
        while (next.isPresent()) {
            SagaPage page = search(next.get());
            for (SagaExecution saga : page.sagas()) {
                for (Incident incident : saga.incidents()) {
                    retried += picked.passes(incident) && retry(incident, retry) ? 1 : 0;
                }
            }
            next = page.nextCursor().map(next.get()::withCursor);
        }
        return retried;
    }

    @Override
    public List<SagaParticipant> participants() {
        return engine.participants.list();
    }

    @Override
    public boolean pause(String participant, String actor, String reason) {
        return engine.participants.setPaused(participant, true, actor, reason);
    }

    @Override
    public boolean resume(String participant, String actor, String reason) {
        return engine.participants.setPaused(participant, false, actor, reason);
    }

    private boolean retry(Incident incident, Resolution retry) {
        try {
            return resolve(incident.id(), retry);
        } catch (IllegalArgumentException notRetryable) {
            // One saga that cannot be retried must not keep the others stuck.
            return false;
        }
    }
}
