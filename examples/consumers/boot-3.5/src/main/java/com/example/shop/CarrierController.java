package com.example.shop;

import dev.saga.IdempotencyGuard;
import dev.saga.IdempotencyKey;
import dev.saga.StepRejectedException;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RestController;

/** A guarded participant, which the application calls on its own port. */
@RestController
class CarrierController {
    private final IdempotencyGuard guard;
    private final Ledger ledger;

    CarrierController(IdempotencyGuard guard, Ledger ledger) {
        this.guard = guard;
        this.ledger = ledger;
    }

    @PutMapping("/carrier/bookings")
    Parcel book(
            @RequestBody Parcel parcel,
            @RequestHeader("Idempotency-Key") IdempotencyKey key,
            @RequestHeader("Tenant") String tenant) {
        return guard.once(key, parcel, Parcel.class, () -> {
            ledger.write(parcel.delivery(), "book " + parcel.content() + " for " + tenant);
            if (parcel.content().equals("piano")) {
                throw new StepRejectedException("too-heavy", "No van takes a piano");
            }
            return parcel;
        });
    }

    @PostMapping("/carrier/cancellations")
    void cancel(
            @RequestBody Parcel parcel,
            @RequestHeader("Undo-Key") IdempotencyKey actionKey,
            @RequestHeader("Tenant") String tenant) {
        guard.undo(actionKey, () -> ledger.write(parcel.delivery(), "cancel " + parcel.content() + " for " + tenant));
    }
}
