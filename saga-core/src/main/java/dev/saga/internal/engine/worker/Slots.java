package dev.saga.internal.engine.worker;

import dev.saga.internal.engine.shared.EngineSettings;
import dev.saga.internal.store.Claim;
import dev.saga.internal.store.SagaRow;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Limits how many sagas a node runs at once, and how much heap they take, and shares both among the saga names. Each
 * running saga holds one {@link Slot}. Free slots go to the name that runs the fewest sagas, and some are held back for
 * the other names, so that neither a flood nor a slow participant starves them. This object's monitor guards all its
 * state, with that of its lanes and slots.
 */
final class Slots {
    private static final int LARGEST_CLAIM = 256;
    private static final int LARGEST_ROUTINE_CLAIM = 32;

    /** A running saga needs many times its stored text: copies of it, its objects, and trees to compare them. */
    private static final int HEAP_PER_STORED_BYTE = 128;

    /** The store may count bytes, and a character has up to three. */
    private static final int MAX_BYTES_PER_CHAR = 3;

    /** Slots that are set aside for one claim, until the store has answered it. */
    record Reservation(long number, int limit, long maxBytes, List<Claim.Quota> quotas) {

        /** Whether the claim may have stopped at its bytes. */
        boolean isFilledBy(List<SagaRow> rows) {
            return rows.stream().mapToLong(row -> row.context().length()).sum() * MAX_BYTES_PER_CHAR >= maxBytes;
        }
    }

    /** The slots and the bytes that one saga name uses. */
    private static final class Lane {
        final String name;
        final int limit;
        int running;
        int reserved;
        long bytes;
        long lastServed;

        /** The table may hold due sagas of this name. */
        boolean wanted;

        /** The table is known to hold due sagas of this name, so new starts must queue behind them. */
        boolean backlogged;

        Lane(String name, int limit) {
            this.name = name;
            this.limit = limit;
        }
    }

    private final Map<String, Lane> lanes = new LinkedHashMap<>();
    private final Set<Slot> taken;
    private final DeclinedMarks declined;
    private final int concurrency;
    private final long maxBytes;

    /** How many slots each name is guaranteed, however busy another name is. */
    private final int guaranteed;

    private int running;
    private int reserved;
    private long bytes;
    private int idleLanes;

    /** How many guaranteed slots are unused, over all names. */
    private int unusedGuaranteed;

    private long reservations;
    private boolean closed;

    Slots(Set<String> names, DeclinedMarks declined, EngineSettings settings, long maxHeapBytes) {
        this.declined = declined;
        this.concurrency = settings.concurrency();
        this.taken = new LinkedHashSet<>(2 * Math.min(concurrency, 1 << 16));
        this.maxBytes = maxHeapBytes / HEAP_PER_STORED_BYTE;
        this.guaranteed = concurrency / 8;
        for (String name : names) {
            lanes.put(name, new Lane(name, settings.limits().getOrDefault(name, concurrency)));
        }
        this.idleLanes = lanes.size();
        this.unusedGuaranteed = guaranteed * lanes.size();
    }

    /** Takes a slot for a new saga, unless sagas that already wait in the table should get it. */
    synchronized @Nullable Slot tryTake(String name, long size) {
        Lane lane = lane(name);
        if (closed || lane.backlogged || freeSlots(lane) == 0) {
            return null;
        }
        for (Lane other : lanes.values()) {
            if (other.backlogged
                    && other.running < lane.running
                    && other.running < other.limit
                    && freeBytes(other) > 0) {
                return null;
            }
        }
        return occupy(lane, size);
    }

    /** Harmless if it was released before. */
    synchronized void release(Slot slot) {
        if (taken.remove(slot)) {
            count(lane(slot.name), -1, -slot.bytes);
        }
    }

    synchronized void resize(Slot slot, long size) {
        if (taken.contains(slot)) {
            count(lane(slot.name), 0, size - slot.bytes);
            slot.bytes = size;
        }
    }

    /** Releases the slots that no saga holds now, and none held at the last call: a full heap has lost their sagas. */
    synchronized void releaseLost(Set<Slot> held) {
        for (Slot slot : List.copyOf(taken)) {
            boolean wasUnheld = slot.unheld;
            slot.unheld = !held.contains(slot);
            if (wasUnheld && slot.unheld) {
                release(slot);
            }
        }
    }

    synchronized void want(String name) {
        Lane lane = lanes.get(name);
        if (lane != null) {
            lane.wanted = true;
        }
    }

    synchronized void wantAll() {
        for (Lane lane : lanes.values()) {
            lane.wanted = true;
            // With no free slot the table is not polled, so assume a backlog and keep the next slot for it.
            lane.backlogged |= reserved == 0 && freeSlots(lane) == 0;
        }
    }

    synchronized boolean canClaim() {
        for (Lane lane : lanes.values()) {
            if (lane.wanted && !closed && freeSlots(lane) > 0) {
                return true;
            }
        }
        return false;
    }

