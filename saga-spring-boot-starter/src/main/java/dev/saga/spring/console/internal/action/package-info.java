/** Operators' decisions: the dialogs that ask for them, and the posts that apply them. */
@org.jspecify.annotations.NullMarked
package dev.saga.spring.console.internal.action;
