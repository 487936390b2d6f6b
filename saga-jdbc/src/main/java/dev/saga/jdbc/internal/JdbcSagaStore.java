package dev.saga.jdbc.internal;

import dev.saga.SagaQuery;
import dev.saga.SagaStatus;
import dev.saga.SagaStoreException;
import dev.saga.internal.store.Claim;
import dev.saga.internal.store.LiveNode;
import dev.saga.internal.store.SagaCatalog;
import dev.saga.internal.store.SagaRow;
import dev.saga.internal.store.SagaStore;
import dev.saga.internal.store.SharingStore;
import dev.saga.internal.store.SideRows;
import dev.saga.internal.store.Update;
import dev.saga.internal.support.Futures;
import dev.saga.internal.support.Lists;
import dev.saga.jdbc.internal.batch.BatchWriter;
import dev.saga.jdbc.internal.batch.GroupCommit;
import dev.saga.jdbc.internal.batch.OptimisticUpdates;
import dev.saga.jdbc.internal.batch.Write;
import dev.saga.jdbc.internal.catalog.JdbcSagaCatalog;
import dev.saga.jdbc.internal.catalog.JdbcSagaCensus;
import dev.saga.jdbc.internal.catalog.JdbcSagaPurge;
import dev.saga.jdbc.internal.connection.Connections;
import dev.saga.jdbc.internal.connection.LockRetries;
import dev.saga.jdbc.internal.connection.Sessions;
import dev.saga.jdbc.internal.dialect.StoreDialect;
import dev.saga.jdbc.internal.guard.JdbcGuardStore;
import dev.saga.jdbc.internal.schema.DefinitionRecords;
import dev.saga.jdbc.internal.schema.Migration;
import dev.saga.jdbc.internal.schema.NodeRecords;
import dev.saga.jdbc.internal.schema.OptionalTables;
import dev.saga.jdbc.internal.schema.Schema;
import dev.saga.jdbc.internal.sql.Claims;
import dev.saga.jdbc.internal.sql.SagaTable;
import dev.saga.jdbc.internal.sql.Session;
import dev.saga.jdbc.internal.sql.StoreClock;
import dev.saga.jdbc.internal.sql.Writes;
import dev.saga.jdbc.internal.transaction.CallerTransactions;
import dev.saga.jdbc.internal.transaction.JoinedWrites;
import dev.saga.jdbc.internal.transaction.RoutingCheck;
import dev.saga.jdbc.internal.transaction.StepOutages;
import dev.saga.jdbc.internal.transaction.TransactionalSteps;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.springframework.transaction.PlatformTransactionManager;

/** Keeps sagas in the table {@code sagas} of PostgreSQL, MySQL, MariaDB or H2. Thread-safe. */
public final class JdbcSagaStore implements SagaStore, AutoCloseable {
    /** Every driver takes this many parameters, and 10,000 sagas need only three statements. */
    private static final int IDS_PER_STATEMENT = 4_096;

    private final StoreClock clock;
    private final StoreDialect dialect;
    private final Schema schema;
    private final SagaTable table;
    private final Connections connections;
    private final Sessions sessions;
    private final RoutingCheck routing;
    private final Claims claims;
    private final LockRetries retries = new LockRetries();
    private final GroupCommit groupCommit;
    private final OptimisticUpdates updates;
    private final CallerTransactions transactions;
    private final JoinedWrites joinedWrites;
    private final TransactionalSteps steps;
    private final NodeRecords nodes;
    private final DefinitionRecords definitions;
    private final JdbcGuardStore guard;
    private final JdbcSharingStore sharing;
    private volatile boolean sideTablesWork;