    synchronized Optional<Reservation> reserve() {
        cancelReservation();
        List<Lane> asked = lanes.values().stream()
                .filter(lane -> lane.wanted && !closed && freeSlots(lane) > 0)
                .sorted(Comparator.<Lane>comparingInt(lane -> lane.running).thenComparingLong(lane -> lane.lastServed))
                .toList();
        if (asked.isEmpty()) {
            return Optional.empty();
        }
        int free = asked.stream().mapToInt(this::freeSlots).max().orElseThrow();
        // A routine poll mostly finds nothing, so it leaves half of the free slots to new starts.
        int limit = asked.stream().anyMatch(lane -> lane.backlogged)
                ? Math.min(free, LARGEST_CLAIM)
                : Math.min((free + 1) / 2, LARGEST_ROUTINE_CLAIM);
        List<Claim.Quota> quotas = new ArrayList<>();
        for (Lane lane : asked) {
            lane.reserved = Math.min(freeSlots(lane), limit);
            lane.wanted = false;
            quotas.add(new Claim.Quota(lane.name, declined.of(lane.name), lane.reserved));
        }
        reserved = limit;
        long size = asked.stream().mapToLong(this::freeBytes).max().orElseThrow();
        return Optional.of(new Reservation(reservations, limit, size, quotas));
    }

    /** The most sagas of one of these names that may begin now. */
    synchronized int freeFor(Set<String> names) {
        return closed
                ? 0
                : names.stream().mapToInt(name -> freeSlots(lane(name))).max().orElse(0);
    }

    /** For a claim that takes sagas of these names in one order, so that all of them may be of any one name. */
    synchronized Optional<Reservation> reserveHeld(Set<String> names, int most) {
        cancelReservation();
        List<Lane> asked = names.stream()
                .map(this::lane)
                .filter(lane -> !closed && freeSlots(lane) > 0)
                .toList();
        int limit = Math.min(
                Math.min(most, LARGEST_CLAIM),
                asked.stream().mapToInt(this::freeSlots).min().orElse(0));
        if (limit == 0) {
            return Optional.empty();
        }
        asked.forEach(lane -> lane.reserved = limit);
        reserved = limit;
        return Optional.of(new Reservation(
                reservations,
                limit,
                asked.stream().mapToLong(this::freeBytes).max().orElseThrow(),
                asked.stream()
                        .map(lane -> new Claim.Quota(lane.name, Set.of(), limit))
                        .toList()));
    }

    /** As {@link #settle}, for {@link #reserveHeld}, whose claim says nothing about the sagas that are due. */
    synchronized List<Slot> settleHeld(Reservation reservation, List<SagaRow> rows) {
        if (reservation.number() != reservations) {
            return List.of();
        }
        cancelReservation();
        return occupy(rows);
    }

    /** Frees the slots of a claim that is no longer waited for. */
    synchronized void cancelReservation() {
        reservations++;
        reserved = 0;
        for (Lane lane : lanes.values()) {
            lane.reserved = 0;
        }
    }

    /**
     * Turns the reservation into a slot for each row, in their order; into none if it was cancelled. A name that got as
     * many rows as it could take is polled again at once.
     */
    synchronized List<Slot> settle(Reservation reservation, List<SagaRow> rows) {
        if (reservation.number() != reservations) {
            return List.of();
        }
        cancelReservation();
        boolean full = reservation.isFilledBy(rows);
        int left = reservation.limit();
        for (Claim.Quota quota : reservation.quotas()) {
            Lane lane = lane(quota.name());
            int count = (int)
                    rows.stream().filter(row -> row.name().equals(lane.name)).count();
            boolean cutShort = full || count >= Math.min(quota.limit(), left);
            left -= count;
            lane.wanted |= cutShort;
            lane.backlogged = cutShort && (count > 0 || lane.backlogged);
            lane.lastServed = count > 0 ? reservations : lane.lastServed;
        }
        return occupy(rows);
    }

    /** The most stored text that this node works on at once. */
    long maxBytes() {
        return maxBytes;
    }

    synchronized int busy() {
        return running;
    }

    synchronized boolean isIdle() {
        return running == 0 && reserved == 0;
    }

    synchronized void close() {
        closed = true;
    }

    /** How many more sagas of this name may run now, after the slots that are held back for other names. */
    private int freeSlots(Lane lane) {
        if (freeBytes(lane) <= 0) {
            return 0;
        }
        int free = concurrency - running - reserved;
        boolean idle = lane.running == 0;
        int ownGuaranteed = Math.max(0, guaranteed - lane.running);
        int keptForIdle = Math.min(guaranteed, idleLanes - (idle ? 1 : 0));
        int keptForOthers = Math.max(keptForIdle, Math.min(2 * guaranteed, unusedGuaranteed - ownGuaranteed));
        int share = Math.max(free - keptForOthers, Math.min(free - keptForIdle, ownGuaranteed));
        share = Math.max(share, idle ? Math.min(free, 1) : 0);
        return Math.max(0, Math.min(share, lane.limit - lane.running - lane.reserved));
    }

    /** Large sagas of one name can use up the node's bytes, but not another name's even share of them. */
    private long freeBytes(Lane lane) {
        return Math.max(maxBytes - bytes, maxBytes / lanes.size() - lane.bytes);
    }

    private List<Slot> occupy(List<SagaRow> rows) {
        return rows.stream()
                .map(row -> occupy(lane(row.name()), Slot.bytesOf(row)))
                .toList();
    }

    private Slot occupy(Lane lane, long size) {
        Slot slot = new Slot(lane.name, size);
        taken.add(slot);
        count(lane, 1, size);
        return slot;
    }

    private void count(Lane lane, int slots, long size) {
        idleLanes -= lane.running == 0 ? 1 : 0;
        unusedGuaranteed -= Math.max(0, guaranteed - lane.running);
        lane.running += slots;
        idleLanes += lane.running == 0 ? 1 : 0;
        unusedGuaranteed += Math.max(0, guaranteed - lane.running);
        running += slots;
        lane.bytes += size;
        bytes += size;
    }

    private Lane lane(String name) {
        return Objects.requireNonNull(lanes.get(name));
    }
}
