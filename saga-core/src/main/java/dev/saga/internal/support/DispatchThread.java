package dev.saga.internal.support;

import org.jspecify.annotations.Nullable;

/**
 * A daemon thread that hands out many tasks in a row, and wakes their pool only now and then, and at the end. A worker
 * that is woken for each task tends to take the dispatcher's core, so the two would switch back and forth for every one.
 * Putting a wake-up off allocates nothing. If a full heap loses it, the pool's next task makes up for it.
 */
public final class DispatchThread extends Thread {

    /** Lets other cores begin during a long run of tasks. */
    private static final int TASKS_PER_WAKE_UP = 32;

    // Only the thread itself uses these.
    private boolean dispatching;
    private int tasks;
    private @Nullable Runnable owed;

    /** Like {@link Threads#daemon}, it inherits no thread-locals. */
    public DispatchThread(String name, Runnable task) {
        super(null, task, name, 0, false);
        setDaemon(true);
    }

    /** From now until {@link #endDispatch}, the calling thread puts off its wake-ups, if it is of this class. */
    public static void beginDispatch() {
        if (currentThread() instanceof DispatchThread thread) {
            thread.dispatching = true;
            thread.tasks = 0;
        }
    }

    public static void endDispatch() {
        if (currentThread() instanceof DispatchThread thread) {
            Runnable wakeUp = thread.owed;
            thread.dispatching = false;
            thread.owed = null;
            if (wakeUp != null) {
                wakeUp.run();
            }
        }
    }

    /** Returns false if the caller must wake its pool itself. Each pool passes the same object every time. */
    public static boolean putOff(Runnable wakeUp) {
        if (currentThread() instanceof DispatchThread thread
                && thread.dispatching
                && ++thread.tasks % TASKS_PER_WAKE_UP != 0
                && (thread.owed == null || thread.owed == wakeUp)) {
            thread.owed = wakeUp;
            return true;
        }
        return false;
    }
}
