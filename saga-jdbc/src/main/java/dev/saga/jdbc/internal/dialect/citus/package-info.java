/** The SQL, settings and error codes of Citus, where it differs from PostgreSQL. */
@org.jspecify.annotations.NullMarked
package dev.saga.jdbc.internal.dialect.citus;
