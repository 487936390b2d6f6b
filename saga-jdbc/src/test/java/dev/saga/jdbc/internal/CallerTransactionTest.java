package dev.saga.jdbc.internal;

import static dev.saga.jdbc.internal.Rows.LEASE;
import static dev.saga.jdbc.internal.Rows.claimed;
import static dev.saga.jdbc.internal.Rows.get;
import static dev.saga.jdbc.internal.Rows.inThread;
import static dev.saga.jdbc.internal.Rows.keyed;
import static dev.saga.jdbc.internal.Rows.reread;
import static dev.saga.jdbc.internal.Rows.step;
import static dev.saga.jdbc.internal.Rows.stored;
import static dev.saga.jdbc.internal.Rows.together;
import static dev.saga.jdbc.internal.Rows.unique;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.springframework.transaction.TransactionDefinition.ISOLATION_DEFAULT;
import static org.springframework.transaction.TransactionDefinition.ISOLATION_REPEATABLE_READ;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_NESTED;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_REQUIRED;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_REQUIRES_NEW;

import com.zaxxer.hikari.HikariDataSource;
import dev.saga.internal.store.SagaRow;
import dev.saga.jdbc.internal.transaction.TransactionTracker;
import dev.saga.jdbc.testing.TestDatabase;
import dev.saga.jdbc.testing.TestStores;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import javax.sql.DataSource;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.dao.ConcurrencyFailureException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.UnexpectedRollbackException;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

@ParameterizedClass
@EnumSource(TestDatabase.class)
class CallerTransactionTest extends DatabaseFixture {
    private final SagaRow row = keyed(unique());
    private HikariDataSource pool;
    private JdbcSagaStore store;
    private JdbcTemplate jdbc;
    private TransactionTemplate transactions;

