package dev.weir.app;

import dev.weir.internal.BackgroundTasks;
import dev.weir.internal.DaemonThreads;
import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/**
 * A daemon thread for periodic tasks. A run that fails, even with an {@link Error}, is logged and
 * the task runs again on schedule. A bare {@link ScheduledExecutorService} would silently cancel
 * it.
 */
public final class BackgroundThread implements AutoCloseable {
  private final ScheduledExecutorService executor;

  public BackgroundThread(String name) {
    executor = Executors.newSingleThreadScheduledExecutor(DaemonThreads.named(name));
  }

  /**
   * Runs {@code task} after {@code delay}, and again {@code interval} after each run ends.
   *
   * @param description starts the log line of a failure, as in "Writing clicks"
   */
  public void repeat(String description, Duration delay, Duration interval, Runnable task) {
    executor.scheduleWithFixedDelay(
        BackgroundTasks.loggingFailures(description, task),
        delay.toNanos(),
        interval.toNanos(),
        TimeUnit.NANOSECONDS);
  }

  /** Runs {@code task} once, as soon as the thread is free. Returns false if this is closed. */
  public boolean runSoon(String description, Runnable task) {
    try {
      executor.execute(BackgroundTasks.loggingFailures(description, task));
      return true;
    } catch (RejectedExecutionException closed) {
      return false;
    }
  }

  /**
   * Stops the periodic tasks. A run in progress, and whatever {@link #runSoon} accepted, finish.
   */
  @Override
  public void close() {
    executor.shutdown();
  }

  /** As {@link #close}, and returns when they have finished. */
  public void closeAndWait() {
    close();
    try {
      executor.awaitTermination(Long.MAX_VALUE, TimeUnit.NANOSECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
