package com.example.shop;

import dev.saga.SagaPropagator;
import java.util.Map;
import org.springframework.stereotype.Component;

@Component
class Tenants implements SagaPropagator {
    static final ThreadLocal<String> CURRENT = new ThreadLocal<>();

    @Override
    public Map<String, String> capture() {
        String tenant = CURRENT.get();
        return tenant == null ? Map.of() : Map.of("tenant", tenant);
    }

    @Override
    public AutoCloseable restore(Map<String, String> captured) {
        CURRENT.set(captured.get("tenant"));
        return CURRENT::remove;
    }
}
