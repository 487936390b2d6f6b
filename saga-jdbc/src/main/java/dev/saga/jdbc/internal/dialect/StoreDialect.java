package dev.saga.jdbc.internal.dialect;

import dev.saga.jdbc.internal.sql.Claims;
import dev.saga.jdbc.internal.sql.Dialect;
import dev.saga.jdbc.internal.sql.SagaTable;
import dev.saga.jdbc.internal.sql.SqlErrors;
import dev.saga.jdbc.internal.sql.Timeouts;
import dev.saga.jdbc.internal.sql.Writes;

/** A dialect that also chooses the statements for batches and claims. Those run on sessions, which need a dialect. */
public abstract class StoreDialect extends Dialect {
    protected StoreDialect(Timeouts timeouts, SqlErrors errors) {
        super(timeouts, errors);
    }

    public abstract Writes writes(SagaTable table);

    public Claims claims(SagaTable table) {
        return new PortableClaims(table, this);
    }
}
