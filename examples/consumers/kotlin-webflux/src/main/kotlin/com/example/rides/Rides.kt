package com.example.rides

import dev.saga.IdempotencyGuard
import dev.saga.IdempotencyKey
import dev.saga.SagaManager
import dev.saga.SagaStatus
import java.time.Duration
import org.springframework.beans.factory.getBean
import org.springframework.boot.autoconfigure.SpringBootApplication
import org.springframework.boot.runApplication
import org.springframework.web.bind.annotation.PostMapping
import org.springframework.web.bind.annotation.RequestBody
import org.springframework.web.bind.annotation.RequestHeader
import org.springframework.web.bind.annotation.RestController
import org.springframework.web.client.RestClient
import reactor.core.publisher.Mono
import reactor.core.scheduler.Schedulers

@RestController
class RideController(private val sagas: SagaManager) {
    @PostMapping("/rides")
    fun book(@RequestBody ride: Ride, @RequestHeader("Idempotency-Key") header: String): Mono<String> =
        Mono.fromCallable { sagas.start(RideSaga::class.java, ride, IdempotencyKey.fromHeader(header)).sagaId() }
            .subscribeOn(Schedulers.boundedElastic())
}

@SpringBootApplication(proxyBeanMethods = false)
class Rides

fun main() = runApplication<Rides>().use { context ->
    val sagas = context.getBean<SagaManager>()
    val http = RestClient.create("http://127.0.0.1:${context.environment.getProperty("local.server.port")}")
    fun book(key: String, ride: Ride): String = http.post().uri("/rides").header("Idempotency-Key", key).body(ride)
        .exchangeForRequiredValue { _, reply -> reply.body.reader().readText() }
    fun end(id: String) = sagas.await(id, Duration.ofSeconds(60)).status()

    val ride = Ride("Ada", 12, isShared = true)
    val id = book("r-1", ride)
    expect(id, book("\"r-1\"", ride))
    expect(SagaStatus.COMPLETED, end(id))
    expect(ride.copy(driver = "Kim"), sagas.context(RideSaga::class.java, id))
    expect(true, "urn:saga:problem:idempotency-conflict" in book("r-1", ride.copy(fare = 13)))
    expect(true, "urn:saga:problem:invalid-idempotency-key" in book("\"open", ride))
    expect(SagaStatus.COMPENSATED, end(book("r-2", Ride("Bo", 500))))
    expect(listOf("assign Ada", "charge 12", "assign Bo", "release Kim"), context.getBean<Fleet>().calls)

    // Unlike the kit's guard, this one stores its results in the database, with the application's JSON modules.
    val guard = context.getBean<IdempotencyGuard>()
    var works = 0
    repeat(2) {
        guard.once(IdempotencyKey.of("unit"), Unit::class.java) { works += 1 }
        expect(null, guard.once(IdempotencyKey.of("null"), String::class.java) { works += 1; null })
    }
    expect(2, works)
}

private fun expect(expected: Any?, actual: Any?) = check(expected == actual) { "Expected $expected, not $actual" }
