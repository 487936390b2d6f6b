package dev.saga.examples.marketplace;

import dev.saga.jdbc.testing.Database;
import dev.saga.jdbc.testing.TestDatabase;
import javax.sql.DataSource;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.springframework.boot.test.context.TestConfiguration;
import org.springframework.boot.test.web.server.LocalServerPort;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.test.context.TestPropertySource;

/** The same orders on a cluster, with one property more. */
@EnabledIfSystemProperty(named = "saga.test.citus.url", matches = ".+")
@TestPropertySource(properties = "saga.jdbc.distributed=true")
@Import(MarketplaceOnCitusTest.Cluster.class)
@DirtiesContext
class MarketplaceOnCitusTest extends MarketplaceHttpTest {

    MarketplaceOnCitusTest(@LocalServerPort int port) {
        super(port);
    }

    @TestConfiguration(proxyBeanMethods = false)
    static class Cluster {

        @Bean
        Database database() {
            return TestDatabase.CITUS.create();
        }

        @Bean
        DataSource dataSource(Database database) {
            return database.pool(10);
        }
    }
}
