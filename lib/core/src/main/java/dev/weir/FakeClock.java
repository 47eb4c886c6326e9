package dev.weir;

import dev.weir.store.Bounds;
import dev.weir.store.TimeSource;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * A clock for tests, which moves only when you call {@link #advance} or {@link #set}. Timers that
 * fall due, such as a waiter's retry, run in order on the calling thread before that call returns.
 * To test code that blocks, use {@link #advanceWhenWaitedOn}.
 *
 * <pre>{@code
 * FakeClock clock = new FakeClock();
 * Limiter logins = Weir.builder().clock(clock).build().limiter("logins", "1/min");
 * logins.allow("ann");                    // true
 * logins.allow("ann");                    // false
 * clock.advance(Duration.ofMinutes(1));
 * logins.allow("ann");                    // true
 * }</pre>
 */
public final class FakeClock implements InstantSource {
  private record Task(long time, long order, Runnable action) {}

  private final TreeSet<Task> tasks =
      new TreeSet<>(Comparator.comparingLong(Task::time).thenComparingLong(Task::order));
  private long scheduled;
  private volatile long steady;
  private volatile long skew;
  private volatile boolean advancesWhenWaitedOn;

  /** Starts at midnight UTC on Monday, 1 January 2024. */
  public FakeClock() {
    this(Instant.parse("2024-01-01T00:00:00Z"));
  }

  /** Starts at this instant. The clock keeps whole microseconds. */
  public FakeClock(Instant start) {
    this.steady = Bounds.micros(start);
  }

  @Override
  public synchronized Instant instant() {
    return Bounds.instant(steady - skew);
  }

  /**
   * From now on, a wait moves this clock to the wait's end instead of taking real time. That covers
   * a claim that queues, an outbound call's pause, pacing or back-off, and {@link Weir#delay}. A
   * wait for a concurrency slot runs out at once too, so test those on a clock that stands still.
   *
   * @return this clock
   */
  public FakeClock advanceWhenWaitedOn() {
    advancesWhenWaitedOn = true;
    return this;
  }

  /** Lets time pass. */
  public void advance(Duration duration) {
    if (duration.isNegative()) {
      throw new IllegalArgumentException("Time cannot pass backwards. To step the clock, use set.");
    }
    runUntil(steady + Bounds.micros(duration));
  }

  /**
   * Steps the wall clock, as an operator or NTP does. A step forward is time that has passed. After
   * a step back, limits carry on as if it had not happened.
   */
  public void set(Instant instant) {
    long wall = Bounds.micros(instant);
    synchronized (this) {
      skew = Math.max(0, steady - wall);
    }
    runUntil(wall);
  }

  @Override
  public String toString() {
    return "FakeClock at " + instant();
  }

  TimeSource timeSource() {
    return new TimeSource() {
      @Override
      public long now() {
        return steady;
      }

      @Override
      public long skew() {
        return skew;
      }

      @Override
      public Timer at(long time, Runnable action) {
        return schedule(time, action);
      }

      @Override
      public void waitingUntil(long time) {
        if (advancesWhenWaitedOn) {
          runUntil(time);
        }
      }

      @Override
      public boolean isFake() {
        return true;
      }
    };
  }

  private TimeSource.Timer schedule(long time, Runnable action) {
    synchronized (this) {
      if (time > steady) {
        var task = new Task(time, scheduled++, action);
        tasks.add(task);
        return () -> cancel(task);
      }
    }
    action.run();
    return () -> {};
  }

  private synchronized void cancel(Task task) {
    tasks.remove(task);
  }

  private void runUntil(long time) {
    for (Task task = nextDue(time); task != null; task = nextDue(time)) {
      task.action.run();
    }
  }

  /** Moves to the next task that is due by {@code time} and returns it, or moves to that time. */
  private synchronized @Nullable Task nextDue(long time) {
    Task task = tasks.isEmpty() || tasks.first().time > time ? null : tasks.pollFirst();
    steady = Math.max(steady, task == null ? time : task.time);
    return task;
  }
}
