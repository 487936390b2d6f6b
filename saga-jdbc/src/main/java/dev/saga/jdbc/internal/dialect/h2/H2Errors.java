package dev.saga.jdbc.internal.dialect.h2;

import dev.saga.jdbc.internal.sql.SqlErrors;
import java.sql.SQLException;

/** H2's error codes, which its class {@code org.h2.api.ErrorCode} lists. */
final class H2Errors extends SqlErrors {
    @Override
    protected boolean hasVendorCode(Kind kind, SQLException e) {
        return switch (kind) {
            case CONNECTION_LOST -> hasCode(e, 90007, 90067, 90098, 90121);
            case READ_ONLY -> hasCode(e, 90097);
            // The second is a concurrent update.
            case LOCK_TIMEOUT -> hasCode(e, 50200, 90131);
            case NO_ACCESS -> hasState(e, "90096", "42S02");
            default -> false;
        };
    }
}
