package dev.saga.spring;

import dev.saga.jdbc.internal.JdbcSagaStore;
import org.springframework.context.SmartLifecycle;

/** Closes the store's own connections while the context is stopped, as a JVM checkpoint requires. */
final class SagaStoreLifecycle implements SmartLifecycle {
    /**
     * Stops after every bean that may still start a saga, and before Boot suspends the application's pool in phase 0.
     */
    private static final int PHASE = 1;

    private final JdbcSagaStore store;
    private volatile boolean running;

    SagaStoreLifecycle(JdbcSagaStore store) {
        this.store = store;
    }

    @Override
    public void start() {
        store.resume();
        running = true;
    }

    @Override
    public void stop() {
        running = false;
        store.suspend();
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    @Override
    public int getPhase() {
        return PHASE;
    }
}
