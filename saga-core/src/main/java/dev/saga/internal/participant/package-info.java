/** The rules for a participant that all nodes share: its outages, and how its permits are divided. No I/O or clock. */
@NullMarked
package dev.saga.internal.participant;

import org.jspecify.annotations.NullMarked;
