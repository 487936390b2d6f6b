package dev.saga.jdbc.internal;

import static dev.saga.jdbc.internal.Rows.LEASE;
import static dev.saga.jdbc.internal.Rows.NEVER;
import static dev.saga.jdbc.internal.Rows.PAST;
import static dev.saga.jdbc.internal.Rows.claim;
import static dev.saga.jdbc.internal.Rows.get;
import static dev.saga.jdbc.internal.Rows.reread;
import static dev.saga.jdbc.internal.Rows.step;
import static dev.saga.jdbc.internal.Rows.stored;
import static dev.saga.jdbc.internal.Rows.together;
import static dev.saga.jdbc.internal.Rows.unique;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.saga.SagaStatus;
import dev.saga.internal.store.ParticipantRow;
import dev.saga.internal.store.SagaRow;
import dev.saga.internal.store.Schedule;
import dev.saga.internal.store.SharingStore;
import dev.saga.internal.store.SideRows;
import dev.saga.internal.store.SideRows.Move;
import dev.saga.jdbc.testing.TestDatabase;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.jdbc.core.JdbcTemplate;

/** Participants' rows, the queues of held sagas, and the queues of exclusive ones. */
@ParameterizedClass
@EnumSource(TestDatabase.class)
class SharingTablesTest extends DatabaseFixture {
    private final String participant = unique();
    private final String name = unique();
    private final String queue = unique();

    private HikariDataSource pool;
    private JdbcSagaStore store;
    private SharingStore sharing;

    @BeforeEach
    void openStore() {
        pool = pool(4);
        store = open(pool);
        sharing = store.sharing();
    }

    @Test
    void ofRacingWritesToAParticipantOneApplies() {
        for (long version : new long[] {0, 1}) {
            assertThat(together(8, i -> get(sharing.replaceState(participant, version, "state " + i))))
                    .containsOnlyOnce(true);
        }

        assertThat(row().version()).isEqualTo(2);
    }

    @Test
    void aPauseIsKeptApartFromTheState() {
        get(sharing.replaceState(participant, 0, "first"));

        assertThat(get(sharing.setPaused(participant, false, "olga", "No change.")))
                .isFalse();
        assertThat(together(4, i -> get(sharing.setPaused(participant, true, "Zoë 😀", "'; --"))))
                .containsOnlyOnce(true);
        assertThat(get(sharing.replaceState(participant, 1, "second"))).isTrue();

        assertThat(row())
                .isEqualTo(new ParticipantRow(participant, 2, "second", true, row().decidedAt(), "Zoë 😀", "'; --"));
        assertThat(row().decidedAt()).isBetween(store.now() - 60_000, store.now() + 1_000);
    }

    @Test
    void heldSagasAreClaimedByTheirPlaceOrForATrialByTheirTrialPlace() {
        SagaRow third = held(name, 30, 1);
        SagaRow first = held(name, 10, 3);
        SagaRow second = held(name, 20, 2);
        held(unique(), 0, 0);

        assertThat(get(sharing.queues(Map.of(participant, Set.of(name), unique(), Set.of(name))))
                        .values())
                .containsExactlyInAnyOrder(new SharingStore.Queue(3, 10), SharingStore.Queue.EMPTY);
        assertThat(get(sharing.held())).contains(new SharingStore.Held(participant, name, 3, PAST + 10));
        assertThat(claimed(1, true)).containsExactly(third.id());
        assertThat(claimed(5, false)).containsExactly(first.id(), second.id());
        assertThat(reread(store, first).dueAt()).isLessThan(NEVER);
        assertThat(get(sharing.held())).noneMatch(held -> held.sagaName().equals(name));
    }

    @Test
    void racingClaimsTakeEachHeldSagaOnce() {
        List<String> ids = together(40, i -> held(name, i, i).id());

        List<String> taken = together(8, i -> claimed(5, false)).stream()
                .flatMap(List::stream)
                .toList();

        assertThat(Stream.concat(taken.stream(), claimed(40, false).stream())).containsExactlyInAnyOrderElementsOf(ids);
    }

    @Test
    void aClaimPassesOverAHeldSagaThatIsLocked() {
        SagaRow locked = held(name, 1, 1);
        SagaRow next = held(name, 2, 2);
        holdOpen(pool, () -> get(store.modify(locked.id(), row -> Optional.of(step(row)))));

        assertThat(claimed(1, false)).containsExactly(next.id());
    }

    @Test
    void aHoldIsReplacedAndDroppedOnlyWithItsSagasWrite() {
        SagaRow row = held(name, 1, 1);

        assertThat(get(store.checkpoint(step(row).with(hold(row, new SideRows.Entry(name, 7, 7, PAST))))))
                .isTrue();
        assertThat(get(store.checkpoint(step(row).with(hold(row, null)))))
                .as("stale")
                .isFalse();
        assertThat(head()).isEqualTo(new SharingStore.Queue(1, 7));
        assertThat(get(store.checkpoint(step(reread(store, row)).with(hold(row, null)))))
                .isTrue();
        assertThat(head()).isEqualTo(SharingStore.Queue.EMPTY);
    }

