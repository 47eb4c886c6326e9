package dev.weir.store;

import dev.weir.internal.BackgroundTasks;
import dev.weir.internal.DaemonThreads;
import java.time.InstantSource;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** Real time: the monotonic clock, moved forward to the wall clock once a second. */
public final class SystemTime implements TimeSource {
  public static final SystemTime INSTANCE = new SystemTime(InstantSource.system());

  private static final ScheduledThreadPoolExecutor TIMERS = timers();

  private final InstantSource wall;
  private final long origin = System.nanoTime();
  private volatile long offset = Long.MIN_VALUE;
  private volatile long skew;
  private final AtomicLong nextSync = new AtomicLong(Bounds.SECOND);

  SystemTime(InstantSource wall) {
    this.wall = wall;
    sync();
  }

  @Override
  public long now() {
    long elapsed = elapsed();
    long due = nextSync.get();
    // One thread wins the sync, and the others go on without waiting for it.
    if (elapsed >= due && nextSync.compareAndSet(due, elapsed + Bounds.SECOND)) {
      sync();
    }
    return elapsed + offset;
  }

  @Override
  public long skew() {
    return skew;
  }

  @Override
  public Timer at(long time, Runnable task) {
    Runnable logged = BackgroundTasks.loggingFailures("A timer", task);
    Future<?> scheduled = TIMERS.schedule(logged, time - now(), TimeUnit.MICROSECONDS);
    return () -> scheduled.cancel(false);
  }

  @Override
  public boolean isFake() {
    return false;
  }

  synchronized void sync() {
    // The wall clock is read first, so a delay between the two reads cannot push time ahead.
    long seen = Bounds.micros(wall.instant()) - elapsed();
    offset = Math.max(offset, seen);
    skew = offset - seen < Bounds.SECOND ? 0 : offset - seen;
  }

  private long elapsed() {
    return (System.nanoTime() - origin) / 1_000;
  }

  private static ScheduledThreadPoolExecutor timers() {
    var timers = new ScheduledThreadPoolExecutor(1, DaemonThreads.named("weir-timer"));
    timers.setRemoveOnCancelPolicy(true);
    timers.setKeepAliveTime(10, TimeUnit.SECONDS);
    timers.allowCoreThreadTimeOut(true);
    return timers;
  }
}
