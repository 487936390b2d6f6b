package dev.saga.jdbc.testing;

import com.zaxxer.hikari.HikariDataSource;
import java.util.UUID;
import org.springframework.jdbc.core.JdbcTemplate;

/** A user of a test's database who may not create tables. Closing it drops the user. Not for PgBouncer. */
public final class RestrictedUser implements AutoCloseable {
    public static final String PASSWORD = "Restricted-1";

    private final String name = "saga_" + UUID.randomUUID().toString().substring(0, 8);
    private final TestDatabase kind;
    private final Database database;
    private final JdbcTemplate owner;

    public RestrictedUser(TestDatabase kind, Database database) {
        this.kind = kind;
        this.database = database;
        this.owner = new JdbcTemplate(database.pool(1));
        owner.execute("CREATE USER " + account() + (isMySql() ? " IDENTIFIED BY '" : " PASSWORD '") + PASSWORD + "'");
        if (hasSchema()) {
            owner.execute("GRANT USAGE ON SCHEMA " + schema() + " TO " + name);
        }
    }

    public String name() {
        return name;
    }

    /** The database's URL without its owner's credentials, and without settings that only the owner may make. */
    public String url() {
        return database.url().replaceAll("(?<=[?&])(user|password)=[^&]*&?", "").replace(";DB_CLOSE_DELAY=-1", "");
    }

    public void grant(String privileges, String table) {
        owner.execute("GRANT " + privileges + " ON " + table + " TO " + account());
    }

    public void grantOnAllTables(String privileges) {
        grant(
                privileges,
                switch (kind) {
                    case H2 -> "SCHEMA PUBLIC";
                    case POSTGRESQL, PGBOUNCER, CITUS -> "ALL TABLES IN SCHEMA " + schema();
                    case MARIADB, MYSQL -> "*";
                });
    }

    public HikariDataSource pool(int size) {
        HikariDataSource pool = database.pool(size);
        pool.setJdbcUrl(url());
        pool.setUsername(name);
        pool.setPassword(PASSWORD);
        return pool;
    }

    @Override
    public void close() {
        if (hasSchema()) {
            owner.execute("DROP OWNED BY " + name);
        }
        owner.execute("DROP USER " + account());
    }

    private String schema() {
        return owner.queryForObject("SELECT current_schema()", String.class);
    }

    private String account() {
        return isMySql() ? name + "@'%'" : name;
    }

    private boolean hasSchema() {
        return kind == TestDatabase.POSTGRESQL || kind == TestDatabase.CITUS;
    }

    private boolean isMySql() {
        return kind == TestDatabase.MARIADB || kind == TestDatabase.MYSQL;
    }
}
