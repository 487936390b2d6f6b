package dev.saga.jdbc.internal.dialect.mysql;

import dev.saga.jdbc.internal.sql.SqlErrors;
import java.sql.SQLException;

/** The error codes of MySQL and MariaDB. */
final class MySqlErrors extends SqlErrors {
    @Override
    protected boolean hasVendorCode(Kind kind, SQLException e) {
        return switch (kind) {
            // The connection was killed, was replaced by MariaDB's driver in a failover, or was idle for too long.
            case CONNECTION_LOST -> hasState(e, "70100", "25S03") || hasCode(e, 4031);
            case READ_ONLY -> hasCode(e, 1036, 1290, 1792, 1836, 1874, 1881);
            case OUT_OF_RESOURCES -> hasCode(e, 1021, 1037, 1040, 1041, 1203, 3100);
            case LOCK_TIMEOUT -> hasCode(e, 1205, 3572);
            // The row changed since MariaDB's snapshot, or Group Replication found a conflict.
            case ABORTED -> hasCode(e, 1020, 3101);
            case BAD_ROW -> hasCode(e, 1153, 1366, 3819, 4025);
            case DUPLICATE_KEY -> hasCode(e, 1062);
            case NO_ACCESS -> hasState(e, "42S02") || hasCode(e, 1142, 1143);
            case TRANSACTION_FAILED, SAFE_TO_QUOTE -> false;
        };
    }
}
