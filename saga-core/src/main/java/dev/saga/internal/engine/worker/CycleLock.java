package dev.saga.internal.engine.worker;

import java.util.function.LongSupplier;

/**
 * Lets one cycle of a claimed saga run at a time, across threads, and remembers that another was asked for meanwhile. It
 * begins as held. Its monitor guards all but {@code lastActive}.
 */
final class CycleLock {

    private final LongSupplier nanoTime;
    private boolean held = true;
    private boolean wanted;
    private volatile long lastActive;

    CycleLock(LongSupplier nanoTime) {
        this.nanoTime = nanoTime;
        this.lastActive = nanoTime.getAsLong();
    }

    /** If a cycle is under way, returns false and asks for another after it. */
    synchronized boolean enter() {
        if (!held) {
            noteActivity();
        }
        wanted = held;
        held = true;
        return !wanted;
    }

    /** Returns whether another cycle was asked for, and has begun. */
    synchronized boolean leave() {
        held = wanted;
        wanted = false;
        return held;
    }

    synchronized boolean isHeld() {
        return held;
    }

    void noteActivity() {
        lastActive = nanoTime.getAsLong();
    }

    long lastActive() {
        return lastActive;
    }
}
