/** What every page is made of: the request, markup, formats and the layout. */
@org.jspecify.annotations.NullMarked
package dev.saga.spring.console.internal.view;
