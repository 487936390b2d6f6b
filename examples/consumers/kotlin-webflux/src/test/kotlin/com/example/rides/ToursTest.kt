package com.example.rides

import dev.saga.IdempotencyConflictException
import dev.saga.IdempotencyKey
import dev.saga.KeyVoidedException
import dev.saga.SagaFailure
import dev.saga.SagaParticipant
import dev.saga.SagaQuery
import dev.saga.SagaStatus.COMPENSATED
import dev.saga.SagaStatus.COMPLETED
import dev.saga.SagaStatus.STUCK
import dev.saga.SignalOutcome.ACCEPTED
import dev.saga.SignalOutcome.DUPLICATE
import dev.saga.SignalOutcome.TOO_LATE
import dev.saga.test.Fault
import dev.saga.test.SagaTestKit
import java.time.Duration
import kotlin.jvm.optionals.getOrNull
import kotlin.test.AfterTest
import kotlin.test.Test
import kotlin.test.assertEquals
import kotlin.test.assertFailsWith
import kotlin.test.assertFalse
import kotlin.test.assertNull
import kotlin.test.assertTrue

/** Shows that the API's lambdas, generics and nullness suit Kotlin. */
class ToursTest {
    private val kit = SagaTestKit()
    private val sagas = kit.manager()
    private val operations = kit.operations()
    private val guard = kit.guard()
    private val depot = Depot(guard)
    private val tours = TourSaga(depot)
    private val key = IdempotencyKey.of("k-1")

    @AfterTest
    fun forgetTheTenant() = Tenant.current.remove()

    @Test
    fun `items keep their results, and a lost reply books nothing twice`() {
        kit.inject("seat[1]", Fault.lostReply().times(1))

        val run = kit.start(tours, Tour("t-1")).runToEnd().assertStatus(COMPLETED)

        assertSeen("voucher t-1", "book seat of Ada", "book seat of Bo", "depart t-1")
        assertEquals(mapOf("Ada" to 1, "Bo" to 2), run.context().seats)
        assertEquals(listOf(1, 2), run.details().steps().single { it.name() == "seat" }.items().map { it.attempts() })
    }

    @Test
    fun `the tenant reaches later steps and compensations`() {
        kit.propagate(Tenant).inject("depart", Fault.rejected())
        Tenant.current.set("acme")
        val run = kit.start(tours, Tour("t-1", listOf("Ada")))
        Tenant.current.set("other")
        depot.seen.clear()

        run.runToEnd().assertStatus(COMPENSATED)

        assertSeen("acme: cancel seat of Ada", "acme: sorry for tour t-1")
        assertEquals(mapOf("tenant" to "acme"), run.details().captured())
    }

    @Test
    fun `a label that is null is no label`() {
        val alone = kit.start(tours, Tour("t-1", listOf("Ada")))
        val group = kit.start(tours, Tour("t-2"))

        assertEquals(mapOf("tour" to "t-1"), alone.execution().labels())
        assertEquals(group.sagaId(), sagas.findByLabel("voucher", "v-t-2").single().sagaId())
        assertEquals(alone.sagaId(), find { withLabel("tour", "t-1") }.single().sagaId())
    }

    @Test
    fun `tours of one bus take turns, and one without a bus takes none`() {
        val (first, second, walk) = listOf(Tour("t-1", bus = "b"), Tour("t-2", bus = "b"), Tour("t-3"))
            .map { kit.start(tours, it.copy(riders = emptyList())) }

        assertSeen("voucher t-1", "voucher t-3")
        assertEquals(first.sagaId(), second.details().turn().getOrNull()?.waitsFor()?.getOrNull())
        assertNull(walk.details().turn().getOrNull())
        second.runToEnd().assertStatus(COMPLETED)
    }

    @Test
    fun `the guard runs a work without a result once, and never after its undo`() {
        repeat(2) { guard.once(key, "Ada", Unit::class.java) { depot.tell("book") } }
        assertFailsWith<IdempotencyConflictException> { guard.once(key, "Bo", Unit::class.java) { depot.tell("book") } }

        assertEquals(listOf(true, false), List(2) { guard.undo(key) { depot.tell("cancel") } })
        assertFailsWith<KeyVoidedException> { guard.once(key, Unit::class.java) { depot.tell("book") } }
        assertSeen("book", "cancel")
    }

    @Test
    fun `the guard repeats a null and a primitive`() {
        assertNull(guard.once(key, String::class.java) { null })
        assertNull(guard.once<String?>(key, String::class.java) { "late" })

        assertEquals(listOf(0, 0), List(2) { n -> guard.once(key.child("seat"), Int::class.java) { n } })
    }

    @Test
    fun `children and items give their results, or are caught`() {
        kit.deploy(TicketSaga(depot))
            .inject("guide/print", Fault.rejected())
            .inject("riders[1]/print", Fault.rejected())
            .inject("greet[1]", Fault.throwing(IllegalArgumentException("Not here")))

        val run = kit.start(OutingSaga(depot), Tour("t-1")).runToEnd().assertStatus(COMPLETED)

        assertSeen("book driver", "book Ada", "greet Ada")
        assertEquals(listOf("guide REJECTED", "${Ticket("Ada", true)}", "Bo stays", "Bo REJECTED"), run.context().notes)
        val children = find { withParent(run.sagaId()) }
        assertEquals(List(4) { run.sagaId() }, children.map { it.parentId().getOrNull() })
        val places = children.map { operations.details(it.sagaId()).get().parent().get() }
        assertEquals(
            setOf("driver" to -1, "guide" to -1, "riders" to 0, "riders" to 1),
            places.map { it.step() to it.item().orElse(-1) }.toSet(),
        )
    }