    private JdbcSagaStore(
            Setup setup, StoreClock clock, Supplier<PlatformTransactionManager> manager, JdbcSettings settings) {
        this.clock = clock;
        dialect = setup.dialect();
        schema = setup.schema();
        table = setup.table();
        connections = setup.connections();
        sessions = new Sessions(connections, setup.dataSource(), dialect);
        claims = dialect.claims(table);
        Writes writes = dialect.writes(table);
        groupCommit = new GroupCommit(
                new BatchWriter(sessions, writes, table, dialect.errors()),
                retries,
                connections.isSingle() ? 1 : writes.mostAtOnce());
        updates = new OptimisticUpdates(sessions, table, groupCommit, retries);
        routing = new RoutingCheck(setup.dataSource(), connections, sessions, dialect.errors());
        transactions = new CallerTransactions(
                setup.dataSource(), dialect, setup.defaults(), routing, settings.allowIndependentCommit());
        joinedWrites = new JoinedWrites(table, writes, sessions);
        steps = new TransactionalSteps(
                manager, transactions, joinedWrites, new StepOutages(table, dialect, settings.lease()), dialect);
        OptionalTables records = new OptionalTables(Migration.NODES, setup.schema(), sessions, dialect.errors());
        nodes = new NodeRecords(records, dialect);
        definitions = new DefinitionRecords(records);
        sharing = new JdbcSharingStore(setup, sessions, claims, this::take);
        guard = new JdbcGuardStore(schema, dialect, table.sharding(), sessions, transactions, manager);
    }

    /**
     * Checks the database, creates or verifies the table, and opens the store's own connections.
     *
     * @param forTransactionalSteps is asked at the first such step, because a JPA manager may depend on beans that need
     *     the store
     * @throws StoreSetupException if the database cannot be used as it is
     */
    public static JdbcSagaStore open(
            DataSource dataSource, Supplier<PlatformTransactionManager> forTransactionalSteps, JdbcSettings settings) {
        StoreClock clock = new StoreClock(System::nanoTime);
        JdbcSagaStore store =
                new JdbcSagaStore(Setup.of(dataSource, settings, clock), clock, forTransactionalSteps, settings);
        try {
            // The first reading is slowed by connecting and by loading classes.
            store.readClock();
            store.readClock();
            return store;
        } catch (RuntimeException e) {
            store.close();
            throw e;
        }
    }

    @Override
    public long now() {
        if (clock.claimRefresh()) {
            // If this fails the estimate runs on, and a later call tries again.
            retries.until(() -> Optional.of(readClock()));
        }
        return clock.now();
    }

    @Override
    public boolean joinsTransaction() {
        return transactions.forWrite().isPresent();
    }

    @Override
    public void checkTransactionalSteps() {
        routing.checkSameAsWorkers();
    }

    @Override
    public void afterCommit(Runnable task) {
        transactions
                .forWrite()
                .ifPresentOrElse(
                        transaction -> transaction.afterCommit(() -> {
                            claims.callerCommitted();
                            task.run();
                        }),
                        task);
    }

    @Override
    public CompletableFuture<Optional<SagaRow>> insert(SagaRow row, SideRows side, Duration lease) {
        Writes.NewRow newRow = new Writes.NewRow(row, side, lease);
        return Futures.of(() -> transactions
                .forWrite()
                .map(transaction -> CompletableFuture.completedFuture(joinedWrites.insert(transaction, newRow)))
                .orElseGet(() -> groupCommit.submit(new Write.Insert(newRow))));
    }

    @Override
    public CompletableFuture<Boolean> checkpoint(Update update) {
        return groupCommit.submit(new Write.Checkpoint(update));
    }

    @Override
    public CompletableFuture<List<SagaRow>> claim(Claim claim) {
        return claim.quotas().isEmpty()
                ? CompletableFuture.completedFuture(List.of())
                : take(session -> claims.claim(session, claim));
    }

    @Override
    public CompletableFuture<List<SagaRow>> claimOrphans(Claim claim, Duration timeout) {
        return take(session -> claims.claimOrphans(session, claim, timeout));
    }

