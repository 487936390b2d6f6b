/** Participants and exclusive sagas, on the test kit. */
package dev.saga.sharing;
