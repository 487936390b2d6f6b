/** What the console and the endpoint share: operators' input, their commands, and what they are shown. */
@org.jspecify.annotations.NullMarked
package dev.saga.spring.internal.operator;
