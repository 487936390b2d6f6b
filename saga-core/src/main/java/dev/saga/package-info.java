/**
 * Declare sagas with {@link dev.saga.Saga}, and start them with {@link dev.saga.SagaManager}.
 *
 * <p>Later releases only add to this API. An enum may gain constants. Applications implement {@link
 * dev.saga.SagaDefinition}, the functions of {@link dev.saga.Saga}, {@link dev.saga.ContextSerializer}, {@link
 * dev.saga.SagaPropagator} and {@link dev.saga.SagaArchive}, and may wrap or mock the others, so an interface gains
 * only default methods, unless it says that only the library implements it. No argument may be null unless it is marked
 * so.
 */
@org.jspecify.annotations.NullMarked
package dev.saga;
