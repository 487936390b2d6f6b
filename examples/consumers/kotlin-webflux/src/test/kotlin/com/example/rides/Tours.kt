package com.example.rides

import dev.saga.IdempotencyGuard
import dev.saga.RetryPolicy
import dev.saga.Saga
import dev.saga.SagaDefinition
import dev.saga.SagaPropagator
import dev.saga.StepContext
import java.time.Duration
import java.time.Instant

val MINUTE: Duration = Duration.ofMinutes(1)
val HOUR: Duration = Duration.ofHours(1)
val DAY: Duration = Duration.ofDays(1)

data class Tour(
    val id: String,
    val riders: List<String> = listOf("Ada", "Bo"),
    val bus: String? = null,
    val voucher: String? = null,
    val seats: Map<String, Int> = emptyMap(),
    val notes: List<String> = emptyList(),
) {
    fun note(text: String) = copy(notes = notes + text)
}

data class Ticket(val holder: String, val printed: Boolean = false)

data class Fare(val paid: Int = 0, val due: Instant? = null, val refunded: Boolean = false)

object Tenant : SagaPropagator {
    val current = ThreadLocal<String?>()

    override fun capture() = current.get()?.let { mapOf("tenant" to it) }.orEmpty()

    override fun restore(captured: Map<String, String>): AutoCloseable {
        val before = current.get()
        current.set(captured["tenant"])
        return AutoCloseable { current.set(before) }
    }
}

/** A guarded participant, which notes each call that takes effect. */
class Depot(private val guard: IdempotencyGuard) {
    val seen = mutableListOf<String>()
    val booked = mutableSetOf<String>()

    fun tell(call: String) {
        seen += listOfNotNull(Tenant.current.get(), call).joinToString(": ")
    }

    fun book(what: String, step: StepContext) = guard.once(step.key(), what, Unit::class.java) {
        booked += what
        tell("book $what")
    }

    fun cancel(what: String, step: StepContext) = guard.undo(step.actionKey()) {
        booked -= what
        tell("cancel $what")
    }

    fun voucher(tour: Tour, step: StepContext): String? = guard.once(step.key(), String::class.java) {
        tell("voucher ${tour.id}")
        if (tour.riders.size > 1) "v-${tour.id}" else null
    }
}

class TourSaga(private val depot: Depot) : SagaDefinition<Tour> {
    override fun define() = Saga.named("tour", Tour::class.java)
        .label("tour", Tour::id)
        .label("voucher") { it.voucher }
        .exclusiveBy("bus") { it.bus }
        .onCompensated("apologise") { tour, step -> depot.tell("sorry for ${step.sagaName()} ${tour.id}") }
            .compensationRetry(RetryPolicy.none())
            .timeout(MINUTE)
            .calls("mail")
        .step("voucher", String::class.java, depot::voucher) { tour, voucher -> tour.copy(voucher = voucher) }
        .forEach("seat", String::class.java, Tour::riders, { _, rider, step ->
            depot.book("seat of $rider", step)
            step.item().asInt + 1
        }) { tour, rider, seat -> tour.copy(seats = tour.seats + (rider to seat)) }
            .compensate { _, rider, step -> depot.cancel("seat of $rider", step) }
            .retry(RetryPolicy.fixed(3, MINUTE))
            .calls("depot")
        .sleep("boarding", MINUTE)
        .step("depart") { tour, _ -> depot.tell("depart ${tour.id}") }
        .build()
}

class TicketSaga(private val depot: Depot) : SagaDefinition<Ticket> {
    override fun define() = Saga.named("ticket", Ticket::class.java)
        .step("print", { ticket, step -> depot.book(ticket.holder, step) }) { ticket, _ -> ticket.copy(printed = true) }
            .compensate { ticket, step -> depot.cancel(ticket.holder, step) }
            .calls("printer")
        .build()
}

class OutingSaga(private val depot: Depot) : SagaDefinition<Tour> {
    override fun define() = Saga.named("outing", Tour::class.java)
        .child("driver", TicketSaga::class.java) { Ticket("driver") }
        .child("guide", TicketSaga::class.java, { Ticket("guide") }) { tour, ticket -> tour.note("$ticket") }
            .onFailure { tour, failure -> tour.note("guide ${failure.kind()}") }
        .children("cooks", TicketSaga::class.java) { listOf(Ticket("cook")) }
            .onlyIf { it.riders.size > 2 }
        .children("riders", TicketSaga::class.java, { it.riders.map(::Ticket) }) { tour, ticket -> tour.note("$ticket") }
            .concurrency(1)
            .onFailure { tour, ticket, _ -> tour.note("${ticket.holder} stays") }
        .forEach("greet", String::class.java, { it.riders }) { _, rider, _ -> depot.tell("greet $rider") }
            .concurrency(2)
            .rejectOn(IllegalArgumentException::class.java)
            .onFailure { tour, rider, failure -> tour.note("$rider ${failure.kind()}") }
        .build()
}

class CharterSaga(private val depot: Depot) : SagaDefinition<Tour> {
    override fun define() = Saga.named("charter", Tour::class.java)
        .compensateInParallel()
        .parallel { group ->
            for (part in listOf("bus", "driver")) {
                group.step(part) { _, step -> depot.book(part, step) }
                    .compensate { _, step -> depot.cancel(part, step) }
                    .compensationConfirmedBy("$part-freed", String::class.java, HOUR, Tour::note)
            }
        }
        .step("lunch") { _, step -> depot.book("lunch", step) }
            .onFailure { tour, _ -> tour.note("no lunch") }
        .step("locate", Int::class.java, { _, step -> step.round() }) { tour, round -> tour.note("round $round") }
            .repeatUntil({ "round 2" in it.notes }, MINUTE, HOUR)
        .firstOf {
            it.awaitSignal("accepted", String::class.java, DAY, Tour::note)
                .sleep("silence", HOUR)
        }
        .build()
}

class FareSaga(private val depot: Depot) : SagaDefinition<Fare> {
    override fun define() = Saga.named("fare", Fare::class.java)
        .awaitSignal("paid", Int::class.java, DAY) { fare, amount -> fare.copy(paid = fare.paid + amount) }
            .until { it.paid >= 100 }
            .timeoutAt { it.due }
            .compensate { fare, _ -> depot.tell("refund ${fare.paid}") }
            .compensationConfirmedBy("refunded", Boolean::class.java, HOUR) { fare, done -> fare.copy(refunded = done) }
            .calls("bank")
        .step("receipt") { fare, _ -> depot.tell("receipt ${fare.paid}") }
        .build()
}

@JvmInline
value class PassId(val text: String)

data class Pass(val id: PassId)

class PassSaga(private val depot: Depot) : SagaDefinition<Pass> {
    override fun define() = Saga.named("pass", Pass::class.java)
        .step("issue") { pass, _ -> depot.tell("issue ${pass.id.text}") }
        .build()
}
