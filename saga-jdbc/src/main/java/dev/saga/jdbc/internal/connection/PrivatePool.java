package dev.saga.jdbc.internal.connection;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.pool.HikariPool;
import com.zaxxer.hikari.util.Credentials;
import dev.saga.jdbc.internal.sql.Dialect;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.time.Duration;
import java.util.Collections;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.support.JdbcUtils;

/**
 * A small pool with the settings of the application's Hikari pool. The only class that needs Hikari. This object's
 * monitor guards {@code closed} and changes of {@code pool}.
 */
public final class PrivatePool implements Connections {
    public static final int SIZE = 8;

    private final HikariDataSource original;
    private final Dialect dialect;
    private final Duration timeout;
    private final boolean hasFixedUrl;
    private final ReservedConnection whileSuspended;
    private final Set<Connection> configured =
            Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

    /** Each user of the pool holds a permit, so that shutting it down aborts nobody's statement. */
    private final Semaphore users = new Semaphore(Integer.MAX_VALUE);

    private volatile @Nullable HikariPool pool;
    private volatile @Nullable Location location;
    private boolean closed;

    private PrivatePool(SameCredentials copy, Dialect dialect, boolean proxied) {
        this.original = copy.original;
        this.dialect = dialect;
        this.timeout = Connections.timeout(dialect.timeouts());
        this.hasFixedUrl = !proxied && original.getDataSource() == null && original.getDataSourceJNDI() == null;
        this.pool = (HikariPool) copy.getHikariPoolMXBean();
        this.whileSuspended = new ReservedConnection(original, dialect);
        whileSuspended.suspend();
    }

    /**
     * A new pool like the given one, if that is exactly Hikari's. It connects at first use. A subclass or a proxy may
     * change its connections or its target, which a copy would miss.
     */
    public static Optional<DataSource> copyOf(DataSource dataSource) {
        return dataSource.getClass() == HikariDataSource.class
                ? Optional.of(copy((HikariDataSource) dataSource))
                : Optional.empty();
    }

    /**
     * Wraps a copy that {@link #copyOf} made.
     *
     * @param copy one that has been used, and so has started
     * @param proxied whether the application reaches the original through a proxy, whose target can be replaced
     */
    public static Connections of(DataSource copy, Dialect dialect, boolean proxied) {
        return new PrivatePool((SameCredentials) copy, dialect, proxied);
    }

    public static void close(DataSource copy) {
        ((HikariDataSource) copy).close();
    }

    @Override
    public Connection take() throws SQLException {
        if (users.tryAcquire()) {
            Connection connection = null;
            try {
                HikariPool running = pool;
                if (running != null) {
                    connection = takeFrom(running);
                    return connection;
                }
            } finally {
                if (connection == null) {
                    users.release();
                }
            }
        }
        return whileSuspended.take();
    }

    @Override
    public void giveBack(Connection connection, boolean suspect) {
        if (whileSuspended.hasLent(connection)) {
            whileSuspended.giveBack(connection, suspect);
            return;
        }
        try {
            HikariPool running = pool;
            if (suspect && running != null) {
                running.softEvictConnections();
            }
            JdbcUtils.closeConnection(connection);
        } finally {
            users.release();
        }
    }

    @Override
    public boolean isSingle() {
        return false;
    }

    @Override
    public Optional<Location> location() {
        return Optional.ofNullable(location);
    }

    @Override
    public synchronized void suspend() {
        HikariPool running = pool;
        pool = null;
        if (running != null) {
            awaitUsers();
            shutDown(running);
        }
    }

    @Override
    public synchronized void resume() {
        if (pool == null && !closed) {
            HikariDataSource settings = copy(original);
            // The database may be away just now, and the workers wait for it as in any outage.
            settings.setInitializationFailTimeout(-1);
            settings.validate();
            pool = new HikariPool(settings);
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        whileSuspended.close();
        HikariPool running = pool;
        pool = null;
        if (running != null) {
            shutDown(running);
        }
    }

    private Connection takeFrom(HikariPool running) throws SQLException {
        Connection connection;
        try {
            // The pool's own timeout is left alone, because Hikari also makes it the login timeout of the whole JVM.
            connection = running.getConnection(timeout.toMillis());
        } catch (SQLTransientConnectionException timedOut) {
            // After a network break each idle connection would take a second to fail its test.
            running.softEvictConnections();
            throw timedOut;
        }
        try {
            // The physical connection is configured, because the pool would reset its proxy at each return.
            Connection physical = connection.unwrap(Connection.class);
            if (!configured.contains(physical)) {
                configure(physical, running);
            }
            return connection;
        } catch (Throwable failure) {
            running.softEvictConnections();
            JdbcUtils.closeConnection(connection);
            throw failure;
        }
    }

    private void configure(Connection physical, HikariPool running) throws SQLException {
        physical.setNetworkTimeout(
                Runnable::run, (int) dialect.timeouts().answer().toMillis());
        dialect.configure(physical);
        if (!hasFixedUrl) {
            Location former = location;
            Location present = new Location(physical.getMetaData().getURL(), null, null);
            location = present;
            if (former != null && !former.equals(present)) {
                // The target has changed, so connections to the former database are closed.
                running.softEvictConnections();
            }
        }
        configured.add(physical);
    }

    private void awaitUsers() {
        try {
            if (users.tryAcquire(Integer.MAX_VALUE, TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)) {
                users.release(Integer.MAX_VALUE);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private static void shutDown(HikariPool running) {
        try {
            running.shutdown();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private static HikariDataSource copy(HikariDataSource original) {
        HikariDataSource copy = new SameCredentials(original);
        original.copyStateTo(copy);
        copy.setPoolName(Objects.requireNonNullElse(original.getPoolName(), "HikariPool") + "-saga");
        copy.setMaximumPoolSize(SIZE);
        copy.setMinimumIdle(1);
        copy.setAutoCommit(true);
        copy.setReadOnly(false);
        copy.setTransactionIsolation(null);
        copy.setLeakDetectionThreshold(0);
        copy.setValidationTimeout(Math.min(original.getValidationTimeout(), 1000));
        return copy;
    }

    /** Asks the original for each new connection, so that rotated credentials are followed. */
    private static final class SameCredentials extends HikariDataSource {
        private final HikariDataSource original;

        SameCredentials(HikariDataSource original) {
            this.original = original;
        }

        @Override
        public Credentials getCredentials() {
            return original.getCredentials();
        }

        @Override
        public String getUsername() {
            return original.getUsername();
        }

        @Override
        public String getPassword() {
            return original.getPassword();
        }
    }
}