    @Override
    public CompletableFuture<List<LiveNode>> announce(LiveNode node, Duration validFor) {
        return Futures.call(() -> {
            List<LiveNode> alive = nodes.announce(node, validFor);
            definitions.refresh(alive);
            return alive;
        });
    }

    @Override
    public CompletableFuture<Set<String>> renew(Map<String, Long> held, Duration lease) {
        return Futures.call(
                () -> held.isEmpty() ? Set.of() : sessions.write(session -> claims.renew(session, held, lease)));
    }

    @Override
    public CompletableFuture<Boolean> modify(String id, Function<SagaRow, Optional<Update>> change) {
        return Futures.of(() -> {
            Optional<CallerTransactions.Joined> transaction = transactions.forWrite();
            UUID uuid = SagaTable.parseId(id).orElse(null);
            if (uuid == null) {
                return CompletableFuture.completedFuture(false);
            }
            if (transaction.isPresent()) {
                return CompletableFuture.completedFuture(joinedWrites.modify(transaction.get(), uuid, change));
            }
            return updates.modify(uuid, true, change);
        });
    }

    @Override
    public CompletableFuture<Boolean> modifyState(String id, Function<SagaRow, Optional<Update>> change) {
        return Futures.of(() -> updates.modify(UUID.fromString(id), false, change));
    }

    @Override
    public void commitWith(String id, Callable<Function<SagaRow, Update>> work) throws Exception {
        steps.commitWith(UUID.fromString(id), work);
    }

    @Override
    public CompletableFuture<Optional<SagaRow>> find(String id) {
        return Futures.call(() -> SagaTable.parseId(id).flatMap(uuid -> read(session -> table.find(session, uuid))));
    }

    @Override
    public CompletableFuture<Optional<SagaRow>> findByKey(String key) {
        return Futures.call(() -> read(session -> table.findByKey(session, key)));
    }

    @Override
    public CompletableFuture<List<SagaRow>> findByKeys(List<String> keys) {
        return readInParts(keys, part -> sessions.reload(session -> table.findByKeys(session, part)));
    }

    @Override
    public CompletableFuture<Optional<SagaRow>> findCommitted(String id) {
        return Futures.call(() ->
                SagaTable.parseId(id).flatMap(uuid -> sessions.read(session -> table.find(session, uuid))));
    }

    @Override
    public CompletableFuture<List<SagaRow>> findByLabel(String label, String value, int limit) {
        SagaQuery query = SagaQuery.all().withLabel(label, value);
        Session.Work<List<SagaRow>> search =
                session -> catalog(SagaCatalog.COUNT_CAP).search(session, query, limit);
        return Futures.call(
                () -> read(session -> Optional.of(search.run(session)).filter(rows -> !rows.isEmpty()))
                        .orElse(List.of()));
    }

    @Override
    public boolean hasMessage(String sagaKey, SideRows.Message message) {
        requireSideTables("Message keys");
        return read(session ->
                        table.sides().hasMessage(session, sagaKey, message) ? Optional.of(message) : Optional.empty())
                .isPresent();
    }

    @Override
    public CompletableFuture<List<SagaRow>> findAll(Collection<String> ids, boolean onlySettled) {
        List<UUID> all =
                ids.stream().flatMap(id -> SagaTable.parseId(id).stream()).toList();
        return readInParts(all, part -> sessions.read(session -> table.findAll(session, part, onlySettled)));
    }

    /**
     * Checks that labels and message keys have their tables.
     *
     * @throws StoreSetupException if not, naming this feature and the SQL to apply
     */
    public void requireSideTables(String feature) {
        if (!sideTablesWork) {
            sideTablesWork = sessions.read(session -> schema.has(session, Migration.LABELS_AND_MESSAGES)
                    && session.mayWrite(
                            "saga_key", table.sides().labels(), table.sides().messages()));
        }
        if (!sideTablesWork) {
            throw schema.lacks(Migration.LABELS_AND_MESSAGES, feature);
        }
    }

