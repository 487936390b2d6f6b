package dev.saga.test;

import dev.saga.StepContext;
import dev.saga.internal.engine.platform.AttemptInfo;

/** An action or a compensation of one saga. All its attempts are the same call. */
record SagaCall(String sagaId, Call call) {

    static SagaCall of(AttemptInfo info) {
        return new SagaCall(info.sagaId(), new Call(info.step(), info.item(), info.compensation()));
    }

    static SagaCall of(StepContext step, boolean compensation) {
        return new SagaCall(step.sagaId(), new Call(step.name(), step.item(), compensation));
    }
}
