package dev.saga.jdbc.internal.dialect.postgres;

import dev.saga.jdbc.internal.sql.SqlErrors;
import java.sql.SQLException;
import java.util.Optional;

/** PostgreSQL's SQLStates, which its manual lists in the appendix "Error Codes". */
public class PostgresErrors extends SqlErrors {
    @Override
    protected boolean hasVendorCode(Kind kind, SQLException e) {
        return switch (kind) {
            case CONNECTION_LOST -> hasState(e, "57P", "25P03", "25P04");
            case OUT_OF_RESOURCES -> hasState(e, "53", "58030");
            case LOCK_TIMEOUT -> hasState(e, "55P03");
            case ABORTED -> hasState(e, "40P01");
            case TRANSACTION_FAILED -> hasState(e, "25P02");
            case BAD_ROW -> hasState(e, "P0");
            case NO_ACCESS -> hasState(e, "42501", "42P01");
            case SAFE_TO_QUOTE -> hasState(e, "42501", "42703", "42P01", "53");
            case READ_ONLY, DUPLICATE_KEY -> false;
        };
    }

    @Override
    public Optional<String> cureFor(SQLException e) {
        // A prepared statement exists already, does not exist, or takes other parameters. The last code has other
        // causes too.
        return hasState(e, "42P05", "26000", "08P01")
                ? Optional.of(
                        "A pooler such as PgBouncer may have mixed up the driver's prepared statements. If so, add"
                                + " prepareThreshold=0 to the JDBC URL, or set max_prepared_statements in PgBouncer 1.21 or later.")
                : Optional.empty();
    }
}
