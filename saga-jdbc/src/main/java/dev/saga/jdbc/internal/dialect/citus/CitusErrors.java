package dev.saga.jdbc.internal.dialect.citus;

import dev.saga.jdbc.internal.dialect.postgres.PostgresErrors;
import java.sql.SQLException;

/** The errors of Citus, whose coordinator can fail a statement that a worker has committed, or will. */
final class CitusErrors extends PostgresErrors {

    @Override
    protected boolean hasVendorCode(Kind kind, SQLException e) {
        // A cancel may reach the worker too late. Citus reports some broken connections to workers as internal errors.
        return (kind == Kind.CONNECTION_LOST && hasState(e, "57014", "XX000")) || super.hasVendorCode(kind, e);
    }
}
