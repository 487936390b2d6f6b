package dev.saga.test;

import dev.saga.Resolution;
import dev.saga.SagaCounts;
import dev.saga.SagaDetails;
import dev.saga.SagaOperations;
import dev.saga.SagaPage;
import dev.saga.SagaParticipant;
import dev.saga.SagaQuery;
import dev.saga.internal.engine.DefaultSagaOperations;
import dev.saga.internal.store.InMemoryCatalog;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** The kit's {@link SagaOperations}. It calls the real one, and after each command lets the sagas run. */
record KitOperations(Supplier<Sandbox> sandbox) implements SagaOperations {

    @Override
    public boolean resolve(String incidentId, Resolution resolution) {
        return settled(real().resolve(incidentId, resolution));
    }

    @Override
    public boolean cancel(String sagaId, String actor, String reason) {
        return settled(real().cancel(sagaId, actor, reason));
    }

    @Override
    public int retryAll(SagaQuery query, String actor, String reason) {
        return settled(real().retryAll(query, actor, reason));
    }

    @Override
    public Optional<SagaDetails> details(String sagaId) {
        return real().details(sagaId);
    }

    @Override
    public SagaPage search(SagaQuery query) {
        return real().search(query);
    }

    @Override
    public SagaCounts counts() {
        return real().counts();
    }

    @Override
    public SagaCounts exactCounts() {
        return real().exactCounts();
    }

    @Override
    public List<SagaParticipant> participants() {
        return real().participants();
    }

    @Override
    public boolean pause(String participant, String actor, String reason) {
        return settled(real().pause(participant, actor, reason));
    }

    @Override
    public boolean resume(String participant, String actor, String reason) {
        return settled(real().resume(participant, actor, reason));
    }

    private SagaOperations real() {
        Sandbox present = sandbox.get();
        return new DefaultSagaOperations(
                present.engine(), new InMemoryCatalog(present.store::rows, present.store::labelsOf));
    }

    private <T> T settled(T answer) {
        sandbox.get().settle();
        return answer;
    }
}
