/** The pages about many sagas. */
@org.jspecify.annotations.NullMarked
package dev.saga.spring.console.internal.page;
