package com.example.shop;

import dev.saga.Saga;
import dev.saga.SagaDefinition;
import dev.saga.StepContext;
import dev.saga.spring.http.SagaClientInterceptor;
import org.springframework.core.env.Environment;
import org.springframework.http.HttpMethod;
import org.springframework.http.client.JdkClientHttpRequestFactory;
import org.springframework.stereotype.Component;
import org.springframework.web.client.RestClient;

@Component
class ParcelSaga implements SagaDefinition<Parcel> {
    private final RestClient http = RestClient.builder()
            .requestFactory(new JdkClientHttpRequestFactory())
            .requestInterceptor(new SagaClientInterceptor())
            .build();
    private final Environment environment;

    ParcelSaga(Environment environment) {
        this.environment = environment;
    }

    @Override
    public Saga<Parcel> define() {
        return Saga.named("parcel", Parcel.class)
            .step("book", this::book)
                .compensate((parcel, step) -> send(HttpMethod.POST, "cancellations", parcel))
                .calls("carrier")
            .build();
    }

    /** A refused PUT is a rejection only if the interceptor finds the client's own response inside Spring's. */
    private void book(Parcel parcel, StepContext step) {
        send(HttpMethod.PUT, "bookings", parcel);
    }

    private void send(HttpMethod method, String path, Parcel parcel) {
        http.method(method)
                .uri("http://127.0.0.1:{port}/carrier/{path}", environment.getProperty("local.server.port"), path)
                .header("Tenant", Tenants.CURRENT.get())
                .body(parcel)
                .retrieve()
                .toBodilessEntity();
    }
}
