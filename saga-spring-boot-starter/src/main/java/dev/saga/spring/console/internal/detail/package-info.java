/** The page of one saga, and its panels. */
@org.jspecify.annotations.NullMarked
package dev.saga.spring.console.internal.detail;
