package dev.saga.examples.payments;

import dev.saga.jdbc.testing.Database;
import dev.saga.jdbc.testing.TestDatabase;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;

/** The example in this JVM, told nothing but where its database is. */
final class RunningExample implements AutoCloseable {
    private final Database database;
    private final ConfigurableApplicationContext application;

    RunningExample(TestDatabase kind) {
        database = kind.create();
        application = SpringApplication.run(
                PaymentsApplication.class,
                "--server.port=0",
                "--spring.main.banner-mode=off",
                "--logging.level.root=warn",
                "--spring.datasource.url=" + database.url(),
                "--saga.jdbc.distributed=" + (kind == TestDatabase.CITUS),
                "--spring.datasource.username=" + database.username(),
                "--spring.datasource.password=" + database.password());
    }

    PaymentsClient client() {
        return new PaymentsClient(application.getEnvironment().getRequiredProperty("local.server.port", Integer.class));
    }

    JdbcTemplate jdbc() {
        return application.getBean(JdbcTemplate.class);
    }

    @Override
    public void close() {
        application.close();
        database.close();
    }
}