    @BeforeEach
    void openStore() {
        pool = pool(4);
        // The harder case: what nobody commits is lost.
        pool.setAutoCommit(false);
        store = open(pool);
        jdbc = new JdbcTemplate(pool);
        JdbcTransactionManager manager = new JdbcTransactionManager(pool);
        // As the starter does for a bean.
        TransactionTracker.track(manager);
        transactions = new TransactionTemplate(manager);
        transactions.executeWithoutResult(status -> jdbc.execute("CREATE TABLE IF NOT EXISTS orders (id VARCHAR(36))"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void writesShareTheTransactionsFate(boolean commit) {
        SagaRow running = stored(store, claimed());
        AtomicReference<Optional<SagaRow>> seenAfterCommit = new AtomicReference<>();

        transactions.executeWithoutResult(status -> {
            assertThat(store.joinsTransaction()).isTrue();
            assertThat(store.insert(row, LEASE)).isCompletedWithValue(Optional.empty());
            assertThat(store.modify(running.id(), locked -> Optional.of(step(locked))))
                    .isCompletedWithValue(true);
            store.afterCommit(() -> seenAfterCommit.set(get(store.find(row.id()))));
            assertThat(get(store.find(row.id()))).contains(row);
            assertThat(get(store.findByKey(row.key()))).contains(row);
            assertThat(get(store.insert(keyed(row.key()), LEASE))).contains(row);
            assertThat(get(store.findCommitted(row.id()))).isEmpty();
            if (!commit) {
                status.setRollbackOnly();
            }
        });

        assertThat(seenAfterCommit).hasValue(commit ? Optional.of(row) : null);
        assertThat(get(store.find(row.id())).isPresent()).isEqualTo(commit);
        assertThat(reread(store, running).version()).isEqualTo(commit ? 1 : 0);
    }

    @Test
    void aSavepointUndoesTheStart() {
        SagaRow kept = keyed(unique());

        transactions.executeWithoutResult(status -> {
            get(store.insert(kept, LEASE));
            propagating(PROPAGATION_NESTED).executeWithoutResult(nested -> {
                get(store.insert(row, LEASE));
                nested.setRollbackOnly();
            });
        });

        assertThat(get(store.find(kept.id()))).isPresent();
        assertThat(get(store.find(row.id()))).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {ISOLATION_DEFAULT, ISOLATION_REPEATABLE_READ})
    void aDuplicateNewerThanTheTransactionDoesNotSpoilIt(int isolation) {
        String order = unique();
        // The driver sets it for the session, which behind PgBouncer the other tests would inherit.
        transactions.setIsolationLevel(kind == TestDatabase.PGBOUNCER ? ISOLATION_DEFAULT : isolation);

        transactions.executeWithoutResult(status -> {
            jdbc.update("INSERT INTO orders VALUES (?)", order);
            jdbc.queryForObject("SELECT COUNT(*) FROM sagas", Long.class);
            get(inThread(() -> stored(store, row)));

            assertThat(get(store.insert(keyed(row.key()), LEASE))).contains(row);
            assertThat(get(store.find(row.id()))).contains(row);
            assertThat(get(store.modify(unique(), locked -> Optional.empty()))).isFalse();

            // Neither the duplicate nor the missing saga has left a lock on a gap.
            get(inThread(() -> stored(store, keyed(row.key().substring(0, 30)))));
            jdbc.update("INSERT INTO orders VALUES (?)", order);
        });

        assertThat(orders(order)).isEqualTo(2);
    }

    @Test
    void ofManyTransactionsWithOneKeyOneWinsAndAllCommit() {
        String order = unique();

        List<Optional<SagaRow>> answers = together(
                8,
                i -> transactions.execute(status -> {
                    Optional<SagaRow> answer = get(store.insert(keyed(row.key()), LEASE));
                    jdbc.update("INSERT INTO orders VALUES (?)", order);
                    return answer;
                }));

        assertThat(answers).filteredOn(Optional::isEmpty).hasSize(1);
        assertThat(orders(order)).isEqualTo(8);
    }

    @Test
    void aDeadlockBetweenCallersIsSpringsRetryableException() {
        List<SagaRow> rows = List.of(stored(store, claimed()), stored(store, claimed()));
        List<CompletableFuture<Boolean>> locked = List.of(new CompletableFuture<>(), new CompletableFuture<>());

        List<Optional<Throwable>> failures = together(
                2,
                i -> Optional.ofNullable(catchThrowable(() -> transactions.executeWithoutResult(status -> {
                    locked.get(i).complete(get(store.modify(rows.get(i).id(), own -> Optional.of(step(own)))));
                    get(locked.get(1 - i));
                    get(store.modify(rows.get(1 - i).id(), other -> Optional.of(step(other))));
                }))));

        assertThat(failures.stream().flatMap(Optional::stream))
                .singleElement()
                .isInstanceOf(ConcurrencyFailureException.class);
        assertThat(rows)
                .allSatisfy(each -> assertThat(reread(store, each).version()).isEqualTo(1));
    }

    @Test
    void aThrowingModificationDoesNotSpoilTheTransaction() {
        String order = unique();
        stored(store, row);

        transactions.executeWithoutResult(status -> {
            assertThat(store.modify(row.id(), locked -> {
                        throw new IllegalArgumentException();
                    }))
                    .isCompletedExceptionally();
            jdbc.update("INSERT INTO orders VALUES (?)", order);
        });

        assertThat(orders(order)).isEqualTo(1);
    }

    @Test
    void aReadOnlyTransactionMayReadButNotWrite() {
        stored(store, row);
        transactions.setReadOnly(true);

        transactions.executeWithoutResult(status -> {
            assertThat(get(store.find(row.id()))).contains(row);
            assertThatThrownBy(store::joinsTransaction)
                    .isInstanceOf(IllegalStateException.class)
                    .hasMessageContaining("read-only");
            assertThatThrownBy(() -> get(store.insert(claimed(), LEASE))).hasMessageContaining("read-only");
        });
    }

    @Test
    void aTransactionOnAnotherDataSourceIsRefusedUnlessAllowed() {
        JdbcSagaStore allowing = closing(TestStores.open(
                pool,
                null,
                new JdbcSettings(true, null, true, kind == TestDatabase.CITUS, TestStores.DEFAULTS.lease())));

        transactions(pool(1)).executeWithoutResult(status -> {
            // Binds a connection of the sagas' DataSource to the thread, though in no transaction.
            jdbc.queryForObject("SELECT 1", Integer.class);
            assertThatThrownBy(() -> get(store.insert(row, LEASE)))
                    .isInstanceOf(IllegalStateException.class)
                    .hasMessageContaining("saga.jdbc.allow-independent-commit");
            assertThat(allowing.joinsTransaction()).isFalse();
            assertThat(get(allowing.insert(row, LEASE))).isEmpty();
            status.setRollbackOnly();
        });

        assertThat(get(store.find(row.id()))).contains(row);
    }

    @Test
    void aTransactionRoutedToAnotherDatabaseIsRefused() {
        ThreadLocal<String> tenant = new ThreadLocal<>();
        AbstractRoutingDataSource routing = new AbstractRoutingDataSource() {
            @Override
            protected Object determineCurrentLookupKey() {
                return tenant.get();
            }
        };
        routing.setDefaultTargetDataSource(pool);
        routing.setTargetDataSources(
                Map.of("other", closing(TestDatabase.H2.create()).pool(1)));
        routing.afterPropertiesSet();
        JdbcSagaStore routed = open(routing);

        assertThat(transactions(routing).<Boolean>execute(status -> routed.joinsTransaction()))
                .isTrue();
        tenant.set("other");
        assertThatThrownBy(() -> transactions(routing).execute(status -> routed.joinsTransaction()))
                .isInstanceOf(IllegalStateException.class);
        assertThat(stored(routed, row)).isEqualTo(reread(store, row));
    }

    @Test
    void springsProxiesAreSeenThrough() {
        for (DataSource proxy :
                List.of(new TransactionAwareDataSourceProxy(pool), new LazyConnectionDataSourceProxy(pool))) {
            JdbcSagaStore proxied = open(proxy);

            transactions(proxy).executeWithoutResult(status -> {
                assertThat(get(proxied.insert(row, LEASE))).isEmpty();
                status.setRollbackOnly();
            });

            assertThat(get(proxied.find(row.id()))).isEmpty();
            assertThat(pool.getHikariPoolMXBean().getActiveConnections()).isZero();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aWriteFromACallbackAfterTheCommitIsDurableWhenItReturns(boolean afterCompletion) {
        AtomicReference<Optional<SagaRow>> seen = new AtomicReference<>();

        afterTransaction(afterCompletion, () -> {
            get(store.insert(row, LEASE));
            seen.set(get(store.findCommitted(row.id())));
        });

        assertThat(seen).hasValue(Optional.of(row));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aWriteFromATransactionalMethodInSuchACallbackIsNotLost(boolean afterCompletion) {
        SagaRow undone = keyed(unique());
        SagaRow last = keyed(unique());
        AtomicReference<Optional<SagaRow>> seen = new AtomicReference<>();

        afterTransaction(afterCompletion, () -> {
            propagating(PROPAGATION_REQUIRES_NEW).executeWithoutResult(status -> {
                get(store.insert(undone, LEASE));
                status.setRollbackOnly();
            });
            // Spring lets this take part in the transaction that has ended.
            propagating(PROPAGATION_REQUIRED).executeWithoutResult(status -> {
                get(store.insert(row, LEASE));
                store.afterCommit(() -> seen.set(get(store.findCommitted(row.id()))));
            });
            get(store.insert(last, LEASE));
        });

        assertThat(seen).hasValue(Optional.of(row));
        assertThat(get(store.find(last.id()))).isPresent();
        assertThat(get(store.find(undone.id()))).isEmpty();
    }

    @Test
    void aTransactionalStepCommitsWithItsProgressOrNotAtAll() throws Exception {
        String order = unique();
        stored(store, row);
        RuntimeException lostClaim = new IllegalArgumentException();

        assertThatThrownBy(() -> store.commitWith(row.id(), () -> {
                    jdbc.update("INSERT INTO orders VALUES (?)", order);
                    return locked -> {
                        throw lostClaim;
                    };
                }))
                .isSameAs(lostClaim);
        assertThatThrownBy(() -> store.commitWith(row.id(), () -> {
                    jdbc.update("INSERT INTO orders VALUES (?)", order);
                    transactions.executeWithoutResult(TransactionStatus::setRollbackOnly);
                    return Rows::step;
                }))
                .isInstanceOf(UnexpectedRollbackException.class);
        store.commitWith(row.id(), () -> {
            jdbc.update("INSERT INTO orders VALUES (?)", order);
            TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                @Override
                public void afterCommit() {
                    throw new IllegalStateException("too late to fail the step");
                }
            });
            return Rows::step;
        });

        assertThat(orders(order)).isEqualTo(1);
        assertThat(reread(store, row)).isEqualTo(row.after(step(row)));
    }

    @Test
    void aTransactionalStepNeedsAManagerForTheSagasDataSource() {
        JdbcSagaStore misled = closing(TestStores.open(pool, new JdbcTransactionManager(pool(1)), kind.settings()));

        assertThatThrownBy(() -> misled.commitWith(row.id(), () -> {
                    throw new AssertionError("The work ran.");
                }))
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining("transaction manager");
    }

    @Test
    void aLeaseRunsFromItsWriteAndNotFromTheTransactionsStart() {
        SagaRow running = claimed();
        AtomicLong later = new AtomicLong();

        transactions.executeWithoutResult(status -> {
            jdbc.queryForObject("SELECT CURRENT_TIMESTAMP", String.class);
            long began = store.now();
            eventually(() -> assertThat(store.now()).isGreaterThan(began + 50));
            later.set(store.now());
            get(store.insert(running, LEASE));
        });

        assertThat(reread(store, running).dueAt()).isGreaterThanOrEqualTo(later.get() + LEASE.toMillis() - 1);
    }

    private void afterTransaction(boolean afterCompletion, Runnable callback) {
        transactions.executeWithoutResult(status ->
                TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                    @Override
                    public void afterCommit() {
                        if (!afterCompletion) {
                            callback.run();
                        }
                    }

                    @Override
                    public void afterCompletion(int status) {
                        if (afterCompletion) {
                            callback.run();
                        }
                    }
                }));
    }

    private TransactionTemplate propagating(int propagation) {
        TransactionTemplate template = transactions(pool);
        template.setPropagationBehavior(propagation);
        return template;
    }

    private int orders(String id) {
        return jdbc.queryForObject("SELECT COUNT(*) FROM orders WHERE id = ?", Integer.class, id);
    }
}
