package dev.weir.app.usage;

import dev.weir.app.usage.UsageBatch.Addition;
import dev.weir.app.usage.UsageBatch.Settlement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;

/** Usage that is not yet written, added up by row. Any thread may add, and one may drain. */
final class UsageBuffer {
  static final int MAX_ROWS = 200_000;
  static final int MAX_SETTLEMENTS = 100_000;

  /** The journal's shards, so that rows are drained in the order in which it stores them. */
  private final Shard[] shards = new Shard[UsageJournal.SHARDS];

  private final AtomicInteger rows = new AtomicInteger();
  private final BlockingQueue<Settlement> settlements = new LinkedBlockingQueue<>(MAX_SETTLEMENTS);
  private final LongAdder lost = new LongAdder();

  UsageBuffer() {
    Arrays.setAll(shards, i -> new Shard());
  }

  /** Adds one request. */
  void add(Addition request) {
    shards[UsageJournal.shardOf(request.id().key())].add(request);
  }

  void add(Settlement settlement) {
    if (!settlements.offer(settlement)) {
      lost.increment();
    }
  }

  List<Addition> drainRows() {
    List<Addition> drained = new ArrayList<>(rows.get());
    for (Shard shard : shards) {
      drained.addAll(shard.drain());
    }
    return drained;
  }

  List<Settlement> drainSettlements() {
    List<Settlement> drained = new ArrayList<>();
    settlements.drainTo(drained);
    return drained;
  }

  /** How many requests and settlements have found the buffer full. */
  long lost() {
    return lost.sum();
  }

  private final class Shard {
    private RowSums sums = new RowSums(0);

    synchronized void add(Addition request) {
      if (sums.addToExisting(request)) {
        return;
      }
      if (rows.incrementAndGet() <= MAX_ROWS) {
        sums.append(request);
      } else {
        rows.decrementAndGet();
        lost.increment();
      }
    }

    List<Addition> drain() {
      RowSums drained;
      synchronized (this) {
        if (sums.size() == 0) {
          return List.of();
        }
        drained = sums;
        sums = new RowSums(drained.size());
      }
      rows.addAndGet(-drained.size());
      return drained.additions();
    }
  }
}
