package dev.saga.jdbc.internal;

import static dev.saga.jdbc.internal.Rows.PATIENCE;
import static dev.saga.jdbc.internal.Rows.get;
import static dev.saga.jdbc.internal.Rows.inThread;

import com.zaxxer.hikari.HikariDataSource;
import dev.saga.jdbc.testing.Database;
import dev.saga.jdbc.testing.TestDatabase;
import dev.saga.jdbc.testing.TestStores;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import javax.sql.DataSource;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.Parameter;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * For test classes that take a database as their parameter. Tests share its table, and each has its own pool and store.
 */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
public abstract class DatabaseFixture {
    private static final Map<TestDatabase, Database> DATABASES = new EnumMap<>(TestDatabase.class);

    private final Deque<AutoCloseable> opened = new ArrayDeque<>();

    @Parameter
    public TestDatabase kind;

    @AfterEach
    void closeAll() throws Exception {
        for (AutoCloseable closeable : opened) {
            closeable.close();
        }
    }

    @AfterAll
    static void dropDatabases() {
        DATABASES.values().forEach(Database::close);
        DATABASES.clear();
    }

    Database database() {
        return DATABASES.computeIfAbsent(kind, TestDatabase::create);
    }

    public synchronized <T extends AutoCloseable> T closing(T closeable) {
        opened.push(closeable);
        return closeable;
    }

    HikariDataSource pool(int size) {
        return closing(database().pool(size));
    }

    public JdbcSagaStore open(DataSource dataSource) {
        return closing(TestStores.open(dataSource, null, kind.settings()));
    }

    Tap tap() {
        return new Tap(database());
    }

    HikariDataSource poolOver(Tap tap) {
        HikariDataSource pool = closing(new HikariDataSource());
        pool.setDataSource(tap);
        pool.setMinimumIdle(1);
        return pool;
    }

    public boolean isPostgres() {
        return kind == TestDatabase.POSTGRESQL || kind == TestDatabase.PGBOUNCER || kind == TestDatabase.CITUS;
    }

    public boolean isInnoDb() {
        return kind == TestDatabase.MYSQL || kind == TestDatabase.MARIADB;
    }

    static TransactionTemplate transactions(DataSource dataSource) {
        return new TransactionTemplate(new JdbcTransactionManager(dataSource));
    }

    /** Does the work in a transaction on another thread, and leaves that open. */
    OpenTransaction holdOpen(DataSource dataSource, Runnable work) {
        CompletableFuture<Boolean> worked = new CompletableFuture<>();
        CompletableFuture<Boolean> commit = new CompletableFuture<>();
        CompletableFuture<Boolean> ended =
                inThread(() -> transactions(dataSource).execute(status -> {
                    work.run();
                    worked.complete(true);
                    if (!commit.join()) {
                        status.setRollbackOnly();
                    }
                    return true;
                }));
        get(worked.applyToEither(ended, done -> done));
        return closing(new OpenTransaction(commit, ended));
    }

    public static void eventually(ThrowingRunnable assertion) {
        Awaitility.await()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(5))
                .atMost(PATIENCE)
                .untilAsserted(assertion);
    }

    record OpenTransaction(CompletableFuture<Boolean> decision, CompletableFuture<Boolean> ended)
            implements AutoCloseable {
        void end(boolean commit) {
            decision.complete(commit);
            get(ended);
        }

        @Override
        public void close() {
            end(false);
        }
    }
}
