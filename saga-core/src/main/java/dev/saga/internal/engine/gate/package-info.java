/** Lets attempts through to their participants, within this node's share of the limits, and notices outages. */
@NullMarked
package dev.saga.internal.engine.gate;

import org.jspecify.annotations.NullMarked;