    @Test
    void ofRacingSagasOneGetsTheTurnAndTheOthersWriteNothing() {
        List<SagaRow> rows = Stream.generate(this::joined).limit(8).toList();
        assertThat(first()).isEqualTo(rows.get(0).id());

        List<Boolean> took = together(7, i -> move(rows.get(i + 1), Move.TAKE));
        if (!took.contains(true)) {
            // All may have been refused for meeting each other's locks.
            assertThat(move(rows.get(1), Move.TAKE)).isTrue();
        }

        SagaRow holder = rows.stream()
                .filter(row -> reread(store, row).version() == 1)
                .reduce((one, another) -> {
                    throw new AssertionError("Two have the turn.");
                })
                .orElseThrow();
        assertThat(first()).isEqualTo(holder.id());
        assertThat(move(rows.get(0), Move.TAKE)).isFalse();
        assertThat(move(holder, Move.LEAVE)).isTrue();
        assertThat(first()).isEqualTo(rows.get(0).id());
        assertThat(move(rows.get(0), Move.TAKE)).isTrue();
    }

    @Test
    void aStartThatCommitsLateNeitherHoldsUpNorJoinsTheSagaThatHasTheTurn() {
        List<SagaRow> late = new ArrayList<>();
        OpenTransaction transaction = holdOpen(pool, () -> late.add(joined()));
        SagaRow earlier = joined();
        assertThat(move(earlier, Move.TAKE)).isTrue();
        assertThat(move(earlier, Move.LEAVE)).isTrue();
        SagaRow prompt = joined();

        assertThat(first()).isEqualTo(prompt.id());
        assertThat(move(prompt, Move.TAKE)).isTrue();
        transaction.end(true);

        assertThat(first()).isEqualTo(prompt.id());
        assertThat(move(late.get(0), Move.TAKE)).isFalse();
    }

    @Test
    void tidyingFindsAQueueWhoseSagaEndedOrVanishedWithoutPassingTheTurnOn() {
        SagaRow deleted = joined();
        SagaRow ended = joined();
        SagaRow waiting = joined();
        move(deleted, Move.TAKE);
        get(store.checkpoint(step(reread(store, ended)).with(hold(ended, new SideRows.Entry(name, 1, 1, PAST)))));
        get(store.checkpoint(Rows.update(reread(store, ended), SagaStatus.ABANDONED, new Schedule.End(PAST))));
        assertThat(get(sharing.tidy())).doesNotContain(queue);

        new JdbcTemplate(pool).update("DELETE FROM sagas WHERE idempotency_key = ?", deleted.key());

        assertThat(get(sharing.tidy())).contains(queue);
        assertThat(first()).isEqualTo(waiting.id());
        assertThat(move(waiting, Move.TAKE)).isTrue();
        assertThat(head()).isEqualTo(SharingStore.Queue.EMPTY);
    }

    @Test
    void startsInsideAndOutsideTransactionsQueueInOneOrder() {
        List<SagaRow> rows = IntStream.range(0, 6)
                .mapToObj(i -> i % 2 == 0 ? joined() : transactions(pool).execute(status -> joined()))
                .toList();

        for (SagaRow row : rows) {
            assertThat(first()).isEqualTo(row.id());
            assertThat(move(row, Move.LEAVE)).isTrue();
        }
    }

    @Test
    void theFirstOfEachQueueIsFoundBesideLongOnes() {
        Map<String, String> firsts = new HashMap<>();
        for (int length : List.of(70, 1, 70, 2)) {
            String other = unique();
            for (int i = 0; i < length; i++) {
                SagaRow row = Rows.due(name, NEVER);
                get(store.insert(
                        row,
                        SideRows.NONE.withQueues(row.key(), List.of(), new SideRows.TurnChange(Move.JOIN, other)),
                        LEASE));
                firsts.putIfAbsent(other, row.id());
            }
        }

        assertThat(get(sharing.firstInQueues(firsts.keySet()))).isEqualTo(firsts);
    }

    private ParticipantRow row() {
        return get(sharing.participants()).stream()
                .filter(row -> row.name().equals(participant))
                .findAny()
                .orElseThrow();
    }

    private SagaRow held(String sagaName, long place, long trialPlace) {
        SagaRow row = stored(store, Rows.due(sagaName, NEVER));
        assertThat(get(store.checkpoint(
                        step(row).with(hold(row, new SideRows.Entry(sagaName, place, trialPlace, PAST + place))))))
                .isTrue();
        return reread(store, row);
    }

    private SideRows hold(SagaRow row, SideRows.Entry entry) {
        return SideRows.NONE.withQueues(row.key(), List.of(new SideRows.Hold(participant, entry)), null);
    }

    private SharingStore.Queue head() {
        return get(sharing.queues(Map.of(participant, Set.of(name)))).get(participant);
    }

    private List<String> claimed(int limit, boolean forTrial) {
        return get(sharing.claimHeld(claim(name, limit), participant, forTrial)).stream()
                .map(SagaRow::id)
                .toList();
    }

    private SagaRow joined() {
        SagaRow row = Rows.due(name, NEVER);
        assertThat(get(store.insert(row, turn(row, Move.JOIN), LEASE))).isEmpty();
        return row;
    }

    private boolean move(SagaRow row, Move move) {
        return get(store.checkpoint(step(reread(store, row)).with(turn(row, move))));
    }

    private SideRows turn(SagaRow row, Move move) {
        return SideRows.NONE.withQueues(row.key(), List.of(), new SideRows.TurnChange(move, queue));
    }

    private String first() {
        return get(sharing.firstInQueues(List.of(unique(), queue))).get(queue);
    }
}
