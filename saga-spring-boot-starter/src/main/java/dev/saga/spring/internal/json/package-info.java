/** Builds the serializer of contexts from the application's Jackson 2 or 3. */
@org.jspecify.annotations.NullMarked
package dev.saga.spring.internal.json;
