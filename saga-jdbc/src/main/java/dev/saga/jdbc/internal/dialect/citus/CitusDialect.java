package dev.saga.jdbc.internal.dialect.citus;

import dev.saga.jdbc.internal.dialect.postgres.CitusDetection;
import dev.saga.jdbc.internal.dialect.postgres.PostgresDialect;
import dev.saga.jdbc.internal.sql.Claims;
import dev.saga.jdbc.internal.sql.SagaTable;
import dev.saga.jdbc.internal.sql.Session;
import dev.saga.jdbc.internal.sql.StoreClock;
import dev.saga.jdbc.internal.sql.Timeouts;
import dev.saga.jdbc.internal.sql.Writes;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import javax.sql.DataSource;

/** The dialect of Citus: PostgreSQL's tables, distributed by the idempotency key. All times are the coordinator's. */
public final class CitusDialect extends PostgresDialect {

    private final StoreClock clock;
    private final RecentKeys recentKeys = new RecentKeys();
    private final CommitBarrier barrier = new CommitBarrier();

    public CitusDialect(Connection connection, StoreClock clock, Timeouts timeouts) throws SQLException {
        super(connection, timeouts, new CitusErrors());
        this.clock = clock;
        CitusTables.requireCoordinator(new Session(connection, this));
    }

    /** Workers plan each query anew, and the coordinator's settings do not reach them. */
    @Override
    public List<String> forcingIndexes() {
        return List.of();
    }

    @Override
    public void checkTables(DataSource dataSource, SagaTable table, boolean mayChange) throws SQLException {
        new CitusTables(new CitusDetection(dataSource, this, table)).requireDistributed(mayChange);
    }

    @Override
    public CitusSharding sharding(String schema) {
        return new CitusSharding(schema, recentKeys, barrier, this, clock);
    }

    @Override
    public Writes writes(SagaTable table) {
        return new CitusWrites(table, sharding(table.schema()));
    }

    @Override
    public Claims claims(SagaTable table) {
        return new CitusClaims(table, sharding(table.schema()), this);
    }
}
