package dev.weir.memory;

import dev.weir.internal.BackgroundTasks;
import dev.weir.store.Bounds;
import dev.weir.store.Op;
import dev.weir.store.PeriodicTask;
import dev.weir.store.Store;
import dev.weir.store.StoreException;
import dev.weir.store.StoreReply;
import dev.weir.store.TimeSource;
import java.lang.ref.WeakReference;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import org.jspecify.annotations.Nullable;

/** Usage in this process's heap, within a budget of bytes. Every operation completes inline. */
public final class MemoryStore implements Store {
  static final String SWEEP_TASK = "Sweeping the memory store";

  private static final long SWEEP_INTERVAL = 60 * Bounds.SECOND;
  private static final int MAX_ATTEMPTS = 4;

  private final Map<String, KeyTable> tables = new ConcurrentHashMap<>();
  private final TimeSource time;
  private final MemoryBudget budget;
  private final StoreException full;
  private final @Nullable Health health;
  private final PeriodicTask periodicSweep;
  private volatile boolean failing;
  private volatile @Nullable ChangeQueue changes;

  public MemoryStore(TimeSource time, long maxBytes, @Nullable Health health) {
    this(time, maxBytes, health, ForkJoinPool.commonPool());
  }

  MemoryStore(TimeSource time, long maxBytes, @Nullable Health health, Executor background) {
    this.health = health;
    this.time = time;
    this.budget = new MemoryBudget(maxBytes, time, tables, background);
    this.full =
        new StoreException(
            "The memory store has used its "
                + maxBytes
                + " bytes on keys that are refused, paused or hold a slot. Allow it more.",
            null);
    this.periodicSweep = periodicSweep(new WeakReference<>(this), time, background);
    if (!time.isFake()) {
      periodicSweep.schedule();
    }
  }

  public KeyTable table(String limiter) {
    KeyTable table = tables.get(limiter);
    if (table != null && !table.isRetired()) {
      return table;
    }
    return tables.compute(
        limiter,
        (name, old) ->
            old == null || old.isRetired() ? new KeyTable(name, time, budget, changes) : old);
  }

  /**
   * Starts to track changes. Call it once, before the store is used.
   *
   * @param markerLimiter the limiter whose keys say which tickets were settled
   */
  public ChangeJournal startJournal(String markerLimiter) {
    if (changes != null || !tables.isEmpty()) {
      throw new IllegalStateException(
          "A journal must be started once, before any limiter is made.");
    }
    var queue = new ChangeQueue(markerLimiter, budget.max());
    changes = queue;
    return new ChangeJournal(this, tables, queue, budget, time);
  }

  @Override
  public CompletableFuture<StoreReply> apply(Op op) {
    StoreReply reply = null;
    // Other threads may take the last room between making room and the transaction.
    for (int i = 0; reply == null && i < MAX_ATTEMPTS; i++) {
      budget.makeRoom(op.parts().size());
      reply = new Transaction(this, op).run(time, budget);
    }
    if (reply == null) {
      report(true);
      return CompletableFuture.failedFuture(full);
    }
    if (failing && budget.hasRoomToSpare()) {
      report(false);
    }
    return CompletableFuture.completedFuture(reply);
  }

  /** Drops the counter keys that have expired, in one whole sweep on this thread. */
  public void sweep() {
    budget.sweepNow();
    if (failing && budget.hasRoomToSpare()) {
      report(false);
    }
  }

  /** Resets every counter key, one at a time, except those of this limiter. */
  public void resetAllBut(String keptLimiter) {
    tables.forEach(
        (limiter, table) -> {
          if (!limiter.equals(keptLimiter)) {
            table.resetAll();
          }
        });
    sweep();
  }

  public long keys() {
    return tables.values().stream().mapToLong(KeyTable::size).sum();
  }

  public long bytes() {
    return budget.bytes();
  }

  public long maxBytes() {
    return budget.max();
  }

  public long evictions() {
    return budget.evictions();
  }

  @Override
  public void close() {
    periodicSweep.stop();
  }

  long sweepVisits() {
    return budget.visits();
  }

  private void report(boolean nowFailing) {
    failing = nowFailing;
    if (health != null && nowFailing) {
      health.down(full);
    } else if (health != null) {
      health.up();
    }
  }

  /** The store is held weakly, so that one that nobody closes is still collected. */
  private static PeriodicTask periodicSweep(
      WeakReference<MemoryStore> reference, TimeSource time, Executor background) {
    return new PeriodicTask(
        SWEEP_TASK,
        time,
        SWEEP_INTERVAL,
        () -> {
          MemoryStore store = reference.get();
          if (store != null) {
            background.execute(BackgroundTasks.loggingFailures(SWEEP_TASK, store::sweep));
          }
          return store != null;
        });
  }
}
