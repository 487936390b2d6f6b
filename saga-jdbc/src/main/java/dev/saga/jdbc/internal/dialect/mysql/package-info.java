/** The SQL, settings and error codes of MySQL and MariaDB. */
@org.jspecify.annotations.NullMarked
package dev.saga.jdbc.internal.dialect.mysql;
