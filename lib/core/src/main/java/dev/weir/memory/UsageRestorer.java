package dev.weir.memory;

import dev.weir.memory.BatchReader.SavedKey;
import dev.weir.store.Bounds;
import dev.weir.store.LimitSpec;
import dev.weir.store.TimeSource;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/** Puts the batches of a {@link ChangeJournal} back in the store, within the store's budget. */
public final class UsageRestorer {
  private record LimitId(String shape, long amount, long capacity) {}

  private final MemoryStore store;
  private final MemoryBudget budget;
  private final TimeSource time;

  /** Each batch has its own copy of a limit, and all the meters must share one. */
  private final Map<LimitId, LimitSpec> limits = new HashMap<>();

  private long lastWrittenAt;

  UsageRestorer(MemoryStore store, MemoryBudget budget, TimeSource time) {
    this.store = store;
    this.budget = budget;
    this.time = time;
  }

  /**
   * Restores the next batch, and returns the number of its records.
   *
   * @throws RuntimeException if the bytes are not a batch
   */
  public int restore(ByteBuffer bytes) {
    var batch = new BatchReader(bytes, this::intern);
    lastWrittenAt = batch.writtenAt();
    long now = time.now();
    int records = 0;
    for (; batch.hasNext(); records++) {
      replace(batch.next(now));
    }
    return records;
  }

  /** How far the clock is behind the last batch, or zero. */
  public Duration clockBehind() {
    return Bounds.duration(Math.max(0, lastWrittenAt - time.now()));
  }

  private LimitSpec intern(LimitSpec spec) {
    return limits.computeIfAbsent(new LimitId(spec.shape, spec.amount, spec.capacity), id -> spec);
  }

  private void replace(SavedKey saved) {
    KeyTable table = store.table(saved.limiter());
    Meter earlier = table.lock(saved.key(), null);
    if (earlier != null) {
      table.remove(earlier);
    }
    Meter head = saved.head();
    if (head != null) {
      budget.makeRoom(1); // No restored key is pinned, so there is always one to evict.
      while (!table.insert(saved.key(), head) && table.isRetired()) {
        table = store.table(saved.limiter());
      }
    }
  }
}
