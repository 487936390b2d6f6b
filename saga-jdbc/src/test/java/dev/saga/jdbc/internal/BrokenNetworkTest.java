package dev.saga.jdbc.internal;

import static dev.saga.jdbc.internal.Rows.LEASE;
import static dev.saga.jdbc.internal.Rows.NEVER;
import static dev.saga.jdbc.internal.Rows.TOKEN;
import static dev.saga.jdbc.internal.Rows.claimed;
import static dev.saga.jdbc.internal.Rows.get;
import static dev.saga.jdbc.internal.Rows.reread;
import static dev.saga.jdbc.internal.Rows.row;
import static dev.saga.jdbc.internal.Rows.step;
import static dev.saga.jdbc.internal.Rows.stored;
import static dev.saga.jdbc.internal.Rows.unique;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.zaxxer.hikari.HikariDataSource;
import dev.saga.internal.store.CommitUnknownException;
import dev.saga.internal.store.SagaRow;
import dev.saga.jdbc.testing.TestDatabase;
import dev.saga.jdbc.testing.TestStores;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.datasource.DelegatingDataSource;

@ParameterizedClass
@EnumSource(value = TestDatabase.class, names = "H2", mode = EnumSource.Mode.EXCLUDE)
class BrokenNetworkTest extends DatabaseFixture {
    private Relay relay;

    @BeforeEach
    void startRelay() throws IOException {
        relay = closing(new Relay(database()));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anInsertWhoseAnswerIsLostIsInDoubtAndFindsItselfWhenRepeated(boolean wrapped) {
        JdbcSagaStore store = behindRelay(wrapped, TestStores.DEFAULTS.lease());
        SagaRow row = row("lost", unique(), TOKEN, NEVER, unique());
        relay.loseAnswerTo(row.context());

        Throwable failure = catchThrowable(() -> get(store.insert(row, LEASE)));

        assumeTrue(relay.sawTheRequest(), "The connection is encrypted.");
        assertThat(failure).isInstanceOf(CommitUnknownException.class);
        assertThat(get(store.insert(row, LEASE)).map(SagaRow::id)).contains(row.id());
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void goesOnAfterEveryConnectionWasCut(boolean wrapped) {
        JdbcSagaStore store = behindRelay(wrapped, TestStores.DEFAULTS.lease());
        SagaRow row = stored(store, claimed());

        relay.cut();

        eventually(() -> assertThat(store.checkpoint(step(row))).isCompletedWithValue(true));
        assertThat(reread(store, row).version()).isEqualTo(1);
    }

    @Test
    void givesUpOnANetworkThatHangs() {
        assumeTrue(kind != TestDatabase.PGBOUNCER, "The wait is the driver's, as without PgBouncer.");
        JdbcSagaStore store = behindRelay(false, Duration.ofSeconds(1));
        SagaRow row = stored(open(pool(1)), claimed());
        get(store.find(row.id()));

        relay.hang();

        eventually(() -> assertThat(store.checkpoint(step(row))).isCompletedWithValue(true));
    }

    private JdbcSagaStore behindRelay(boolean wrapped, Duration lease) {
        HikariDataSource pool = pool(2);
        pool.setJdbcUrl(relay.url());
        return closing(TestStores.open(wrapped ? new DelegatingDataSource(pool) : pool, null, kind.settings(lease)));
    }
}
