/** The SQL, settings and error codes of PostgreSQL. */
@org.jspecify.annotations.NullMarked
package dev.saga.jdbc.internal.dialect.postgres;
