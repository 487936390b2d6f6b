package dev.saga.jdbc.internal;

import static dev.saga.SagaStatus.COMPENSATING;
import static dev.saga.SagaStatus.COMPLETED;
import static dev.saga.SagaStatus.EXECUTING;
import static dev.saga.SagaStatus.STUCK;
import static dev.saga.SagaStatus.WAITING;
import static dev.saga.jdbc.internal.Rows.LEASE;
import static dev.saga.jdbc.internal.Rows.NEVER;
import static dev.saga.jdbc.internal.Rows.PAST;
import static dev.saga.jdbc.internal.Rows.PATIENCE;
import static dev.saga.jdbc.internal.Rows.SIGNATURE;
import static dev.saga.jdbc.internal.Rows.TOKEN;
import static dev.saga.jdbc.internal.Rows.claim;
import static dev.saga.jdbc.internal.Rows.claimed;
import static dev.saga.jdbc.internal.Rows.due;
import static dev.saga.jdbc.internal.Rows.get;
import static dev.saga.jdbc.internal.Rows.inThread;
import static dev.saga.jdbc.internal.Rows.keyed;
import static dev.saga.jdbc.internal.Rows.reread;
import static dev.saga.jdbc.internal.Rows.row;
import static dev.saga.jdbc.internal.Rows.step;
import static dev.saga.jdbc.internal.Rows.stored;
import static dev.saga.jdbc.internal.Rows.together;
import static dev.saga.jdbc.internal.Rows.unique;
import static dev.saga.jdbc.internal.Rows.update;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.saga.SagaStoreException;
import dev.saga.internal.store.Claim;
import dev.saga.internal.store.SagaRow;
import dev.saga.internal.store.SagaStore;
import dev.saga.internal.store.Schedule;
import dev.saga.internal.store.Update;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** What every store must do. Tests share one store, so each keeps to its own names and keys. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class StoreContract {
    private static final Duration HOUR = Duration.ofHours(1);

    SagaStore store;

    @Test
    void keepsEveryColumn() {
        String text = "{\"a\":\"' \\\" \\\\ , {NULL} ? é 日本 \uD83D\uDE00\"}";
        SagaRow row =
                new SagaRow(unique(), "naïve", unique(), null, WAITING, text, "NULL", text, text, 0, 0, NEVER, PAST, 0);

        assertThat(stored(store, row)).isEqualTo(row);
        assertThat(get(store.find(row.id()))).contains(row);
        assertThat(get(store.findByKey(row.key()))).contains(row);
    }

    @Test
    void keepsAContextOfAMegabyte() {
        SagaRow row = row("big", unique(), 0, NEVER, "é\"".repeat(350_000));

        assertThat(stored(store, row).equals(row)).isTrue();
    }

    @Test
    void findsNothingForWhatIsNotStored() {
        for (String id : List.of(unique(), "", "1-1-1-1-1", "' OR 1=1 --", "é")) {
            assertThat(get(store.find(id))).isEmpty();
            assertThat(get(store.findCommitted(id))).isEmpty();
            assertThat(get(store.reload(id))).isEmpty();
            assertThat(get(store.modify(id, row -> Optional.of(step(row))))).isFalse();
        }
        assertThat(get(store.findByKey(unique()))).isEmpty();
    }

    @Test
    void aRepeatedKeyGetsTheRowAsItNowStands() {
        SagaRow first = stored(store, claimed());
        get(store.checkpoint(step(first)));
        SagaRow repeat = keyed(first.key());

        assertThat(get(store.insert(repeat, LEASE))).contains(first.after(step(first)));
        assertThat(get(store.find(repeat.id()))).isEmpty();
        assertThat(get(store.insert(first, LEASE)).orElseThrow().id()).isEqualTo(first.id());
    }

    @Test
    void comparesKeysExactly() {
        List<String> keys =
                List.of("abc", "ABC", "abc ", "ábc", "a\u0301bc", "\uD83D\uDE00", "\uD83D\uDE01", "語".repeat(255));
        List<SagaRow> rows = keys.stream().map(key -> stored(store, keyed(key))).toList();

        rows.forEach(row -> assertThat(get(store.findByKey(row.key()))).contains(row));
        assertThat(rows).extracting(SagaRow::key).isEqualTo(keys);
    }

    @Test
    void ofManyInsertsOfOneKeyOneWins() {
        String key = unique();
        List<Optional<SagaRow>> answers = together(32, i -> get(store.insert(keyed(key), LEASE)));

        assertThat(answers).filteredOn(Optional::isEmpty).hasSize(1);
        assertThat(answers).filteredOn(Optional::isPresent).containsOnly(get(store.findByKey(key)));
    }

    @Test
    void aClaimedRowIsDueWhenItsLeaseEnds() {
        long before = store.now();
        SagaRow row = stored(store, claimed());

        assertThat(row.claim()).isEqualTo(TOKEN);
        assertLeasedSince(row, before, LEASE);
    }

    @Test
    void eachScheduleDoesWhatTheRowPredicts() {
        for (Schedule schedule : List.of(
                new Schedule.Keep(),
                new Schedule.Release(NEVER, 0),
                new Schedule.Release(PAST, 7),
                new Schedule.End(PAST + 1))) {
            SagaRow row = stored(store, claimed());
            SagaRow other = stored(store, claimed());
            Update update = update(row, COMPENSATING, schedule);
            Update withContext = new Update(other.id(), TOKEN, 0, STUCK, "new", "{\"new\":1}", schedule);

            assertThat(get(store.checkpoint(update))).isTrue();
            assertThat(get(store.modify(other.id(), locked -> Optional.of(withContext))))
                    .isTrue();

            assertThat(reread(store, row)).isEqualTo(row.after(update));
            assertThat(reread(store, other)).isEqualTo(other.after(withContext));
        }
    }

    @Test
    void aCheckpointMayRenewTheLease() {
        SagaRow row = stored(store, claimed());
        long before = store.now();

        assertThat(get(store.checkpoint(update(row, EXECUTING, new Schedule.Renew(HOUR)))))
                .isTrue();

        assertThat(reread(store, row).claim()).isEqualTo(TOKEN);
        assertLeasedSince(reread(store, row), before, HOUR);
    }

    @Test
    void aCheckpointMayClaimARowThatNobodyHas() {
        SagaRow row = stored(store, due(unique(), PAST));
        long before = store.now();

        List<Boolean> taken =
                together(8, i -> get(store.checkpoint(update(row, EXECUTING, new Schedule.Take(TOKEN + i, HOUR)))));

        assertThat(taken).containsOnlyOnce(true);
        assertThat(reread(store, row).claim()).isEqualTo(TOKEN + taken.indexOf(true));
        assertLeasedSince(reread(store, row), before, HOUR);
    }

    @Test
    void aCheckpointCannotClaimARowThatAPollHasTaken() {
        SagaRow row = stored(store, due(unique(), PAST));
        get(store.claim(claim(row.name(), 1)));

        assertThat(get(store.checkpoint(update(row, EXECUTING, new Schedule.Take(7, HOUR)))))
                .isFalse();
        assertThat(reread(store, row).claim()).isEqualTo(TOKEN);
    }

    @Test
    void findsTheRowsOfManyKeys() {
        List<SagaRow> rows = IntStream.range(0, 3)
                .mapToObj(i -> stored(store, keyed(unique())))
                .toList();
        List<String> keys = new ArrayList<>(rows.stream().map(SagaRow::key).toList());
        IntStream.range(0, 4_100).forEach(i -> keys.add(1, "no " + i));

        assertThat(get(store.findByKeys(keys))).containsExactlyInAnyOrderElementsOf(rows);
    }

    @Test
    void aCheckpointIsFencedByClaimAndVersion() {
        SagaRow row = stored(store, claimed());
        Schedule keep = new Schedule.Keep();

        assertThat(get(store.checkpoint(new Update(row.id(), TOKEN + 1, 0, EXECUTING, "x", null, keep))))
                .isFalse();
        assertThat(get(store.checkpoint(new Update(row.id(), TOKEN, 1, EXECUTING, "x", null, keep))))
                .isFalse();
        assertThat(get(store.checkpoint(step(claimed())))).isFalse();
        assertThat(reread(store, row)).isEqualTo(row);
        assertThat(together(8, i -> get(store.checkpoint(step(row))))).containsOnlyOnce(true);
        assertThat(reread(store, row).version()).isEqualTo(1);
    }

    @Test
    void claimsTheLongestDueFirstAndEachOnce() {
        String name = unique();
        SagaRow later = stored(store, due(name, PAST + 1));
        SagaRow earlier = stored(store, due(name, PAST));
        SagaRow last = stored(store, due(name, PAST + 2));
        stored(store, due(name, store.now() + HOUR.toMillis()));
        stored(store, due(name.toUpperCase(Locale.ROOT) + " ", PAST));
        stored(store, due(name + " ", PAST));
        long before = store.now();

        List<SagaRow> taken = get(store.claim(claim(name, 2)));

        assertThat(taken).extracting(SagaRow::id).containsExactly(earlier.id(), later.id());
        assertThat(taken.get(0)).isEqualTo(reread(store, earlier));
        assertThat(taken.get(0).claim()).isEqualTo(TOKEN);
        assertThat(taken.get(0).version()).isZero();
        assertLeasedSince(taken.get(0), before, LEASE);
        assertThat(get(store.claim(claim(name, 9)))).extracting(SagaRow::id).containsExactly(last.id());
        assertThat(get(store.claim(claim(name, 9)))).isEmpty();
    }

    @Test
    void servesQuotasInOrderUpToTheLimit() {
        List<String> names = List.of("z" + unique(), "y" + unique(), "x" + unique(), "w" + unique());
        for (int i = 0; i < 12; i++) {
            stored(store, due(names.get(i % 4), PAST - i));
        }
        List<Claim.Quota> quotas = List.of(
                new Claim.Quota(names.get(0), Set.of(1L), 2),
                new Claim.Quota(names.get(1), Set.of(1L), 0),
                new Claim.Quota(names.get(2), Set.of(1L), Integer.MAX_VALUE),
                new Claim.Quota(names.get(3), Set.of(1L), 9));

        assertThat(get(store.claim(new Claim(TOKEN, LEASE, 4, Long.MAX_VALUE, quotas))))
                .extracting(SagaRow::name)
                .containsExactly(names.get(0), names.get(0), names.get(2), names.get(2));
        assertThat(get(store.claim(new Claim(TOKEN, LEASE, 4, Long.MAX_VALUE, List.of()))))
                .isEmpty();
    }

    @Test
    void aClaimEndsWithTheRowThatReachesItsBytes() {
        for (int size : List.of(10, 40_000)) {
            List<String> names = List.of(unique(), unique());
            List<SagaRow> rows = IntStream.range(0, 6)
                    .mapToObj(i ->
                            stored(store, row(names.get(i < 2 ? 0 : 1), unique(), 0, PAST + i, "c".repeat(size))))
                    .toList();
            List<Claim.Quota> quotas = names.stream()
                    .map(name -> new Claim.Quota(name, Set.of(), 9))
                    .toList();

            List<SagaRow> taken = get(store.claim(new Claim(TOKEN, LEASE, 9, 3L * size, quotas)));

            assertThat(taken)
                    .isEqualTo(rows.stream()
                            .limit(3)
                            .map(row -> reread(store, row))
                            .toList());
            assertThat(taken).extracting(SagaRow::claim).containsOnly(TOKEN);
            assertThat(get(store.claim(new Claim(TOKEN, LEASE, 9, 1, quotas))))
                    .extracting(SagaRow::id)
                    .containsExactly(rows.get(3).id());
            assertThat(get(store.claim(new Claim(TOKEN, LEASE, 9, size + 1L, quotas))))
                    .hasSize(2);
        }
    }

    @Test
    void aClaimOfOrphansKeepsToItsBytes() {
        // Older than the rows of all other tests, and none is left due.
        long longAgo = Instant.parse("1991-01-01T00:00:00Z").toEpochMilli();
        Duration timeout = Duration.ofMillis(store.now() - longAgo).minusDays(1);
        for (int i = 0; i < 3; i++) {
            stored(store, row(unique(), unique(), 0, longAgo, "c".repeat(10)));
        }
        Claim claim = new Claim(TOKEN, LEASE, 9, 11, List.of());

        assertThat(get(store.claimOrphans(claim, timeout))).hasSize(2);
        assertThat(get(store.claimOrphans(claim, timeout))).hasSize(1);
    }

    @Test
    void repeatedKeysGetTheirLargeRows() {
        List<SagaRow> large = IntStream.range(0, 8)
                .mapToObj(i -> stored(store, row("large", unique(), 0, NEVER, "c".repeat(40_000))))
                .toList();

        assertThat(together(
                        8,
                        i -> get(store.insert(keyed(large.get(i).key()), LEASE)).orElseThrow()))
                .isEqualTo(large);
    }

    @Test
    void concurrentClaimsShareTheRows() {
        String name = unique();
        together(40, i -> get(store.insert(due(name, PAST + i), LEASE)));

        List<SagaRow> taken = new ArrayList<>();
        together(4, i -> get(store.claim(claim(name, 12)))).forEach(taken::addAll);
        taken.addAll(get(store.claim(claim(name, 40))));

        assertThat(taken).extracting(SagaRow::id).hasSize(40).doesNotHaveDuplicates();
    }

    @Test
    void aLapsedLeaseIsTakenOverAndItsHolderFenced() {
        String name = unique();
        SagaRow row = row(name, unique(), 1, PAST, "{}");
        get(store.insert(row, Duration.ZERO));
        long dueAt = reread(store, row).dueAt();

        assertThat(get(store.claim(claim(name, 1)))).hasSize(1);

        assertThat(store.now()).isGreaterThanOrEqualTo(dueAt);
        assertThat(get(store.checkpoint(step(row)))).isFalse();
        assertThat(get(store.renew(Map.of(row.id(), 1L), LEASE))).isEmpty();
    }

    @Test
    void anEndedSagaIsNeverClaimed() {
        String name = unique();
        SagaRow row = stored(store, due(name, PAST));
        get(store.checkpoint(update(row, COMPLETED, new Schedule.End(PAST))));

        assertThat(get(store.claim(claim(name, 1)))).isEmpty();
    }

    @Test
    void passesOverWhatThisDefinitionDeclined() {
        String name = unique();
        get(store.checkpoint(update(stored(store, due(name, PAST)), EXECUTING, new Schedule.Release(PAST, SIGNATURE))));

        assertThat(get(store.claim(claim(name, 1)))).isEmpty();
        SagaRow taken = get(store.claim(new Claim(
                        5, LEASE, 1, Long.MAX_VALUE, List.of(new Claim.Quota(name, Set.of(SIGNATURE + 1), 1)))))
                .get(0);

        get(store.checkpoint(update(taken, EXECUTING, new Schedule.Release(PAST, 0))));
        assertThat(get(store.claim(claim(name, 1)))).hasSize(1);
    }

    @Test
    void takesOnlyOrphansAsOrphans() {
        // Older than the rows of all other tests.
        long longAgo = Instant.parse("2001-01-01T00:00:00Z").toEpochMilli();
        Duration timeout = Duration.ofMillis(store.now() - longAgo).minusDays(1);
        String known = unique();
        SagaRow unknown = stored(store, due(unique(), longAgo));
        SagaRow declined = stored(store, due(known, longAgo));
        get(store.checkpoint(update(declined, EXECUTING, new Schedule.Release(longAgo, 3))));
        get(store.checkpoint(update(stored(store, due(unique(), longAgo)), STUCK, new Schedule.Release(longAgo, 3))));
        stored(store, due(known, longAgo));
        stored(store, due(unique(), longAgo + Duration.ofDays(2).toMillis()));
        Claim one = new Claim(TOKEN, LEASE, 1, Long.MAX_VALUE, List.of(new Claim.Quota(known, Set.of(3L), 0)));

        List<SagaRow> taken = new ArrayList<>(get(store.claimOrphans(one, timeout)));
        assertThat(taken).hasSize(1);
        taken.addAll(get(store.claimOrphans(new Claim(TOKEN, LEASE, 9, Long.MAX_VALUE, one.quotas()), timeout)));

        assertThat(taken).extracting(SagaRow::id).containsExactlyInAnyOrder(unknown.id(), declined.id());
        assertThat(taken).extracting(SagaRow::claim).containsOnly(TOKEN);
    }

    @Test
    void renewsOnlyTheClaimsThatStillHold() {
        SagaRow held = stored(store, claimed());
        SagaRow lost = stored(store, claimed());
        long before = store.now();

        assertThat(get(store.renew(Map.of(held.id(), TOKEN, lost.id(), 5L, unique(), TOKEN), HOUR)))
                .containsExactly(held.id());

        assertLeasedSince(reread(store, held), before, HOUR);
        assertThat(reread(store, held).version()).isZero();
        assertThat(reread(store, lost)).isEqualTo(lost);
        assertThat(get(store.renew(Map.of(), HOUR))).isEmpty();
    }

    @Test
    void renewsHundredsOfClaimsAtOnce() {
        Map<String, Long> claims = new HashMap<>();
        IntStream.range(0, 1100).forEach(i -> claims.put(unique(), TOKEN));
        List<String> held = together(12, i -> stored(store, claimed()).id());
        held.forEach(id -> claims.put(id, TOKEN));

        assertThat(get(store.renew(claims, HOUR))).containsExactlyInAnyOrderElementsOf(held);
    }

    @Test
    void concurrentModificationsAllApply() {
        SagaRow row = stored(store, claimed());

        assertThat(together(16, i -> get(store.modify(row.id(), locked -> Optional.of(step(locked))))))
                .containsOnly(true);

        assertThat(reread(store, row).version()).isEqualTo(16);
        assertThat(get(store.checkpoint(step(row)))).isFalse();
    }

    @Test
    void aModificationMayDeclineOrThrow() {
        SagaRow row = stored(store, claimed());
        RuntimeException failure = new IllegalArgumentException();

        assertThat(get(store.modify(row.id(), locked -> Optional.empty()))).isTrue();
        CompletableFuture<Boolean> thrown = store.modify(row.id(), locked -> {
            throw failure;
        });

        assertThatThrownBy(() -> get(thrown)).isSameAs(failure);
        assertThat(reread(store, row)).isEqualTo(row);
        assertThat(get(store.checkpoint(step(row)))).isTrue();
    }

    @Test
    void aTransactionalStepSeesTheRowAsItIsAfterItsWork() throws Exception {
        SagaRow row = stored(store, claimed());
        IOException failure = new IOException();

        store.commitWith(row.id(), () -> {
            assertThat(get(inThread(() -> get(store.checkpoint(step(row)))))).isTrue();
            return Rows::step;
        });

        assertThatThrownBy(() -> store.commitWith(row.id(), () -> {
                    throw failure;
                }))
                .isSameAs(failure);
        assertThatThrownBy(() -> store.commitWith(unique(), () -> Rows::step)).isInstanceOf(SagaStoreException.class);
        assertThat(reread(store, row).version()).isEqualTo(2);
    }

    @Test
    void withoutATransactionTasksRunAtOnce() {
        AtomicBoolean ran = new AtomicBoolean();
        store.afterCommit(() -> ran.set(true));

        assertThat(store.joinsTransaction()).isFalse();
        assertThat(ran).isTrue();
    }

    private void assertLeasedSince(SagaRow row, long before, Duration lease) {
        // The estimate may lag the database by as long as its last answer took.
        assertThat(row.dueAt() - lease.toMillis()).isBetween(before - 1, store.now() + PATIENCE.toMillis());
    }
}
