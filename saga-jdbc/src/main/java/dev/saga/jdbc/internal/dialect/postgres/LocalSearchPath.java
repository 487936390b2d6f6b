package dev.saga.jdbc.internal.dialect.postgres;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.springframework.jdbc.datasource.DelegatingDataSource;

/**
 * Confines Flyway's changes of PostgreSQL's search path to their transactions. It makes them for the session, and
 * behind PgBouncer the application would be handed that session, and look for its own tables in the sagas' schema.
 */
final class LocalSearchPath extends DelegatingDataSource {

    LocalSearchPath(DataSource target) {
        super(target);
    }

    @Override
    public Connection getConnection() throws SQLException {
        Connection connection = super.getConnection();
        return (Connection) Proxy.newProxyInstance(
                LocalSearchPath.class.getClassLoader(), new Class<?>[] {Connection.class}, (proxy, method, args) -> {
                    if (method.getName().equals("prepareStatement") && args[0] instanceof String sql) {
                        args[0] = sql.replace(
                                "set_config('search_path', ?, false)", "set_config('search_path', ?, true)");
                    }
                    try {
                        return method.invoke(connection, args);
                    } catch (InvocationTargetException e) {
                        throw e.getTargetException();
                    }
                });
    }
}