    /** The same check for participants and exclusive sagas. */
    public void requireSharingTables() {
        sharing.require();
    }

    @Override
    public SharingStore sharing() {
        return sharing;
    }

    @Override
    public CompletableFuture<Optional<SagaRow>> reload(String id) {
        return Futures.call(() ->
                SagaTable.parseId(id).flatMap(uuid -> sessions.reload(session -> table.find(session, uuid))));
    }

    /** Gives up the store's connections. Until {@link #resume}, each call borrows one of the application's. */
    public void suspend() {
        connections.suspend();
    }

    public void resume() {
        connections.resume();
    }

    /** Flushes what is queued, and gives up the store's connections. The application's DataSource stays open. */
    @Override
    public void close() {
        groupCommit.close();
        retries.close();
        sessions.close();
    }

    public DefinitionRecords definitions() {
        return definitions;
    }

    /**
     * Whether an application without definitions needs workers. One that once had a definition does, since in a rolling
     * deploy its older nodes still start sagas. True also if the database does not tell.
     */
    public boolean mayHaveOwnSagas() {
        try {
            return definitions.hasEverDefinedOne() || hasOwnSagasInFlight();
        } catch (SagaStoreException unknown) {
            return true;
        }
    }

    /** The first release did not record definitions, so only its unfinished sagas show that it had any. */
    private boolean hasOwnSagasInFlight() {
        Set<String> foreign = definitions.foreignNames();
        SagaQuery inFlight = SagaQuery.all()
                .withStatus(SagaStatus.STARTED, SagaStatus.EXECUTING, SagaStatus.WAITING, SagaStatus.COMPENSATING);
        SagaCatalog catalog = catalog(SagaCatalog.COUNT_CAP);
        return catalog.backlog(now()).keySet().stream()
                .anyMatch(name -> !foreign.contains(name)
                        && !catalog.search(inFlight.withName(name), 1).isEmpty());
    }

    public JdbcGuardStore guard() {
        return guard;
    }

    /** A catalog whose counts stop at this many sagas. */
    public JdbcSagaCatalog catalog(int countCap) {
        return new JdbcSagaCatalog(sessions, table, dialect, schema, countCap);
    }

    public JdbcSagaCensus census() {
        return new JdbcSagaCensus(sessions, table, dialect, schema);
    }

    public JdbcSagaPurge purge() {
        return new JdbcSagaPurge(sessions, table, dialect, this::now, definitions::foreignNames);
    }

    /** Reads in the caller's transaction. If its snapshot lacks the saga, reads the committed rows too. */
    private <T> Optional<T> read(Session.Work<Optional<T>> work) {
        CallerTransactions.Joined transaction = transactions.forRead().orElse(null);
        if (transaction == null) {
            return sessions.read(work);
        }
        Optional<T> seen = transaction.run(work);
        return seen.isEmpty() && transaction.mayMissCommits() ? sessions.read(work) : seen;
    }

    private static <T> CompletableFuture<List<SagaRow>> readInParts(
            List<T> all, Function<List<T>, List<SagaRow>> read) {
        return Futures.call(() -> Lists.partition(all, IDS_PER_STATEMENT).stream()
                .flatMap(part -> read.apply(part).stream())
                .toList());
    }

    private CompletableFuture<List<SagaRow>> take(Session.Work<List<Claims.Taken>> work) {
        return Futures.call(() -> {
            long mark = clock.mark();
            List<Claims.Taken> taken = sessions.write(work);
            if (!taken.isEmpty()) {
                clock.observe(taken.get(0).at(), mark);
            }
            return taken.stream().map(Claims.Taken::row).toList();
        });
    }

    private long readClock() {
        return sessions.read(session -> {
            long mark = clock.mark();
            long time = session.now();
            clock.observe(time, mark);
            return time;
        });
    }
}
