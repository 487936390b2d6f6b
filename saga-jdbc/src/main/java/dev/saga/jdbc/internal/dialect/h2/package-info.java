/** The SQL, settings and error codes of H2. */
@org.jspecify.annotations.NullMarked
package dev.saga.jdbc.internal.dialect.h2;
