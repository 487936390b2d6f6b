/** Turns what an operator typed or chose into searches. */
@org.jspecify.annotations.NullMarked
package dev.saga.spring.console.internal.search;
