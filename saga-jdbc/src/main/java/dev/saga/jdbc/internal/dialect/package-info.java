/** What the dialects share: claims and batches in standard SQL. Each database has a package below this one. */
@org.jspecify.annotations.NullMarked
package dev.saga.jdbc.internal.dialect;