    @Test
    fun `a fallback, a poll and the first of two waits`() {
        kit.inject("lunch", Fault.rejected()).whenAwaiting("accepted", "yes")

        val run = kit.start(CharterSaga(depot), Tour("t-1")).runToEnd().assertStatus(COMPLETED)

        assertSeen("book bus", "book driver")
        assertEquals(listOf("no lunch", "round 1", "round 2", "yes"), run.context().notes)
    }

    @Test
    fun `both undos of a group go out before either is confirmed`() {
        kit.inject("locate", Fault.rejected())

        val run = kit.start(CharterSaga(depot), Tour("t-1"))

        assertEquals(setOf("lunch"), depot.booked)
        assertEquals(listOf(ACCEPTED, ACCEPTED), listOf("bus", "driver").map { run.signal("$it-freed", it) })
        assertEquals(listOf("bus", "driver"), run.assertStatus(COMPENSATED).context().notes)
    }

    @Test
    fun `a message key tells a redelivery from a second payment`() {
        val run = kit.start(FareSaga(depot), Fare())

        val answers = listOf("m-1", "m-1", "m-2").map { sagas.signal(run.sagaId(), "paid", 50, IdempotencyKey.of(it)) }

        assertEquals(listOf(ACCEPTED, DUPLICATE, ACCEPTED), answers)
        assertEquals(TOO_LATE, run.signal("paid", 50, IdempotencyKey.of("m-3")))
        assertSeen("receipt 100")
    }

    @Test
    fun `a wait for many signals gets each of the kit's payloads once`() {
        kit.whenAwaiting("paid", 30, 40)

        val run = kit.start(FareSaga(depot), Fare())

        run.assertContext(Fare(paid = 70))
        assertEquals(2, run.details().steps().first().acceptedSignals().asInt)
        assertSeen()
    }

    @Test
    fun `awaitAsync ends once an overdue fare is refunded`() {
        kit.whenAwaiting("refunded", true)
        val due = kit.clock().instant() + HOUR
        val run = kit.start(FareSaga(depot), Fare(due = due))
        run.signal("paid", 70)

        val status = sagas.awaitAsync(run.sagaId(), HOUR + MINUTE).thenApply { it.status() }

        assertFalse(status.isDone)
        assertEquals(COMPENSATED, status.join())
        run.assertContext(Fare(70, due, refunded = true))
        assertSeen("refund 70")
    }

    @Test
    fun `a paused participant sees nothing until it is resumed`() {
        kit.deploy(tours)
        assertTrue(operations.pause("depot", "olga", "Repairs"))

        val run = kit.start(tours, Tour("t-1")).advance(DAY)

        assertSeen("voucher t-1")
        assertEquals(setOf("depot"), run.details().holds().map { it.participant() }.toSet())
        with(participant("depot")) {
            assertEquals(SagaParticipant.State.PAUSED, state())
            assertEquals(1, heldSagas())
            assertEquals("Repairs", lastDecision().getOrNull()?.reason())
        }
        assertTrue(operations.resume("depot", "olga", "Done"))
        run.runToEnd().assertStatus(COMPLETED)
        assertEquals(setOf("seat of Ada", "seat of Bo"), depot.booked)
    }

    @Test
    fun `a participant with limits is called again after its outage`() {
        val tickets = TicketSaga(depot)
        kit.deploy(tickets).maxConcurrent("printer", 2).maxPerSecond("printer", 50.0).maxOutage("printer", DAY)
        kit.takeDown("printer", Duration.ofMinutes(10))
        val riders = List(12) { "rider $it" }

        val runs = riders.map { kit.start(tickets, Ticket(it)) }
        kit.advance(MINUTE)

        with(participant("printer")) {
            assertEquals(SagaParticipant.State.DOWN, state())
            assertEquals(Triple(2, 50.0, DAY), Triple(maxConcurrent().asInt, maxPerSecond().asDouble, maxOutage()))
        }
        assertSeen()
        runs.forEach { it.runToEnd().assertStatus(COMPLETED) }
        assertEquals(riders.toSet(), depot.booked)
    }

    @Test
    fun `a stuck item is found by its failure`() {
        kit.inject("depart", Fault.rejected()).injectIntoCompensation("seat[1]", Fault.rejected())
        kit.start(tours, Tour("t-1")).runToEnd().assertStatus(STUCK)

        val stuck = find { withFailureStep("seat").withFailureInCompensation(true).withFailureKind(SagaFailure.Kind.REJECTED) }

        assertEquals(1, stuck.single().incidents().single().item().asInt)
        assertEquals(setOf("seat of Bo"), depot.booked)
    }

    @Test
    fun `no fault and no late call leaves a booking behind`() {
        val scenarios = kit.tryLateCalls().explore {
            depot.booked.clear()
            val run = kit.start(TicketSaga(depot), Ticket("Ada")).runToEnd()

            assertEquals(run.status() == COMPLETED, "Ada" in depot.booked)
        }

        assertTrue(scenarios.any { "arrives after its compensation" in it })
    }

    @Test
    fun `a plain kit stores value classes, as the application does`() {
        kit.start(PassSaga(depot), Pass(PassId("p-1"))).assertStatus(COMPLETED)

        assertSeen("issue p-1")
    }

    private fun assertSeen(vararg calls: String) = assertEquals(calls.toList(), depot.seen)

    private fun find(filters: SagaQuery.() -> SagaQuery) = operations.search(SagaQuery.all().filters()).sagas()

    private fun participant(name: String) = operations.participants().single { it.name() == name }
}
