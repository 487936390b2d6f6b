package dev.saga.jdbc.internal;

import dev.saga.internal.store.InMemoryStore;
import dev.saga.jdbc.testing.Database;
import dev.saga.jdbc.testing.TestDatabase;
import dev.saga.jdbc.testing.TestStores;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;

/** Runs the contract on every store. */
class StoreContractTest {

    @Nested
    class InMemory extends StoreContract {
        @BeforeAll
        void open() {
            store = new InMemoryStore(System::currentTimeMillis, row -> {});
        }
    }

    @Nested
    class H2 extends OnJdbc {
        H2() {
            super(TestDatabase.H2);
        }
    }

    @Nested
    class PostgreSql extends OnJdbc {
        PostgreSql() {
            super(TestDatabase.POSTGRESQL);
        }
    }

    @Nested
    class PgBouncer extends OnJdbc {
        PgBouncer() {
            super(TestDatabase.PGBOUNCER);
        }
    }

    @Nested
    class MariaDb extends OnJdbc {
        MariaDb() {
            super(TestDatabase.MARIADB);
        }
    }

    @Nested
    class MySql extends OnJdbc {
        MySql() {
            super(TestDatabase.MYSQL);
        }
    }

    @Nested
    class Citus extends OnJdbc {
        Citus() {
            super(TestDatabase.CITUS);
        }
    }

    abstract static class OnJdbc extends StoreContract {
        private final TestDatabase kind;
        private Database database;

        OnJdbc(TestDatabase kind) {
            this.kind = kind;
        }

        /** Not once for all, so that each test without a server is reported as skipped. */
        @BeforeEach
        void open() {
            if (database == null) {
                database = kind.create();
                store = TestStores.open(database.pool(4), null, kind.settings());
            }
        }

        @AfterAll
        void close() {
            if (store instanceof JdbcSagaStore jdbc) {
                jdbc.close();
                database.close();
            }
        }
    }
}
